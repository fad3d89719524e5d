package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// On a starved machine the controllers really do stall for longer than the tests'
// grace period, and hpa-doctor is right to say so. The canary tells such an alarm
// from a false one: it times, over and over, how long an HPA takes to move a pod.
var canary beats

// slowestBeat leaves a second for the pod, after the wait for the controller's next sync.
const slowestBeat = syncPeriod + time.Second

type beats struct {
	mutex sync.Mutex
	all   []beat
}

type beat struct{ began, ended time.Time }

// take runs until the test ends. It must not run while a test stops the control plane on purpose.
func (b *beats) start(t *testing.T, r rig) {
	part, _ := scenario.Named("steady")
	ctx, instance := t.Context(), r.instance(t, part.In(fmt.Sprint("canary-", namespaces.Add(1))))
	testbed.Check(t, instance.Prepare(ctx))
	testbed.Check(t, r.Create(ctx, instance.HPAs...))
	var beating sync.WaitGroup
	since := time.Now()
	t.Cleanup(func() {
		beating.Wait()
		var times []time.Duration
		for _, one := range b.all {
			if one.began.After(since) {
				times = append(times, one.ended.Sub(one.began).Round(100*time.Millisecond))
			}
		}
		t.Log("the canary:", times)
	})
	beating.Go(func() {
		for pods := 1; ctx.Err() == nil; pods = 3 - pods {
			b.mutex.Lock()
			b.all = append(b.all, beat{began: time.Now()})
			b.mutex.Unlock()
			// The controller enforces the range without reading metrics, so this works in any world.
			bounds := fmt.Sprintf("spec: {minReplicas: %d, maxReplicas: %[1]d}", pods)
			_ = testbed.Poll(ctx, *waitLimit, func() error { return r.Patch(ctx, "testbed", instance.HPAs[0], bounds) })
			_ = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, false, func(context.Context) (bool, error) {
				b.mutex.Lock()
				defer b.mutex.Unlock()
				b.all[len(b.all)-1].ended = time.Now()
				all := r.Kubelet.Pods(instance.Name)
				return len(all) == pods && len(all[0].Status.Conditions) > 0 && len(all[pods-1].Status.Conditions) > 0, nil
			})
		}
	})
}

// blame fails the test for a wrong answer, unless the control plane lagged in the time that led up to it.
func (b *beats) blame(t *testing.T, at time.Time, wrong error) {
	t.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	i := slices.IndexFunc(b.all, func(one beat) bool {
		return one.ended.Sub(one.began) > slowestBeat && one.began.Before(at) && one.ended.After(at.Add(-grace-syncPeriod))
	})
	if i < 0 {
		t.Errorf("at %s %v", at.Format(time.TimeOnly), wrong)
		return
	}
	t.Logf("not judged, because the controllers took %s over one pod: %v", b.all[i].ended.Sub(b.all[i].began).Round(time.Millisecond), wrong)
}

// holds is testbed.Consistently with the canary's allowance.
func holds(t *testing.T, span time.Duration, try func() error) {
	t.Helper()
	var at time.Time
	var wrong error
	testbed.Consistently(t, span, func() error {
		if wrong == nil {
			at, wrong = time.Now(), try()
		}
		return nil
	})
	if wrong != nil {
		canary.blame(t, at, wrong)
	}
}
