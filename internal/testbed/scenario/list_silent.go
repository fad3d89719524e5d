package scenario

import (
	"context"
	"fmt"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

var thePrimary = deployment("web-primary")

// stuckAtZero holds outages that look just like a workload which sleeps or is paused on purpose.
func stuckAtZero() []Scenario {
	parkAs := func(manager string) Step { return patchAs(manager, theDeployment, "spec: {replicas: 0}") }
	rolloutParts := rollout(2, workloadRef)
	pollFails := steps(kedaReports(kedaReady, kedaInactive, kedaFallback), scalerFails(brokerError))
	return []Scenario{
		{
			Name:    "canary-deleted",
			About:   "The Canary is deleted with its primary, and the Deployment stays at the zero that Flagger left.",
			Targets: objects{deployment("web"), thePrimary},
			Then:    steps(parkAs("flagger"), remove(thePrimary)),
			Expect:  critical(reason.TargetStuckAtZero),
			Names:   []string{"Canary"},
			Repair:  Repair{Printed: true},
		},
		{
			Name:    "rollout-deleted",
			About:   "The Rollout that took the Deployment to zero is deleted, with its ReplicaSets.",
			Targets: append(objects{deployment("web", selecting("app=web,track=none"))}, rolloutParts...),
			Then:    steps(parkAs("rollouts-controller"), remove(rolloutParts[1]), remove(rolloutParts[2])),
			Expect:  critical(reason.TargetStuckAtZero),
			Names:   []string{"Rollout"},
			Repair:  Repair{Printed: true},
		},
		{
			Name:    "zero-behind-rollout",
			About:   "The Rollout that took the Deployment to zero is still there.",
			Targets: append(objects{deployment("web", selecting("app=web,track=none"))}, rolloutParts...),
			Then:    parkAs("rollouts-controller"),
			Expect:  info(reason.ScaledToZero),
		},
		{
			Name:   "keda-does-not-wake",
			About:  "A trigger is active, and KEDA leaves the workload at zero.",
			HPAs:   maySleep,
			Then:   kedaScalesTo("0"),
			Expect: critical(reason.TargetStuckAtZero),
			Names:  []string{"active"},
			Repair: Repair{Printed: true, Settles: 2},
		},
		{
			Name: "keda-fallback-asleep",
			About: "Every poll fails at zero. With a fallback KEDA leaves Ready true, and the fallback " +
				"starts nothing.",
			Targets: asleep,
			HPAs:    objects{scaledObject("minReplicaCount: 0, fallback: {failureThreshold: 3, replicas: 2}")},
			Answers: emptyQueue,
			Then:    keep("polls", 1, pollFails),
			Expect:  critical(reason.ScalerFailing),
			Names:   []string{"connection refused"},
			Repair:  Repair{By: steps(stop("polls"), queueHolds("10")), Settles: 2},
		},
		{
			Name:   "keda-pause-not-applied",
			About:  "KEDA deleted the HPA for a pause at zero, and never set the count.",
			HPAs:   objects{scaledObject("")},
			Then:   steps(patch(theScaledObject, pauseAnnotation("paused-replicas", "0")), remove(theKEDAHPA)),
			NoHPA:  true,
			Expect: warning(reason.ScalerOutOfSync),
			Never:  []string{"holds Deployment web at 0"},
			Repair: Repair{By: editScaler("metadata: {annotations: null}"), Settles: 2},
		},
	}
}

// uncountedPods holds pods with no value, which keep the count from following load while every condition is healthy.
func uncountedPods() []Scenario {
	return []Scenario{
		{
			Name: "finished-pods",
			About: "Three pods exited cleanly and linger. The controller counts each as full, so four idle " +
				"pods stay.",
			Targets: objects{deployment("web", replicas(4))},
			HPAs:    objects{hpa(shrinksAtOnce)},
			Then:    steps(finishPods(3), use(testbed.Usage{CPU: 3})),
			Expect:  warning(reason.FinishedPodsHoldReplicas),
			Names:   []string{"Succeeded"},
			Repair:  Repair{Printed: true, Settles: 1},
		},
		{
			Name: "pods-lack-metric",
			About: "Two of four ready pods have no value of a Pods metric. They count as idle, which " +
				"cancels the step.",
			Targets: objects{deployment("web", replicas(4))},
			HPAs:    objects{hpa(onRate + ", maxReplicas: 40")},
			Answers: answers{"requests_per_second": {Value: "19", Lacking: 2}},
			Expect:  warning(reason.PodMetricsMissing),
			Repair: Repair{By: steps(answer("requests_per_second", "19"), exceeds(4),
				answer("requests_per_second", "10"))},
		},
	}
}

// finishPods lets some of the pods exit cleanly, as when their node shuts down.
func finishPods(count int) Step {
	return func(ctx context.Context, s *Instance) error {
		finish := fmt.Sprintf("metadata: {annotations: {%s: %s}}", testbed.StateAnnotation, testbed.Succeeded)
		for _, pod := range s.Cluster.Kubelet.Pods(s.Name)[:count] {
			if err := patch(testbed.Ref("v1", "Pod", "", pod.Name), finish)(ctx, s); err != nil {
				return err
			}
		}
		return nil
	}
}
