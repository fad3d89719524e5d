package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

const (
	latencyTarget = `{type: External, external: {metric: {name: latency}, target: {type: Value, value: 600m}}}`
	rateTarget    = `{type: Pods, pods: {metric: {name: rps}, target: {type: AverageValue, averageValue: 2700m}}}`
	memoryTarget  = `{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}`
	downWindow    = replicas.ScaleDownStabilized
)

// runs is a sync that leaves so many measured pods alone. A window or a limit may explain it.
func runs(s service, pods int32, window, limit string, values ...string) {
	s.GrowsTo(pods)
	s.Uses(50)
	s.Writes(pods, window, limit, values...)
}

func wasWritten(s service, ago time.Duration) {
	s.HPA.ManagedFields = []metav1.ManagedFieldsEntry{{Subresource: "status", Time: new(metav1.NewTime(s.Now.Add(-ago)))}}
}

func averages(s service, usage string) {
	s.HPA.Status.CurrentMetrics[0].Resource.Current.AverageValue = new(resource.MustParse(usage))
}

func reportOf(s service) report.Report {
	v := viewOf(s)
	v.Decide()
	var r report.Report
	v.Measure(&r, false)
	return r
}

type decisionCase struct {
	name string
	// want is the proposal, the metric that asks for most and the hold, with a ~ before an estimate.
	want string
	// says is a part of the summary. A leading ^ and a closing $ tie it to the ends.
	says  string
	given func(s service)
}

func checkDecisions(t *testing.T, cases []decisionCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s := fixture.New(fixture.Namespace, "web")
			c.given(s)
			got, summary := "", ""
			if d := reportOf(s).Decision; d != nil {
				got, summary = fmt.Sprint(d.Proposal, " ", d.Metric, " ", d.HeldBy), d.Summary
				if d.Estimated {
					got = "~" + got
				}
				if d.Until != nil {
					t.Errorf("with no history, until is %s", d.Until)
				}
			}
			if got != c.want || !strings.Contains("^"+summary+"$", c.says) {
				t.Errorf("got %q: %s\nwant %q: %s", got, summary, c.want, c.says)
			}
		})
	}
}

