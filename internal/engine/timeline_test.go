package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

const (
	syncPeriod = 15 * time.Second
	cpuFailure = "FailedGetResourceMetric"
	noSamples  = "failed to get cpu utilization: unable to get metrics for resource cpu: no metrics returned from resource metrics API"
)

// timeline runs an engine with default flags on an injected clock, and writes down each change of what shows.
type timeline struct {
	*fixture.Service
	cluster *store.Cluster
	engine  *Engine
	blind   bool
	showing string
	log     []string
}

func newTimeline(before ...func(*fixture.Service)) *timeline {
	l := &timeline{Service: fixture.New(fixture.Namespace, "web")}
	for _, change := range before {
		change(l.Service)
	}
	l.cluster = l.Cluster()
	l.engine = New(l.cluster, Options{Grace: 2 * time.Minute})
	l.pass(0)
	return l
}

// pass delivers what has changed, and lets time go by in steps of a second.
func (l *timeline) pass(span time.Duration) {
	if !l.blind {
		l.Load(l.cluster)
	}
	for end := l.Now.Add(span); ; l.Now = l.Now.Add(time.Second) {
		l.engine.Step(snapshot.SyncStatus{Current: !l.blind, Probed: true, AsOf: l.Now})
		var alarms []string
		for _, p := range l.report().Problems {
			if p.Severity != reason.Info {
				alarms = append(alarms, string(p.Reason)+"/"+string(p.Severity))
			}
		}
		if showing := strings.Join(alarms, "+"); showing != l.showing {
			l.showing, l.log = showing, append(l.log, fmt.Sprintf("%s %s", l.Now.Sub(fixture.Epoch), showing))
		}
		if !l.Now.Before(end) {
			return
		}
	}
}

func (l *timeline) report() *report.Report { return l.engine.Fleet().HPAs[0] }

// want takes entries such as "2m0s MaxedOut/warning", or a bare time for when all is clear.
func (l *timeline) want(t *testing.T, log ...string) {
	t.Helper()
	if !slices.EqualFunc(l.log, log, func(got, want string) bool { return strings.TrimSpace(got) == want }) {
		t.Errorf("showed %q, want %q", l.log, log)
	}
}

// scalesTo rescales and has the pods follow at once.
func (l *timeline) scalesTo(replicas int32) {
	l.Rescales(replicas, "50")
	for l.Pods = l.Pods[:min(len(l.Pods), int(replicas))]; len(l.Pods) < int(replicas); {
		l.AddPod(fixture.Ready)
	}
}

