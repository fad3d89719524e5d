package engine

import (
	"fmt"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

func (h *harness) restartWith(options Options) {
	h.cluster = h.Cluster()
	h.engine = New(h.cluster, options)
	h.pass(0)
}

// cycles takes the count from low to high and back, once in each period.
func (h *harness) cycles(low, high int32, period time.Duration, times int) {
	for range times {
		for _, replicas := range []int32{high, low} {
			h.stepsTo(replicas, "50")
			h.pass(syncPeriod)
			h.Syncs("50")
			h.pass(period/2 - syncPeriod)
		}
	}
}

// eachGrace runs a story under very different grace periods, which must not change what is found.
func eachGrace(t *testing.T, want string, story func(h *harness)) {
	t.Helper()
	for _, grace := range []time.Duration{0, 2 * time.Minute, 10 * time.Minute} {
		h := newHarness()
		h.restartWith(Options{Grace: grace})
		story(h)
		if h.showing != want || len(h.log) > 1 {
			t.Errorf("with a grace period of %s it showed %q, want %q in the end", grace, h.log, want)
		}
	}
}

func TestWhichSwingsAreFlapping(t *testing.T) {
	for _, c := range []struct {
		name      string
		low, high int32
		period    time.Duration
		want      string
	}{
		{"from 2 to 8 and back in eight minutes", 2, 8, 8 * time.Minute, "Flapping/warning"},
		{"from 2 to 8 and back, with eight minutes at each", 2, 8, 16 * time.Minute, "Flapping/warning"},
		{"a surge twice an hour", 2, 8, 30 * time.Minute, ""},
		{"one pod more or less in eight minutes", 2, 3, 8 * time.Minute, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachGrace(t, c.want, func(h *harness) { h.cycles(c.low, c.high, c.period, 8) })
		})
	}
}

func TestAFightShowsUnderAnyGracePeriod(t *testing.T) {
	eachGrace(t, "ReplicasOverwritten/critical", func(h *harness) {
		for range 6 {
			h.stepsTo(4, "50")
			h.pass(syncPeriod)
			h.Syncs("50")
			h.pass(3 * time.Minute)
			h.SetReplicas("argocd-controller", 2)
			h.pass(syncPeriod)
		}
	})
}

func TestAFallExcusesTheMaximumOnlyIfItGetsThereInTime(t *testing.T) {
	for name, c := range map[string]struct {
		eachMinute float64
		want       string
	}{
		"a rate that eases by 1% a minute":     {0.01, "MaxedOut/critical"},
		"a backlog that loses 4% every minute": {0.04, ""},
	} {
		t.Run(name, func(t *testing.T) {
			eachGrace(t, c.want, func(h *harness) {
				h.HPA.Spec.MaxReplicas = 2
				h.Metrics(`{type: External, external: {metric: {name: rate}, target: {averageValue: "1k"}}}`)
				h.Syncs("5100")
				h.restartWith(h.engine.options)
				h.pass(syncPeriod)
				for sync := range 60 {
					h.Syncs(fmt.Sprint(int(5000 * (1 - c.eachMinute*float64(sync)/4))))
					h.Condition(autoscalingv2.ScalingLimited, true, replicas.TooManyReplicas, "")
					h.pass(syncPeriod)
				}
			})
		})
	}
}

func TestAFightInTheEvents(t *testing.T) {
	const up, down = "New size: 4; reason: cpu resource utilization (percentage of request) above target",
		"New size: 2; reason: All metrics below target"
	type series struct {
		message     string
		count       int32
		first, last time.Duration // ago
	}
	const minute = time.Minute
	for name, c := range map[string]struct {
		events []series
		want   string
	}{
		"18 rescales to one size":         {[]series{{up, 18, 18 * minute, minute}}, "ReplicasOverwritten/critical"},
		"with an ordinary step before":    {[]series{{up, 18, 20 * minute, minute}, {down, 1, 19 * minute, 19 * minute}}, "ReplicasOverwritten/critical"},
		"it ended ten minutes ago":        {[]series{{up, 18, 28 * minute, 10 * minute}}, ""},
		"the HPA itself stepped back":     {[]series{{up, 4, 40 * minute, minute}, {down, 3, 35 * minute, 6 * minute}}, ""},
		"the steps back were thinned out": {[]series{{up, 90, 50 * minute, 0}, {down, 13, 50 * minute, 40 * minute}}, ""},
		"a deployment now and then":       {[]series{{up, 4, 3 * time.Hour, minute}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness(func(s *fixture.Service) {
				for _, each := range c.events {
					event := s.Warns("HorizontalPodAutoscaler", "web", snapshot.SuccessfulRescale, each.message)
					event.Type, event.Count = corev1.EventTypeNormal, each.count
					event.FirstTimestamp = metav1.NewTime(s.Now.Add(-each.first))
					event.LastTimestamp = metav1.NewTime(s.Now.Add(-each.last))
				}
			})
			if h.showing != c.want {
				t.Errorf("showed %q, want %q", h.showing, c.want)
			}
			h.pass(10 * time.Minute)
			if h.showing != "" {
				t.Errorf("%s outlasts the fight", h.showing)
			}
		})
	}
}

func TestAFleetOfQueuesThatStandsStill(t *testing.T) {
	for name, c := range map[string]struct {
		hpas int
		last string
		want string
	}{
		"three that always moved":  {3, "5", "ControllerStalled/critical"},
		"three that ran empty":     {3, "0", ""},
		"one alone proves nothing": {1, "5", ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHarness()
			fleet := []*fixture.Service{h.Service}
			for len(fleet) < c.hpas {
				fleet = append(fleet, fixture.New(fixture.Namespace, fmt.Sprint("worker-", len(fleet))))
			}
			round := func(value string) {
				for _, s := range fleet {
					s.HPA.Spec.MinReplicas = new(int32(2))
					s.Metrics(fixture.QueueTarget)
					s.Syncs(value)
					s.Load(h.cluster)
				}
				h.pass(syncPeriod)
			}
			for sync := range 30 {
				round(fmt.Sprintf("%dm", 4800+sync))
			}
			round(c.last)
			h.pass(5 * time.Minute)
			h.blind = true
			h.pass(time.Minute)
			h.blind = false
			h.pass(5 * time.Minute)
			if h.showing != c.want {
				t.Errorf("showed %q, want %q", h.log, c.want)
			}
			round("4900m")
			h.pass(time.Minute)
			if h.showing != "" {
				t.Errorf("%s outlasts the controller's return", h.showing)
			}
		})
	}
}
