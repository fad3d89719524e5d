package scenario

import (
	"context"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// rival keeps undoing the HPA's work, slowly enough for the HPA to redo it in between.
func rival(write Step) Step { return keep("rival", 1.5, write) }

var rivalStops = stop("rival")

// unpinned is the usual Deployment as it belongs in Git: without spec.replicas.
var unpinned = deployment("web", patched("spec: {replicas: null}"))

// needsFour is twice what the usual two pods are meant to carry.
var needsFour = testbed.Usage{Load: 200}

// rivals holds replica counts that do not stay put.
func rivals() []Scenario {
	widget, overwritten := custom("Widget"), critical(reason.ReplicasOverwritten)
	return []Scenario{
		{
			Name:   "argo-self-heal",
			About:  "Git pins spec.replicas, and Argo CD keeps restoring it by server-side apply.",
			Usage:  needsFour,
			Then:   rival(applyAs("argocd-controller", deployment("web"))),
			Expect: overwritten,
			Names:  []string{"argocd-controller"},
			Repair: Repair{By: rival(applyAs("argocd-controller", unpinned)), Settles: 4},
		},
		{
			Name:    "cron-scaler",
			About:   "A script keeps scaling a StatefulSet down through the scale subresource, as the HPA itself does.",
			Targets: objects{statefulSet("web")},
			HPAs:    objects{hpa(ofStatefulSet)},
			Usage:   needsFour,
			Then:    rival(patchAs("night-scaler", statefulSet("web"), "spec: {replicas: 2}", "scale")),
			Expect:  overwritten,
			Names:   []string{"night-scaler"},
			Repair:  Repair{By: rivalStops, Settles: 4},
		},
		{
			Name:    "custom-kind-fight",
			About:   "A deploy tool keeps resetting a custom resource's replicas.",
			Targets: withPods(widget),
			First:   operate(widget),
			HPAs:    objects{hpa(targeting(widget))},
			Usage:   needsFour,
			Then:    rival(patchAs("deploy-tool", widget, "spec: {replicas: 2}")),
			Expect:  overwritten,
			Repair:  Repair{By: rivalStops, Settles: 4},
		},
		{
			Name:  "flapping",
			About: "Four pods drain the queue and two let it fill, and nothing delays a scale-down.",
			HPAs:  objects{hpa(onQueue + ", " + shrinksAtOnce)},
			Then: keep("queue", 0.3, func(ctx context.Context, s *Instance) error {
				ready, err := s.ReadyPods(ctx)
				if err != nil {
					return err
				}
				if ready >= 4 {
					return answer("queue_length", "10")(ctx, s)
				}
				return answer("queue_length", "20")(ctx, s)
			}),
			Expect: warning(reason.Flapping),
			Repair: Repair{Printed: true, Settles: 4},
		},
	}
}

// newPods holds scale-ups that bring no working pods.
func newPods() []Scenario {
	widget := custom("Widget")
	enforce := func(level string) Step {
		return patchNamespace("labels: {pod-security.kubernetes.io/enforce: " + level + "}")
	}
	signatures := webhook(validating, "signatures.example.com", newPodsRule, refusal("the image is not signed"))
	overQuota, denied := critical(reason.QuotaExceeded), critical(reason.PodCreationDenied)
	raiseQuota := Repair{Printed: true, By: skipBackOff, Settles: 4}
	podsStart := Repair{By: podsRecover, Settles: 4}
	limitsQuota := quota("limits-required", `limits.cpu: "10"`)
	return []Scenario{
		{
			Name:   "quota",
			About:  "Load needs four pods and a quota stops at two, while every condition is healthy.",
			Setup:  objects{quota("team-budget", `pods: "2"`)},
			Usage:  needsFour,
			Expect: overQuota,
			Names:  []string{"team-budget"},
			Gauges: gauges{"desired_replicas": is(4), "current_replicas": is(2), "replica_drift": is(2)},
			Repair: raiseQuota,
		},
		{
			Name:  "quota-on-two-resources",
			About: "One quota is full of both CPU and memory requests, beside another with room.",
			Setup: objects{
				quota("compute", "requests.cpu: 200m, requests.memory: 256Mi"),
				quota("counts", `pods: "50"`),
			},
			Usage:  needsFour,
			Expect: overQuota,
			Names:  []string{"compute"},
			Repair: raiseQuota,
		},
		{
			Name:    "statefulset-quota",
			About:   "A quota stops a StatefulSet, which says so only in events.",
			Setup:   objects{quota("team-budget", `pods: "2"`)},
			Targets: objects{statefulSet("web")},
			HPAs:    objects{hpa(ofStatefulSet)},
			Usage:   needsFour,
			Expect:  overQuota,
			Names:   []string{"team-budget"},
			Repair:  raiseQuota,
		},
		{
			Name:    "custom-kind-quota",
			About:   "A quota stops the Deployment behind a custom resource.",
			Setup:   objects{quota("team-budget", `pods: "2"`)},
			Targets: withPods(widget),
			First:   operate(widget),
			HPAs:    objects{hpa(targeting(widget))},
			Usage:   needsFour,
			Expect:  overQuota,
			Names:   []string{"team-budget"},
			Repair:  raiseQuota,
		},
		{
			Name:   "quota-wants-limits",
			About:  "A new quota has room, and refuses pods that set no CPU limit.",
			Then:   steps(create(limitsQuota), podsAreRefused, use(needsFour)),
			Expect: overQuota,
			Names:  []string{"limits-required", "limits.cpu"},
			Repair: Repair{By: steps(remove(limitsQuota), skipBackOff), Settles: 4},
		},
		{
			Name:   "pod-security",
			About:  "Pod Security is enforced on a namespace whose running pods would not pass it.",
			Then:   steps(enforce("restricted"), podsAreRefused, patchHPA("minReplicas: 4")),
			Expect: denied,
			Names:  []string{"PodSecurity"},
			Repair: Repair{By: steps(enforce("baseline"), skipBackOff), Settles: 4},
		},
		{
			Name:    "pod-webhook",
			About:   "A new policy webhook refuses a StatefulSet's pods.",
			Targets: objects{statefulSet("web")},
			HPAs:    objects{hpa(ofStatefulSet)},
			Then:    steps(signatures, podsAreRefused, use(needsFour)),
			Expect:  denied,
			Names:   []string{"signatures.example.com"},
			Repair:  Repair{By: steps(removeWebhook, skipBackOff), Settles: 4},
		},
		{
			Name:   "no-capacity",
			About:  "The nodes are full, so the added pods stay Pending.",
			Usage:  needsFour,
			Pods:   beyondTwo(testbed.Unschedulable),
			Expect: critical(reason.PodsUnschedulable),
			Names:  []string{"Insufficient cpu"},
			Repair: podsStart,
		},
		{
			Name:   "nothing-scheduled",
			About:  "Not even the first pods fit on a node.",
			Pods:   testbed.PodStates{Rest: testbed.Unschedulable},
			Expect: critical(reason.PodsUnschedulable),
			Names:  []string{"Insufficient cpu"},
			Repair: Repair{By: podsRecover},
		},
		{
			Name:   "new-pods-cannot-pull",
			About:  "The old pods run on, and the image is gone from the registry.",
			Usage:  needsFour,
			Pods:   beyondTwo(testbed.CannotPull),
			Expect: warning(reason.PodsNotReady),
			Names:  []string{"ImagePullBackOff"},
			Repair: podsStart,
		},
		{
			Name:    "statefulset-stuck-in-order",
			About:   "A StatefulSet's third pod crashes, so it never makes the fourth.",
			Targets: objects{statefulSet("web")},
			HPAs:    objects{hpa(ofStatefulSet)},
			Usage:   needsFour,
			Pods:    beyondTwo(testbed.CrashLooping),
			Expect:  warning(reason.PodsNotReady),
			Names:   []string{"CrashLoopBackOff"},
			Repair:  podsStart,
		},
		{
			Name:    "statefulset-blocked",
			About:   "One pod of a StatefulSet turns unready, which keeps it from making those that the HPA asks for.",
			Targets: objects{statefulSet("web")},
			Pods:    longRunning,
			HPAs:    objects{hpa(ofStatefulSet + ", " + onQueue)},
			Then: steps(
				podsAre(testbed.PodStates{Healthy: 1, Rest: testbed.Unready}),
				briefly,
				answer("queue_length", "20"),
			),
			Expect: warning(reason.PodsNotReady),
			Names:  []string{"podManagementPolicy"},
			Repair: podsStart,
		},
		{
			Name:    "created-paused",
			About:   "A Deployment that is created paused makes no first ReplicaSet.",
			Targets: objects{deployment("web", patched("spec: {paused: true}"))},
			HPAs:    objects{hpa(onQueue)},
			Expect:  critical(reason.ReplicasNotFollowing),
			Repair:  Repair{Printed: true, Settles: 2},
		},
		{
			Name:    "operator-asleep",
			About:   "A custom resource's replicas are raised while its operator is down.",
			Targets: withPods(widget),
			HPAs:    objects{hpa(targeting(widget))},
			Usage:   needsFour,
			Expect:  critical(reason.ReplicasNotFollowing),
			Gauges:  gauges{"replica_drift": is(2)},
			Repair:  Repair{By: operate(widget), Settles: 4},
		},
	}
}