func TestACountThatFollowsTheLoad(t *testing.T) {
	checkDecisions(t, []decisionCase{
		{"on target", "4 0 Load",
			"^Runs 4 pods. CPU is at 50% of the 100m that each pod requests (target 50%), which needs 4 pods. " +
				"It adds pods when CPU is above 55%. It removes pods when CPU is below 37.5% for 5 minutes.$",
			func(s service) { runs(s, 4, "", "", "50") }},
		{"rounding", "3 0 Load", "needs 2.4 pods, rounded up to 3.", func(s service) { runs(s, 3, "", "", "40") }},
		{"tolerance", "4 0 Tolerance", "That is within 10% of the target, so it asks for no change.",
			func(s service) { runs(s, 4, "", "", "54") }},
		{"a tolerance of its own", "4 0 Tolerance", "within 50% of the target", func(s service) {
			s.Behaves(`scaleUp: {tolerance: 500m}`)
			runs(s, 4, "", "", "70")
		}},
		{"a total in decimals", "3 0 Load",
			"Metric queue is at 13 in all, or 4.33 a pod (target 5 a pod), which needs 2.6 pods, rounded up to 3. " +
				"It adds pods when that is above 5.5 a pod.",
			func(s service) { s.Metrics(fixture.QueueTarget); runs(s, 3, "", "", "4334m") }},
		{"requests that differ", "2 0 Load", "50% of what the pods request", func(s service) {
			s.Pods[0].Spec.Containers[0].Resources.Requests = fixture.CPU("2")
		}},
		{"whole cores", "2 0 Load", "of the 1.5 cores that each pod requests", func(s service) {
			s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 1500m}}}]`)
		}},
		{"every metric has to fall", "3 0 Load",
			"It adds pods when CPU is above 55% or memory is above 88%. " +
				"It removes pods when CPU is below 33.3% and memory is below 53.3% for 5 minutes.$",
			func(s service) {
				s.Metrics(fixture.CPUTarget, memoryTarget)
				runs(s, 3, "", "", "40", "64")
				s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m, memory: 1Gi}}}]`)
				s.CPU = nil
			}},
		{"the second metric leads", "4 1 Load", "removes pods when metric queue is below 3.75 a pod for", func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			runs(s, 4, "", "", "10", "5")
		}},
		{"the first wins a tie", "2 0 Load", "", func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			s.Syncs("50", "5")
		}},
		{"no value removes pods that may not go", "4 0 Load", "It never removes pods, since behavior.scaleDown is disabled.$",
			func(s service) { s.Behaves(`scaleDown: {selectPolicy: Disabled}`); runs(s, 4, "", "", "50") }},
		{"the value is that of the pods before the step", "4 0 Load", "^Scales from 2 to 4 pods.", func(s service) {
			s.Rescales(4, "100")
			s.AddPod(fixture.Ready)
			s.AddPod(fixture.Ready)
		}},
		{"and before a step down", "3 0 Load", "", func(s service) {
			s.GrowsTo(6)
			s.Rescales(3, "25")
			s.Pods = s.Pods[:3]
			s.Uses(50)
		}},
		{"a step to the number of pods in a rollout", "3 0 Load", "^Scales from 2 to 3 pods.", func(s service) {
			s.Metrics(fixture.QueueTarget)
			s.GrowsTo(3)
			s.Deployment.Spec.Replicas = new(int32(2))
			s.Rescales(3, "4800m")
		}},
		{"doubling on its way", "20 0 Load", "at most doubles", func(s service) {
			s.Uses(500)
			s.Writes(4, "", replicas.ScaleUpLimit, "500")
		}},
		{"a value that has not moved", "2 0 Load",
			"The value dates from 11:40 UTC: either it is steady, or the HPA controller has stopped.$",
			func(s service) { s.Metrics(fixture.QueueTarget); s.Syncs("5"); wasWritten(s, 20*time.Minute) }},
		{"no value", "", "", func(s service) { s.Fails("FailedGetResourceMetric", "no metrics returned from") }},
	})
}

