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

// simulation runs an engine with default flags on an injected clock, and writes down each change of what shows.
type simulation struct {
	*fixture.Service
	cluster *store.Cluster
	engine  *Engine
	blind   bool
	showing string
	log     []string
}

func newSimulation(before ...func(*fixture.Service)) *simulation {
	sim := &simulation{Service: fixture.New(fixture.Namespace, "web")}
	for _, change := range before {
		change(sim.Service)
	}
	sim.cluster = sim.Cluster()
	sim.engine = New(sim.cluster, Options{Grace: 2 * time.Minute})
	sim.pass(0)
	return sim
}

// pass delivers what has changed, and lets time go by in steps of a second.
func (sim *simulation) pass(span time.Duration) {
	if !sim.blind {
		sim.Load(sim.cluster)
	}
	for end := sim.Now.Add(span); ; sim.Now = sim.Now.Add(time.Second) {
		sim.engine.Step(snapshot.SyncStatus{Current: !sim.blind, Probed: true, AsOf: sim.Now})
		var alarms []string
		for _, p := range sim.report().Problems {
			if p.Severity != reason.Info {
				alarms = append(alarms, string(p.Reason)+"/"+string(p.Severity))
			}
		}
		if showing := strings.Join(alarms, "+"); showing != sim.showing {
			entry := strings.TrimSpace(sim.Now.Sub(fixture.Epoch).String() + " " + showing)
			sim.showing, sim.log = showing, append(sim.log, entry)
		}
		if !sim.Now.Before(end) {
			return
		}
	}
}

func (sim *simulation) report() *report.Report {
	return sim.engine.Fleet().Find(fixture.Namespace, "web")
}

// remakesHPA replaces the HPA with one that the controller has not seen.
func (sim *simulation) remakesHPA(uid types.UID) {
	sim.HPA.UID, sim.HPA.CreationTimestamp = uid, metav1.NewTime(sim.Now)
	sim.HPA.Status = autoscalingv2.HorizontalPodAutoscalerStatus{}
}

// want takes entries such as "2m0s MaxedOut/warning", or a bare time for when all is clear.
func (sim *simulation) want(t *testing.T, log ...string) {
	t.Helper()
	if !slices.Equal(sim.log, log) {
		t.Errorf("showed %q, want %q", sim.log, log)
	}
}

func TestNoFalseAlarms(t *testing.T) {
	for name, story := range map[string]func(sim *simulation){
		"a new HPA whose pods take 90 s to have samples": func(sim *simulation) {
			sim.remakesHPA("new")
			sim.Pods = nil
			sim.AddPod(fixture.Ready)
			sim.AddPod(fixture.Ready)
			sim.Uses()
			sim.pass(syncPeriod)
			sim.Condition(autoscalingv2.AbleToScale, true, "SucceededGetScale", "")
			sim.Fails(cpuFailure, noSamples)
			sim.pass(90 * time.Second)
			sim.Syncs("50")
		},
		"a rolling update of twenty minutes, one unready pod after another": func(sim *simulation) {
			for range 13 {
				sim.Pods = sim.Pods[1:]
				pod := sim.AddPod(fixture.Unready)
				sim.pass(90 * time.Second)
				sim.SetState(pod, fixture.Ready)
			}
		},
		"a pod whose own startup probe allows it five minutes": func(sim *simulation) {
			sim.Rescales(3, "70")
			pod := sim.AddPod(fixture.Unready)
			pod.Spec.Containers[0].StartupProbe = &corev1.Probe{FailureThreshold: 30, PeriodSeconds: 10}
			sim.pass(syncPeriod)
			sim.Syncs("70")
			sim.pass(5 * time.Minute)
			sim.SetState(pod, fixture.Ready)
		},
		"waves of pods that wait 90 s for a node and 60 s to start": func(sim *simulation) {
			for replicas := int32(3); replicas < 7; replicas++ {
				sim.Rescales(replicas, "70")
				pod := sim.AddPod(fixture.Unschedulable)
				sim.pass(syncPeriod)
				sim.Syncs("70")
				sim.pass(75 * time.Second)
				sim.SetState(pod, fixture.Unready)
				sim.pass(time.Minute)
				sim.SetState(pod, fixture.Ready)
			}
		},
		"a stabilization window after a peak at the maximum": func(sim *simulation) {
			sim.HPA.Spec.MaxReplicas = 2
			sim.Syncs("10")
			sim.Uses(10)
			sim.Condition(autoscalingv2.AbleToScale, true, "ScaleDownStabilized", "")
			sim.Condition(autoscalingv2.ScalingLimited, true, "TooManyReplicas", "")
			for range 20 {
				sim.pass(time.Minute) // a cluster may have set the window's flag this long
			}
			sim.Rescales(1, "10")
			sim.Pods = sim.Pods[:1]
		},
		"to zero and back": func(sim *simulation) {
			sim.SetReplicas("keda", 0)
			sim.Pods = nil
			sim.pass(syncPeriod)
			sim.Syncs()
			sim.Condition(autoscalingv2.ScalingActive, false, "ScalingDisabled", "")
			sim.pass(10 * time.Minute)
			sim.SetReplicas("keda", 1)
			pod := sim.AddPod(fixture.Unready)
			sim.pass(syncPeriod)
			sim.Fails(cpuFailure, noSamples)
			sim.pass(time.Minute)
			sim.SetState(pod, fixture.Ready)
			sim.pass(90 * time.Second)
		},
		"a metrics API that blinks for 30 s, every few minutes": func(sim *simulation) {
			for range 5 {
				sim.APIs["metrics.k8s.io"] = "False"
				sim.Fails(cpuFailure, "failed to get cpu utilization: unable to fetch metrics from resource "+
					"metrics API: the server is currently unable to handle the request")
				sim.pass(30 * time.Second)
				sim.APIs["metrics.k8s.io"] = "True"
				sim.pass(syncPeriod)
				sim.Syncs("50")
				sim.pass(2 * time.Minute)
			}
		},
		"load that swings while the controller keeps up": func(sim *simulation) {
			for i := range 40 {
				sim.Uses(int64(20 + i%2*100))
				sim.pass(syncPeriod - time.Second)
				sim.Syncs(fmt.Sprint(20 + i%2*100))
				sim.pass(time.Second)
			}
		},
		"up and down twice": func(sim *simulation) {
			for _, replicas := range []int32{4, 2, 4, 2} {
				sim.stepsTo(replicas, "50")
				sim.pass(syncPeriod)
				sim.Syncs("50")
				sim.pass(5 * time.Minute)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			sim := newSimulation()
			story(sim)
			sim.pass(syncPeriod)
			sim.Syncs("50")
			sim.Uses(50)
			sim.pass(5 * time.Minute)
			sim.want(t)
		})
	}
}

