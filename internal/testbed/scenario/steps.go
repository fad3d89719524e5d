package scenario

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"hpa-doctor/internal/testbed"
)

// Step is something that happens in a scenario.
type Step func(context.Context, *Instance) error

// byHand is the field manager of a person's change.
const byHand = "kubectl-patch"

var (
	theHPA        = testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", "", "web")
	theDeployment = testbed.Ref("apps/v1", "Deployment", "", "web")
)

func (s *Instance) own(object testbed.Object) testbed.Object {
	return placed(s.Name, objects{object})[0]
}

func steps(list ...Step) Step {
	return func(ctx context.Context, s *Instance) error {
		for _, step := range list {
			if step == nil {
				continue
			}
			if err := step(ctx, s); err != nil {
				return err
			}
		}
		return nil
	}
}

// resolve places an object in the namespace, and fills in the UIDs of its owners.
func (s *Instance) resolve(ctx context.Context, object testbed.Object) (testbed.Object, error) {
	object = s.own(object)
	owners := object.GetOwnerReferences()
	for i, owner := range owners {
		found, err := s.Cluster.Get(ctx, testbed.Ref(owner.APIVersion, owner.Kind, s.Name, owner.Name))
		if err != nil {
			return nil, err
		}
		owners[i].UID = found.GetUID()
	}
	object.SetOwnerReferences(owners)
	return object, nil
}

func create(list ...testbed.Object) Step {
	return func(ctx context.Context, s *Instance) error {
		for _, object := range list {
			resolved, err := s.resolve(ctx, object)
			if err != nil {
				return err
			}
			if err := s.Cluster.Create(ctx, resolved); err != nil {
				return err
			}
		}
		return nil
	}
}

func remove(object testbed.Object) Step {
	return func(ctx context.Context, s *Instance) error { return s.Cluster.Delete(ctx, s.own(object)) }
}

// replace deletes an object and makes it anew, as a change to a selector needs.
func replace(object testbed.Object) Step { return steps(remove(object), create(object)) }

func patch(object testbed.Object, text string) Step { return patchAs(byHand, object, text) }

func patchAs(manager string, object testbed.Object, text string, subresource ...string) Step {
	return func(ctx context.Context, s *Instance) error {
		return s.Cluster.Patch(ctx, manager, s.own(object), text, subresource...)
	}
}

func applyAs(manager string, object testbed.Object) Step {
	return func(ctx context.Context, s *Instance) error {
		resolved, err := s.resolve(ctx, object)
		if err != nil {
			return err
		}
		return s.Cluster.Apply(ctx, manager, resolved)
	}
}

func patchHPA(spec string) Step { return patch(theHPA, "spec: {"+spec+"}") }

func patchNamespace(metadata string) Step {
	return func(ctx context.Context, s *Instance) error {
		return s.Cluster.Patch(ctx, byHand, testbed.Ref("v1", "Namespace", "", s.Name), "metadata: {"+metadata+"}")
	}
}

func patchTemplate(template string) Step {
	return patch(theDeployment, "spec: {template: {"+template+"}}")
}

var restartPods = patchTemplate("metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}")

var addRequests = patchTemplate(`spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100m}}}]}`)

func use(usage testbed.Usage) Step {
	return func(_ context.Context, s *Instance) error {
		s.Cluster.Metrics.SetUsage(s.Name, usage)
		return nil
	}
}

func podsAre(states testbed.PodStates) Step {
	return func(_ context.Context, s *Instance) error {
		s.Cluster.Kubelet.SetPodStates(s.Name, states)
		return nil
	}
}

var podsRecover = podsAre(testbed.PodStates{})

// beyondTwo leaves the usual two pods ready, and puts any more in a state.
func beyondTwo(state testbed.PodState) testbed.PodStates {
	return testbed.PodStates{Healthy: 2, Rest: state}
}

func answer(metric, value string) Step { return setAnswer(metric, testbed.Answer{Value: value}) }

func setAnswer(metric string, answer testbed.Answer) Step {
	return func(_ context.Context, s *Instance) error {
		s.Cluster.Metrics.SetAnswer(s.Name, metric, answer)
		return nil
	}
}

// briefly lets a state last for one sync of the controller, well short of any grace period.
func briefly(ctx context.Context, s *Instance) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(s.Cluster.SyncPeriod()):
		return nil
	}
}

// eventually repeats a step until it succeeds.
func eventually(step Step) Step {
	return func(ctx context.Context, s *Instance) error {
		return testbed.Poll(ctx, waitLimit, func() error { return step(ctx, s) })
	}
}

func until(holds func(*Instance, context.Context) error) Step {
	return eventually(func(ctx context.Context, s *Instance) error { return holds(s, ctx) })
}

// keep has a named actor repeat a step in the background, with a pause of so many syncs of the controller.
// Like a real controller, the actor tries again after an error.
func keep(actor string, syncs float64, step Step) Step {
	return steps(stop(actor), func(ctx context.Context, s *Instance) error {
		ctx, cancel := context.WithCancel(ctx)
		ended := make(chan struct{})
		period := time.Duration(syncs * float64(s.Cluster.SyncPeriod()))
		go func() {
			defer close(ended)
			wait.UntilWithContext(ctx, func(ctx context.Context) { _ = step(ctx, s) }, period)
		}()
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.actors[actor] = func() { cancel(); <-ended }
		return nil
	})
}

func stop(actor string) Step {
	return func(_ context.Context, s *Instance) error {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if end := s.actors[actor]; end != nil {
			end()
		}
		return nil
	}
}

// skipBackOff makes the workload controllers retry refused pods now. Their own
// back-off doubles up to a quarter of an hour, and any change to the object cuts it short.
var skipBackOff = keep("back-off", 1, func(ctx context.Context, s *Instance) error {
	touch := fmt.Sprintf(`metadata: {annotations: {testbed/retry: "%d"}}`, time.Now().UnixMilli())
	if err := patch(testbed.Ref("apps/v1", "StatefulSet", "", "web"), touch)(ctx, s); !apierrors.IsNotFound(err) {
		return err
	}
	sets, err := s.Cluster.Client.Apps.ReplicaSets(s.Name).List(ctx, fromCache)
	if err != nil {
		return err
	}
	for _, set := range sets.Items {
		if err := patch(testbed.Ref("apps/v1", "ReplicaSet", "", set.Name), touch)(ctx, s); err != nil {
			return err
		}
	}
	return nil
})
