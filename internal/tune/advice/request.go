package advice

import (
	"math"
	"time"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
)

// Request is a smaller CPU request, for an HPA that no setting of its own can make any cheaper.
// Amounts are for one pod, in millicores.
type Request struct {
	Present, Advised float64
	// Used is the most that a pod uses for 99% of the time.
	Used float64
	// SavedCoreHours is over the period.
	SavedCoreHours float64
}

// SmallerRequest returns a request if the plan's last phase idles at its minimum,
// and a replay shows that half of today's or less would do.
func SmallerRequest(d *demand.Demand, plan replay.Plan) (Request, bool) {
	const (
		// leastHistory takes in a day's peak.
		leastHistory = 23 * time.Hour
		// worthwhile is the share of today's request from which a change is not worth a rollout.
		worthwhile = 0.5
		smallest   = 50
		growth     = 1.25
	)
	phase := plan.Last()
	plan.Phases = []replay.Phase{phase}
	lead := Lead(d, plan)
	if lead < 0 {
		return Request{}, false
	}
	// Only a percentage follows the request. Under any other target, smaller pods would be filled as far as before.
	m := &phase.HPA.Metrics[lead]
	if !m.Measures(snapshot.CPU) || m.Goal != snapshot.Utilization {
		return Request{}, false
	}
	trace := replay.Play(d, plan)
	present := trace.Totals()
	if present.Known < leastHistory || !idlesAt(phase.HPA.Min, trace) {
		return Request{}, false
	}

	resource := record.ResourceOf(m)
	request := Request{Present: phase.Size.Requests[resource]}
	request.Used = record.Quantile(d.Of(m).Values[d.First:].Known(), 0.99) / float64(phase.HPA.Min)
	allowed := max(present.Short, time.Duration(leastAllowed*float64(present.Known)))
	for amount := max(smallest, 100*request.Used/m.Target); ; amount *= growth {
		request.Advised = 10 * math.Ceil(amount/10)
		if request.Advised > worthwhile*request.Present {
			return Request{}, false
		}
		plan.Phases[0].Size = phase.Size.WithCPU(resource, request.Advised)
		if totals := replay.Play(d, plan).Totals(); totals.Short <= allowed {
			request.SavedCoreHours = present.CoreHours - totals.CoreHours
			return request, true
		}
	}
}

func idlesAt(minimum int32, trace *replay.Trace) bool {
	const mostOfTheTime = 0.9
	var syncs, atMinimum float64
	for _, count := range trace.Counts() {
		syncs++
		if count == minimum {
			atMinimum++
		}
	}
	return atMinimum >= mostOfTheTime*syncs
}
