package e2e

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// TestScenarios plays every scenario before one exporter that sees it happen, and another that starts afterwards.
func TestScenarios(t *testing.T) {
	r := newRig(t)
	early := observe(t, "the early exporter", r.exporter(t))
	for _, world := range scenario.Worlds() {
		t.Run(string(world), func(t *testing.T) { playWorld(t, r, early, world) })
	}
	eventually(t, func() error { return early.sees(view.allSourcesUp) })
	assertOnlyReads(t, r)
}

// batchSize is how many scenarios a two-core machine keeps in step with the sync period.
const batchSize = 64

// batch is scenarios of one world that play side by side.
type batch struct {
	rig
	early, late *observer
}

// barriers are the points at which a scenario waits for its batch.
type barriers struct{ prepared, begun, seen party }

func playWorld(t *testing.T, r rig, early *observer, world scenario.World) {
	all := world.Scenarios()
	if world != scenario.Normal && len(all) > batchSize {
		t.Fatal("a world that has to be left again must fit one batch")
	}
	if world != scenario.ControllerDown && world != scenario.ControllerSlow {
		canary.start(t, r)
	}
	leave := sync.OnceValue(func() error { return world.Leave(t.Context(), r.Cluster) })
	var playing sync.WaitGroup
	for scenarios := range slices.Chunk(all, batchSize) {
		b := &batch{rig: r, early: early}
		ended := make(chan struct{}, len(scenarios))
		for i, at := range b.barriersFor(t, scenarios, leave) {
			playing.Go(func() {
				t.Run(scenarios[i].Name, func(t *testing.T) { b.play(t, scenarios[i], at) })
				at.prepared.release()
				at.begun.release()
				at.seen.release()
				ended <- struct{}{}
			})
		}
		// The next batch does not wait for the stragglers.
		for range len(scenarios) * 2 / 3 {
			<-ended
		}
	}
	playing.Wait()
	testbed.Check(t, leave())
}

func (b *batch) barriersFor(t *testing.T, scenarios []scenario.Scenario, leaveWorld func() error) []barriers {
	account, err := b.ExporterAccount(t.Context())
	testbed.Check(t, err)
	prepared := newBarrier(func() error { return scenarios[0].World.Enter(t.Context(), b.Cluster) })
	begun := newBarrier(func() error {
		b.late = observe(t, "the late exporter", b.exporterAs(t, account))
		return b.late.AwaitReady(t.Context())
	})
	seen := newBarrier(func() error {
		if slices.ContainsFunc(scenarios, func(s scenario.Scenario) bool { return s.Repair.Printed }) {
			return nil // the printed commands have to mend this world
		}
		return leaveWorld()
	})
	all := make([]barriers, len(scenarios))
	for i := range all {
		all[i] = barriers{prepared.join(), begun.join(), seen.join()}
	}
	return all
}

func (b *batch) play(t *testing.T, s scenario.Scenario, at barriers) {
	if b.Minor < s.Since {
		t.Skipf("it needs Kubernetes 1.%d", s.Since)
	}
	ctx, instance, broken := t.Context(), b.instance(t, s), len(s.Alarms()) > 0
	testbed.Check(t, instance.Prepare(ctx))
	testbed.Check(t, at.prepared.wait())
	if !broken || s.NeedsHistory {
		at.begun.release() // these can be long, and hold no fault for the late exporter to find
	}
	testbed.Check(t, instance.Begin(ctx))
	testbed.Check(t, at.begun.wait())

	observers := []*observer{b.early, b.late}
	if s.NeedsHistory {
		observers = observers[:1]
	}
	allSee := func(judge func(view, scenario.Scenario) error) func() error {
		return func() (err error) {
			for _, o := range observers {
				err = errors.Join(err, o.sees(func(v view) error { return judge(v, s) }))
			}
			return err
		}
	}
	judgeHistory := sync.OnceFunc(func() {
		for _, o := range observers {
			o.assertNoFalseAlarms(t, s)
		}
	})
	defer judgeHistory()

	eventually(t, allSee(view.matches))
	eventually(t, allSee(view.explains))
	span := syncPeriod
	if !broken {
		span += grace
	}
	// Nothing excuses an expected problem that vanishes. What else shows meanwhile is in the history.
	testbed.Consistently(t, span, allSee(view.hasExpected))
	if len(s.Expect) == 0 {
		eventually(t, func() error { return instance.Working(ctx) }) // or else it is no healthy scenario
	}
	if !s.HasRepair() {
		return
	}

	var diagnosis report.Report
	testbed.Check(t, b.early.sees(func(v view) (err error) {
		diagnosis, err = v.find(s.Name, s.HPANames()[0])
		return err
	}))
	if s.World != scenario.Normal {
		testbed.Check(t, at.seen.wait())
	}
	repair(t, instance, diagnosis)
	eventually(t, func() error { return instance.Recovered(ctx) })
	eventually(t, allSee(view.isClearOf))
	judgeHistory() // before the surge, which ends at maxReplicas
	if s.Repair.Settles == 0 {
		testbed.Check(t, instance.Surge(ctx))
	}
}

// instance returns an instance that is stopped as the test ends. A failed test also gets the controller's side.
func (r rig) instance(t *testing.T, s scenario.Scenario) *scenario.Instance {
	instance := scenario.NewInstance(r.Cluster, s)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), *waitLimit)
		defer cancel()
		if t.Failed() {
			autoscalers, _ := instance.Autoscalers(ctx)
			for _, autoscaler := range autoscalers {
				t.Logf("%s The status of %s: %+v", s.About, autoscaler.Name, autoscaler.Status.Conditions)
			}
		}
		if err := instance.Stop(ctx); err != nil {
			t.Error(err)
		}
	})
	return instance
}

// repair runs the very text that the exporter printed, and does the rest by other means.
func repair(t *testing.T, instance *scenario.Instance, diagnosis report.Report) {
	if instance.Repair.Printed {
		for _, command := range instance.Commands(diagnosis) {
			t.Log("$", command)
			_, err := instance.Cluster.Shell(t.Context(), command)
			testbed.Check(t, err)
		}
	}
	testbed.Check(t, instance.RunRepair(t.Context()))
}

// assertOnlyReads goes through the audit log, which also holds the attempts that RBAC refused.
func assertOnlyReads(t *testing.T, r rig) {
	account, err := r.ExporterAccount(t.Context())
	testbed.Check(t, err)
	requests, err := r.Requests(account)
	testbed.Check(t, err)
	readsHPAs := func(request testbed.Request) bool { return request.Resource == "horizontalpodautoscalers" }
	if !slices.ContainsFunc(requests, readsHPAs) {
		t.Fatalf("the audit log shows no read of HPAs among the exporter's %d requests", len(requests))
	}
	for _, request := range requests {
		if !slices.Contains([]string{"get", "list", "watch"}, request.Verb) {
			t.Fatalf("the exporter wrote to the cluster: %+v", request)
		}
		if strings.HasSuffix(request.Group, ".metrics.k8s.io") {
			t.Fatalf("the exporter queried a metrics adapter: %+v", request)
		}
	}
}
