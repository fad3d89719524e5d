package diagnose

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

const (
	onePodAtATime = `policies: [{type: Pods, value: 1, periodSeconds: 600}]`
	latencyTarget = `{type: External, external: {metric: {name: latency}, target: {type: Value, value: 600m}}}`
)

// growsTo gives the Deployment that many pods, all ready for an hour.
func growsTo(s service, pods int32) {
	s.Now, s.Deployment.Spec.Replicas = s.Now.Add(-time.Hour), &pods
	for len(s.Pods) < int(pods) {
		s.AddPod(fixture.Ready)
	}
	s.Now = s.Now.Add(time.Hour)
}

func behaves(s service, behavior string) {
	s.HPA.Spec.Behavior = fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{}, behavior)
}

// syncsWith is a sync of that many pods, which the given condition reasons explain.
func syncsWith(s service, pods int32, value string, reasons ...string) {
	growsTo(s, pods)
	s.Syncs(value)
	for _, why := range reasons {
		if why == replicas.ScaleUpStabilized || why == replicas.ScaleDownStabilized {
			s.Condition(able, true, why, "")
		} else {
			s.Condition(limited, true, why, "")
		}
	}
}

func TestDecision(t *testing.T) {
	for _, c := range []struct {
		name string
		// want is the proposal, the leading metric and the hold.
		want, summary string
		given         func(s service)
	}{
		{"on target", "4 0 Load",
			"Runs 4. CPU at 50% of a 50% target needs 4. It asks for more above 55% and for fewer below 37.5%.",
			func(s service) { syncsWith(s, 4, "50") }},
		{"rounding", "3 0 Load",
			"Runs 3. CPU at 40% of a 50% target needs 2.4, which rounds up to 3. " +
				"It asks for more above 55% and for fewer below 33.3%.",
			func(s service) { syncsWith(s, 3, "40") }},
		{"tolerance", "4 0 Tolerance", "", func(s service) { syncsWith(s, 4, "54") }},
		{"a tolerance of its own", "4 0 Tolerance", "", func(s service) {
			behaves(s, `scaleUp: {tolerance: 500m}`)
			syncsWith(s, 4, "70")
		}},
		{"the minimum outlasts the window", "1 0 MinReplicas",
			"Runs 3. CPU at 5% of a 50% target needs 1. The minimum is 3.",
			func(s service) {
				s.HPA.Spec.MinReplicas = new(int32(3))
				syncsWith(s, 3, "5", replicas.ScaleDownStabilized)
			}},
		{"the maximum", "17 0 MaxReplicas",
			"Runs 10. Metric queue at 85 in all against a target of 5 a pod needs 17. The maximum is 10.",
			func(s service) {
				s.Metrics(fixture.QueueTarget)
				syncsWith(s, 10, "8500m", replicas.TooManyReplicas)
			}},
		{"the scale-down window", "1 0 ScaleDownWindow",
			"Runs 6. CPU at 5% of a 50% target needs 1. " +
				"The scale-down window keeps 6 until that has lasted its length, 5 minutes by default.",
			func(s service) { syncsWith(s, 6, "5", replicas.ScaleDownStabilized) }},
		{"the window keeps a peak at the maximum", "1 0 ScaleDownWindow", "", func(s service) {
			syncsWith(s, 10, "5", replicas.ScaleDownStabilized, replicas.TooManyReplicas)
		}},
		{"disabled outlasts the window", "1 0 ScaleDownPolicy", "", func(s service) {
			behaves(s, `scaleDown: {selectPolicy: Disabled}`)
			syncsWith(s, 6, "5", replicas.ScaleDownStabilized)
		}},
		{"the scale-up window", "4 0 ScaleUpWindow", "", func(s service) {
			behaves(s, `scaleUp: {stabilizationWindowSeconds: 120}`)
			syncsWith(s, 2, "100", replicas.ScaleUpStabilized)
		}},
		{"a policy", "4 0 ScaleUpPolicy",
			"Runs 2. CPU at 100% of a 50% target needs 4. The scale-up policy allows 1 pod every 10 minutes.",
			func(s service) {
				behaves(s, `scaleUp: {`+onePodAtATime+`}`)
				syncsWith(s, 2, "100", replicas.ScaleUpLimit)
			}},
		{"a failing metric", "1 0 FailingMetric",
			"Runs 2. CPU at 5% of a 50% target needs 1. " +
				"There is no value for metric queue, which forbids scaling down.",
			func(s service) {
				s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
				s.Syncs("5", "")
				s.Condition(active, false, externalFailure, queueFails)
			}},
		{"pods with no sample count as full", "4 0 UnmeasuredPods",
			"Runs 4. CPU at 10% of a 50% target would need 1. " +
				"The controller counts 2 pods with no sample as full, which cancels the step.",
			func(s service) {
				s.Uses(10)
				syncsWith(s, 4, "10")
			}},
		{"new pods that the probes have not met", "4 0 UnmeasuredPods", "", func(s service) {
			s.AddPod(fixture.Ready)
			s.AddPod(fixture.Ready)
			syncsWith(s, 4, "100")
		}},
		{"unready pods lower what a Value asks for", "2 0 MinReplicas",
			"Runs 3. Metric latency at 0.7 against a target of 0.6 needs 2, " +
				"and would need 4 if every pod were ready and measured. The minimum is 3.",
			func(s service) {
				s.Metrics(latencyTarget)
				s.HPA.Spec.MinReplicas = new(int32(3))
				syncsWith(s, 3, "700m", replicas.TooFewReplicas)
				s.SetState(s.Pods[1], fixture.Unready)
				s.SetState(s.Pods[2], fixture.Unready)
			}},
		{"pods that were never created", "4 0 Load",
			"Wants 4, and has 2. CPU at 100% of a 50% target needs 4. " +
				"It asks for more above 100% and for fewer below 75%.",
			func(s service) {
				s.Deployment.Spec.Replicas = new(int32(4))
				s.Syncs("100")
			}},
		{"the second metric leads", "4 1 Load", "", func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			growsTo(s, 4)
			s.Syncs("10", "5")
		}},
		{"the first wins a tie", "2 0 Load", "", func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("50", "5")
		}},
		{"the value is that of the pods before the step", "4 0 Load",
			"Scales from 2 to 4. CPU at 100% of a 50% target needs 4.",
			func(s service) {
				s.Rescales(4, "100")
				s.AddPod(fixture.Ready)
				s.AddPod(fixture.Ready)
			}},
		{"and before a step down", "3 0 Load", "", func(s service) {
			growsTo(s, 6)
			s.Rescales(3, "25")
			s.Pods = s.Pods[:3]
		}},
		{"doubling on its way", "20 0 Load", "", func(s service) {
			s.Rescales(4, "500")
			s.Condition(limited, true, replicas.ScaleUpLimit, "")
		}},
		{"pods that may not be read", "1 0 ScaleDownWindow", "", func(s service) {
			s.Unread = snapshot.Pods
			syncsWith(s, 6, "5", replicas.ScaleDownStabilized)
		}},
		{"a wider tolerance by flag", "5 0 Unknown",
			"Runs 4. CPU at 60% of a 50% target needs 5. " +
				"The controller's answer differs, for a reason that hpa-doctor cannot see.",
			func(s service) { syncsWith(s, 4, "60"); s.Uses(60) }},
		{"a narrower one", "10 0 Unknown", "", func(s service) { syncsWith(s, 10, "54", replicas.TooManyReplicas) }},
		{"a write that is refused", "4 0 Unknown", "", func(s service) {
			s.Syncs("100")
			s.Condition(able, false, explain.FailedUpdateScale, "denied request")
		}},
		{"no value", "", "", func(s service) { s.Fails(cpuFailure, noSamples) }},
		{"values that outlived their target", "", "", func(s service) { s.Deployment = nil }},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := fixture.New(fixture.Namespace, "web")
			c.given(s)
			got, summary := "", ""
			if d := examine(s).Report.Decision; d != nil {
				got, summary = fmt.Sprint(d.Proposal, " ", d.Metric, " ", d.HeldBy), d.Summary
				if d.Until != nil {
					t.Errorf("with no history, until is %s", d.Until)
				}
			}
			if got != c.want || c.summary != "" && summary != c.summary {
				t.Errorf("got %q: %s\nwant %q: %s", got, summary, c.want, c.summary)
			}
		})
	}
}

