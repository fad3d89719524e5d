package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

func behaving(behavior string) func(*fixture.Service) {
	return func(s *fixture.Service) {
		s.HPA.Spec.Behavior = fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{}, behavior)
	}
}

func withSixPods(s *fixture.Service) {
	s.Now, s.Deployment.Spec.Replicas = s.Now.Add(-time.Hour), new(int32(6))
	for len(s.Pods) < 6 {
		s.AddPod(fixture.Ready)
	}
	s.Syncs("50")
	s.Uses(50)
	s.Now = s.Now.Add(time.Hour)
}

func stabilizes(s *fixture.Service, value string) {
	s.Syncs(value)
	s.Condition(autoscalingv2.AbleToScale, true, replicas.ScaleDownStabilized, "")
}

// stepsTo rescales on a value, and has the pods follow at once.
func (h *harness) stepsTo(pods int32, value string) {
	h.Rescales(pods, value)
	h.Pods = h.Pods[:min(len(h.Pods), int(pods))]
	for len(h.Pods) < int(pods) {
		h.AddPod(fixture.Ready)
	}
}

// wantHold takes such as "ScaleDownWindow 6m0s", or the hold alone where its end is unknown.
func (h *harness) wantHold(t *testing.T, want string) {
	t.Helper()
	d := h.report().Decision
	got := string(d.HeldBy)
	if d.Until != nil {
		got += " " + d.Until.Sub(fixture.Epoch).String()
	}
	if got != want {
		t.Errorf("at %s it is held by %s, want %s: %s", h.Now.Sub(fixture.Epoch), got, want, d.Summary)
	}
}

func TestAWindowEndsOneLengthAfterTheLoad(t *testing.T) {
	h := newHarness(withSixPods)
	h.pass(time.Minute)
	stabilizes(h.Service, "30") // needs 4
	h.pass(2 * time.Minute)
	stabilizes(h.Service, "5")
	h.pass(3 * time.Minute)
	h.wantHold(t, "ScaleDownWindow 6m0s")
	const summary = "Runs 6 pods. CPU is at 5% of the 100m that each pod requests (target 50%), which needs 1 pod. " +
		"It drops to 1 once CPU has stayed low for 5 minutes, by 12:09 UTC at the latest. " +
		"The first pod goes at about 12:06 UTC."
	if got := h.report().Decision.Summary; got != summary {
		t.Errorf("the summary is %q", got)
	}

	h.stepsTo(4, "5")
	h.pass(syncPeriod)
	h.wantHold(t, "ScaleDownWindow 8m0s")

	stabilizes(h.Service, "7")
	h.pass(135 * time.Second) // the controller's flag must be longer than the default
	h.wantHold(t, "ScaleDownWindow")
}

func TestAWindowsEndIsUnknownAfterARestart(t *testing.T) {
	h := newHarness(withSixPods, func(s *fixture.Service) { stabilizes(s, "5") })
	h.pass(time.Minute)
	h.wantHold(t, "ScaleDownWindow")
}

func TestANewHPAsWindowCountsFromItsFirstSync(t *testing.T) {
	h := newHarness(withSixPods)
	h.remakesHPA("new")
	h.pass(syncPeriod)
	stabilizes(h.Service, "5")
	h.pass(time.Minute)
	h.wantHold(t, "ScaleDownWindow 5m15s")
}

func TestAStepUpToAPeakThatHasPassed(t *testing.T) {
	h := newHarness()
	h.pass(time.Minute)
	h.stepsTo(4, "500")
	h.Condition(autoscalingv2.ScalingLimited, true, replicas.ScaleUpLimit, "")
	h.Uses(500)
	h.pass(2 * time.Minute)
	h.Uses(5)
	h.stepsTo(8, "5")
	h.pass(time.Second)
	h.wantHold(t, "ScaleDownWindow 8m0s")
	const want = "Scales from 4 to 8 pods, for a peak in the last 5 minutes that has since passed."
	if got := h.report().Decision.Summary; !strings.HasPrefix(got, want) {
		t.Errorf("the summary is %q", got)
	}
}

