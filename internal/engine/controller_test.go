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
func newCrowd(h *harness, round time.Duration) *crowd {
	c := &crowd{}
	for i := range int(round / (5 * time.Second)) {
		s := fixture.New("crowd", fmt.Sprint("app-", i))
		s.Load(h.cluster)
		c.services = append(c.services, s)
	}
	return c
}

func (c *crowd) isWrittenFor(h *harness, span time.Duration) {
	for end := h.Now.Add(span); h.Now.Before(end); c.writes++ {
		s := c.services[c.writes%len(c.services)]
		s.Syncs(fmt.Sprint(51 + c.writes/len(c.services)%2))
		h.cluster.Put(snapshot.TrimHPA(s.HPA))
		h.pass(5 * time.Second)
	}
}

func (h *harness) wantFix(t *testing.T, words string) {
	t.Helper()
	if p := h.report().Problems; len(p) != 1 || !strings.Contains(p[0].Message+p[0].Fix, words) {
		t.Errorf("no problem says %q: %+v", words, p)
	}
}

func TestASlowControllerIsNotStalled(t *testing.T) {
	const round = 3 * time.Minute
	h := newHarness()
	others := newCrowd(h, round)
	h.stepsTo(4, "100")
	for i := range 4 {
		others.isWrittenFor(h, round)
		h.Syncs(fmt.Sprint(50 + i))
	}
	h.wantFix(t, "about 3 minutes")
	h.wantFix(t, "--kube-api-qps")
	if h.report().Decision == nil {
		t.Error("a slow controller's figures were dropped")
	}

	others.services = others.services[:3]
	others.isWrittenFor(h, 2*time.Minute)
	h.want(t, "2m0s ControllerSlow/warning", "12m45s")
}

func TestANewHPAWaitsItsTurnWithASlowController(t *testing.T) {
	h := newHarness()
	others := newCrowd(h, 5*time.Minute)
	h.remakesHPA("new")
	others.services[0].Fails(cpuFailure, "unable to fetch metrics from resource metrics API: context deadline exceeded")
	h.cluster.Put(snapshot.TrimHPA(others.services[0].HPA))
	others.writes++
	others.isWrittenFor(h, 4*time.Minute)
	h.want(t, "2m0s ControllerSlow/warning")
	h.wantFix(t, "behind metrics.k8s.io")
}

func TestASlowControllerThatStopsIsStalled(t *testing.T) {
	h := newHarness()
	others := newCrowd(h, 3*time.Minute)
	h.SetReplicas("kubectl", 1)
	others.isWrittenFor(h, time.Minute)
	h.pass(3 * time.Minute)
	h.want(t, "3m15s ControllerStalled/critical")
	h.wantFix(t, "Restart")
}

func TestAQuickControllerThatPassesOneHPAOverNeedsNoRestart(t *testing.T) {
	h := newHarness()
	others := newCrowd(h, syncPeriod)
	others.isWrittenFor(h, time.Minute)
	h.SetReplicas("kubectl", 1)
	others.isWrittenFor(h, 3*time.Minute)
	h.want(t, "3m0s ControllerStalled/critical")
	h.wantFix(t, "keeps up with other HPAs")
}

func TestOneShot(t *testing.T) {
	start := func() *harness {
		h := newHarness()
		h.engine = New(h.cluster, Options{Grace: 2 * time.Minute, OneShot: true})
		h.pass(0)
		return h
	}
	t.Run("samples that were not read are unchecked", func(t *testing.T) {
		h := start()
		if got := h.report().Unchecked; !slices.Equal(got, []string{snapshot.PodSamples.Name()}) {
			t.Errorf("before the samples, unchecked is %q", got)
		}
		h.Uses(50)
		h.pass(0)
		if got := h.report().Unchecked; len(got) > 0 {
			t.Errorf("after them, unchecked is %q", got)
		}
	})
	t.Run("a stall shows after two syncs", func(t *testing.T) {
		h := start()
		h.SetReplicas("kubectl", 1)
		h.pass(time.Minute)
		h.want(t, "35s ControllerStalled/critical")
	})
	t.Run("a status that was just written is not pending", func(t *testing.T) {
		h := start()
		h.stepsTo(4, "100")
		h.pass(syncPeriod)
		if pending := h.report().Pending; len(pending) > 0 {
			t.Errorf("pending: %+v", pending)
		}
	})
	t.Run("flapping shows at once", func(t *testing.T) {
		h := start()
		for i := range int32(5) {
			h.stepsTo(4-i%2*2, "50")
			h.pass(syncPeriod)
		}
		h.want(t, "1m0s Flapping/warning")
	})
}