func TestWhatHoldsTheCount(t *testing.T) {
	checkDecisions(t, []decisionCase{
		{"the minimum outlasts the window", "1 0 MinReplicas", "which needs 1 pod. The minimum is 3.$", func(s service) {
			s.HPA.Spec.MinReplicas = new(int32(3))
			runs(s, 3, downWindow, "", "5")
		}},
		{"the maximum", "17 0 MaxReplicas", "which needs 17 pods. The maximum is 10.$",
			func(s service) { s.Metrics(fixture.QueueTarget); runs(s, 10, "", replicas.TooManyReplicas, "8500m") }},
		{"the scale-down window, at one look", "1 0 ScaleDownWindow",
			"It drops to 1 once CPU has stayed low for 5 minutes, by 12:04 UTC at the latest.$",
			func(s service) { runs(s, 6, downWindow, "", "5"); wasWritten(s, 90*time.Second) }},
		{"a window that is longer by flag", "1 0 ScaleDownWindow", "for 5 minutes, unless the cluster sets another time.$",
			func(s service) { runs(s, 6, downWindow, "", "5"); wasWritten(s, 8*time.Minute) }},
		{"a window above the minimum", "1 0 ScaleDownWindow", "It drops to its minimum of 2 once", func(s service) {
			s.HPA.Spec.MinReplicas = new(int32(2))
			runs(s, 6, downWindow, "", "5")
		}},
		{"a window before a policy", "1 0 ScaleDownWindow", "It starts to drop once", func(s service) {
			s.Behaves(`scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}`)
			runs(s, 6, downWindow, "", "5")
		}},
		{"the window keeps a peak at the maximum", "1 0 ScaleDownWindow", "",
			func(s service) { runs(s, 10, downWindow, replicas.TooManyReplicas, "5") }},
		{"disabled outlasts the window", "1 0 ScaleDownPolicy", "It never removes pods",
			func(s service) { s.Behaves(`scaleDown: {selectPolicy: Disabled}`); runs(s, 6, downWindow, "", "5") }},
		{"the scale-up window", "4 0 ScaleUpWindow", "It adds pods once CPU has stayed high for 2 minutes, by 12:03 UTC",
			func(s service) {
				s.Behaves(`scaleUp: {stabilizationWindowSeconds: 120}`)
				runs(s, 2, replicas.ScaleUpStabilized, "", "100")
			}},
		{"a policy", "4 0 ScaleUpPolicy", "It may add only 1 pod every 10 minutes.$", func(s service) {
			s.Behaves(`scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 600}]}`)
			runs(s, 2, "", replicas.ScaleUpLimit, "100")
		}},
		{"a failing metric", "1 0 FailingMetric", "It removes no pods while metric queue has no value.$", func(s service) {
			s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
			runs(s, 2, "", "", "5", "")
			s.Condition(autoscalingv2.ScalingActive, false, "FailedGetExternalMetric", "")
		}},
		{"pods that are only late", "4 0 Load", "^Wants 4 pods, and has 2.", func(s service) {
			s.Deployment.Spec.Replicas = new(int32(4))
			s.Syncs("100")
		}},
		{"pods that a quota refuses", "4 0 PodsNotCreated", "needs 4 pods. ResourceQuota budget refuses the new pods.$",
			func(s service) { refusesAllButTwo(s, "exceeded quota: budget, requested: pods=1"); s.Syncs("100") }},
		{"pods that a webhook refuses", "4 0 PodsNotCreated", "The cluster refuses to create the new pods.$",
			func(s service) { refusesAllButTwo(s, `admission webhook "policy" denied the request`); s.Syncs("100") }},
		{"refused pods that are no longer needed", "1 0 ScaleDownWindow", "", func(s service) {
			refusesAllButTwo(s, "exceeded quota: budget")
			s.Uses(5)
			s.Writes(4, downWindow, "", "5")
		}},
	})
}

func refusesAllButTwo(s service, message string) {
	s.Deployment.Spec.Replicas = new(int32(4))
	fixture.Decode(&s.Deployment.Status,
		fmt.Sprintf(`conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: '%s'}]`, message))
}

