package remedy

import (
	"fmt"
	"math"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

// SuspectsSetting reports whether a metric asks for more than the maximum because its threshold or
// the pods' request is wrong, or may be. Its demand then says little about the load.
func (p *Planner) SuspectsSetting(m *explain.Metric) bool {
	_, suspect := p.correctSetting(m)
	return suspect || p.IsInvalid(m) || p.MeantThreshold(m) != ""
}

// RelieveMax is the fix for m, which is one of the metrics that ask for more than the maximum.
func (p *Planner) RelieveMax(m *explain.Metric, overMax []*explain.Metric) Fix {
	if fix, suspect := p.correctSetting(m); suspect {
		return fix
	}
	needed := m.Demand()
	if sound := slices.DeleteFunc(slices.Clone(overMax), p.SuspectsSetting); len(sound) > 0 {
		needed = slices.MaxFunc(sound, func(a, b *explain.Metric) int { return int(a.Demand() - b.Demand()) }).Demand()
	}
	fix := p.raiseMax(needed)
	for _, over := range overMax {
		fix.Advice += p.sizingAdvice(over)
	}
	fix.Advice += fmt.Sprintf(" If the cap is meant, say so with the annotation %s: MaxedOut.", snapshot.IgnoreAnnotation)
	if slices.ContainsFunc(overMax, p.SuspectsSetting) {
		fix.Commands = nil // that metric would take the count to the new maximum too
	}
	return fix
}

// raiseMax raises the quotas first, where they would not hold the new maximum: pods that they
// refuse would leave no room for the next rollout.
func (p *Planner) raiseMax(needed int32) Fix {
	fix := p.SetMax(Advise("Raise %s to %d or more, if the nodes and what the pods depend on can take it.",
		p.MaxField(), needed), needed)
	ceiling := p.QuotaCeiling
	if !ceiling.IsBelow(needed) {
		return fix
	}
	raise, _ := p.raiseQuotas(needed, p.NextPod().Charge(), "")
	both := raise.followedBy(fix).and("ResourceQuota %s holds only %s, so first raise %s.",
		ceiling.Quota.Name, prose.Count(ceiling.Replicas, "pod"), raise.limits)
	if ceiling.Replicas > p.HPA.Max {
		return both.and("If that has to wait, a %s of %d fits now.", p.MaxField(), ceiling.Replicas)
	}
	return both
}

// sizingAdvice suggests larger pods for later: they restart the ones that are short now, and may not fit.
func (p *Planner) sizingAdvice(m *explain.Metric) string {
	cpu := p.cpuPerPod(m)
	if m.Goal != snapshot.Utilization || !cpu.isSpreadThin() {
		return ""
	}
	return fmt.Sprintf(" Once the load has passed, consider fewer and larger pods: these use only %s of CPU each, "+
		"and a request of %s would keep today's count on target. That change restarts the pods.",
		prose.Amount(snapshot.CPU, cpu.used), requestOnTarget(cpu, m))
}

// correctSetting returns other advice where a higher maximum is not known to be what a metric lacks.
func (p *Planner) correctSetting(m *explain.Metric) (fix Fix, suspect bool) {
	const farBeyond, manyPods = 10, 100
	const lowUtilization = 20 // percent
	name, threshold := p.PlainName(m), m.Plain(m.Target)
	cpu := p.cpuPerPod(m)
	switch {
	case cpu.aimsAtIdle() && (m.Goal != snapshot.Utilization || m.Target < lowUtilization):
		return p.OnHPA(Advise("The threshold of %s leaves each pod %s of CPU, which an idle process may use, "+
			"so no %s is likely to do. Set it to what one pod can handle.",
			threshold, prose.Amount(m.Name, cpu.meant), p.MaxField())), true
	case cpu.aimsAtIdle():
		return p.OnTemplate(Advise("If the service is slow now, raise %s, which restarts nothing. "+
			"But the CPU request is too small: the target leaves each pod %s, which an idle process may use, "+
			"and they use %s each. At a quiet time, raise the request of %s to %s or more for each pod, "+
			"and its limit if that is lower.", p.MaxField(), prose.Amount(m.Name, cpu.meant),
			prose.Amount(m.Name, cpu.used), p.TargetName(), requestOnTarget(cpu, m))), true
	case m.Goal == snapshot.Value:
		return p.OnHPA(Advise("The target is a Value, so while %s stays above its threshold of %s, the HPA asks for "+
			"more at any maximum. If it is a total, such as a queue's length, use an AverageValue target. Otherwise "+
			"raise the threshold, or raise %s only if more pods lower the value.", name, threshold, p.MaxField())), true
	case m.Demand()/farBeyond > p.HPA.Max && m.Demand() > manyPods && !p.thresholdHasWorked():
		return p.OnHPA(Advise("The threshold of %s for %s is so low that no likely %s would do. "+
			"Set it to what one pod can handle, and check its unit.", threshold, name, p.MaxField())), true
	case m.Measures(snapshot.Memory) && p.Trends.Memory.Effect != trend.MemoryLowered:
		return p.OnHPA(Advise("Raise %s to %d only if memory per pod falls as pods are added. If it does not, "+
			"raise the target above what an idle pod uses, or at a quiet time the memory request.",
			p.MaxField(), m.Demand())), true
	}
	return Fix{}, false
}

// thresholdHasWorked reports whether the HPA ran below its maximum for a while with today's settings.
// One with far too low a threshold goes straight there.
func (p *Planner) thresholdHasWorked() bool {
	const longEnough = 10 * time.Minute
	written := p.HPA.SpecWritten
	return written != 0 && p.Status.LastScale.Time().Sub(written.Time()) >= longEnough
}

// cpuPerPod is what each pod uses, and what the target means it to, in millicores. It is zero where that is unknown.
type cpuPerPod struct {
	used, meant float64
	pods        int
}

func (p *Planner) cpuPerPod(m *explain.Metric) cpuPerPod {
	if !m.Measures(snapshot.CPU) {
		return cpuPerPod{}
	}
	if m.Goal != snapshot.Utilization {
		return cpuPerPod{m.Value.Value, m.Target, m.Proposal.Counted}
	}
	request, ok := replicas.Request(&snapshot.Pod{PodTemplate: p.NextPod()}, m.Metric, p.HonoursPodLevel())
	if !ok || p.Live == 0 { // a template lacks what is injected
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

// requestOnTarget is the CPU request at which today's use meets a utilization target, rounded up to 10m.
func requestOnTarget(cpu cpuPerPod, m *explain.Metric) string {
	return prose.Amount(snapshot.CPU, math.Ceil(100*cpu.used/m.Target/10)*10)
}