func TestNoFalseAlarms(t *testing.T) {
	for name, story := range map[string]func(l *timeline){
		"a new HPA whose pods take 90 s to have samples": func(l *timeline) {
			l.HPA.UID, l.HPA.CreationTimestamp, l.HPA.Status, l.Pods = "new", metav1.NewTime(l.Now), autoscalingv2.HorizontalPodAutoscalerStatus{}, nil
			l.AddPod(fixture.Ready)
			l.AddPod(fixture.Ready)
			l.Uses()
			l.pass(syncPeriod)
			l.Condition(autoscalingv2.AbleToScale, true, "SucceededGetScale", "")
			l.Fails(cpuFailure, noSamples)
			l.pass(90 * time.Second)
			l.Syncs("50")
		},
		"a rolling update of twenty minutes, one unready pod after another": func(l *timeline) {
			for range 13 {
				l.Pods = l.Pods[1:]
				pod := l.AddPod(fixture.Unready)
				l.pass(90 * time.Second)
				l.SetState(pod, fixture.Ready)
			}
		},
		"a pod whose own startup probe allows it five minutes": func(l *timeline) {
			l.Rescales(3, "70")
			pod := l.AddPod(fixture.Unready)
			pod.Spec.Containers[0].StartupProbe = &corev1.Probe{FailureThreshold: 30, PeriodSeconds: 10}
			l.pass(syncPeriod)
			l.Syncs("70")
			l.pass(5 * time.Minute)
			l.SetState(pod, fixture.Ready)
		},
		"waves of pods that wait 90 s for a node and 60 s to start": func(l *timeline) {
			for replicas := int32(3); replicas < 7; replicas++ {
				l.Rescales(replicas, "70")
				pod := l.AddPod(fixture.Unschedulable)
				l.pass(syncPeriod)
				l.Syncs("70")
				l.pass(75 * time.Second)
				l.SetState(pod, fixture.Unready)
				l.pass(time.Minute)
				l.SetState(pod, fixture.Ready)
			}
		},
		"a stabilization window after a peak at the maximum": func(l *timeline) {
			l.HPA.Spec.MaxReplicas = 2
			l.Syncs("10")
			l.Uses(10)
			l.Condition(autoscalingv2.AbleToScale, true, "ScaleDownStabilized", "")
			l.Condition(autoscalingv2.ScalingLimited, true, "TooManyReplicas", "")
			for range 20 {
				l.pass(time.Minute) // a cluster may have set the window's flag this long
			}
			l.Rescales(1, "10")
			l.Pods = l.Pods[:1]
		},
		"to zero and back": func(l *timeline) {
			l.SetReplicas("keda", 0)
			l.Pods = nil
			l.pass(syncPeriod)
			l.Syncs()
			l.Condition(autoscalingv2.ScalingActive, false, "ScalingDisabled", "")
			l.pass(10 * time.Minute)
			l.SetReplicas("keda", 1)
			pod := l.AddPod(fixture.Unready)
			l.pass(syncPeriod)
			l.Fails(cpuFailure, noSamples)
			l.pass(time.Minute)
			l.SetState(pod, fixture.Ready)
			l.pass(90 * time.Second)
		},
		"a metrics API that blinks for 30 s, every few minutes": func(l *timeline) {
			for range 5 {
				l.APIs["metrics.k8s.io"] = "False"
				l.Fails(cpuFailure, "failed to get cpu utilization: unable to fetch metrics from resource metrics API: the server is currently unable to handle the request")
				l.pass(30 * time.Second)
				l.APIs["metrics.k8s.io"] = "True"
				l.pass(syncPeriod)
				l.Syncs("50")
				l.pass(2 * time.Minute)
			}
		},
		"load that swings while the controller keeps up": func(l *timeline) {
			for i := range 40 {
				l.Uses(int64(20 + i%2*100))
				l.pass(syncPeriod - time.Second)
				l.Syncs(fmt.Sprint(20 + i%2*100))
				l.pass(time.Second)
			}
		},
		"up and down twice": func(l *timeline) {
			for _, replicas := range []int32{4, 2, 4, 2} {
				l.scalesTo(replicas)
				l.pass(syncPeriod)
				l.Syncs("50")
				l.pass(5 * time.Minute)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newTimeline()
			story(l)
			l.pass(syncPeriod)
			l.Syncs("50")
			l.Uses(50)
			l.pass(5 * time.Minute)
			l.want(t)
		})
	}
}

func losesRequests(s *fixture.Service) {
	s.PodSpec(`containers: [{name: app}]`)
	s.Fails(cpuFailure, "failed to get cpu utilization: missing request for cpu")
}

