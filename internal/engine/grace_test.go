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
	"k8s.io/apimachinery/pkg/types"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

const (
	syncPeriod = 15 * time.Second
	cpuFailure = "FailedGetResourceMetric"
	noSamples  = "failed to get cpu utilization: unable to get metrics for resource cpu: " +
		"no metrics returned from resource metrics API"
)

// harness runs an engine with default flags on an injected clock, and writes down each change of what shows.
type harness struct {
	*fixture.Service
	cluster *store.Cluster
	engine  *Engine
	blind   bool
	showing string
	log     []string
}

func newHarness(before ...func(*fixture.Service)) *harness {
	h := &harness{Service: fixture.New(fixture.Namespace, "web")}
	for _, change := range before {
		change(h.Service)
	}
	h.cluster = h.Cluster()
	h.engine = New(h.cluster, Options{Grace: 2 * time.Minute})
	h.pass(0)
	return h
}

// pass delivers what has changed, and lets time go by in steps of a second.
func (h *harness) pass(span time.Duration) {
	if !h.blind {
		h.Load(h.cluster)
	}
	for end := h.Now.Add(span); ; h.Now = h.Now.Add(time.Second) {
		h.engine.Step(snapshot.SyncStatus{Current: !h.blind, Probed: true, AsOf: h.Now})
		var alarms []string
		for _, p := range h.report().Problems {
			if p.Severity != reason.Info {
				alarms = append(alarms, string(p.Reason)+"/"+string(p.Severity))
			}
		}
		if showing := strings.Join(alarms, "+"); showing != h.showing {
			entry := strings.TrimSpace(h.Now.Sub(fixture.Epoch).String() + " " + showing)
			h.showing, h.log = showing, append(h.log, entry)
		}
		if !h.Now.Before(end) {
			return
		}
	}
}

func (h *harness) report() *report.Report {
	return h.engine.Fleet().Find(fixture.Namespace, "web")
}

// remakesHPA replaces the HPA with one that the controller has not seen.
func (h *harness) remakesHPA(uid types.UID) {
	h.HPA.UID, h.HPA.CreationTimestamp = uid, metav1.NewTime(h.Now)
	h.HPA.Status = autoscalingv2.HorizontalPodAutoscalerStatus{}
}

// want takes entries such as "2m0s MaxedOut/warning", or a bare time for when all is clear.
func (h *harness) want(t *testing.T, log ...string) {
	t.Helper()
	if !slices.Equal(h.log, log) {
		t.Errorf("showed %q, want %q", h.log, log)
	}
}

func TestNoFalseAlarms(t *testing.T) {
	for name, story := range map[string]func(h *harness){
		"a new HPA whose pods take 90 s to have samples": func(h *harness) {
			h.remakesHPA("new")
			h.Pods = nil
			h.AddPod(fixture.Ready)
			h.AddPod(fixture.Ready)
			h.Uses()
			h.pass(syncPeriod)
			h.Condition(autoscalingv2.AbleToScale, true, "SucceededGetScale", "")
			h.Fails(cpuFailure, noSamples)
			h.pass(90 * time.Second)
			h.Syncs("50")
		},
		"a rolling update of twenty minutes, one unready pod after another": func(h *harness) {
			for range 13 {
				h.Pods = h.Pods[1:]
				pod := h.AddPod(fixture.Unready)
				h.pass(90 * time.Second)
				h.SetState(pod, fixture.Ready)
			}
		},
		"a pod whose own startup probe allows it five minutes": func(h *harness) {
			h.Rescales(3, "70")
			pod := h.AddPod(fixture.Unready)
			pod.Spec.Containers[0].StartupProbe = &corev1.Probe{FailureThreshold: 30, PeriodSeconds: 10}
			h.pass(syncPeriod)
			h.Syncs("70")
			h.pass(5 * time.Minute)
			h.SetState(pod, fixture.Ready)
		},
		"waves of pods that wait 90 s for a node and 60 s to start": func(h *harness) {
			for replicas := int32(3); replicas < 7; replicas++ {
				h.Rescales(replicas, "70")
				pod := h.AddPod(fixture.Unschedulable)
				h.pass(syncPeriod)
				h.Syncs("70")
				h.pass(75 * time.Second)
				h.SetState(pod, fixture.Unready)
				h.pass(time.Minute)
				h.SetState(pod, fixture.Ready)
			}
		},
		"a stabilization window after a peak at the maximum": func(h *harness) {
			h.HPA.Spec.MaxReplicas = 2
			h.Syncs("10")
			h.Uses(10)
			h.Condition(autoscalingv2.AbleToScale, true, "ScaleDownStabilized", "")
			h.Condition(autoscalingv2.ScalingLimited, true, "TooManyReplicas", "")
			for range 20 {
				h.pass(time.Minute) // a cluster may have set the window's flag this long
			}
			h.Rescales(1, "10")
			h.Pods = h.Pods[:1]
		},
		"to zero and back": func(h *harness) {
			h.SetReplicas("keda", 0)
			h.Pods = nil
			h.pass(syncPeriod)
			h.Syncs()
			h.Condition(autoscalingv2.ScalingActive, false, "ScalingDisabled", "")
			h.pass(10 * time.Minute)
			h.SetReplicas("keda", 1)
			pod := h.AddPod(fixture.Unready)
			h.pass(syncPeriod)
			h.Fails(cpuFailure, noSamples)
			h.pass(time.Minute)
			h.SetState(pod, fixture.Ready)
			h.pass(90 * time.Second)
		},
		"a metrics API that blinks for 30 s, every few minutes": func(h *harness) {
			for range 5 {
				h.APIs["metrics.k8s.io"] = "False"
				h.Fails(cpuFailure, "failed to get cpu utilization: unable to fetch metrics from resource "+
					"metrics API: the server is currently unable to handle the request")
				h.pass(30 * time.Second)
				h.APIs["metrics.k8s.io"] = "True"
				h.pass(syncPeriod)
				h.Syncs("50")
				h.pass(2 * time.Minute)
			}
		},
		"load that swings while the controller keeps up": func(h *harness) {
			for i := range 40 {
				h.Uses(int64(20 + i%2*100))
				h.pass(syncPeriod - time.Second)
				h.Syncs(fmt.Sprint(20 + i%2*100))
				h.pass(time.Second)
			}
		},
		"up and down twice": func(h *harness) {
			for _, replicas := range []int32{4, 2, 4, 2} {
				h.stepsTo(replicas, "50")
				h.pass(syncPeriod)
				h.Syncs("50")
				h.pass(5 * time.Minute)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness()
			story(h)
			h.pass(syncPeriod)
			h.Syncs("50")
			h.Uses(50)
			h.pass(5 * time.Minute)
			h.want(t)
		})
	}
}

