package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"hpa-doctor/internal/testbed"
)

// waitLimit bounds each wait of an instance. It is long, for crowded machines.
const waitLimit = 90 * time.Second

// preparing keeps a hundred instances from asking for their pods in the same instant.
var preparing = make(chan struct{}, 16)

// Instance is a scenario on a cluster: Prepare, enter its world, Begin, and at last Stop.
type Instance struct {
	Scenario
	Cluster *testbed.Cluster

	mutex  sync.Mutex
	actors map[string]func() // ends each of those that act in the background
}

// NewInstance does nothing to the cluster yet.
func NewInstance(cluster *testbed.Cluster, s Scenario) *Instance {
	return &Instance{Scenario: s, Cluster: cluster, actors: map[string]func(){}}
}

// Prepare does what comes before the world sets in: the workloads, and with Beforehand the HPAs too.
func (s *Instance) Prepare(ctx context.Context) error {
	if s.Cluster.Minor < s.Since {
		return fmt.Errorf("it needs Kubernetes 1.%d", s.Since)
	}
	preparing <- struct{}{}
	defer func() { <-preparing }()
	if err := s.Cluster.CreateNamespace(ctx, s.Name); err != nil {
		return err
	}
	s.Cluster.Kubelet.SetPodStates(s.Name, s.Pods)
	s.Cluster.Metrics.SetUsage(s.Name, s.Usage)
	s.answerAll("10")
	for metric, answer := range s.Answers {
		s.Cluster.Metrics.SetAnswer(s.Name, metric, answer)
	}
	err := steps(create(s.Setup...), s.First, create(s.Targets...), awaitPods)(ctx, s)
	if err != nil || !s.Beforehand {
		return err
	}
	return steps(createHPAs, until((*Instance).Working))(ctx, s)
}

// Begin does the rest, and returns once the scenario is as it describes itself.
func (s *Instance) Begin(ctx context.Context) error {
	switch {
	case s.Beforehand:
		return steps(s.Then)(ctx, s)
	case s.World == ControllerDown, s.NoHPA:
		return steps(createHPAs, s.Then)(ctx, s)
	default:
		return steps(createHPAs, until((*Instance).synced), s.Then)(ctx, s)
	}
}

// createHPAs leaves it to KEDA to make the HPA of a ScaledObject.
func createHPAs(ctx context.Context, s *Instance) error {
	if slices.ContainsFunc(s.HPAs, isScaledObject) {
		return steps(create(s.HPAs...), reconcileKEDA)(ctx, s)
	}
	return create(s.HPAs...)(ctx, s)
}

// RunRepair does the part of the repair that is no printed command.
func (s *Instance) RunRepair(ctx context.Context) error { return steps(s.Repair.By)(ctx, s) }

// Surge raises every metric far above its target, and waits until the HPA has added ready pods.
func (s *Instance) Surge(ctx context.Context) error {
	var before int
	err := testbed.Poll(ctx, waitLimit, func() (err error) {
		before, err = s.ReadyPods(ctx)
		return err
	})
	if err != nil {
		return err
	}
	s.Cluster.Metrics.SetUsage(s.Name, testbed.Usage{CPU: 2_000_000, Memory: 64 << 30})
	s.answerAll("1000")
	return exceeds(before)(ctx, s)
}

func (s *Instance) answerAll(value string) {
	for _, metric := range []string{"queue_length", "requests_per_second", triggerMetric} {
		s.Cluster.Metrics.SetAnswer(s.Name, metric, testbed.Answer{Value: value})
	}
}

// Stop ends the background actors and deletes the HPAs, so that the scenario costs nothing more.
func (s *Instance) Stop(ctx context.Context) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, end := range s.actors {
		end()
	}
	return s.Cluster.Delete(ctx, append(slices.Clone(s.HPAs), s.own(theKEDAHPA))...)
}

// awaitPods waits until the pods that the Targets ask for exist and have a status.
func awaitPods(ctx context.Context, s *Instance) error {
	wanted := 0
	for _, target := range s.Targets {
		spec, _ := target.Object["spec"].(map[string]any)
		switch {
		case target.GetKind() == "Job":
			wanted++
		case spec["template"] != nil && spec["paused"] == nil:
			wanted += int(replicasIn(target, "spec"))
		}
	}
	return testbed.Poll(ctx, waitLimit, func() error {
		pods := s.Cluster.Kubelet.Pods(s.Name)
		for _, pod := range pods {
			if len(pod.Status.Conditions) == 0 {
				return errors.New("a pod has no status")
			}
		}
		if len(pods) < wanted {
			return fmt.Errorf("%d of %d pods exist", len(pods), wanted)
		}
		return nil
	})
}
