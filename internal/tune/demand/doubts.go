package demand

import (
	"fmt"
	"iter"
	"math"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

// AtLimit is the share of its CPU limit from which a pod is taken to be held back by it.
const AtLimit = 0.95

// doubt says where a metric's history is no guide to what other settings would have met.
func (w *reading) doubt(m *snapshot.Metric, cpu *Load) {
	load := w.Of(m)
	switch {
	case load.Values == nil, m.Measures(snapshot.Memory):
	case m.Measures(snapshot.CPU):
		w.doubtCPU(m, load)
	case load.Spread == Undivided:
		w.followsCount(load, "%s has a Value target, so the HPA counts on more pods to lower it, as with a latency. "+
			"The history cannot tell what it would have been with another number of pods.", m.Name)
	case cpu.Values == nil:
		w.followsCount(load, "Without container_cpu_usage_seconds_total, the history cannot tell whether %s is work "+
			"that arrives, or a backlog that more pods would have shrunk.", m.Name)
	case !w.movesTogether(load.Values, cpu.Values):
		w.followsCount(load, "%s does not rise and fall with the CPU that the pods use. Like the length of a queue, "+
			"it may depend on how many pods ran, so other settings would have met other values.", m.Name)
	}
}

func (w *reading) followsCount(load *Load, format string, args ...any) {
	load.FollowsCount = true
	w.Doubts = append(w.Doubts, fmt.Sprintf(format, args...))
}

func (w *reading) doubtCPU(m *snapshot.Metric, load *Load) {
	const tolerable = 0.01
	share := w.shareAtLimit(w.perReadyPod(load.Values))
	switch {
	case share > tolerable:
		w.Doubts = append(w.Doubts, fmt.Sprintf("The pods sat at their CPU limit for %s of the time. They wanted "+
			"at least that much, and the history cannot tell how much more. Raise the limit or the number of pods, "+
			"and ask again in a few days.", percent(share)))
	case share > 0:
		w.note("The pods reached their CPU limit for under 1%% of the time. The load may have been higher then.")
	default:
		if ceiling, found := w.ceilingOf(m); found {
			w.followsCount(load, "Busy pods used %s of CPU each however many ran, as workers on a backlog do. "+
				"The history cannot tell how much work was waiting.", prose.Amount(snapshot.CPU, ceiling))
		}
	}
}

// perReadyPod divides a total among the pods that were ready, within the period.
func (w *reading) perReadyPod(total record.Series) record.Series {
	each := record.Unknown(len(total))
	for sync := w.First; sync < len(total); sync++ {
		if ready := w.Ready.Or(sync, 0); ready > 0 {
			each[sync] = total[sync] / float32(ready)
		}
	}
	return each
}

// shareAtLimit goes by the limits of the time, and without a record of them by today's.
func (w *reading) shareAtLimit(each record.Series) float64 {
	r := w.record
	first := max(0, min(r.Coarse.Index(w.From), len(r.LimitUse)))
	uses, limit := r.LimitUse[first:].Known(), 1.0
	if r.LimitUse == nil && w.CPULimit > 0 {
		uses, limit = each.Known(), w.CPULimit
	}
	held := 0
	for _, use := range uses {
		if use >= AtLimit*limit {
			held++
		}
	}
	return float64(held) / float64(max(1, len(uses)))
}

// ceilingOf finds a level above the target at which each pod's CPU stuck while pods were added.
// Load that is shared would have fallen.
func (w *reading) ceilingOf(m *snapshot.Metric) (float64, bool) {
	const (
		band = 0.04
		// The ceiling is looked for at this quantile, so that a few stray samples do not hide it.
		nearlyAll = 0.975
		// clearlyAbove keeps out the level at which a working HPA holds its pods.
		clearlyAbove = 1.2
		// A scale-up tells something if it adds this much.
		leastGrowth = 1.2
		fewestStuck = 2
	)
	target := m.Target
	if m.Goal == snapshot.Utilization {
		requests := w.record.Requests[record.ResourceOf(m)].Known()
		target *= max(w.Requests[record.ResourceOf(m)], record.Quantile(requests, 1)) / 100
	}
	each := w.ofOnePod(m)
	ceiling := record.Quantile(each.Known(), nearlyAll)
	isAtCeiling := func(step int) bool { return math.Abs(each.Or(step, 0)-ceiling) <= band*ceiling }

	var stuck, relieved int
	for before, after := range w.aroundChanges() {
		switch grows := w.ready.Or(after, 0) >= leastGrowth*w.ready.Or(before, 0); {
		case !grows || !isAtCeiling(before):
		case isAtCeiling(after):
			stuck++
		default:
			relieved++
		}
	}
	return ceiling, ceiling > clearlyAbove*target && stuck >= fewestStuck && stuck > relieved
}

// movesTogether reports whether a total behaves like arriving work: it goes with the pods' CPU, both in all and
// for each pod. A backlog goes with the CPU in all, since it brings pods, and not with each pod's.
func (w *reading) movesTogether(total, cpu record.Series) bool {
	const inAll, forEachPod = 0.8, 0.7
	// The two come from scrapes at different moments, so they are compared over a few of those.
	span := w.Syncs.Steps(max(2*time.Minute, 3*w.record.StateScrape))
	return correlation(means(total, span), means(cpu, span)) >= inAll &&
		correlation(means(w.perReadyPod(total), span), means(w.perReadyPod(cpu), span)) >= forEachPod
}

// means averages each run of so many values. A run with a gap is unknown.
func means(s record.Series, run int) record.Series {
	out := make(record.Series, len(s)/run)
	for i := range len(out) * run {
		out[i/run] += s[i] / float32(run)
	}
	return out
}

// correlation is Pearson's, over the steps at which both are known. It is NaN if either never changes.
func correlation(a, b record.Series) float64 {
	var n, sumA, sumB, sumAA, sumBB, sumAB float64
	for i := range a {
		x, knowsX := a.At(i)
		y, knowsY := b.At(i)
		if knowsX && knowsY {
			n++
			sumA += x
			sumB += y
			sumAA += x * x
			sumBB += y * y
			sumAB += x * y
		}
	}
	return (n*sumAB - sumA*sumB) / math.Sqrt((n*sumAA-sumA*sumA)*(n*sumBB-sumB*sumB))
}

// memoryDivides reports whether each pod's memory moved against the count, at most changes of the count.
func (w *reading) memoryDivides(m *snapshot.Metric) bool {
	const (
		fewestChanges = 3
		leastChange   = 0.1
		// leastEffect is half of what dividing a fixed total would do.
		leastEffect = 0.5
	)
	each := w.ofOnePod(m)
	var effects []float64
	for before, after := range w.aroundChanges() {
		change := math.Log(w.ready.Or(after, 0) / w.ready.Or(before, 0))
		effect := -math.Log(each.Or(after, 0)/each.Or(before, 0)) / change
		isKnown := !math.IsInf(change, 0) && !math.IsNaN(effect) && !math.IsInf(effect, 0)
		if isKnown && math.Abs(change) >= leastChange {
			effects = append(effects, effect)
		}
	}
	return len(effects) >= fewestChanges && record.Quantile(effects, 0.5) >= leastEffect
}

// ofOnePod is what a pod used of a resource, on the record's fine grid. New pods are left out where they can be.
func (w *reading) ofOnePod(m *snapshot.Metric) record.Series {
	if usage := w.record.Usage[record.ResourceOf(m)]; usage != nil {
		return usage.Settled.Mean()
	}
	return w.reported(m)
}

// aroundChanges yields two steps of the fine grid for each change of the ready count:
// one whose samples are from before it, and one whose samples are from after it.
func (w *reading) aroundChanges() iter.Seq2[int, int] {
	r := w.record
	back, ahead := r.Fine.Steps(r.StateScrape)+1, r.Fine.Steps(r.UsageWindow())
	return func(yield func(int, int) bool) {
		for i := range w.ready {
			if w.ready.Or(i-1, 0) != w.ready.Or(i, 0) && !yield(i-back, i+ahead) {
				return
			}
		}
	}
}
