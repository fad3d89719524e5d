package replay

import (
	"iter"
	"math"
	"time"

	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
)

// Trace is a run, sync by sync: a replay, or the record itself.
type Trace struct {
	demand  *demand.Demand
	plan    Plan
	moments []moment
}

type moment struct {
	known           bool
	hold            Hold
	replicas, ready int32
	strain          float32
}

func newTrace(d *demand.Demand, plan Plan) *Trace {
	return &Trace{d, plan, make([]moment, d.Syncs.Len)}
}

// Ran returns the record as a trace. The plan has the settings of the time. Where the counts alone do not show
// what held a shortage, the replay of that plan is asked, if there is one.
func Ran(d *demand.Demand, plan Plan, replayed *Trace) *Trace {
	t := newTrace(d, plan)
	for phase, syncs := range t.phases() {
		yardsticks := plan.yardsticks(d, phase.Size)
		for sync := syncs.from; sync < syncs.to; sync++ {
			count, known := d.Replicas.At(sync)
			m := moment{known: known, replicas: int32(count), ready: int32(d.Ready.Or(sync, count))}
			if count > 0 {
				m.strain = float32(strain(yardsticks, sync, 1, m.ready))
			}
			switch {
			case m.ready >= phase.HPA.Max:
				m.hold = HeldByMax
			case m.ready >= plan.Ceiling && m.ready < m.replicas:
				m.hold = HeldByQuota
			case replayed != nil && replayed.moments[sync].hold.isBehavior():
				m.hold = replayed.moments[sync].hold
			case m.ready < m.replicas:
				m.hold = HeldByStartup
			}
			t.moments[sync] = m
		}
	}
	return t
}

type span struct{ from, to int }

// phases yields each phase with its syncs within the period.
func (t *Trace) phases() iter.Seq2[Phase, span] {
	return func(yield func(Phase, span) bool) {
		from := t.demand.First
		for i, phase := range t.plan.Phases {
			to := len(t.moments)
			if i+1 < len(t.plan.Phases) {
				to = max(from, min(to, t.plan.Phases[i+1].From))
			}
			if !yield(phase, span{from, to}) {
				return
			}
			from = to
		}
	}
}

// Totals is what a run cost and missed.
type Totals struct {
	// Known is the time that the run covers.
	Known, Short        time.Duration
	PodHours, CoreHours float64
	Peak                int32
}

// Totals sums up the period. Where the count is on record and the load is not, a replay is taken
// to stand to the record as it does elsewhere, so that all runs cover the same hours.
func (t *Trace) Totals() Totals {
	var totals Totals
	var recorded, recordedHere float64
	step := t.demand.Syncs.Step
	for phase, syncs := range t.phases() {
		cores := phase.Size.Requests[record.PodCPU] / 1000
		for sync := syncs.from; sync < syncs.to; sync++ {
			m, count := t.moments[sync], t.demand.Replicas.Or(sync, 0)
			recorded += count
			if !m.known {
				continue
			}
			recordedHere += count
			totals.Known += step
			totals.Peak = max(totals.Peak, m.replicas)
			totals.PodHours += float64(m.replicas) * step.Hours()
			totals.CoreHours += float64(m.replicas) * step.Hours() * cores
			if m.strain > 1 {
				totals.Short += step
			}
		}
	}
	if recordedHere > 0 {
		totals.PodHours *= recorded / recordedHere
		totals.CoreHours *= recorded / recordedHere
	}
	return totals
}

// Counts yields each sync of the period that the run covers, with its replica count.
func (t *Trace) Counts() iter.Seq2[int, int32] {
	return func(yield func(int, int32) bool) {
		for sync := t.demand.First; sync < len(t.moments); sync++ {
			if m := t.moments[sync]; m.known && !yield(sync, m.replicas) {
				return
			}
		}
	}
}

// Ready is how many pods were ready at a sync.
func (t *Trace) Ready(sync int) int32 { return t.moments[sync].ready }

// Needed is how many pods the load of a sync would have filled.
func (t *Trace) Needed(sync int) float64 {
	m := t.moments[sync]
	return float64(m.strain) * servingPods(m.ready)
}

// IsShort reports whether the pods were short at a sync.
func (t *Trace) IsShort(sync int) bool { return t.moments[sync].strain > 1 }

// Fit is how far a replay is from the record, as shares of the record's pod-hours.
type Fit struct {
	// Total is the difference in pod-hours. It is negative if the replay ran fewer.
	Total float64 `json:"podHours"`
	// EachStep adds up the differences of each sync, whatever their sign.
	EachStep float64 `json:"eachStep"`
	// Over is how much time was compared.
	Over time.Duration `json:"-"`
}

// FitSince compares a replay with the record from one sync on.
func (t *Trace) FitSince(first int) Fit {
	var fit Fit
	var sum float64
	for sync, count := range t.Counts() {
		if recorded := t.demand.Replicas.Or(sync, 0); sync >= first {
			sum += recorded
			fit.Over += t.demand.Syncs.Step
			fit.Total += float64(count) - recorded
			fit.EachStep += math.Abs(float64(count) - recorded)
		}
	}
	return Fit{fit.Total / max(1, sum), fit.EachStep / max(1, sum), fit.Over}
}
