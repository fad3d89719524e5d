package report

import "time"

// Decision says why an HPA runs the count that it runs, as of the controller's last sync.
type Decision struct {
	// Proposal is what the metrics ask for, before windows, policies and bounds.
	Proposal int32 `json:"proposal"`
	// Estimated means that the controller's own proposal may be another, since the status cannot confirm this one.
	Estimated bool `json:"estimated,omitempty"`
	// Metric is the index of the metric that asks for most. The first wins a tie.
	Metric int  `json:"metric"`
	HeldBy Hold `json:"heldBy"`
	// Until is when a window or a policy lets go, where that is known.
	Until *time.Time `json:"until"`
	// Summary says it all in a few sentences. It quotes the cluster, so a front end has to escape it.
	Summary string `json:"summary"`
	// Load is the Load of that metric.
	Load string `json:"-"`
}

// Hold is what keeps a replica count where it is. Holds are API: never rename one.
type Hold string

// The holds. Meaning says what each is.
const (
	HeldByLoad            Hold = "Load"
	HeldByTolerance       Hold = "Tolerance"
	HeldByUnmeasuredPods  Hold = "UnmeasuredPods"
	HeldByFailingMetric   Hold = "FailingMetric"
	HeldByMinReplicas     Hold = "MinReplicas"
	HeldByMaxReplicas     Hold = "MaxReplicas"
	HeldByScaleUpWindow   Hold = "ScaleUpWindow"
	HeldByScaleDownWindow Hold = "ScaleDownWindow"
	HeldByScaleUpPolicy   Hold = "ScaleUpPolicy"
	HeldByScaleDownPolicy Hold = "ScaleDownPolicy"
	HeldByPodsNotCreated  Hold = "PodsNotCreated"
	HeldByFallback        Hold = "Fallback"
	HeldByUnknown         Hold = "Unknown"
)

var holds = []struct {
	hold  Hold
	label string
}{
	{HeldByLoad, "following the load"},
	{HeldByTolerance, "close enough to its target"},
	{HeldByUnmeasuredPods, "held by pods that are not measured"},
	{HeldByFailingMetric, "held by a metric with no value"},
	{HeldByMinReplicas, "at its minimum"},
	{HeldByMaxReplicas, "at its maximum"},
	{HeldByScaleUpWindow, "waiting to scale up"},
	{HeldByScaleDownWindow, "waiting to scale down"},
	{HeldByScaleUpPolicy, "held by its rules for scaling up"},
	{HeldByScaleDownPolicy, "held by its rules for scaling down"},
	{HeldByPodsNotCreated, "held by the refusal of new pods"},
	{HeldByFallback, "on KEDA's fallback"},
	{HeldByUnknown, "not explained for certain"},
}

// Holds lists every hold.
func Holds() []Hold {
	all := make([]Hold, len(holds))
	for i, row := range holds {
		all[i] = row.hold
	}
	return all
}

// Meaning is the hold in a few everyday words, or "" for what is no hold.
func (h Hold) Meaning() string {
	for _, row := range holds {
		if row.hold == h {
			return row.label
		}
	}
	return ""
}

// HeldBy returns what holds the count, or "" if there is no decision.
func (r *Report) HeldBy() Hold {
	if r.Decision == nil {
		return ""
	}
	return r.Decision.HeldBy
}
