package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

// fromSamples is what a finding about the pods' samples cannot be seen to end without.
const fromSamples = snapshot.Pods | snapshot.PodSamples | snapshot.TargetScale

// wouldScaleOn reports whether the metric would ask for more pods if it saw only these.
func wouldScaleOn(v *facts, m *explain.Metric, pods ...snapshot.SelectedPod) bool {
	calculator := v.Calculator(0)
	calculator.Pods = pods
	proposal, ok := calculator.FromSamples(m.Metric)
	return ok && m.IsHigh(proposal.Value)
}

// mayBeQueue reports whether a metric may be a backlog of jobs, whose workers are meant to run flat out.
func (v *facts) mayBeQueue(m explain.Metric) bool {
	if m.PerPod() || v.Scaler == nil {
		return !m.PerPod()
	}
	i, known := v.Scaler.TriggerOf(m.MetricID)
	return !known || v.Scaler.Triggers[i].Type != "cron"
}

// eachCPUMetric runs a check of saturated containers on every CPU metric that works, unless the pods may be workers.
func (v *facts) eachCPUMetric(check func(m *explain.Metric) []finding) []finding {
	if len(v.trend.Saturated) == 0 || slices.ContainsFunc(v.Metrics, v.mayBeQueue) {
		return nil
	}
	return v.eachMetric(func(m *explain.Metric) []finding {
		if !m.Measures(snapshot.CPU) || m.Proposal == nil {
			return nil
		}
		return check(m)
	})
}

// saturatedPods is a set of pods, each with a container at its CPU limit.
type saturatedPods struct {
	pods []snapshot.SelectedPod
	// longest is the saturation that has lasted for the most samples.
	longest trend.Saturation
}

func (s *saturatedPods) add(pod snapshot.SelectedPod, saturation trend.Saturation) {
	s.pods = append(s.pods, pod)
	if saturation.Samples > s.longest.Samples {
		s.longest = saturation
	}
}

// saturatedTiming counts the grace period from the longest saturation, so that pods which take turns never show.
func saturatedTiming(v *facts, s saturatedPods) Timing {
	if s.longest.Confirmed.IsZero() {
		return Timing{NotBefore: v.Now}
	}
	return Timing{NotBefore: s.longest.Confirmed, ProbedAt: v.Samples.At}
}

// describeSaturation is such as "198m of a 200m limit, for 5 samples so far".
func describeSaturation(s trend.Saturation) string {
	used, limit := prose.Amount(snapshot.CPU, s.Used), prose.Amount(snapshot.CPU, s.Limit)
	return fmt.Sprintf("%s of a %s limit, for %s so far", used, limit, prose.Count(s.Samples, "sample"))
}