func losesRequests(s *fixture.Service) {
	s.PodSpec(`containers: [{name: app}]`)
	s.Fails(cpuFailure, "failed to get cpu utilization: missing request for cpu")
}

func TestAProblemShowsAfterTheGraceAndClearsAfterAQuarter(t *testing.T) {
	sim := newSimulation()
	losesRequests(sim.Service)
	sim.pass(5 * time.Minute)
	sim.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}}}]`)
	sim.pass(syncPeriod) // the old complaint must not flash up as another problem
	sim.Syncs("50")
	sim.pass(5 * time.Minute)
	sim.want(t, "2m0s MissingRequests/critical", "5m30s")
}

func TestAtStartUpTimestampsProveAProblemsAge(t *testing.T) {
	for age, want := range map[time.Duration]string{10 * time.Minute: "0s", 30 * time.Second: "1m30s"} {
		sim := newSimulation(func(s *fixture.Service) {
			s.Now = fixture.Epoch.Add(-age)
			losesRequests(s)
			s.Now = fixture.Epoch
		})
		sim.pass(3 * time.Minute)
		sim.want(t, want+" MissingRequests/critical")
		if since := *sim.report().Problems[0].Since; !since.Equal(fixture.Epoch.Add(-age)) {
			t.Errorf("since is %s, want %s before %s", since, age, fixture.Epoch)
		}
	}
}

func TestAFaultThatComesAndGoesAtEachSyncLasts(t *testing.T) {
	sim := newSimulation()
	for range 20 {
		sim.Fails(cpuFailure, noSamples)
		sim.pass(syncPeriod)
		sim.Syncs("50")
		sim.pass(syncPeriod)
	}
	sim.want(t, "2m0s PodMetricsMissing/critical")
}

func TestAWarningDoesNotTurnCriticalForABlink(t *testing.T) {
	sim := newSimulation(func(s *fixture.Service) {
		s.Metrics(fixture.CPUTarget, fixture.QueueTarget)
		s.Syncs("50", "5")
	})
	sim.APIs["external.metrics.k8s.io"] = "False"
	for _, outage := range []time.Duration{30 * time.Second, 3 * time.Minute} {
		sim.Syncs("50", "")
		sim.pass(5 * time.Minute)
		sim.APIs["metrics.k8s.io"] = "False"
		sim.Fails(cpuFailure, "the server is currently unable to handle the request")
		sim.pass(outage)
		sim.APIs["metrics.k8s.io"] = "True"
	}
	sim.want(t, "2m0s MetricsAPIUnavailable/warning", "12m30s MetricsAPIUnavailable/critical")
}

func TestASymptomStaysUntilItsCauseShows(t *testing.T) {
	sim := newSimulation()
	sim.Fails(cpuFailure, noSamples)
	sim.pass(5 * time.Minute)
	sim.APIs["metrics.k8s.io"] = "False"
	sim.pass(5 * time.Minute)
	sim.want(t, "2m0s PodMetricsMissing/critical", "7m0s MetricsAPIUnavailable/critical")
}

func TestAStallNeedsASecondProbeAndBlanksTheLeftovers(t *testing.T) {
	sim := newSimulation()
	sim.Uses(150)
	sim.pass(3 * time.Minute) // one read, however long ago, may have caught a spike
	sim.pass(time.Second)
	sim.want(t, "3m0s ControllerStalled/critical")
	if r := sim.report(); r.Replicas.Desired.Known || r.Metrics[0].Current != "" || r.Metrics[0].Ratio.Known {
		t.Errorf("leftover figures are still reported: %+v", r)
	}
}

func TestAFightEndsWhenTheRivalMissesItsTurns(t *testing.T) {
	sim := newSimulation()
	sim.stepsTo(4, "50")
	for range 4 {
		sim.pass(syncPeriod)
		sim.Syncs("50")
		sim.pass(10*time.Minute - 2*syncPeriod)
		sim.SetReplicas("kustomize-controller", 2)
		sim.pass(syncPeriod)
		sim.stepsTo(4, "50")
	}
	sim.pass(syncPeriod)
	if p := sim.report().Problems[0]; p.Culprit != "kustomize-controller" || !strings.Contains(p.Fix, "Flux") {
		t.Errorf("the rival is not named: %+v", p)
	}
	sim.Syncs("50")
	sim.pass(time.Hour)
	sim.want(t, "30m0s ReplicasOverwritten/critical", "1h10m45s")
}

func TestFlappingThroughTheDefaultWindowShowsWithoutFlicker(t *testing.T) {
	sim := newSimulation()
	for range 6 {
		sim.stepsTo(6, "50")
		sim.pass(syncPeriod)
		sim.Syncs("50")
		sim.pass(5 * time.Minute)
		sim.stepsTo(2, "50")
		sim.pass(syncPeriod)
	}
	sim.want(t, "11m0s Flapping/warning")
}

func TestNothingIsInventedOrClearedWhileBlind(t *testing.T) {
	sim := newSimulation()
	losesRequests(sim.Service)
	sim.pass(3 * time.Minute)
	sim.APIs["metrics.k8s.io"] = "False" // pending when the lights go out
	sim.pass(time.Minute)
	sim.blind = true
	sim.pass(time.Hour)
	if !sim.engine.Fleet().Stale {
		t.Error("the fleet is not marked stale")
	}
	sim.blind = false
	sim.pass(time.Minute)
	sim.want(t, "2m0s MissingRequests/critical")
}

func TestShortBlindSpellsOnlyPauseAGracePeriod(t *testing.T) {
	sim := newSimulation()
	losesRequests(sim.Service)
	for range 4 {
		sim.pass(50 * time.Second)
		sim.blind = true
		sim.pass(10 * time.Second)
		sim.blind = false
	}
	sim.want(t, "2m20s MissingRequests/critical")
	if since := *sim.report().Problems[0].Since; !since.Equal(fixture.Epoch) {
		t.Errorf("since is %s, want %s", since, fixture.Epoch)
	}
}

func TestAFightShowsThroughShortBlindSpells(t *testing.T) {
	sim := newSimulation()
	sim.stepsTo(4, "50")
	for range 3 {
		sim.pass(syncPeriod)
		sim.Syncs("50")
		sim.pass(time.Minute)
		sim.blind = true
		sim.pass(syncPeriod)
		sim.blind = false
		sim.pass(syncPeriod)
		sim.SetReplicas("kubectl", 2)
		sim.pass(syncPeriod)
		sim.stepsTo(4, "50")
	}
	sim.pass(0)
	sim.want(t, "6m0s ReplicasOverwritten/critical")
}

func TestALostSourceDoesNotClearWhatItShowed(t *testing.T) {
	sim := newSimulation()
	sim.Add(`{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: sizer},
		spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	sim.pass(3 * time.Minute)
	sim.Unread, sim.Others = snapshot.VPAs, nil
	sim.pass(7 * time.Minute)
	sim.Unread = 0
	sim.pass(time.Minute)
	sim.want(t, "2m0s VPAConflict/warning", "10m30s")
}

func TestAnHPAMadeAnewStartsAfresh(t *testing.T) {
	sim := newSimulation()
	losesRequests(sim.Service)
	sim.pass(3 * time.Minute)
	sim.HPA.UID = "second"
	sim.pass(3 * time.Minute)
	sim.want(t, "2m0s MissingRequests/critical", "3m0s", "5m0s MissingRequests/critical")

	sim.cluster.Delete(snapshot.TrimHPA(sim.HPA))
	sim.engine.Step(snapshot.SyncStatus{Current: true, AsOf: sim.Now})
	if len(sim.engine.Fleet().HPAs) != 0 || len(sim.engine.states) != 0 {
		t.Error("a deleted HPA is remembered")
	}
}
