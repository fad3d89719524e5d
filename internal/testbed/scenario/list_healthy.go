package scenario

import (
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
)

// lookAlikes holds lasting states that resemble a fault and are none.
func lookAlikes() []Scenario {
	widget := custom("Widget")
	queue := func(name string) string {
		return externalMetric("name: queue_length, selector: {matchLabels: {queue: "+name+"}}", averageValue("5"))
	}
	return []Scenario{
		{
			Name:    "steady",
			About:   "Usage sits right on the target.",
			Offline: true,
			Gauges: gauges{
				"metric_unknown": is(0), "scale_subresource_error": is(0), "missing_requests": absent,
				"replica_drift": is(0), "metric_target_ratio": is(1),
			},
			HeldBy: report.HeldByLoad,
		},
		{
			Name:   "idle-at-min",
			About:  "An idle workload rests at minReplicas, with ScalingLimited=True.",
			Usage:  testbed.Usage{CPU: 1},
			HPAs:   objects{hpa("minReplicas: 2, " + shrinksAtOnce)},
			HeldBy: report.HeldByMinReplicas,
		},
		{
			Name:  "content-at-max",
			About: "maxReplicas is just what the load needs.",
			HPAs:  objects{hpa("maxReplicas: 2")},
		},
		{
			Name:   "scale-down-disabled",
			About:  "An idle workload may not shrink, by choice.",
			Usage:  testbed.Usage{CPU: 1},
			HPAs:   objects{hpa("behavior: {scaleDown: {selectPolicy: Disabled}}")},
			HeldBy: report.HeldByScaleDownPolicy,
		},
		{
			Name:  "scale-up-disabled-unneeded",
			About: "Scaling up is disabled, and the load asks for none.",
			HPAs:  objects{hpa(neverGrows)},
		},
		{
			Name:    "limits-only",
			About:   "The API server copies a lone limit into each pod's request.",
			Offline: true,
			Targets: objects{deployment("web", pod(`containers: [{name: app, resources: {limits: {cpu: 100m}}}]`))},
		},
		{
			Name:    "limit-range",
			About:   "A LimitRange supplies the request that the template leaves out.",
			Offline: true,
			Setup: objects{object(`{apiVersion: v1, kind: LimitRange, metadata: {name: defaults},
				spec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}}`)},
			First:   podsGetRequests,
			Targets: objects{deployment("web", noRequests)},
		},
		{
			Name:    "average-value",
			About:   "A target in millicores divides by no request.",
			Offline: true,
			Targets: objects{deployment("web", noRequests)},
			HPAs:    objects{hpa(onAverage("cpu", "50m"))},
		},
		{
			Name:    "plain-init-container",
			About:   "An init container that exits is not counted.",
			Offline: true,
			Targets: objects{deployment("web", pod(`initContainers: [{name: migrate, resources: {}}]`))},
		},
		{
			Name:    "pod-level-requests",
			About:   "The pod has one request for all its containers.",
			Offline: true,
			Since:   34,
			Targets: objects{deployment("web", noRequests, pod(`resources: {requests: {cpu: 100m}}`))},
		},
		{
			Name:    "bare-sidecar-not-counted",
			About:   "The metric names one container, so its neighbour needs no request.",
			Offline: true,
			Since:   27,
			Targets: objects{deployment("web", pod(`containers: [{name: app}, {name: proxy, resources: {}}]`))},
			HPAs:    objects{hpa(onContainer("app"))},
		},
		{
			Name:    "burstable",
			About:   "A target of 150% can be reached under a limit of three times the request.",
			Offline: true,
			Targets: objects{deployment("web", cpuLimit("300m"))},
			HPAs:    objects{hpa(on(resourceMetric("cpu", utilization(150))))},
		},
		{
			Name:    "custom-target",
			About:   "A custom resource scales as it should.",
			Targets: withPods(widget),
			First:   operate(widget),
			HPAs:    objects{hpa(targeting(widget))},
			Usage:   needsFour,
			Then:    reaches(4),
		},
		{
			Name:    "custom-target-unowned-pods",
			About:   "A custom resource's pods come from a Deployment that does not name it as owner.",
			Targets: objects{widget, deployment("pods", selecting("app=web"))},
			HPAs:    objects{hpa(targeting(widget))},
		},
		{
			Name:    "old-version",
			About:   "The controller reads only the group from apps/v1beta1.",
			Offline: true,
			HPAs:    objects{hpa("scaleTargetRef: {apiVersion: apps/v1beta1}")},
		},
		{
			Name:    "lower-case-kind",
			About:   "The controller accepts a kind that is all in lower case.",
			Offline: true,
			HPAs:    objects{hpa("scaleTargetRef: {kind: deployment}")},
		},
		{
			Name:    "replication-controller",
			About:   "The target is a ReplicationController, in the core group.",
			Offline: true,
			Targets: objects{workload("ReplicationController", "web")},
			HPAs:    objects{hpa("scaleTargetRef: {apiVersion: v1, kind: ReplicationController}")},
			Usage:   needsFour,
			Then:    reaches(4),
		},
		{
			Name:    "namesakes",
			About:   "A Deployment and a StatefulSet share a name, and each has its own HPA and pods.",
			Offline: true,
			Targets: objects{deployment("web"), statefulSet("web", selecting("app=store"))},
			HPAs:    objects{hpa(""), hpa(ofStatefulSet, named("store"))},
		},
		{
			Name:   "twin-metrics",
			About:  "Two metrics differ only in their selectors, and each needs a series of its own.",
			HPAs:   objects{hpa(on(queue("orders"), queue("refunds")))},
			Gauges: gauges{"metric_target_ratio": is(2)},
		},
		{
			Name:  "quota-full-and-enough",
			About: "The quota is used up, and no more pods are wanted.",
			Setup: objects{quota("team-budget", `pods: "2"`)},
		},
		{
			Name:    "finished-pod-with-requests",
			About:   "A finished Job's pod has the Deployment's labels, and requests too.",
			Targets: objects{deployment("web"), finishedJob()},
			Gauges:  gauges{"current_replicas": is(2), "replica_drift": is(0)},
		},
		{
			Name:    "vpa-advice-only",
			About:   "A VPA in mode Off changes nothing.",
			Offline: true,
			Targets: objects{deployment("web"), vpa("web", `updatePolicy: {updateMode: "Off"}`)},
		},
		{
			Name:    "vpa-on-memory",
			About:   "The VPA has memory and the HPA has CPU.",
			Offline: true,
			Targets: objects{deployment("web"), vpa("web", memoryOnly("*"))},
		},
		{
			Name:    "vpa-beside-queue",
			About:   "The VPA changes requests that an HPA on a queue never reads.",
			Offline: true,
			Targets: objects{deployment("web"), vpa("web", "")},
			HPAs:    objects{hpa(onQueue)},
		},
	}
}