func losesRequests(s *fixture.Service) {
	s.PodSpec(`containers: [{name: app}]`)
	s.Fails(cpuFailure, "failed to get cpu utilization: missing request for cpu")
}

func TestAProblemShowsAfterTheGraceAndClearsAfterAQuarter(t *testing.T) {
	h := newHarness()
	losesRequests(h.Service)
	h.pass(5 * time.Minute)
	h.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}}}]`)
	h.pass(syncPeriod) // the old complaint must not flash up as another problem
	h.Syncs("50")
	h.pass(5 * time.Minute)
	h.want(t, "2m0s MissingRequests/critical", "5m30s")
}

func TestAtStartUpTimestampsProveAProblemsAge(t *testing.T) {
	for age, want := range map[time.Duration]string{10 * time.Minute: "0s", 30 * time.Second: "1m30s"} {
		h := newHarness(func(s *fixture.Service) {
			s.Now = fixture.Epoch.Add(-age)
			losesRequests(s)
			s.Now = fixture.Epoch
		})
		h.pass(3 * time.Minute)
		h.want(t, want+" MissingRequests/critical")
		if since := *h.report().Problems[0].Since; !since.Equal(fixture.Epoch.Add(-age)) {
			t.Errorf("since is %s, want %s before %s", since, age, fixture.Epoch)
		}
	}
}

func TestAFaultThatComesAndGoesAtEachSyncLasts(t *testing.T) {
	h := newHarness()
	for range 20 {
		h.Fails(cpuFailure, noSamples)
		h.pass(syncPeriod)
		h.Syncs("50")
		h.pass(syncPeriod)
	}
	h.want(t, "2m0s PodMetricsMissing/critical")
}

func TestAWarningDoesNotTurnCriticalForABlink(t *testing.T) {
	h := newHarness(func(s *fixture.Service) {
		s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
		s.Syncs("50", "5")
	})
	h.APIs["external.metrics.k8s.io"] = "False"
	for _, outage := range []time.Duration{30 * time.Second, 3 * time.Minute} {
		h.Syncs("50", "")
		h.pass(5 * time.Minute)
		h.APIs["metrics.k8s.io"] = "False"
		h.Fails(cpuFailure, "the server is currently unable to handle the request")
		h.pass(outage)
		h.APIs["metrics.k8s.io"] = "True"
	}
	h.want(t, "2m0s MetricsAPIUnavailable/warning", "12m30s MetricsAPIUnavailable/critical")
}

func TestASymptomStaysUntilItsCauseShows(t *testing.T) {
	h := newHarness()
	h.Fails(cpuFailure, noSamples)
	h.pass(5 * time.Minute)
	h.APIs["metrics.k8s.io"] = "False"
	h.pass(5 * time.Minute)
	h.want(t, "2m0s PodMetricsMissing/critical", "7m0s MetricsAPIUnavailable/critical")
}

func TestAStallNeedsASecondProbeAndBlanksTheLeftovers(t *testing.T) {
	h := newHarness()
	h.Uses(150)
	h.pass(3 * time.Minute) // one read, however long ago, may have caught a spike
	h.pass(time.Second)
	h.want(t, "3m0s ControllerStalled/critical")
	if r := h.report(); r.Replicas.Desired.Known || r.Metrics[0].Current != "" || r.Metrics[0].Ratio.Known {
		t.Errorf("leftover figures are still reported: %+v", r)
	}
}

func TestAFightEndsWhenTheRivalMissesItsTurns(t *testing.T) {
	h := newHarness()
	h.stepsTo(4, "50")
	for range 4 {
		h.pass(syncPeriod)
		h.Syncs("50")
		h.pass(10*time.Minute - 2*syncPeriod)
		h.SetReplicas("kustomize-controller", 2)
		h.pass(syncPeriod)
		h.stepsTo(4, "50")
	}
	h.pass(syncPeriod)
	if p := h.report().Problems[0]; p.Culprit != "kustomize-controller" || !strings.Contains(p.Fix, "Flux") {
		t.Errorf("the rival is not named: %+v", p)
	}
	h.Syncs("50")
	h.pass(time.Hour)
	h.want(t, "30m0s ReplicasOverwritten/critical", "1h10m45s")
}

func TestFlappingThroughTheDefaultWindowShowsWithoutFlicker(t *testing.T) {
	h := newHarness()
	for range 6 {
		h.stepsTo(6, "50")
		h.pass(syncPeriod)
		h.Syncs("50")
		h.pass(5 * time.Minute)
		h.stepsTo(2, "50")
		h.pass(syncPeriod)
	}
	h.want(t, "11m0s Flapping/warning")
}

func TestASlowSwingIsFlappingOnlyOnceItLasts(t *testing.T) {
	h := newHarness()
	swing := func(counts ...int32) {
		for _, replicas := range counts {
			h.stepsTo(replicas, "50")
			h.pass(syncPeriod)
			h.Syncs("50")
			h.pass(165 * time.Second)
		}
	}
	swing(4, 2, 4, 2, 4, 2, 4)
	h.want(t)
	swing(2)
	h.want(t, "21m0s Flapping/warning")
}

func TestNothingIsInventedOrClearedWhileBlind(t *testing.T) {
	h := newHarness()
	losesRequests(h.Service)
	h.pass(3 * time.Minute)
	h.APIs["metrics.k8s.io"] = "False" // pending when the lights go out
	h.pass(time.Minute)
	h.blind = true
	h.pass(time.Hour)
	if !h.engine.Fleet().Stale {
		t.Error("the fleet is not marked stale")
	}
	h.blind = false
	h.pass(time.Minute)
	h.want(t, "2m0s MissingRequests/critical")
}

func TestShortBlindSpellsOnlyPauseAGracePeriod(t *testing.T) {
	h := newHarness()
	losesRequests(h.Service)
	for range 4 {
		h.pass(50 * time.Second)
		h.blind = true
		h.pass(10 * time.Second)
		h.blind = false
	}
	h.want(t, "2m20s MissingRequests/critical")
	if since := *h.report().Problems[0].Since; !since.Equal(fixture.Epoch) {
		t.Errorf("since is %s, want %s", since, fixture.Epoch)
	}
}

func TestAFightShowsThroughShortBlindSpells(t *testing.T) {
	h := newHarness()
	h.stepsTo(4, "50")
	for range 3 {
		h.pass(syncPeriod)
		h.Syncs("50")
		h.pass(time.Minute)
		h.blind = true
		h.pass(syncPeriod)
		h.blind = false
		h.pass(syncPeriod)
		h.SetReplicas("kubectl", 2)
		h.pass(syncPeriod)
		h.stepsTo(4, "50")
	}
	h.pass(0)
	h.want(t, "6m0s ReplicasOverwritten/critical")
}

func TestALostSourceDoesNotClearWhatItShowed(t *testing.T) {
	h := newHarness()
	h.Add(`{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: sizer},
		spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	h.pass(3 * time.Minute)
	h.Unread, h.Others = snapshot.VPAs, nil
	h.pass(7 * time.Minute)
	h.Unread = 0
	h.pass(time.Minute)
	h.want(t, "2m0s VPAConflict/warning", "10m30s")
}

func TestAnHPAMadeAnewStartsAfresh(t *testing.T) {
	h := newHarness()
	losesRequests(h.Service)
	h.pass(3 * time.Minute)
	h.HPA.UID = "second"
	h.pass(3 * time.Minute)
	h.want(t, "2m0s MissingRequests/critical", "3m0s", "5m0s MissingRequests/critical")

	h.cluster.Delete(snapshot.TrimHPA(h.HPA))
	h.engine.Step(snapshot.SyncStatus{Current: true, AsOf: h.Now})
	if len(h.engine.Fleet().HPAs) != 0 || len(h.engine.states) != 0 {
		t.Error("a deleted HPA is remembered")
	}
}
