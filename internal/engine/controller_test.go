package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
)

// crowd is other HPAs, whose statuses the controller writes in turn, one every five seconds.
type crowd struct {
	services []*fixture.Service
	writes   int
}

// newCrowd returns as many HPAs as make a round take that long.
func newCrowd(sim *simulation, round time.Duration) *crowd {
	c := &crowd{}
	for i := range int(round / (5 * time.Second)) {
		s := fixture.New("crowd", fmt.Sprint("app-", i))
		s.Load(sim.cluster)
		c.services = append(c.services, s)
	}
	return c
}

func (c *crowd) isWrittenFor(sim *simulation, span time.Duration) {
	for end := sim.Now.Add(span); sim.Now.Before(end); c.writes++ {
		s := c.services[c.writes%len(c.services)]
		s.Syncs(fmt.Sprint(51 + c.writes/len(c.services)%2))
		sim.cluster.Put(snapshot.TrimHPA(s.HPA))
		sim.pass(5 * time.Second)
	}
}

func (sim *simulation) wantFix(t *testing.T, words string) {
	t.Helper()
	if p := sim.report().Problems; len(p) != 1 || !strings.Contains(p[0].Message+p[0].Fix, words) {
		t.Errorf("no problem says %q: %+v", words, p)
	}
}

func TestASlowControllerIsNotStalled(t *testing.T) {
	const round = 3 * time.Minute
	sim := newSimulation()
	others := newCrowd(sim, round)
	sim.stepsTo(4, "100")
	for i := range 4 {
		others.isWrittenFor(sim, round)
		sim.Syncs(fmt.Sprint(50 + i))
	}
	sim.wantFix(t, "about 3 minutes")
	sim.wantFix(t, "--kube-api-qps")
	if sim.report().Decision == nil {
		t.Error("a slow controller's figures were dropped")
	}

	others.services = others.services[:3]
	others.isWrittenFor(sim, 2*time.Minute)
	sim.want(t, "2m0s ControllerSlow/warning", "12m45s")
}

func TestANewHPAWaitsItsTurnWithASlowController(t *testing.T) {
	sim := newSimulation()
	others := newCrowd(sim, 5*time.Minute)
	sim.remakesHPA("new")
	others.services[0].Fails(cpuFailure, "unable to fetch metrics from resource metrics API: context deadline exceeded")
	sim.cluster.Put(snapshot.TrimHPA(others.services[0].HPA))
	others.writes++
	others.isWrittenFor(sim, 4*time.Minute)
	sim.want(t, "2m0s ControllerSlow/warning")
	sim.wantFix(t, "behind metrics.k8s.io")
}

func TestASlowControllerThatStopsIsStalled(t *testing.T) {
	sim := newSimulation()
	others := newCrowd(sim, 3*time.Minute)
	sim.SetReplicas("kubectl", 1)
	others.isWrittenFor(sim, time.Minute)
	sim.pass(3 * time.Minute)
	sim.want(t, "3m15s ControllerStalled/critical")
	sim.wantFix(t, "Restart")
}

func TestAQuickControllerThatPassesOneHPAOverNeedsNoRestart(t *testing.T) {
	sim := newSimulation()
	others := newCrowd(sim, syncPeriod)
	others.isWrittenFor(sim, time.Minute)
	sim.SetReplicas("kubectl", 1)
	others.isWrittenFor(sim, 3*time.Minute)
	sim.want(t, "3m0s ControllerStalled/critical")
	sim.wantFix(t, "keeps up with other HPAs")
}

func TestOneShot(t *testing.T) {
	start := func() *simulation {
		sim := newSimulation()
		sim.engine = New(sim.cluster, Options{Grace: 2 * time.Minute, OneShot: true})
		sim.pass(0)
		return sim
	}
	t.Run("samples that were not read are unchecked", func(t *testing.T) {
		sim := start()
		if got := sim.report().Unchecked; !slices.Equal(got, []string{snapshot.PodSamples.Name()}) {
			t.Errorf("before the samples, unchecked is %q", got)
		}
		sim.Uses(50)
		sim.pass(0)
		if got := sim.report().Unchecked; len(got) > 0 {
			t.Errorf("after them, unchecked is %q", got)
		}
	})
	t.Run("a stall shows after two syncs", func(t *testing.T) {
		sim := start()
		sim.SetReplicas("kubectl", 1)
		sim.pass(time.Minute)
		sim.want(t, "35s ControllerStalled/critical")
	})
	t.Run("a status that was just written is not pending", func(t *testing.T) {
		sim := start()
		sim.stepsTo(4, "100")
		sim.pass(syncPeriod)
		if pending := sim.report().Pending; len(pending) > 0 {
			t.Errorf("pending: %+v", pending)
		}
	})
	t.Run("flapping shows at once", func(t *testing.T) {
		sim := start()
		for i := range int32(5) {
			sim.stepsTo(4-i%2*2, "50")
			sim.pass(syncPeriod)
		}
		sim.want(t, "1m0s Flapping/warning")
	})
}