func TestAProblemShowsAfterTheGraceAndClearsAfterAQuarter(t *testing.T) {
	l := newTimeline()
	losesRequests(l.Service)
	l.pass(5 * time.Minute)
	l.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}}}]`)
	l.pass(syncPeriod) // the old complaint must not flash up as another problem
	l.Syncs("50")
	l.pass(5 * time.Minute)
	l.want(t, "2m0s MissingRequests/critical", "5m30s")
}

func TestAtStartUpTimestampsProveAProblemsAge(t *testing.T) {
	for age, want := range map[time.Duration]string{10 * time.Minute: "0s", 30 * time.Second: "1m30s"} {
		l := newTimeline(func(s *fixture.Service) {
			s.Now = fixture.Epoch.Add(-age)
			losesRequests(s)
			s.Now = fixture.Epoch
		})
		l.pass(3 * time.Minute)
		l.want(t, want+" MissingRequests/critical")
		if since := *l.report().Problems[0].Since; !since.Equal(fixture.Epoch.Add(-age)) {
			t.Errorf("since is %s, want %s before %s", since, age, fixture.Epoch)
		}
	}
}

func TestAFaultThatComesAndGoesAtEachSyncLasts(t *testing.T) {
	l := newTimeline()
	for range 20 {
		l.Fails(cpuFailure, noSamples)
		l.pass(syncPeriod)
		l.Syncs("50")
		l.pass(syncPeriod)
	}
	l.want(t, "2m0s PodMetricsMissing/critical")
}

func TestAWarningDoesNotTurnCriticalForABlink(t *testing.T) {
	l := newTimeline(func(s *fixture.Service) {
		s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
		s.Syncs("50", "5")
	})
	l.APIs["external.metrics.k8s.io"] = "False"
	for _, outage := range []time.Duration{30 * time.Second, 3 * time.Minute} {
		l.Syncs("50", "")
		l.pass(5 * time.Minute)
		l.APIs["metrics.k8s.io"] = "False"
		l.pass(outage)
		l.APIs["metrics.k8s.io"] = "True"
	}
	l.want(t, "2m0s MetricsAPIUnavailable/warning", "12m30s MetricsAPIUnavailable/critical")
}

func TestASymptomStaysUntilItsCauseShows(t *testing.T) {
	l := newTimeline()
	l.Fails(cpuFailure, noSamples)
	l.pass(5 * time.Minute)
	l.APIs["metrics.k8s.io"] = "False"
	l.pass(5 * time.Minute)
	l.want(t, "2m0s PodMetricsMissing/critical", "7m0s MetricsAPIUnavailable/critical")
}

func TestAStallNeedsASecondProbeAndBlanksTheLeftovers(t *testing.T) {
	l := newTimeline()
	l.Uses(150)
	l.pass(3 * time.Minute) // one read, however long ago, may have caught a spike
	l.pass(time.Second)
	l.want(t, "3m0s ControllerStalled/critical")
	if r := l.report(); r.Replicas.Desired.Known || r.Metrics[0].Current != "" || r.Metrics[0].Ratio.Known {
		t.Errorf("leftover figures are still reported: %+v", r)
	}
}

func TestAFightEndsWhenTheRivalMissesItsTurns(t *testing.T) {
	l := newTimeline()
	l.scalesTo(4)
	for range 4 {
		l.pass(syncPeriod)
		l.Syncs("50")
		l.pass(10*time.Minute - 2*syncPeriod)
		l.SetReplicas("kustomize-controller", 2)
		l.pass(syncPeriod)
		l.scalesTo(4)
	}
	l.pass(syncPeriod)
	if p := l.report().Problems[0]; p.Culprit != "kustomize-controller" || !strings.Contains(p.Fix, "Flux") {
		t.Errorf("the rival is not named: %+v", p)
	}
	l.Syncs("50")
	l.pass(time.Hour)
	l.want(t, "30m0s ReplicasOverwritten/critical", "1h10m45s")
}

func TestFlappingThroughTheDefaultWindowShowsWithoutFlicker(t *testing.T) {
	l := newTimeline()
	for range 6 {
		l.scalesTo(6)
		l.pass(syncPeriod)
		l.Syncs("50")
		l.pass(5 * time.Minute)
		l.scalesTo(2)
		l.pass(syncPeriod)
	}
	l.want(t, "11m0s Flapping/warning")
}

func TestNothingIsInventedOrClearedWhileBlind(t *testing.T) {
	l := newTimeline()
	losesRequests(l.Service)
	l.pass(3 * time.Minute)
	l.APIs["metrics.k8s.io"] = "False" // pending when the lights go out
	l.pass(time.Minute)
	l.blind = true
	l.pass(time.Hour)
	if !l.engine.Fleet().Stale {
		t.Error("the fleet is not marked stale")
	}
	l.blind = false
	l.pass(time.Minute)
	l.want(t, "2m0s MissingRequests/critical")
}

func TestALostSourceDoesNotClearWhatItShowed(t *testing.T) {
	l := newTimeline()
	l.Add(`{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: sizer}, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	l.pass(3 * time.Minute)
	l.Unread, l.Others = snapshot.VPAs, nil
	l.pass(7 * time.Minute)
	l.Unread = 0
	l.pass(time.Minute)
	l.want(t, "2m0s VPAConflict/warning", "10m30s")
}

func TestAnHPAMadeAnewStartsAfresh(t *testing.T) {
	l := newTimeline()
	losesRequests(l.Service)
	l.pass(3 * time.Minute)
	l.HPA.UID = "second"
	l.pass(3 * time.Minute)
	l.want(t, "2m0s MissingRequests/critical", "3m0s", "5m0s MissingRequests/critical")

	l.cluster.Delete(snapshot.TrimHPA(l.HPA))
	l.engine.Step(snapshot.SyncStatus{Current: true, AsOf: l.Now})
	if len(l.engine.Fleet().HPAs) != 0 || len(l.engine.states) != 0 {
		t.Error("a deleted HPA is remembered")
	}
}
