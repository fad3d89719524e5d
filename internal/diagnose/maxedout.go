package diagnose

import (
	"fmt"
	"math"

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
	const lowUtilization = 20 // percent
	name, threshold := v.plainName(m), m.plain(m.Target)
	cpu := v.cpuPerPod(m)
	switch {
	case cpu.aimsAtIdle() && (m.Goal != snapshot.Utilization || m.Target < lowUtilization):
		return v.onHPA(advise("The threshold of %s leaves each pod %s of CPU, which an idle process may use, "+
			"so no %s is likely to do. Set it to what one pod can handle.",
			threshold, amount(m.Name, cpu.meant), v.maxField())), true
	case m.Goal == snapshot.Utilization && (cpu.aimsAtIdle() || cpu.isSpreadThin()):
		return v.onTemplate(advise("The CPU request is too small, not %s: the pods use only %s each. "+
			"Raise the request of %s to %s or more for each pod, and its limit if that is lower.",
			v.maxField(), amount(m.Name, cpu.used), v.targetName(), roundedUpCPU(100*cpu.used/m.Target))), true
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

// cpuPerPod is what each pod uses, and what the target means it to, in millicores. It is zero where that is unknown.
type cpuPerPod struct {
	used, meant float64
	pods        int
}

func (v *facts) cpuPerPod(m *metric) cpuPerPod {
	if !m.Measures(snapshot.CPU) {
		return cpuPerPod{}
	}
	if m.Goal != snapshot.Utilization {
		return cpuPerPod{m.value.Value, m.Target, m.proposal.Counted}
	}
	request, ok := replicas.Request(&snapshot.Pod{PodTemplate: v.nextPod()}, m.Metric, v.honoursPodLevel())
	if !ok || v.live == 0 { // a template lacks what is injected
		return cpuPerPod{}
	}
	return cpuPerPod{request * m.value.Value / 100, request * m.Target / 100, m.proposal.Counted}
}

// aimsAtIdle reports whether a pod with no load at all may be above the target.
func (c cpuPerPod) aimsAtIdle() bool {
	const idle = 20
	return c.meant > 0 && c.meant < idle
}

// isSpreadThin reports whether there are many pods, and each does so little that more would be mostly overhead.
func (c cpuPerPod) isSpreadThin() bool {
	const manyPods, littleEach, littleInAll = 5, 100, 1000
	return c.used > 0 && c.pods >= manyPods && (c.used < littleEach || c.used*float64(c.pods) < littleInAll)
}

func roundedUpCPU(millicores float64) string {
	return amount(snapshot.CPU, math.Ceil(millicores/10)*10)
}