// startsOnePending is a step from that many pods of 250m, under a 60% target. One of them is Pending.
func startsOnePending(s service, pods, to int32, percent, average string) {
	s.HPA.Spec.MaxReplicas, s.HPA.Spec.Metrics[0].Resource.Target.AverageUtilization = 40, new(int32(60))
	s.GrowsTo(pods)
	s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 250m}}}]`)
	s.Pods[0].Status.Phase = corev1.PodPending
	s.Rescales(to, percent)
	averages(s, average)
}

func TestPodsThatAreNotCounted(t *testing.T) {
	checkDecisions(t, []decisionCase{
		{"with no sample they count as full", "4 0 UnmeasuredPods",
			"but 2 pods that are not measured count as busy, so it asks for no change. " +
				"It adds pods when CPU is above 110%. It removes no pods while so many are not measured.$",
			func(s service) { s.Uses(10); s.GrowsTo(4); s.Syncs("10") }},
		{"new ones that the probes have not met", "4 0 UnmeasuredPods", "count as idle", func(s service) {
			s.AddPod(fixture.Ready)
			s.AddPod(fixture.Ready)
			s.GrowsTo(4)
			s.Syncs("100")
		}},
		{"unready ones lower what a Value asks for", "2 0 MinReplicas",
			"Metric latency is at 0.7 (target 0.6), but only the 1 ready pod can be counted, so it asks for 2 pods.",
			func(s service) {
				s.Metrics(latencyTarget)
				s.HPA.Spec.MinReplicas = new(int32(3))
				runs(s, 3, "", replicas.TooFewReplicas, "700m")
				s.SetState(s.Pods[1], fixture.Unready)
				s.SetState(s.Pods[2], fixture.Unready)
			}},
		// From the whole percent, seven pods at 121% make 105.9% of eight, which would ask for 14.
		{"the average is rounded only once", "15 0 Load", "",
			func(s service) { startsOnePending(s, 8, 15, "121", "304m") }},
		{"and may as well ask for the lower count", "14 0 Load", "",
			func(s service) { startsOnePending(s, 8, 14, "121", "302m") }},
		{"the sample of a deleted pod is still counted", "6 0 Load", "", func(s service) {
			s.GrowsTo(3)
			s.Uses(123)
			s.Pods = s.Pods[1:]
			s.Now = s.Now.Add(-5 * time.Second)
			s.AddPod(fixture.Ready)
			s.Now = fixture.Epoch
			s.Rescales(6, "112")
		}},
		{"some must lack a Pods metric", "4 0 UnmeasuredPods", "some pods seem not to report it, and those count as idle",
			func(s service) { s.Metrics(rateTarget); runs(s, 4, "", "", "5") }},
		{"near the target a flag is as likely", "~5 0 Unknown", "",
			func(s service) { s.Metrics(rateTarget); runs(s, 4, "", "", "3200m") }},
	})
}

func TestAProposalThatIsNotSure(t *testing.T) {
	checkDecisions(t, []decisionCase{
		{"some may lack a Pods metric", "~2 0 ScaleDownWindow", "which needs 2 pods if every running pod reports it.",
			func(s service) { s.Metrics(rateTarget); runs(s, 6, downWindow, "", "800m") }},
		{"pods that may not be read", "~1 0 ScaleDownWindow", "if every pod is ready and measured",
			func(s service) { s.Unread = snapshot.Pods; runs(s, 6, downWindow, "", "5") }},
		{"samples that were not read", "~1 0 ScaleDownWindow", "if every running pod is measured",
			func(s service) { runs(s, 6, downWindow, "", "5"); s.CPU = nil }},
		{"a new pod whose sample may have come", "~2 0 Unknown",
			"which needs 2 to 4 pods, depending on which of the changing pods were counted. It starts to drop once",
			func(s service) {
				runs(s, 6, downWindow, "", "20")
				s.Now = s.Now.Add(-30 * time.Second)
				s.Pods = s.Pods[:4]
				s.AddPod(fixture.Ready)
				s.Now, s.CPU = fixture.Epoch, nil
			}},
		{"a wider tolerance by flag", "~5 0 Unknown",
			"which by hpa-doctor's calculation needs 5 pods. " +
				"The HPA controller decided otherwise, for a reason that hpa-doctor cannot see.$",
			func(s service) { runs(s, 4, "", "", "60") }},
		{"a step up for which no peak was seen", "~1 0 Unknown", "", func(s service) { s.Uses(5); s.Rescales(4, "5") }},
		{"a narrower one", "~10 0 Unknown", "", func(s service) { runs(s, 10, "", replicas.TooManyReplicas, "54") }},
		{"a write that is refused", "~4 0 Unknown", "could not set a new count", func(s service) {
			s.Syncs("100")
			s.Condition(autoscalingv2.AbleToScale, false, FailedUpdateScale, "denied request")
		}},
	})
}

// underKEDA gives the HPA, at one pod, a ScaledObject with a queue and a schedule.
func underKEDA(s service, status string, values ...string) {
	s.HPA.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Name: "web", Controller: new(true)},
	}
	s.Add(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, status: {` + status + `},
		spec: {scaleTargetRef: {name: web}, cooldownPeriod: 600, triggers: [{type: rabbitmq, name: orders}, {type: cron}]}}`)
	s.Metrics(strings.Replace(fixture.QueueTarget, "queue", "s0-rabbitmq", 1),
		strings.Replace(fixture.QueueTarget, "queue", "s1-cron", 1))
	s.Pods, s.Deployment.Spec.Replicas = s.Pods[:1], new(int32(1))
	s.Syncs(values...)
}