func TestAScaleUpWindow(t *testing.T) {
	h := newHarness(behaving(`scaleUp: {stabilizationWindowSeconds: 180}`))
	h.pass(time.Minute)
	h.Syncs("100")
	h.Condition(autoscalingv2.AbleToScale, true, replicas.ScaleUpStabilized, "")
	h.pass(time.Minute)
	h.wantHold(t, "ScaleUpWindow 4m0s")
}

func TestAPolicysEndNeedsAWholePeriodOfWatching(t *testing.T) {
	for watched, want := range map[time.Duration]string{
		time.Minute:      "ScaleUpPolicy",
		10 * time.Minute: "ScaleUpPolicy 20m0s",
	} {
		h := newHarness(behaving(`scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 600}]}`))
		h.pass(watched)
		h.stepsTo(3, "100")
		h.Condition(autoscalingv2.ScalingLimited, true, replicas.ScaleUpLimit, "")
		h.pass(syncPeriod)
		h.wantHold(t, want)
	}
}

func TestAPolicyThatOutlastsTheWindowIsTheHold(t *testing.T) {
	h := newHarness(withSixPods, behaving(
		`scaleDown: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 1, periodSeconds: 600}]}`))
	h.pass(10 * time.Minute)
	stabilizes(h.Service, "40") // needs 5
	h.pass(time.Minute)
	h.stepsTo(5, "40")
	h.pass(syncPeriod)
	stabilizes(h.Service, "5")
	h.pass(syncPeriod)
	h.wantHold(t, "ScaleDownPolicy 21m0s")
}

func (h *harness) wantTimeline(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, event := range h.report().Timeline {
		got = append(got, fmt.Sprintf("%s %s: %s", event.At.Sub(fixture.Epoch), event.Kind, event.Text))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the timeline is %q, want %q", got, want)
	}
}

