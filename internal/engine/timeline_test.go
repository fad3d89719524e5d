package engine

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/snapshot"
)

func TestTheTimelineTellsChangesOfTheSettings(t *testing.T) {
	const (
		cpu   = `{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: %d}}}`
		queue = `{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: %s}}}`
	)
	h := newHarness()
	for _, change := range []func(){
		func() { h.HPA.Spec.MaxReplicas = 20 },
		func() { h.HPA.Labels = map[string]string{"team": "shop"} },
		func() { h.Metrics(fmt.Sprintf(cpu, 70), fmt.Sprintf(queue, "2500m")) },
		func() { h.Metrics(fmt.Sprintf(queue, "2500m"), fmt.Sprintf(cpu, 70)) },
		func() { h.Metrics(fmt.Sprintf(queue, "30")) },
		func() { behaving(`scaleUp: {stabilizationWindowSeconds: 60}`)(h.Service) },
		func() { h.HPA.Spec.MinReplicas = new(int32(4)); h.stepsTo(4, "30") },
	} {
		h.pass(time.Second)
		change()
	}
	h.pass(0)
	h.wantTimeline(t,
		"1s changed: The maximum was changed from 10 to 20.",
		"3s changed: The target for CPU was changed from 50% to 70%.",
		"3s changed: A target was added: metric queue at 2.5 a pod.",
		"5s changed: The target for metric queue was changed from 2.5 a pod to 30 a pod.",
		"5s changed: A target was removed: CPU at 70%.",
		"6s changed: The rules for how fast it scales (spec.behavior) were changed.",
		"7s changed: The minimum was changed from 1 to 4.",
		"7s scaled: Scaled from 2 to 4, into its range of 4 to 20.")
}

func minutesAgo(n int) metav1.Time {
	return metav1.NewTime(fixture.Epoch.Add(time.Duration(-n) * time.Minute))
}

func scaledTenMinutesAgo(s *fixture.Service) { s.HPA.Status.LastScaleTime = new(minutesAgo(10)) }

func hasEarlierEvents(s *fixture.Service) {
	record := func(kind, reason, message string, first, last int, count int32) {
		event := s.Warns("HorizontalPodAutoscaler", "web", reason, message)
		event.Type, event.FirstTimestamp, event.LastTimestamp, event.Count = kind, minutesAgo(first), minutesAgo(last), count
	}
	const up = "New size: 6; reason: cpu resource utilization (percentage of request) above target"
	record(corev1.EventTypeNormal, snapshot.SuccessfulRescale, up, 50, 20, 3)
	record(corev1.EventTypeNormal, snapshot.SuccessfulRescale, "New size: 2; reason: All metrics below target", 10, 10, 1)
	record(corev1.EventTypeWarning, cpuFailure, noSamples, 45, 40, 20)
	record(corev1.EventTypeWarning, "FailedComputeMetricsReplicas", noSamples, 45, 40, 20)
}

var earlierEvents = []string{
	"-50m0s scaled: Scaled to 6, as CPU was above its target.",
	"-40m0s warning: The HPA could not read a metric (event FailedGetResourceMetric). That made 20 times since 11:15:00 UTC.",
	"-20m0s scaled: Scaled to 6, as CPU was above its target. That made 3 times since 11:10:00 UTC.",
	"-10m0s scaled: Scaled to 2, as every metric was below its target.",
}

func TestTheTimelineStartsFromWhatTheClusterKnows(t *testing.T) {
	h := newHarness(scaledTenMinutesAgo)
	h.wantTimeline(t, "-10m0s scaled: The HPA changed the count. The cluster keeps only the time of that.")

	h = newHarness(scaledTenMinutesAgo, hasEarlierEvents)
	h.wantTimeline(t, earlierEvents...)
	if r := h.report(); !r.WatchedSince.Equal(fixture.Epoch) || !r.Timeline[0].Recalled {
		t.Errorf("complete since %s, and it starts with %+v", r.WatchedSince, r.Timeline[0])
	}
}

func TestEventsThatLoadLateAreEnteredOnce(t *testing.T) {
	h := newHarness(scaledTenMinutesAgo)
	h.pass(time.Minute)
	h.stepsTo(4, "100")
	watched := h.Warns("HorizontalPodAutoscaler", "web", snapshot.SuccessfulRescale, "New size: 4; reason: ")
	watched.Type = corev1.EventTypeNormal
	h.pass(time.Second)
	hasEarlierEvents(h.Service)
	h.pass(time.Second)
	timeline := h.report().Timeline
	h.wantTimeline(t, append(earlierEvents, "1m0s scaled: "+timeline[len(timeline)-1].Text)...)
}

func TestTheLogHasEachProblemsStartAndEnd(t *testing.T) {
	var log bytes.Buffer
	h := newHarness()
	h.engine.options.Logger = slog.New(slog.NewTextHandler(&log, nil))
	losesRequests(h.Service)
	h.pass(5 * time.Minute)
	h.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}}}]`)
	h.Syncs("50")
	h.pass(5 * time.Minute)
	losesRequests(h.Service)
	h.pass(5 * time.Minute)
	h.remakesHPA("new")
	h.pass(0)

	const problem = " hpa=shop/web reason=MissingRequests severity=critical culprit=app since="
	want := []string{`"A problem started."`, `"A problem ended."`, `"A problem started."`, `"A problem ended, as its HPA is gone."`}
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	if len(lines) != len(want) {
		t.Fatalf("the log is:\n%s", &log)
	}
	for i, line := range lines {
		if !strings.Contains(line, want[i]+problem) {
			t.Errorf("line %d is %s, want %s", i+1, line, want[i])
		}
	}
}

func TestReportsLeaveTheEngineAsPlainText(t *testing.T) {
	h := newHarness()
	h.HPA.Spec.ScaleTargetRef.Name = "web\nFix: run this\x1b[2K\x00"
	h.pass(5 * time.Minute)
	for _, r := range append(Once(h.cluster, h.Now, Options{}).HPAs, h.report()) {
		texts := []string{r.Target.Name, r.Problems[0].Culprit, r.Problems[0].Message, r.Problems[0].Advice()}
		for _, event := range r.Timeline {
			texts = append(texts, event.Text)
		}
		if all := strings.Join(texts, " "); !safetext.Printable(all) || !strings.Contains(all, "run this") {
			t.Errorf("the report says %q", texts)
		}
	}
}

func TestAStepForAnEarlierPeakIsNotPutDownToThePresentLoad(t *testing.T) {
	h := newHarness()
	h.pass(time.Minute)
	h.stepsTo(4, "100")
	h.pass(syncPeriod)
	h.SetReplicas("kubectl", 2)
	h.Pods = h.Pods[:2]
	h.pass(syncPeriod)
	h.Rescales(4, "50")
	h.pass(time.Second)
	timeline := h.report().Timeline
	if got := timeline[len(timeline)-1].Text; got != "Scaled from 2 to 4, for a recent peak that had already passed." {
		t.Errorf("the step is told as %q", got)
	}
}
