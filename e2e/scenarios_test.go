package e2e

import (
	"context"
	"errors"
	"regexp"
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

// show is a batch of scenarios of one world, played side by side.
type show struct {
	rig
	early, late *observer
}

// barriers are the points at which a scenario waits for its batch.
type barriers struct{ prepared, begun, seen ticket }

func playWorld(t *testing.T, r rig, early *observer, world scenario.World) {
	cast := slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool { return s.World != world })
	if world != scenario.Normal && len(cast) > batchSize {
		t.Fatal("a world that has to be left again must fit one batch")
	}
	if world != scenario.ControllerDown {
		canary.start(t, r)
	}
	leave := sync.OnceValue(func() error { return world.Leave(t.Context(), r.Cluster) })
	var playing sync.WaitGroup
	for batch := range slices.Chunk(cast, batchSize) {
		s := &show{rig: r, early: early}
		ended := make(chan struct{}, len(batch))
		for i, at := range s.barriersFor(t, batch, leave) {
			playing.Go(func() {
				t.Run(batch[i].Name, func(t *testing.T) { s.play(t, batch[i], at) })
				at.prepared.release()
				at.begun.release()
				at.seen.release()
				ended <- struct{}{}
			})
		}
		// The next batch does not wait for the stragglers.
		for range len(batch) * 2 / 3 {
			<-ended
		}
	}
	playing.Wait()
	testbed.Check(t, leave())
}

func (s *show) barriersFor(t *testing.T, batch []scenario.Scenario, leaveWorld func() error) []barriers {
	account, err := s.ExporterAccount(t.Context())
	testbed.Check(t, err)
	prepared := newGate(func() error { return batch[0].World.Enter(t.Context(), s.Cluster) })
	begun := newGate(func() error {
		s.late = observe(t, "the late exporter", s.exporterAs(t, account))
		return s.late.AwaitReady(t.Context())
	})
	seen := newGate(func() error {
		if slices.ContainsFunc(batch, func(part scenario.Scenario) bool { return part.Repair.Printed }) {
			return nil // the printed commands have to mend this world
		}
		return leaveWorld()
	})
	all := make([]barriers, len(batch))
	for i := range all {
		all[i] = barriers{prepared.ticket(), begun.ticket(), seen.ticket()}
	}
	return all
}

func (s *show) play(t *testing.T, part scenario.Scenario, at barriers) {
	if s.Minor < part.Since {
		t.Skipf("it needs Kubernetes 1.%d", part.Since)
	}
	ctx, instance, broken := t.Context(), s.instance(t, part), len(part.Alarms()) > 0
	testbed.Check(t, instance.Prepare(ctx))
	testbed.Check(t, at.prepared.pass())
	if !broken {
		at.begun.release() // some healthy stories are long, and hold no fault for the late exporter to miss
	}
	testbed.Check(t, instance.Begin(ctx))
	testbed.Check(t, at.begun.pass())

	both := func(judge func(view) error) func() error {
		return func() error { return errors.Join(s.early.sees(judge), s.late.sees(judge)) }
	}
	judgeHistory := sync.OnceFunc(func() {
		s.early.assertNoFalseAlarms(t, part)
		s.late.assertNoFalseAlarms(t, part)
	})
	defer judgeHistory()

	matches := both(func(v view) error { return v.matches(part) })
	eventually(t, matches)
	eventually(t, both(func(v view) error { return v.explains(part) }))
	if broken {
		holds(t, syncPeriod, matches)
	} else {
		holds(t, grace+syncPeriod, matches)
	}
	if len(part.Expect) == 0 {
		eventually(t, func() error { return instance.Working(ctx) }) // or else it is no healthy scenario
	}
	if !part.HasRepair() {
		return
	}

	var diagnosis report.Report
	testbed.Check(t, s.early.sees(func(v view) (err error) {
		diagnosis, err = v.find(part.Name, part.HPANames()[0])
		return err
	}))
	if part.World != scenario.Normal {
		testbed.Check(t, at.seen.pass())
	}
	repair(t, instance, diagnosis)
	eventually(t, func() error { return instance.Recovered(ctx) })
	eventually(t, both(func(v view) error { return v.isClearOf(part) }))
	judgeHistory() // before the surge, which ends at maxReplicas
	if part.Repair.Settles == 0 {
		testbed.Check(t, instance.Surge(ctx))
	}
}

// instance returns an instance that is stopped as the test ends. A failed test also gets the controller's side.
func (r rig) instance(t *testing.T, part scenario.Scenario) *scenario.Instance {
	instance := scenario.NewInstance(r.Cluster, part)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), *waitLimit)
		defer cancel()
		if t.Failed() {
			autoscalers, _ := instance.Autoscalers(ctx)
			for _, autoscaler := range autoscalers {
				t.Logf("%s The status of %s: %+v", part.About, autoscaler.Name, autoscaler.Status.Conditions)
			}
		}
		if err := instance.Stop(ctx); err != nil {
			t.Error(err)
		}
	})
	return instance
}

var namesAnHPA = regexp.MustCompile(`(?i)\s(hpa|horizontalpodautoscalers?)[\s./]`)

// repair runs the very text that the exporter printed, and does the rest by other means.
func repair(t *testing.T, instance *scenario.Instance, diagnosis report.Report) {
	ownedByKEDA, ran := diagnosis.OwnerKind == "ScaledObject", false
	for _, problem := range diagnosis.Problems {
		if problem.Command == "" || instance.Repair.Unaided || !slices.Contains(instance.Expect, findingOf(problem)) {
			continue
		}
		if ownedByKEDA && namesAnHPA.MatchString(problem.Command) {
			t.Fatalf("KEDA would undo this command: %s", problem.Command)
		}
		t.Log("$", problem.Command)
		_, err := instance.Cluster.Shell(t.Context(), problem.Command)
		testbed.Check(t, err)
		ran = true
	}
	if instance.Repair.Printed && !ran {
		t.Fatalf("no command is printed for %s", describe(diagnosis))
	}
	// A command that the scenario did not count on has to work alone, but for KEDA's part.
	if instance.Repair.Printed || !ran || ownedByKEDA {
		testbed.Check(t, instance.RunRepair(t.Context()))
	}
}

// assertOnlyReads goes through the audit log, which also holds the attempts that RBAC refused.
func assertOnlyReads(t *testing.T, r rig) {
	account, err := r.ExporterAccount(t.Context())
	testbed.Check(t, err)
	requests, err := r.Requests(account)
	testbed.Check(t, err)
	if !slices.ContainsFunc(requests, func(request testbed.Request) bool { return request.Resource == "horizontalpodautoscalers" }) {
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
