package diagnose

import (
	"fmt"
	"math"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

func thresholdUnitSuspect(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		meant := v.fix.MeantThreshold(m)
		if meant == "" {
			return nil
		}
		means := fmt.Sprintf("%g cores a pod, which load will never reach", m.Target/1000)
		if m.Name == snapshot.Memory {
			means = fmt.Sprintf("%g bytes a pod, which holds the HPA at its maximum", m.Target/1000)
		}
		return []finding{{
			reason: reason.ThresholdUnitSuspect, culprit: m.Name, Timing: Timing{Since: v.HPA.SpecWritten.Time()},
			message: fmt.Sprintf("The %s target %s means %s.", m.Name, m.Written, means),
			fix:     v.fix.CorrectUnit(m, meant),
		}}
	})
}

// highestAllowed is the highest value that limits let a resource metric take in any of the pods.
func highestAllowed(v *facts, m *explain.Metric) (highest float64, bounded bool) {
	for _, pod := range v.Pods {
		if !pod.Live() {
			continue
		}
		limit, ok := replicas.Limit(pod.Pod, m.Metric)
		if ok && m.Goal == snapshot.Utilization {
			request, requested := replicas.Request(pod.Pod, m.Metric, v.HonoursPodLevel())
			limit, ok = math.Floor(100*limit/request), requested && request > 0
		}
		if !ok {
			return 0, false
		}
		highest, bounded = max(highest, limit), true
	}
	return highest, bounded
}

func thresholdUnreachable(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		if !m.FromSamples() || m.Goal == snapshot.NoGoal || m.Target <= 0 || !v.RealPods && !v.IsManifest() {
			return nil
		}
		ceiling, bounded := highestAllowed(v, m)
		needed := m.High
		// A value past the ceiling shows that the limits are not what the evidence suggests.
		if !bounded || ceiling > needed || m.Value.Value > needed {
			return nil
		}
		share := ""
		if m.Goal == snapshot.Utilization {
			share = " of the request"
		}
		return []finding{{
			reason: reason.ThresholdUnreachable, culprit: m.Name, needs: podsAndScale,
			fix: v.fix.LowerTarget(m, ceiling), Timing: specTiming(v),
			message: fmt.Sprintf("The pods' limits keep %s at or below %s%s. The target is %s, "+
				"and the HPA adds pods only above %s.",
				m.Label(), m.Show(ceiling), share, m.Show(m.Target), m.Show(math.Floor(needed))),
		}}
	})
}
