package diagnose

import (
	"fmt"
	"math"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

func maxedOut(v *facts) []finding {
	if !replicas.LimitedBy(v.status, replicas.TooManyReplicas) || v.status.Desired < v.HPA.Max {
		return nil
	}
	return v.eachMetric(func(m *metric) []finding {
		if !v.exceedsMax(m) {
			return nil
		}
		remedy, doubted := v.doubtAboutMax(m)
		if !doubted {
			remedy = v.raiseMax()
		}
		return []finding{{
			reason: reason.MaxedOut, culprit: v.HPA.Name, fix: remedy,
			message: fmt.Sprintf("%s, capped at %d.", v.describeDemand(m), v.HPA.Max),
			Timing:  v.demandTiming(m, max(v.status.Limited.Changed, v.status.LastScale)),
		}}
	})
}

func (v *facts) exceedsMax(m *metric) bool { return m.demand() > v.HPA.Max && !v.isDraining(m) }

// raiseMax has a command only if every metric that is over the maximum would settle below the new one.
func (v *facts) raiseMax() fix {
	var needed int32
	settles := true
	for i := range v.metrics {
		m := &v.metrics[i]
		if !v.exceedsMax(m) {
			continue
		}
		if _, doubted := v.doubtAboutMax(m); doubted || v.isInvalid(m) || v.slipOf(m) != "" {
			settles = false
		} else {
			needed = max(needed, m.demand())
		}
	}
	remedy := advise("Raise %s to %d or more, if the nodes and what the pods depend on can take it. "+
		"If the cap is meant, say so with the annotation %s: MaxedOut.",
		v.maxField(), needed, snapshot.IgnoreAnnotation)
	if ceiling := v.quotaCeiling; ceiling.isBelow(needed) {
		remedy.advice += fmt.Sprintf(" ResourceQuota %s holds only %s, so raise that first.",
			ceiling.quota.Name, count(ceiling.replicas, "pod"))
		return v.onHPA(remedy)
	}
	if !settles {
		return v.onHPA(remedy)
	}
	return v.setMax(remedy, needed)
}

// doubtAboutMax returns other advice where a higher maximum is not known to be what a metric lacks.
func (v *facts) doubtAboutMax(m *metric) (remedy fix, doubted bool) {
	const farBeyond, manyPods = 10, 100
	name, threshold := v.plainName(m), m.plain(m.Target)
	request, undersized := v.fittingRequest(m)
	switch {
	case undersized:
		return v.onTemplate(advise("The CPU request is too small, not %s: the pods use only %s each. "+
			"Raise the request of %s to %s or more for each pod, and its limit if that is lower.",
			v.maxField(), amount(m.Name, request*m.Target/100), v.targetName(), roundedUpCPU(request))), true
	case m.Goal == snapshot.Value:
		return v.onHPA(advise("The target is a Value, so while %s stays above its threshold of %s, the HPA asks for "+
			"more at any maximum. If it is a total, such as a queue's length, use an AverageValue target. Otherwise "+
			"raise the threshold, or raise %s only if more pods lower the value.", name, threshold, v.maxField())), true
	case m.demand()/farBeyond > v.HPA.Max && m.demand() > manyPods:
		return v.onHPA(advise("The threshold of %s for %s is so low that no likely %s would do. "+
			"Set it to what one pod can handle, and check its unit.", threshold, name, v.maxField())), true
	case m.Measures(snapshot.Memory) && v.Usage.Memory.Effect != snapshot.MemoryLowered:
		return v.onHPA(advise("Raise %s to %d only if memory per pod falls as pods are added. If it does not, "+
			"raise the memory request or the target above idle use.", v.maxField(), m.demand())), true
	}
	return fix{}, false
}

// fittingRequest returns the CPU request that puts the present pods on target. They are undersized
// when there are many, and each does so little that more of them would be mostly overhead.
func (v *facts) fittingRequest(m *metric) (request float64, undersized bool) {
	const manyPods, littleEach, littleInAll = 5, 100, 1000 // millicores
	i := slices.IndexFunc(v.Pods, func(pod snapshot.SelectedPod) bool { return pod.Own && pod.Live() })
	pods := m.proposal.Counted
	if m.Name != snapshot.CPU || m.Goal != snapshot.Utilization || i < 0 || pods < manyPods {
		return 0, false
	}
	requested, ok := replicas.Request(v.Pods[i].Pod, m.Metric, v.honoursPodLevel())
	used := requested * m.value.Value / 100
	return 100 * used / m.Target, ok && (used < littleEach || used*float64(pods) < littleInAll)
}

func roundedUpCPU(millicores float64) string {
	return amount(snapshot.CPU, math.Ceil(millicores/10)*10)
}