func TestAMetricTellsItsTurningPointsAndItsPods(t *testing.T) {
	s := fixture.New(fixture.Namespace, "web")
	s.Metrics(fixture.CPUTarget, fixture.QueueTarget, latencyTarget)
	growsTo(s, 3)
	s.Uses(40)
	s.AddPod(fixture.Crashing)
	s.Deployment.Spec.Replicas = new(int32(4))
	s.Syncs("40", "2500m", "300m")
	near := func(got report.Optional[float64], want float64) bool { return math.Abs(got.Value-want) < 0.001 }
	for i, want := range []struct {
		proposal       int32
		grows, shrinks float64
		above, below   string
		notes          []string
	}{
		{4, 1.467, 0.333, "73.3%", "16.7%", []string{
			"With no sample, so counted as idle on the way up and at 100% on the way down: web-5d8f-00004.",
		}},
		{2, 1.1, 0.75, "5.5 a pod", "3.75 a pod", []string{
			"The total of 10 is divided by 4 pods, so more pods bring it to the target.",
		}},
		{2, 1.333, 0.9, "0.8", "0.54", []string{
			"The ratio to the target is multiplied by 3 ready pods, " +
				"so the count settles only if more pods lower the value.",
			"Not ready, so left out: web-5d8f-00004.",
		}},
	} {
		m := examine(s).Report.Metrics[i]
		ratiosMatch := near(m.GrowsAbove, want.grows) && near(m.ShrinksBelow, want.shrinks)
		wordsMatch := m.GrowsAboveValue == want.above && m.ShrinksBelowValue == want.below
		if m.Proposal.Value != want.proposal || !ratiosMatch || !wordsMatch || !slices.Equal(m.Notes, want.notes) {
			t.Errorf("metric %d is %+v, want %+v", i, m, want)
		}
	}
}
