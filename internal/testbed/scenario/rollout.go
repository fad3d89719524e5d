package scenario

import (
	"context"
	"fmt"

	"hpa-doctor/internal/testbed"
)

// rollout builds the Argo Rollout web and its two ReplicaSets, which are empty until runCanary fills them.
func rollout(count int, patches ...string) objects {
	built := custom("Rollout", "apiVersion: argoproj.io/v1alpha1", fmt.Sprintf("spec: {replicas: %d}", count))
	built = merged(built, patches...)
	track := func(name string) testbed.Object {
		own := selecting("app=web,track=" + name)
		return workload("ReplicaSet", "web-"+name, replicas(0), own, patched(ownedBy(built)))
	}
	return objects{built, track("stable"), track("canary")}
}

var ofRollout = targeting(rollout(0)[0])

// runCanary stands in for Argo Rollouts. The canary is a percentage on top of spec.replicas, and the scale counts both.
func runCanary(percent int64) Step {
	parts := rollout(0)
	return keep("rollouts", 0.5, func(ctx context.Context, s *Instance) error {
		found, err := s.Cluster.Get(ctx, s.own(parts[0]))
		if err != nil {
			return err
		}
		stable := replicasIn(found, "spec")
		canary := (stable*percent + 99) / 100
		set := func(object testbed.Object, part string, count int64) Step {
			return patchAs("rollouts-controller", object, fmt.Sprintf("%s: {replicas: %d}", part, count))
		}
		return steps(
			set(parts[1], "spec", stable),
			set(parts[2], "spec", canary),
			set(parts[0], "status", stable+canary),
		)(ctx, s)
	})
}
