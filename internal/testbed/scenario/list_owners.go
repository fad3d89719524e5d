package scenario

import (
	"slices"

	"hpa-doctor/internal/reason"
)

// unsafeFixes holds faults whose obvious command would do harm, fall short or be undone.
func unsafeFixes() []Scenario {
	operator := custom("Gizmo", named("platform"))
	const fromArgo = "metadata: {labels: {argocd.argoproj.io/instance: shop}}"
	return []Scenario{
		{
			Name:    "guessed-target",
			About:   "The Deployment is gone, and its HPA would cut a database of a near name from six pods to three.",
			Targets: objects{statefulSet("orders-db", replicas(6))},
			HPAs:    objects{hpa("maxReplicas: 3, scaleTargetRef: {name: orders}")},
			Expect:  critical(reason.TargetNotFound),
			Repair:  Repair{By: create(deployment("orders"))},
		},
		{
			Name:    "recreate-restarts",
			About:   "A request is missing, and any change to the template stops every pod at once.",
			Targets: objects{deployment("web", noRequests, patched("spec: {strategy: {type: Recreate}}"))},
			Expect:  critical(reason.MissingRequests),
			Names:   []string{"Recreate"},
			Repair:  Repair{By: addRequests},
		},
		{
			Name:  "partitioned",
			About: "A request is missing, and a change to the template would not reach the pods below the partition.",
			Targets: objects{statefulSet("web", noRequests,
				patched("spec: {updateStrategy: {rollingUpdate: {partition: 1}}}"))},
			HPAs:   objects{hpa(ofStatefulSet)},
			Expect: critical(reason.MissingRequests),
			Names:  []string{"partition"},
			Repair: Repair{By: applyAs("kubectl",
				statefulSet("web", patched("spec: {updateStrategy: {rollingUpdate: {partition: 0}}}")))},
		},
		{
			Name:  "duplicate-delivered",
			About: "An older HPA, made by hand, sits beside the one from Git, which has other bounds.",
			HPAs: objects{
				hpa("", named("by-hand")),
				hpa("minReplicas: 3, maxReplicas: 50", named("from-git"), fromArgo),
			},
			Expect: critical(reason.DuplicateHPA),
			Never:  []string{"delete hpa/from-git"},
			Repair: Repair{Printed: true, Settles: 3},
		},
		{
			Name:    "vpa-supplies-requests",
			About:   "A VPA is the only source of the requests, so new pods would have none without it.",
			Targets: objects{deployment("web", noRequests), vpa("web-vpa", "")},
			First:   injectRequests,
			Expect:  warning(reason.VPAConflict),
			Names:   []string{"template"},
			Repair: Repair{By: steps(
				addRequests,
				patch(vpa("web-vpa", ""), `spec: {updatePolicy: {updateMode: "Off"}}`),
			)},
		},
		{
			Name:   "quota-second-limit",
			About:  "CPU runs out at two pods and memory at three, so raising CPU alone gains one.",
			Setup:  objects{quota("compute", "requests.cpu: 200m, requests.memory: 384Mi")},
			Usage:  needsFour,
			Expect: critical(reason.QuotaExceeded),
			Names:  []string{"requests.cpu", "requests.memory"},
			Repair: Repair{Printed: true, By: skipBackOff, Settles: 4},
		},
		{
			Name:   "quota-without-max",
			About:  "Knative writes the largest int32 for no maximum, which is no size for a quota.",
			Setup:  objects{quota("compute", "requests.cpu: 200m")},
			Usage:  needsFour,
			HPAs:   objects{hpa("maxReplicas: 2147483647")},
			Expect: critical(reason.QuotaExceeded),
			Never:  []string{"2147483"},
			Repair: Repair{Printed: true, By: skipBackOff, Settles: 4},
		},
		{
			Name:  "cluster-quota",
			About: "A quota that spans namespaces refuses pods in a ResourceQuota's words, and is no object here.",
			Then: steps(
				webhook(validating, "quota.example.com", newPodsRule,
					refusal("exceeded quota: team-a, requested: pods=1, used: pods=2, limited: pods=2")),
				podsAreRefused,
				use(needsFour),
			),
			Expect: critical(reason.QuotaExceeded),
			Names:  []string{"team-a"},
			Never:  []string{"has room"},
			Repair: Repair{By: steps(removeWebhook, skipBackOff), Settles: 4},
		},
		{
			Name:   "owned-hpa",
			About:  "The HPA is maxed out, and its operator would undo a patch.",
			Setup:  objects{operator},
			Usage:  needsEight,
			HPAs:   objects{hpa("maxReplicas: 3", ownedBy(operator))},
			Expect: critical(reason.MaxedOut),
			Names:  []string{"Gizmo platform"},
			Repair: Repair{By: patchAs("operator", theHPA, "spec: {maxReplicas: 10}"), Settles: 8},
		},
		{
			Name:    "owner-resets",
			About:   "An operator resets its Deployment, and the HPA cannot target the operator's own kind.",
			Setup:   objects{operator},
			Targets: objects{deployment("web", patched(ownedBy(operator)))},
			Usage:   needsFour,
			Then:    rival(patchAs("platform-operator", theDeployment, "spec: {replicas: 2}")),
			Expect:  critical(reason.ReplicasOverwritten),
			Names:   []string{"platform-operator", "no scale subresource"},
			Repair:  Repair{By: rivalStops, Settles: 4},
		},
		{
			Name:    "template-revived",
			About:   "A sync scaled up the Deployment that a Rollout only takes its template from.",
			Targets: append(rollout(2, workloadRef), deployment("web", selecting("app=web,track=none"))),
			First:   runCanary(0),
			HPAs:    objects{hpa(ofRollout)},
			Expect:  warning(reason.SelectorOverlap),
			Names:   []string{"workloadRef"},
			Repair:  Repair{By: patch(theDeployment, "spec: {replicas: 0}")},
		},
		{
			Name:    "gated-pods",
			About:   "A queueing controller never lifts its scheduling gate, so more nodes would not help.",
			Since:   27,
			Targets: objects{deployment("web", pod("schedulingGates: [{name: example.com/admission}]"))},
			Expect:  critical(reason.PodsUnschedulable),
			Names:   []string{"example.com/admission"},
			Never:   []string{"Add nodes"},
			Repair:  Repair{By: patchTemplate("spec: {schedulingGates: null}")},
		},
	}
}