// passingStates holds things that happen to healthy autoscalers.
func passingStates() []Scenario {
	working := until((*Instance).Working)
	return []Scenario{
		{
			Name:   "scaled-up",
			About:  "Load doubles and the pods follow.",
			Usage:  needsFour,
			Then:   reaches(4),
			Gauges: gauges{"replica_drift": is(0), "ready_replicas": is(4)},
		},
		{
			Name:  "scaled-once-by-hand",
			About: "Someone lowers the count once, and the HPA restores it.",
			Usage: needsFour,
			Then:  steps(reaches(4), patch(theDeployment, "spec: {replicas: 1}"), reaches(4)),
		},
		{
			Name:  "brief-slip",
			About: "A typo in the target's name is corrected within the grace period.",
			Then:  steps(patchHPA("scaleTargetRef: {name: wbe}"), briefly, patchHPA("scaleTargetRef: {name: web}")),
		},
		{
			Name:  "rolling-update",
			About: "All pods are replaced, and the new ones take a moment to start.",
			Then:  steps(working, podsAre(beyondTwo(testbed.Creating)), restartPods, briefly, podsRecover),
		},
		{
			Name:  "node-on-its-way",
			About: "The added pods wait a moment for a new node.",
			Pods:  beyondTwo(testbed.Unschedulable),
			Then:  steps(working, use(needsFour), briefly, podsRecover, reaches(4)),
		},
		{
			Name:  "samples-blink",
			About: "The samples are missing for one sync.",
			Then:  steps(working, use(testbed.Usage{NoSamples: true}), briefly, use(testbed.Usage{})),
		},
		{
			Name:  "adapter-blinks",
			About: "The adapter's query fails for one sync.",
			HPAs:  objects{hpa(onQueue)},
			Then: steps(working, setAnswer("queue_length", testbed.Answer{Error: "timeout"}), briefly,
				answer("queue_length", "10")),
		},
		{
			Name:  "peak-just-passed",
			About: "Load touched maxReplicas and fell. TooManyReplicas stays for five minutes.",
			Usage: needsEight,
			HPAs:  objects{hpa("maxReplicas: 3")},
			Then:  steps(working, use(testbed.Usage{CPU: 10})),
		},
		{
			Name:   "waiting-to-grow",
			About:  "Load has doubled, and a scale-up window of ten minutes waits to see whether it lasts.",
			HPAs:   objects{hpa("behavior: {scaleUp: {stabilizationWindowSeconds: 600}}")},
			Then:   steps(working, use(needsFour)),
			HeldBy: report.HeldByScaleUpWindow,
		},
		{
			Name:  "paused-rollout",
			About: "A paused Deployment still scales.",
			Then:  steps(patch(theDeployment, "spec: {paused: true}"), use(needsFour), reaches(4)),
		},
		{
			Name:  "reapplied-unchanged",
			About: "A GitOps tool keeps applying a manifest that leaves replicas out.",
			Usage: needsFour,
			Then:  steps(reaches(4), rival(applyAs("kustomize-controller", unpinned))),
		},
	}
}