func TestKEDA(t *testing.T) {
	const (
		active    = `conditions: [{type: Active, status: "True"}]`
		fallsBack = `conditions: [{type: Fallback, status: "True"}], health: `
	)
	checkDecisions(t, []decisionCase{
		{"it says which trigger is active", "1 0 Load",
			"Trigger cron is active, and KEDA takes it to zero once none has been for 10 minutes (cooldownPeriod).$",
			func(s service) {
				underKEDA(s, active+`, triggersActivity: {s0-rabbitmq: {}, s1-cron: {isActive: true}}`, "1", "1")
			}},
		{"only one has a value", "1 0 Load", "Trigger orders (rabbitmq) is active",
			func(s service) { underKEDA(s, active, "2", "0") }},
		{"either may be active", "1 0 Load", "A trigger is active", func(s service) { underKEDA(s, active, "2", "1") }},
		{"the cooldown runs", "0 0 MinReplicas",
			"No trigger is active, and KEDA takes it to zero once that has lasted 10 minutes (cooldownPeriod), " +
				"by 12:08 UTC at the latest.$",
			func(s service) {
				underKEDA(s, `conditions: [{type: Active, status: "False"}], lastActiveTime: "2026-03-01T11:57:00Z"`, "0", "0")
				s.Condition(autoscalingv2.ScalingLimited, true, replicas.TooFewReplicas, "")
			}},
		{"a fallback", "1 0 Fallback", "The trigger behind metric s0-rabbitmq fails, so KEDA makes up a value of 5 a pod",
			func(s service) { underKEDA(s, fallsBack+`{s0-rabbitmq: {status: Failing}}`, "5", "0") }},
		{"that of another trigger", "1 0 Load", "",
			func(s service) { underKEDA(s, fallsBack+`{s1-cron: {status: Failing}}`, "5", "0") }},
		{"one that is left over", "1 0 Load", "",
			func(s service) { underKEDA(s, fallsBack+`{s0-rabbitmq: {status: Happy}}`, "5", "0") }},
	})
}

func TestAMetricTellsItsTurningPointsAndItsPods(t *testing.T) {
	s := fixture.New(fixture.Namespace, "web")
	s.Metrics(fixture.CPUTarget, fixture.QueueTarget, latencyTarget)
	s.GrowsTo(3)
	s.Uses(40)
	s.AddPod(fixture.Crashing)
	s.Deployment.Spec.Replicas = new(int32(4))
	s.Syncs("40", "2500m", "300m")
	for i, want := range []struct {
		proposal       int32
		grows, shrinks float64
		// values holds the present one, and the two turning points.
		values string
		notes  []string
	}{
		{4, 1.467, 0.333, "40%, 73.3%, 16.7%", []string{"Not measured, so counted at 100% to be safe: web-5d8f-00004."}},
		{2, 1.1, 0.75, "2.5 a pod, 5.5 a pod, 3.75 a pod", nil},
		{2, 1.333, 0.9, "0.3, 0.8, 0.54", []string{
			"The target is not an amount for each pod, so the count settles only if more pods lower the value.",
			"Not ready, so left out: web-5d8f-00004.",
		}},
	} {
		m := reportOf(s).Metrics[i]
		ratiosMatch := math.Abs(m.GrowsAbove.Value-want.grows)+math.Abs(m.ShrinksBelow.Value-want.shrinks) < 0.002
		wordsMatch := m.PlainCurrent+", "+m.GrowsAboveValue+", "+m.ShrinksBelowValue == want.values
		if m.Proposal.Value != want.proposal || !ratiosMatch || !wordsMatch || !slices.Equal(m.Notes, want.notes) {
			t.Errorf("metric %d is %+v, want %+v", i, m, want)
		}
	}
}
