package scenario

import (
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// targets holds faults between an HPA and a built-in workload.
func targets() []Scenario {
	policy, freeze := denyPolicy("change-freeze", "scale-write-denied", scaleWrites, "no changes until Monday")
	return []Scenario{
		{
			Name:   "wrong-name",
			About:  "Two letters of the target's name are swapped.",
			HPAs:   objects{hpa("scaleTargetRef: {name: wbe}")},
			Expect: critical(reason.TargetNotFound),
			Names:  []string{"Deployment web"},
			Repair: Repair{Printed: true},
		},
		{
			Name:    "renamed-target",
			About:   "The Deployment was renamed, and the HPA was not told.",
			Targets: objects{deployment("web-v2")},
			Expect:  critical(reason.TargetNotFound),
			Names:   []string{"web-v2"},
			Repair:  Repair{By: patchHPA("scaleTargetRef: {name: web-v2}")},
		},
		{
			Name:    "wrong-kind",
			About:   "The workload is a StatefulSet, and the HPA looks for a Deployment.",
			Offline: true,
			Targets: objects{statefulSet("web")},
			Expect:  critical(reason.TargetNotFound),
			Names:   []string{"StatefulSet"},
			Repair:  Repair{Printed: true},
		},
		{
			Name:   "target-deleted",
			About:  "The Deployment is deleted while at its maximum, and the conditions from then linger.",
			Usage:  testbed.Usage{Load: 200},
			HPAs:   objects{hpa("maxReplicas: 2")},
			Then:   steps(until((*Instance).Working), remove(theDeployment)),
			Expect: critical(reason.TargetNotFound),
			Gauges: gauges{"scale_subresource_error": is(1), "metric_unknown": is(1), "replica_drift": absent},
			Repair: Repair{By: steps(patchHPA("maxReplicas: 10"), create(deployment("web"))), Settles: 4},
		},
		{
			Name:    "removed-group",
			About:   "scaleTargetRef still says extensions/v1beta1.",
			Offline: true,
			HPAs:    objects{hpa("scaleTargetRef: {apiVersion: extensions/v1beta1}")},
			Expect:  critical(reason.TargetKindUnknown),
			Names:   []string{"apps/v1"},
			Repair:  Repair{Printed: true},
		},
		{
			Name:    "miscapitalized-kind",
			About:   "Statefulset is neither the kind nor its lower-case form.",
			Offline: true,
			Targets: objects{statefulSet("web")},
			HPAs:    objects{hpa("scaleTargetRef: {kind: Statefulset}")},
			Expect:  critical(reason.TargetKindUnknown),
			Names:   []string{"StatefulSet"},
			Repair:  Repair{Printed: true},
		},
		{
			Name:    "daemonset",
			About:   "The target is a DaemonSet, which has no replica count.",
			Offline: true,
			Targets: objects{workload("DaemonSet", "web")},
			HPAs:    objects{hpa("scaleTargetRef: {kind: DaemonSet}")},
			Expect:  critical(reason.TargetNotScalable),
			Repair: Repair{By: steps(
				remove(workload("DaemonSet", "web")),
				create(deployment("web")),
				patchHPA("scaleTargetRef: {kind: Deployment}"),
			)},
		},
		{
			Name:   "scale-write-denied",
			About:  "An admission policy freezes the replica count, and AbleToScale looks new at every sync.",
			Since:  30,
			Setup:  objects{freeze, policy},
			Then:   steps(scalingIsRefused, use(testbed.Usage{Load: 200})),
			Expect: critical(reason.ScaleUpdateRejected),
			Names:  []string{"change-freeze"},
			Gauges: gauges{"scale_subresource_error": is(1)},
			Repair: Repair{By: remove(freeze), Settles: 4},
		},
		{
			Name:   "scale-webhook",
			About:  "An admission webhook refuses writes to the scale subresource.",
			First:  webhook(validating, "budget.example.com", scaleWrites, refusal("replicas need approval")),
			Then:   steps(scalingIsRefused, use(testbed.Usage{Load: 200})),
			Expect: critical(reason.ScaleUpdateRejected),
			Names:  []string{"budget.example.com"},
			Repair: Repair{By: removeWebhook, Settles: 4},
		},
		{
			Name:    "two-hpas",
			About:   "One Deployment has an HPA for CPU and another for its queue.",
			Offline: true,
			HPAs:    objects{hpa(""), hpa(onQueue, named("web-queue"))},
			Expect:  critical(reason.DuplicateHPA),
			Names:   []string{"web-queue", "queue_length"},
			Repair:  Repair{By: steps(patchHPA(onBoth), remove(hpa("", named("web-queue"))))},
		},
		{
			Name:    "two-hpas-spelt-apart",
			About:   "Two HPAs name one Deployment, with different versions and capitals.",
			Offline: true,
			HPAs: objects{
				hpa(""),
				hpa("scaleTargetRef: {apiVersion: apps/v1beta2, kind: deployment}", named("web-old")),
			},
			Expect: critical(reason.DuplicateHPA),
			Names:  []string{"web-old"},
			Repair: Repair{Printed: true},
		},
		{
			Name:    "shared-labels",
			About:   "Two autoscaled Deployments share a label, and one selects by that label alone.",
			Offline: true,
			Since:   26,
			Targets: objects{deployment("web"), deployment("worker", selecting("app=web,role=worker"))},
			HPAs:    objects{hpa(""), hpa("scaleTargetRef: {name: worker}", named("worker"))},
			Expect:  critical(reason.SelectorOverlap),
			Repair:  Repair{By: replace(deployment("web", selecting("app=web,role=front")))},
		},
		{
			Name:    "foreign-pods",
			About:   "The selector takes in another Deployment's pods, and no condition says so.",
			Offline: true,
			Targets: objects{deployment("web"), deployment("backend", selecting("app=web,role=backend"))},
			Expect:  warning(reason.SelectorOverlap),
			Names:   []string{"backend"},
			Repair:  Repair{By: replace(deployment("backend"))},
		},
	}
}

// customTargets holds faults between an HPA and a custom resource.
func customTargets() []Scenario {
	widget, gadget, trinket := custom("Widget"), custom("Gadget"), custom("Trinket")
	latecomer := custom("Latecomer", "apiVersion: late.example.com/v1")
	reportSelector := patchAs("operator", widget, "status: {selector: app=web}")
	return []Scenario{
		{
			Name:    "crd-without-scale",
			About:   "The CRD declares no scale subresource, which the controller reports as a missing object.",
			Targets: withPods(trinket),
			First:   operate(trinket),
			HPAs:    objects{hpa(targeting(trinket))},
			Expect:  critical(reason.TargetNotScalable),
			Repair:  Repair{By: applyAs("helm", crd("example.com/v1", "Trinket", fullScale))},
		},
		{
			Name:    "crd-without-selector",
			About:   "The CRD has no labelSelectorPath, and the controller wants one even for an external metric.",
			Targets: withPods(gadget),
			First:   operate(gadget),
			HPAs:    objects{hpa(targeting(gadget) + ", " + onQueue)},
			Expect:  critical(reason.ScaleSelectorInvalid),
			Names:   []string{"labelSelectorPath"},
			Repair:  Repair{By: applyAs("helm", crd("example.com/v1", "Gadget", fullScale))},
		},
		{
			Name:    "selector-never-reported",
			About:   "The CRD has a labelSelectorPath, and the operator leaves that field empty.",
			Targets: withPods(custom("Widget", "status: {selector: null}")),
			First:   operate(widget),
			HPAs:    objects{hpa(targeting(widget))},
			Expect:  critical(reason.ScaleSelectorInvalid),
			Gauges:  gauges{"scale_subresource_error": is(1)},
			Repair:  Repair{By: reportSelector},
		},
		{
			Name:    "selector-garbled",
			About:   "The operator prints a Go map where a selector belongs.",
			Targets: withPods(custom("Widget", `status: {selector: "map[app:web]"}`)),
			First:   operate(widget),
			HPAs:    objects{hpa(targeting(widget))},
			Expect:  critical(reason.ScaleSelectorInvalid),
			Repair:  Repair{By: reportSelector},
		},
		{
			Name:    "custom-kind-wrong-group",
			About:   "The kind was changed to a custom one, and apiVersion still says apps/v1.",
			Targets: withPods(widget),
			First:   operate(widget),
			HPAs:    objects{hpa("scaleTargetRef: {kind: Widget}")},
			Expect:  critical(reason.TargetKindUnknown),
			Names:   []string{"example.com/v1"},
			Repair:  Repair{By: patchHPA(targeting(widget))},
		},
		{
			Name:    "custom-target-absent",
			About:   "The custom kind is served, and the object was never made.",
			Targets: objects{},
			HPAs:    objects{hpa(targeting(widget))},
			Expect:  critical(reason.TargetNotFound),
			Repair:  Repair{By: steps(create(withPods(widget)...), operate(widget))},
		},
		{
			Name:    "crd-installed-later",
			About:   "The HPA arrives before the operator and its CRD.",
			Targets: objects{},
			HPAs:    objects{hpa(targeting(latecomer))},
			Expect:  critical(reason.TargetKindUnknown),
			Names:   []string{"Latecomer"},
			// The controller complains until it refreshes its kinds, which can take longer than a test's grace period.
			Allow: []reason.Reason{reason.Unrecognized},
			Repair: Repair{By: steps(
				create(crd("late.example.com/v1", "Latecomer", fullScale)),
				eventually(create(latecomer)),
				create(podsOf(latecomer)),
				operate(latecomer),
			)},
		},
	}
}
