package diagnose

import (
	"testing"

	"hpa-doctor/internal/fixture"
)

func TestFinishedPods(t *testing.T) {
	idleBeside := func(state fixture.PodState, more func(service)) func(service) {
		return func(s service) {
			s.AddPod(state)
			s.AddPod(state)
			s.Syncs("3")
			more(s)
		}
	}
	asIs := func(service) {}
	table(t, []row{
		{"they hold two idle pods", idleBeside(fixture.Succeeded, asIs), "FinishedPodsHoldReplicas/warning web",
			[]string{"stays at 2", "2 pods of Deployment web", "--field-selector=status.phase=Succeeded"}},
		{"a Job's come back, so deleting them is not the whole fix", idleBeside(fixture.Succeeded, func(s service) {
			for _, pod := range s.Pods[2:] {
				fixture.Decode(&pod.OwnerReferences, owner("batch/v1", "Job", "migrate"))
			}
		}), "FinishedPodsHoldReplicas/warning migrate", []string{"!kubectl delete"}},
		{"the minimum holds the count anyway", idleBeside(fixture.Succeeded, func(s service) {
			s.HPA.Spec.MinReplicas = new(int32(2))
		}), "", nil},
		{"another metric holds it anyway", idleBeside(fixture.Succeeded, func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("3", "5")
		}), "", nil},
		{"failed pods are left out", idleBeside(fixture.Failed, func(s service) {
			s.Condition(able, true, "ScaleDownStabilized", "")
		}), "", nil},
	})
}

func TestPodsThatLackAPodsMetric(t *testing.T) {
	reads := func(value string, more func(service)) func(service) {
		return func(s service) {
			s.Metrics(`{type: Pods, pods: {metric: {name: rate}, target: {type: AverageValue, averageValue: "10"}}}`)
			s.Syncs(value)
			more(s)
		}
	}
	asIs := func(service) {}
	table(t, []row{
		{"one of two has it", reads("19", asIs), "PodMetricsMissing/warning rate", []string{"stays at 2"}},
		{"a wider tolerance would explain it", reads("12", asIs), "", nil},
		{"no missing pod could cancel so large a step", reads("50", asIs), "", nil},
		{"a window holds the step", reads("19", func(s service) { s.Condition(able, true, "ScaleUpStabilized", "") }),
			"", nil},
	})
}