func TestTheTimelineTellsStepsAndProblems(t *testing.T) {
	h := newHarness()
	h.pass(time.Minute)
	h.stepsTo(4, "100")
	h.pass(syncPeriod)
	h.Syncs("50")
	h.pass(45 * time.Second)
	h.SetReplicas("kubectl", 2)
	h.Pods = h.Pods[:2]
	h.pass(syncPeriod)
	h.Syncs("50")
	h.pass(45 * time.Second)
	losesRequests(h.Service)
	h.pass(5 * time.Minute)
	h.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}}}]`)
	h.Syncs("50")
	h.pass(time.Minute)
	h.wantTimeline(t,
		"1m0s scaled: Scaled from 2 to 4, with CPU at 100% of the 100m that each pod requests (target 50%).",
		"2m15s scaled: kubectl scaled it from 4 to 2.",
		"3m0s problem: MissingRequests began (app).",
		"8m0s cleared: MissingRequests cleared.")
	if r := h.report(); !r.WatchedSince.Equal(fixture.Epoch) || r.Timeline[0].To != optional.Some[int32](4) {
		t.Errorf("watched since %s: %+v", r.WatchedSince, r.Timeline[0])
	}
}

func TestTheTimelineIsBoundedAndNeverChangesOncePublished(t *testing.T) {
	h := newHarness()
	h.stepsTo(4, "100")
	h.pass(time.Second)
	early := h.report()
	earlyEvents := slices.Clone(early.Timeline)
	for i := range int32(100) {
		h.stepsTo(2+i%2*2, "50")
		h.pass(time.Second)
	}
	r := h.report()
	if len(r.Timeline) != 60 || r.Timeline[0].At.Sub(r.WatchedSince) != time.Second {
		t.Errorf("%d events from %s on, complete since %s", len(r.Timeline), r.Timeline[0].At, r.WatchedSince)
	}
	if !slices.Equal(early.Timeline, earlyEvents) {
		t.Errorf("a published timeline became %+v", early.Timeline)
	}
}

func TestAReportStaysTheSameWhileAWindowRuns(t *testing.T) {
	h := newHarness(withSixPods)
	stabilizes(h.Service, "5")
	h.Uses(5)
	h.pass(0)
	first := h.report()
	for range 16 {
		h.pass(syncPeriod)
	}
	if h.report() != first {
		t.Errorf("it was rebuilt:\n%+v\n%+v", first, h.report())
	}
}

func TestABurstThatFindsTheHPAAtItsMaximum(t *testing.T) {
	h := newHarness(func(s *fixture.Service) {
		s.HPA.Spec.MaxReplicas = 2
		s.Metrics(`{type: External, external: {metric: {name: queue}, target: {averageValue: "1k"}}}`)
		s.Syncs("1k")
	})
	for sync := range 30 {
		h.Syncs(fmt.Sprint(5000 - 100*sync))
		h.Condition(autoscalingv2.ScalingLimited, true, replicas.TooManyReplicas, "")
		h.pass(syncPeriod)
	}
	h.want(t)
}

func TestABacklogAtTheMaximum(t *testing.T) {
	const maxed = " MaxedOut/critical"
	for _, c := range []struct {
		name string
		// each is the backlog of each pod at a sync.
		each func(sync int) int
		want []string
	}{
		{"drains", func(sync int) int { return 5000 - 50*sync }, nil},
		{"drains while work arrives", func(sync int) int { return 5000 - 100*sync + sync/4%2*120 }, nil},
		{"stands", func(int) int { return 5000 }, []string{"2m0s" + maxed}},
		{"grows", func(sync int) int { return 5000 + 50*sync }, []string{"2m0s" + maxed}},
		{"swings", func(sync int) int { return 5000 - sync%4*500 }, []string{"2m0s" + maxed}},
		{"barely falls", func(sync int) int { return 5000 - sync }, []string{"2m0s" + maxed}},
		{"stops falling", func(sync int) int { return 5000 - 100*min(sync, 8) }, []string{"2m45s" + maxed}},
		{"falls at last", func(sync int) int { return 5000 - 100*max(0, sync-19) }, []string{"2m0s" + maxed, "7m30s"}},
	} {
		for _, source := range []string{"type: External, external", "type: Pods, pods"} {
			t.Run(source+" "+c.name, func(t *testing.T) {
				h := newHarness(func(s *fixture.Service) {
					s.HPA.Spec.MaxReplicas = 4
					s.Metrics(`{` + source + `: {metric: {name: queue}, target: {averageValue: "1k"}}}`)
					s.Syncs("1k")
				})
				h.stepsTo(4, fmt.Sprint(2*c.each(0)))
				for sync := 1; sync < 40; sync++ {
					h.Condition(autoscalingv2.ScalingLimited, true, replicas.TooManyReplicas, "")
					h.pass(syncPeriod)
					h.Syncs(fmt.Sprint(c.each(sync)))
				}
				h.want(t, c.want...)
			})
		}
	}
}

func TestTheHistoryOutlivesAnHPAThatKEDARemakes(t *testing.T) {
	h := newHarness(func(s *fixture.Service) {
		fixture.Decode(&s.HPA.OwnerReferences,
			`[{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: worker, uid: scaler, controller: true}]`)
		s.Add(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: worker, uid: scaler}, spec: {
			scaleTargetRef: {name: web}, maxReplicaCount: 10, advanced: {horizontalPodAutoscalerConfig: {name: web}},
			triggers: [{type: cpu, metricType: Utilization, metadata: {value: "50"}}]}}`)
	})
	h.stepsTo(4, "100")
	h.pass(syncPeriod)
	h.cluster.Delete(snapshot.TrimHPA(h.HPA))
	h.engine.Step(snapshot.SyncStatus{Current: true, AsOf: h.Now})
	if r := h.report(); r == nil || !r.HPAMissing || r.Decision != nil {
		t.Fatalf("with no HPA the report is %+v", r)
	}
	h.remakesHPA("second")
	h.pass(syncPeriod)
	h.Syncs("50")
	h.pass(syncPeriod)
	h.wantTimeline(t, "0s scaled: Scaled from 2 to 4, with CPU at 100% of the 100m that each pod requests (target 50%).")
}
