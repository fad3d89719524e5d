package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/testbed"
)

// World is a state of the whole cluster. Scenarios of one world can run side by side.
type World string

// The worlds.
const (
	Normal         World = "normal"
	Unregistered   World = "unregistered"    // no metrics API has an APIService
	Down           World = "down"            // the metrics APIs' Services have no endpoints
	Silent         World = "silent"          // the resource metrics API answers with no sample
	Forbidden      World = "forbidden"       // the HPA controller may not read custom or external metrics
	ControllerDown World = "controller-down" // the HPA controller does not run
	ControllerSlow World = "controller-slow" // the HPA controller is rate-limited, and has many HPAs to visit
	OperatorDown   World = "keda-down"       // KEDA's operator is in a crash loop
	OtherAdapter   World = "other-adapter"   // another vendor's Service serves external metrics
)

// Worlds lists every world, Normal first.
func Worlds() []World {
	return []World{
		Normal, Unregistered, Down, Silent, Forbidden, OperatorDown, OtherAdapter, ControllerSlow, ControllerDown,
	}
}

const otherAdapter = "vendor-agent-metrics-api"

// Scenarios lists those that play in w.
func (w World) Scenarios() []Scenario {
	return slices.DeleteFunc(All(), func(s Scenario) bool { return s.World != w })
}

// Enter takes a cluster from Normal to w.
func (w World) Enter(ctx context.Context, cluster *testbed.Cluster) error {
	switch w {
	case Unregistered:
		return cluster.Metrics.SetState(ctx, testbed.Unregistered)
	case Down:
		return cluster.Metrics.SetState(ctx, testbed.Down)
	case Silent:
		return cluster.Metrics.SetState(ctx, testbed.Silent, testbed.ResourceAPI)
	case Forbidden:
		return allowAdapters(ctx, cluster, false)
	case OperatorDown:
		return setOperatorPod(ctx, cluster, testbed.CrashLooping)
	case OtherAdapter:
		return cluster.Metrics.ServeFrom(ctx, testbed.ExternalAPI, otherAdapter)
	case ControllerSlow:
		return slowDown(ctx, cluster)
	case ControllerDown:
		cluster.StopHPAController()
	}
	return nil
}

// Leave takes a cluster from w back to Normal.
func (w World) Leave(ctx context.Context, cluster *testbed.Cluster) error {
	switch w {
	case Unregistered, Down, Silent:
		return cluster.Metrics.SetState(ctx, testbed.Serving)
	case Forbidden:
		return allowAdapters(ctx, cluster, true)
	case OperatorDown:
		return setOperatorPod(ctx, cluster, testbed.Ready)
	case OtherAdapter:
		return cluster.Metrics.ServeFrom(ctx, testbed.ExternalAPI, testbed.KEDAService)
	case ControllerSlow:
		return errors.Join(cluster.Delete(ctx, crowd().HPAs...), cluster.StartHPAController())
	case ControllerDown:
		return cluster.StartHPAController()
	}
	return nil
}

// crowd is so many HPAs that a round takes ten seconds at two requests a second. Each sync changes their status.
func crowd() Scenario {
	s := Scenario{Beforehand: true, Answers: answers{"queue_length": {Value: "900000", Drain: 0.001}}}
	for i := range 19 {
		name := fmt.Sprint("worker-", i)
		s.Targets = append(s.Targets, deployment(name, replicas(1)))
		s.HPAs = append(s.HPAs, hpa("scaleTargetRef: {name: "+name+"}, "+onQueueEach("1M"), named(name)))
	}
	return s.In("crowd")
}

func slowDown(ctx context.Context, cluster *testbed.Cluster) error {
	others := NewInstance(cluster, crowd())
	if err := others.Prepare(ctx); err != nil {
		return err
	}
	return cluster.StartHPAController("--kube-api-qps=2", "--kube-api-burst=1")
}

// allowAdapters sets whether the controller's built-in role covers the custom and external metrics APIs.
func allowAdapters(ctx context.Context, cluster *testbed.Cluster, allow bool) error {
	roles := cluster.Client.RBAC.ClusterRoles()
	role, err := roles.Get(ctx, "system:controller:horizontal-pod-autoscaler", metav1.GetOptions{})
	if err != nil {
		return err
	}
	role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return strings.HasSuffix(rule.APIGroups[0], ".metrics.k8s.io")
	})
	if allow {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			APIGroups: []string{string(testbed.CustomAPI), string(testbed.ExternalAPI)},
			Resources: []string{"*"},
			Verbs:     []string{"get", "list"},
		})
	}
	_, err = roles.Update(ctx, role, metav1.UpdateOptions{})
	return err
}

// Install readies a new cluster for scenarios. It adds the CRDs, and lets the
// controller read external metrics, which old releases leave to the adapter's chart.
func Install(ctx context.Context, cluster *testbed.Cluster) error {
	if err := cluster.Create(ctx, CRDs()...); err != nil {
		return err
	}
	// The controller learns of new kinds only every 30 seconds, or as it starts.
	return errors.Join(allowAdapters(ctx, cluster, true), cluster.StartHPAController())
}

// Play enters a world and brings scenarios to the state that they describe, side by side.
// The instances keep acting, as a rival or an operator, until ctx ends or they are stopped.
func Play(ctx context.Context, cluster *testbed.Cluster, world World, scenarios []Scenario) ([]*Instance, error) {
	instances := make([]*Instance, len(scenarios))
	for i, s := range scenarios {
		instances[i] = NewInstance(cluster, s)
	}
	each := func(act func(*Instance, context.Context) error) error {
		errs := make([]error, len(instances))
		var group sync.WaitGroup
		for i, instance := range instances {
			group.Go(func() {
				if err := act(instance, ctx); err != nil {
					errs[i] = fmt.Errorf("scenario %s: %w", instance.Name, err)
				}
			})
		}
		group.Wait()
		return errors.Join(errs...)
	}
	if err := each((*Instance).Prepare); err != nil {
		return nil, err
	}
	if err := world.Enter(ctx, cluster); err != nil {
		return nil, err
	}
	return instances, each((*Instance).Begin)
}
