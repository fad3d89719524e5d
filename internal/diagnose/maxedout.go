package diagnose

import (
	"fmt"
	"math"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

func maxedOut(v *facts) []finding {
	if !replicas.LimitedBy(v.Status, replicas.TooManyReplicas) || v.Status.Desired < v.HPA.Max {
		return nil
	}
	return v.eachMetric(func(m *explain.Metric) []finding {
		if !exceedsMax(v, m) {
			return nil
		}
		fix, doubted := doubtAboutMax(v, m)
		if !doubted {
			fix = raiseMax(v)
		}
		return []finding{{
			reason: reason.MaxedOut, culprit: v.HPA.Name, fix: fix,
			message: fmt.Sprintf("%s, capped at %d.", describeDemand(v, m), v.HPA.Max),
			Timing:  demandTiming(v, m, max(v.Status.Limited.Changed, v.Status.LastScale)),
		}}
	})
}

func exceedsMax(v *facts, m *explain.Metric) bool { return m.Demand() > v.HPA.Max && !isDraining(v, m) }

// raiseMax has a command only if every metric that is over the maximum would settle below the new one.
func raiseMax(v *facts) remedy.Fix {
	var needed int32
	settles := true
	for i := range v.Metrics {
		m := &v.Metrics[i]
		if !exceedsMax(v, m) {
			continue
		}
		if _, doubted := doubtAboutMax(v, m); doubted || v.IsInvalid(m) || slipOf(v, m) != "" {
			settles = false
		} else {
			needed = max(needed, m.Demand())
		}
	}
	fix := remedy.Advise("Raise %s to %d or more, if the nodes and what the pods depend on can take it. "+
		"If the cap is meant, say so with the annotation %s: MaxedOut.",
		v.MaxField(), needed, snapshot.IgnoreAnnotation)
	if ceiling := v.QuotaCeiling; ceiling.IsBelow(needed) {
		fix.Advice += fmt.Sprintf(" ResourceQuota %s holds only %s, so raise that first.",
			ceiling.Quota.Name, prose.Count(ceiling.Replicas, "pod"))
		return v.fix.OnHPA(fix)
	}
	if !settles {
		return v.fix.OnHPA(fix)
	}
	return v.fix.SetMax(fix, needed)
}

// doubtAboutMax returns other advice where a higher maximum is not known to be what a metric lacks.
func doubtAboutMax(v *facts, m *explain.Metric) (fix remedy.Fix, doubted bool) {
	const farBeyond, manyPods = 10, 100
	const lowUtilization = 20 // percent
	name, threshold := v.PlainName(m), m.Plain(m.Target)
	cpu := cpuOfPods(v, m)
	switch {
	case cpu.aimsAtIdle() && (m.Goal != snapshot.Utilization || m.Target < lowUtilization):
		return v.fix.OnHPA(remedy.Advise("The threshold of %s leaves each pod %s of CPU, which an idle process may use, "+
			"so no %s is likely to do. Set it to what one pod can handle.",
			threshold, prose.Amount(m.Name, cpu.meant), v.MaxField())), true
	case m.Goal == snapshot.Utilization && (cpu.aimsAtIdle() || cpu.isSpreadThin()):
		return v.fix.OnTemplate(remedy.Advise("The CPU request is too small, not %s: the pods use only %s each. "+
			"Raise the request of %s to %s or more for each pod, and its limit if that is lower.",
			v.MaxField(), prose.Amount(m.Name, cpu.used), v.TargetName(), roundedUpCPU(100*cpu.used/m.Target))), true
	case m.Goal == snapshot.Value:
		return v.fix.OnHPA(remedy.Advise("The target is a Value, so while %s stays above its threshold of %s, the HPA asks for "+
			"more at any maximum. If it is a total, such as a queue's length, use an AverageValue target. Otherwise "+
			"raise the threshold, or raise %s only if more pods lower the value.", name, threshold, v.MaxField())), true
	case m.Demand()/farBeyond > v.HPA.Max && m.Demand() > manyPods:
		return v.fix.OnHPA(remedy.Advise("The threshold of %s for %s is so low that no likely %s would do. "+
			"Set it to what one pod can handle, and check its unit.", threshold, name, v.MaxField())), true
	case m.Measures(snapshot.Memory) && v.trend.Memory.Effect != trend.MemoryLowered:
		return v.fix.OnHPA(remedy.Advise("Raise %s to %d only if memory per pod falls as pods are added. If it does not, "+
			"raise the memory request or the target above idle use.", v.MaxField(), m.Demand())), true
	}
	return remedy.Fix{}, false
}

// cpuPerPod is what each pod uses, and what the target means it to, in millicores. It is zero where that is unknown.
type cpuPerPod struct {
	used, meant float64
	pods        int
}

func cpuOfPods(v *facts, m *explain.Metric) cpuPerPod {
	if !m.Measures(snapshot.CPU) {
		return cpuPerPod{}
	}
	if m.Goal != snapshot.Utilization {
		return cpuPerPod{m.Value.Value, m.Target, m.Proposal.Counted}
	}
	request, ok := replicas.Request(&snapshot.Pod{PodTemplate: v.NextPod()}, m.Metric, v.HonoursPodLevel())
	if !ok || v.Live == 0 { // a template lacks what is injected
		return cpuPerPod{}
	}
	return cpuPerPod{request * m.Value.Value / 100, request * m.Target / 100, m.Proposal.Counted}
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
	return prose.Amount(snapshot.CPU, math.Ceil(millicores/10)*10)
}
