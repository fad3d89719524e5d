package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// On a starved machine the controllers really do stall for longer than the tests'
// grace period, and hpa-doctor is right to say so. The canary tells such an alarm
// from a false one: it times, over and over, how long an HPA takes to move a pod.
var canary moves

// slowestMove leaves a second for the pod, after the wait for the controller's next sync.
const slowestMove = syncPeriod + time.Second

// causedByLag holds the reasons that say no more than that a controller or a kubelet is late.
var causedByLag = []reason.Reason{
	reason.NeverReconciled, reason.ControllerStalled,
	reason.ReplicasNotFollowing, reason.NoReadyPods, reason.PodsNotReady,
}

type moves struct {
	mutex sync.Mutex
	all   []move
}

// move is one change of the canary's count. Until it is done, ended keeps up with the clock.
type move struct{ began, ended time.Time }

func (m move) took() time.Duration { return m.ended.Sub(m.began).Round(100 * time.Millisecond) }

// start runs the canary until the test ends. It must not run while a test stops or slows a controller on purpose.
func (m *moves) start(t *testing.T, r rig) {
	steady, _ := scenario.Named("steady")
	instance := r.instance(t, steady.In(fmt.Sprint("canary-", namespaces.Add(1))))
	testbed.Check(t, instance.Prepare(t.Context()))
	testbed.Check(t, r.Create(t.Context(), instance.HPAs...))
	var running sync.WaitGroup
	running.Go(func() {
		var times []time.Duration
		for pods := 1; t.Context().Err() == nil; pods = 3 - pods {
			times = append(times, m.moveTo(t.Context(), instance, pods))
		}
		t.Log("the canary's moves took", times)
	})
	t.Cleanup(running.Wait)
}

func (m *moves) moveTo(ctx context.Context, instance *scenario.Instance, pods int) (took time.Duration) {
	m.mutex.Lock()
	m.all = append(m.all, move{time.Now(), time.Now()})
	m.mutex.Unlock()
	// The controller enforces the range without reading metrics, so this works in any world.
	bounds := fmt.Sprintf("spec: {minReplicas: %d, maxReplicas: %[1]d}", pods)
	pin := func() error { return instance.Cluster.Patch(ctx, "testbed", instance.HPAs[0], bounds) }
	_ = testbed.Poll(ctx, *waitLimit, pin) // a failure shows as a slow move
	_ = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, false, func(context.Context) (bool, error) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		last := &m.all[len(m.all)-1]
		last.ended = time.Now()
		took = last.took()
		all := instance.Cluster.Kubelet.Pods(instance.Name)
		return len(all) == pods && testbed.StateOf(all[0]) != "" && testbed.StateOf(all[pods-1]) != "", nil
	})
	return took
}

// excuse returns the slow move that explains a sighting, if lag can cause its reason at all.
func (m *moves) excuse(seen sighting) (move, bool) {
	if !slices.Contains(causedByLag, seen.finding.Reason) {
		return move{}, false
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, one := range m.all {
		ledUpToIt := one.began.Before(seen.at) && one.ended.After(seen.at.Add(-grace-syncPeriod))
		if ledUpToIt && one.took() > slowestMove {
			return one, true
		}
	}
	return move{}, false
}

func TestLagExcusesOnlyWhatItCanCause(t *testing.T) {
	start := time.Now()
	second := func(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }
	history := moves{all: []move{{second(0), second(2)}, {second(2), second(10)}, {second(10), second(12)}}}
	for _, test := range []struct {
		reason reason.Reason
		at     int
		want   bool
	}{
		{reason.ControllerStalled, 9, true},
		{reason.ReplicasNotFollowing, 15, true},
		{reason.ControllerStalled, 1, false},
		{reason.ControllerStalled, 30, false},
		{reason.TargetNotFound, 9, false},
		{reason.Unrecognized, 9, false},
	} {
		seen := sighting{finding: scenario.Finding{Reason: test.reason}, at: second(test.at)}
		if _, got := history.excuse(seen); got != test.want {
			t.Errorf("%s at second %d is excused: %t, want %t", test.reason, test.at, got, test.want)
		}
	}
}
