package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/snapshot"
)

// usageChecks find a wrong count behind green conditions. None prints a command:
// the evidence shows that the count is wrong, and not which change would be safe.
var usageChecks = []check{samplesOvercounted, memoryHoldsReplicas, loadUneven, containerSaturated, rolloutInflatesCount}

// fromSamples is what a finding about the pods' samples cannot be seen to end without.
const fromSamples = snapshot.Pods | snapshot.PodSamples | snapshot.TargetScale

// isHigh reports whether a value of the metric is past its target and the tolerance.
func (v *facts) isHigh(m *metric, value float64) bool {
	return value > m.Target*(1+v.calculator(0).Tolerance.Up)
}

// wouldScaleOn reports whether the metric would ask for more pods if it saw only these.
func (v *facts) wouldScaleOn(m *metric, pods ...snapshot.SelectedPod) bool {
	calculator := v.calculator(0)
	calculator.Pods = pods
	proposal, ok := calculator.FromSamples(m.Metric, v.Samples)
	return ok && v.isHigh(m, proposal.Value)
}

// mayBeQueue reports whether a metric may be a backlog of jobs, whose workers are meant to run flat out.
func (v *facts) mayBeQueue(m metric) bool {
	if m.PerPod() || v.Scaler == nil {
		return !m.PerPod()
	}
	i, known := v.Scaler.TriggerOf(m.MetricID)
	return !known || v.Scaler.Triggers[i].Type != "cron"
}

// eachCPUMetric runs a check of saturated containers on every CPU metric that works, unless the pods may be workers.
func (v *facts) eachCPUMetric(check func(m *metric) []finding) []finding {
	if len(v.Usage.Saturated) == 0 || slices.ContainsFunc(v.metrics, v.mayBeQueue) {
		return nil
	}
	return v.eachMetric(func(m *metric) []finding {
		if !m.Measures(snapshot.CPU) || m.proposal == nil {
			return nil
		}
		return check(m)
	})
}

// saturatedPods is a set of pods, each with a container at its CPU limit.
type saturatedPods struct {
	pods []snapshot.SelectedPod
	// longest is the saturation that has lasted for the most samples.
	longest snapshot.Saturation
}

func (s *saturatedPods) add(pod snapshot.SelectedPod, saturation snapshot.Saturation) {
	s.pods = append(s.pods, pod)
	if saturation.Samples > s.longest.Samples {
		s.longest = saturation
	}
}

// saturatedTiming counts the grace period from the longest saturation, so that pods which take turns never show.
func (v *facts) saturatedTiming(s saturatedPods) Timing {
	if s.longest.Confirmed.IsZero() {
		return Timing{NotBefore: v.Now}
	}
	return Timing{NotBefore: s.longest.Confirmed, ProbedAt: v.Samples.At}
}

// describeSaturation is such as "198m of a 200m limit, for 5 samples so far".
func describeSaturation(s snapshot.Saturation) string {
	used, limit := amount(snapshot.CPU, s.Used), amount(snapshot.CPU, s.Limit)
	return fmt.Sprintf("%s of a %s limit, for %s so far", used, limit, count(s.Samples, "sample"))
}
