package report

import "time"

// Decision says why an HPA runs the count that it runs, as of the controller's last sync.
type Decision struct {
	// Proposal is what the metrics ask for, before windows, policies and bounds.
	Proposal int32 `json:"proposal"`
	// Metric is the index of the metric that asks for most. The first wins a tie.
	Metric int  `json:"metric"`
	HeldBy Hold `json:"heldBy"`
	// Until is when a window or a policy lets go, where that is known.
	Until *time.Time `json:"until"`
	// Summary says it all in a few sentences. It quotes the cluster, so a front end has to escape it.
	Summary string `json:"summary"`
	// Load is the leading metric's state, such as "CPU at 80% of a 50% target".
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
	HeldByUnknown         Hold = "Unknown"
)

var holds = []struct {
	hold    Hold
	meaning string
}{
	{HeldByLoad, "The leading metric, rounded up, asks for just this count, or the controller is on its way there."},
	{HeldByTolerance, "The leading metric would ask for another count, and is within the tolerance."},
	{HeldByUnmeasuredPods, "Pods that are unready or have no sample cancel the step."},
	{HeldByFailingMetric, "A metric has no value, which forbids scaling down."},
	{HeldByMinReplicas, "The metrics ask for less than the minimum."},
	{HeldByMaxReplicas, "The metrics ask for more than the maximum."},
	{HeldByScaleUpWindow, "The scale-up stabilization window waits for the load to last."},
	{HeldByScaleDownWindow, "The scale-down stabilization window keeps the highest recent count."},
	{HeldByScaleUpPolicy, "A scale-up policy limits the pace, or scaling up is disabled."},
	{HeldByScaleDownPolicy, "A scale-down policy limits the pace, or scaling down is disabled."},
	{HeldByUnknown, "The calculation does not give the controller's answer."},
}

// Holds lists every hold.
func Holds() []Hold {
	all := make([]Hold, len(holds))
	for i, row := range holds {
		all[i] = row.hold
	}
	return all
}

// Meaning is one plain sentence, or "" for what is no hold.
func (h Hold) Meaning() string {
	for _, row := range holds {
		if row.hold == h {
			return row.meaning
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