const workloadRef = "spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}"

// underOperators holds healthy HPAs whose workloads do not behave as a plain Deployment does.
func underOperators() []Scenario {
	widget := custom("Widget")
	machine := func(name string) objects {
		owner := custom("Gizmo", named(name), ownedBy(widget))
		own := selecting("app=web,machine=" + name)
		return objects{owner, workload("ReplicaSet", name, replicas(1), own, patched(ownedBy(owner)))}
	}
	return []Scenario{
		{
			Name:    "min-ready-seconds",
			About:   "A StatefulSet waits out minReadySeconds after each new pod.",
			Since:   25,
			Targets: objects{statefulSet("web", replicas(1), patched("spec: {minReadySeconds: 30}"))},
			HPAs:    objects{hpa(ofStatefulSet + ", " + onQueue)},
			Answers: answers{"queue_length": {Value: "40"}},
		},
		{
			Name:    "object-per-replica",
			About:   "A custom kind makes one object for each replica, and each of those runs a pod.",
			Targets: slices.Concat(objects{widget}, machine("web-a"), machine("web-b")),
			HPAs:    objects{hpa(targeting(widget))},
			Gauges:  gauges{"current_replicas": is(2)},
		},
		{
			Name:  "vpa-skips-sidecar",
			About: "The VPA sets the application's memory, and never touches a native sidecar.",
			Since: 29,
			Targets: objects{
				deployment("web", pod("initContainers: [{name: proxy, restartPolicy: Always}]")),
				vpa("web", memoryOnly("app")),
			},
		},
		{
			Name:    "canary-at-rest",
			About:   "Flagger parks the canary at zero between releases.",
			Targets: objects{deployment("web"), thePrimary},
			Then:    patchAs("flagger", theDeployment, "spec: {replicas: 0}"),
			Expect:  info(reason.ScaledToZero),
			Names:   []string{"flagger"},
			Never:   []string{"kubectl scale"},
		},
	}
}
