package trend

import (
	"iter"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

const (
	// tellingGrowth is the least growth of the count after which level memory means something.
	tellingGrowth = 1.2
	// tellingShare is how much of the fall that fully shared memory would show counts as a fall.
	tellingShare = 0.2
	// memoryNoise is the share by which memory wavers by itself.
	memoryNoise = 0.03
)

// MemoryEffect is what added pods were seen to do to the memory of each pod.
type MemoryEffect uint8

// The effects.
const (
	MemoryUnknown MemoryEffect = iota
	MemoryLowered
	MemoryUnchanged
)

// MemoryTrend is the outcome of the HPA's latest scale-up for its memory metric.
type MemoryTrend struct {
	Effect MemoryEffect
	// Baseline is set for MemoryUnchanged.
	Baseline
}

// memoryRecord learns from the HPA's own scale-ups whether added pods lower the memory of each.
type memoryRecord struct {
	// lowered outlives the scale-up that showed it.
	lowered bool
	rise    *memoryRise
}

// memoryRise is a run of scale-ups through which memory per pod has stayed level, or the latest one.
type memoryRise struct {
	Baseline
	// lowest is the least that the settled pods have used since. A cache that fills again has still fallen.
	lowest float64
	fell   bool
	// inRollout means that extra pods let memory under its target cause a step. It is then level whatever pods do.
	inRollout bool
	// level counts the samples in a row in which the grown set of pods has used as much each.
	level tally
}

func (r *memoryRecord) observeStatus(v *explain.View) {
	hpa := v.HPA
	if r.rise != nil && (hpa.Status.Desired <= r.rise.Replicas || !slices.Contains(hpa.Metrics, *r.rise.Metric)) {
		r.rise = nil
	}
	if !scalesUp(&hpa.Status) {
		return
	}
	now, ok := fullestMemory(v)
	if !ok {
		return
	}
	if r.rise == nil || !r.rise.continuesAt(now) {
		r.rise = &memoryRise{Baseline: now, lowest: now.Value}
	}
	if m, _ := inStatus(v, now.Metric); hasRevisions(v.Pods) && !m.IsHigh(now.Value) {
		r.rise.inRollout = true
	}
}

// continuesAt lets a lower value pass: new pods dilute the mean, and the samples tell whether the old ones fell.
func (r *memoryRise) continuesAt(step Baseline) bool {
	sameStep := step.Replicas == r.Replicas
	return *step.Metric == *r.Metric && (sameStep || !r.fell && !r.hasRisen(step.Value))
}

// hasRisen means new data or a leak, beside which the effect of added pods cannot be seen.
func (r *memoryRise) hasRisen(value float64) bool { return value > (1+levelBand)*r.Value }

// fullestMemory returns the memory metric that is highest against its target.
func fullestMemory(v *explain.View) (fullest Baseline, found bool) {
	for i := range v.Metrics {
		m := &v.Metrics[i]
		if !m.Measures(snapshot.Memory) || !v.IsUsable(m) {
			continue
		}
		if value := m.Value.Value; !found || value/m.Target > fullest.Value/fullest.Metric.Target {
			fullest, found = Baseline{Metric: m.Metric, Value: value, Replicas: v.Status.Current}, true
		}
	}
	return fullest, found
}

func (r *memoryRecord) observeSamples(v *explain.View) {
	rise := r.rise
	if rise == nil {
		return
	}
	ready, ok := measure(v, rise.Metric, v.ReadySamples())
	growth := float64(min(ready.pods, v.HPA.Status.Desired)) / float64(rise.Replicas)
	if !ok || growth <= 1 {
		return
	}
	// A new pod's heap starts small, so only the older pods can show a fall.
	settled, ok := measure(v, rise.Metric, v.SettledSamples())
	if ok {
		rise.lowest = min(rise.lowest, settled.value)
	}
	fallen := rise.Value * (1 - max(memoryNoise, tellingShare*(1-1/growth)))
	if m, _ := inStatus(v, rise.Metric); m.IsHigh(rise.Value) {
		fallen = max(fallen, m.High) // the HPA got what it added the pods for
	}
	rise.fell = rise.lowest <= fallen
	telling := growth >= tellingGrowth && !rise.inRollout
	if telling && !rise.fell && fallen < ready.value && !rise.hasRisen(ready.value) {
		rise.level.add(ready.taken)
	} else {
		rise.level = tally{}
	}
	r.lowered = rise.fell || r.lowered && !rise.level.lasting()
}

// measurement is a metric's value over some of the pods.
type measurement struct {
	value float64
	pods  int32
	// taken is the time of the oldest sample.
	taken snapshot.Stamp
}

func measure(
	v *explain.View, m *snapshot.Metric, samples iter.Seq2[snapshot.SelectedPod, *snapshot.PodSample],
) (measurement, bool) {
	calculator := v.Calculator(0)
	calculator.Pods = nil
	var oldest snapshot.Stamp
	for pod, sample := range samples {
		if oldest == 0 || sample.Taken < oldest {
			oldest = sample.Taken
		}
		calculator.Pods = append(calculator.Pods, pod)
	}
	proposal, ok := calculator.FromSamples(m)
	return measurement{proposal.Value, int32(len(calculator.Pods)), oldest}, ok
}

func (r *memoryRecord) trend() MemoryTrend {
	switch {
	case r.lowered:
		return MemoryTrend{Effect: MemoryLowered}
	case r.rise != nil && r.rise.level.lasting():
		return MemoryTrend{Effect: MemoryUnchanged, Baseline: r.rise.Baseline}
	}
	return MemoryTrend{}
}
