package scenario

import (
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

var (
	asleep     = objects{deployment("web", replicas(0))}
	maySleep   = objects{scaledObject("minReplicaCount: 0")}
	emptyQueue = answers{triggerMetric: {Value: "0"}}
	longQueue  = answers{triggerMetric: {Value: "30"}} // enough for six pods
	brokerDown = answers{triggerMetric: {Error: adapterError}}
)

const triggerWithoutQueue = `{type: rabbitmq, metadata: {mode: QueueLength, value: "5"}}`

// kedaFaults holds what goes wrong with one ScaledObject.
func kedaFaults() []Scenario {
	onCPU := func(metadata string) string {
		return triggers("{type: cpu, metricType: Utilization, metadata: {" + metadata + "}}")
	}
	pinHPA := patchAs(kedaManager, theKEDAHPA, "spec: {minReplicas: 2, maxReplicas: 2}")
	return []Scenario{
		{
			Name:   "keda-bad-trigger",
			About:  "A trigger names no queue, so KEDA never makes the HPA.",
			HPAs:   objects{scaledObject(triggers(triggerWithoutQueue))},
			NoHPA:  true,
			Expect: critical(reason.ScalerFailing),
			Names:  []string{"queueName"},
			Repair: Repair{By: editScaler("spec: {" + triggers(queueTrigger) + "}")},
		},
		{
			Name:   "keda-wrong-target",
			About:  "Two letters of the target's name are swapped, so KEDA never makes the HPA.",
			HPAs:   objects{scaledObject("scaleTargetRef: {name: wbe}")},
			NoHPA:  true,
			Expect: critical(reason.TargetNotFound),
			Names:  []string{"wbe", "ScaledObject"},
			Repair: Repair{Printed: true, By: reconcileKEDA},
		},
		{
			Name:   "keda-edit-breaks-trigger",
			About:  "An edit breaks the trigger, so KEDA leaves the HPA with its old bounds.",
			HPAs:   objects{scaledObject("")},
			Then:   editScaler("spec: {maxReplicaCount: 20, " + triggers(triggerWithoutQueue) + "}"),
			Expect: critical(reason.ScalerFailing),
			Names:  []string{"queueName"},
			Repair: Repair{By: editScaler("spec: {" + triggers(queueTrigger) + "}")},
		},
		{
			Name:    "keda-trigger-failing",
			About:   "The workload sleeps at zero and the trigger that should wake it fails.",
			Targets: asleep,
			HPAs:    maySleep,
			Answers: brokerDown,
			Expect:  critical(reason.ScalerFailing),
			Names:   []string{"connection refused"},
			Repair:  Repair{By: queueHolds("10"), Settles: 2},
		},
		{
			Name:    "keda-trigger-failing-awake",
			About:   "The trigger of a running workload fails, and with it the HPA's metric.",
			HPAs:    objects{scaledObject("")},
			Answers: brokerDown,
			Expect:  critical(reason.ScalerFailing),
			Names:   []string{"connection refused"},
			Repair:  Repair{By: queueHolds("10")},
		},
		{
			Name:    "keda-cpu-still-scales",
			About:   "KEDA says Ready=False for one trigger, while the CPU trigger beside it adds pods.",
			HPAs:    objects{scaledObject(triggers(queueTrigger, cpuTrigger))},
			Answers: brokerDown,
			Usage:   needsFour,
			Expect:  warning(reason.ScalerFailing),
			Names:   []string{"rabbitmq"},
			Repair:  Repair{By: queueHolds("30"), Settles: 6},
		},
		{
			Name:   "keda-fallback",
			About:  "The trigger fails, and KEDA feeds the HPA a made-up value that holds the fallback count.",
			HPAs:   objects{scaledObject("fallback: {failureThreshold: 3, replicas: 2}")},
			Then:   steps(kedaReports(kedaReady, kedaFallback), scalerFails("query timed out")),
			Expect: warning(reason.ScalerFailing),
			Names:  []string{"query timed out"},
			Repair: Repair{By: reconcileKEDA},
		},
		{
			Name:    "keda-stale-pause",
			About:   "The Paused condition has outlived its annotation, and the trigger fails.",
			Targets: asleep,
			HPAs:    maySleep,
			Answers: brokerDown,
			Then:    kedaReports(kedaFailing, kedaPaused),
			Expect:  critical(reason.ScalerFailing),
			Repair:  Repair{By: queueHolds("10"), Settles: 2},
		},
		{
			Name:    "keda-echoes-hpa",
			About:   "KEDA 2.20.0 turns not ready whenever its HPA is unhealthy, here for want of a request.",
			Targets: objects{deployment("web", noRequests)},
			HPAs:    objects{scaledObject(triggers(cpuTrigger))},
			Then:    kedaReports(condition("Ready", "False", "HPAMetricsUnavailable", "HPA is not actively scaling")),
			Expect:  critical(reason.MissingRequests),
			Repair:  Repair{Printed: true, By: steps(until((*Instance).Working), reconcileKEDA)},
		},
		{
			Name:    "keda-maxed-out",
			About:   "The queue needs five pods and the ScaledObject allows three, over which it divides unevenly.",
			HPAs:    objects{scaledObject("maxReplicaCount: 3")},
			Answers: answers{triggerMetric: {Value: "25"}},
			Expect:  warning(reason.MaxedOut),
			Names:   []string{"maxReplicaCount", "5 replicas"},
			Repair:  Repair{Printed: true, By: reconcileKEDA, Settles: 5},
		},
		{
			Name:    "keda-scale-up-disabled",
			About:   "The ScaledObject's own behavior forbids scaling up, while the queue needs six pods.",
			HPAs:    objects{scaledObject("advanced: {horizontalPodAutoscalerConfig: {" + neverGrows + "}}")},
			Answers: longQueue,
			Expect:  warning(reason.ScaleUpDisabled),
			Repair:  Repair{Printed: true, By: reconcileKEDA, Settles: 6},
		},
		{
			Name:    "keda-threshold-above-limit",
			About:   "The CPU trigger waits for 150% of the request, and the limit stops the container at 100%.",
			Targets: objects{deployment("web", cpuLimit("100m"))},
			HPAs:    objects{scaledObject(onCPU(`value: "150"`))},
			Expect:  warning(reason.ThresholdUnreachable),
			Repair:  Repair{Printed: true, By: steps(reconcileKEDA, growsAtTheLimit)},
		},
		{
			Name:    "keda-misspelt-container",
			About:   "The CPU trigger drops a letter from the container's name.",
			Since:   27,
			Targets: objects{deployment("web", pod(`containers: [{name: storefront}]`))},
			HPAs:    objects{scaledObject(onCPU(`value: "50", containerName: storfront`))},
			Expect:  critical(reason.ContainerNotFound),
			Repair:  Repair{Printed: true, By: reconcileKEDA},
		},
		{
			Name:   "keda-pause-stuck",
			About:  "A pause was lifted, and the HPA is still pinned at two while the queue needs six.",
			HPAs:   objects{scaledObject("")},
			Then:   steps(pinHPA, answer(triggerMetric, "30")),
			Expect: warning(reason.ScalerOutOfSync),
			Names:  []string{"ScaledObject"},
			Repair: Repair{By: reconcileKEDA, Settles: 6},
		},
		{
			Name:   "keda-beside-hpa",
			About:  "The old HPA was left in place when a ScaledObject took over.",
			HPAs:   objects{hpa(""), scaledObject("")},
			Expect: critical(reason.DuplicateHPA),
			Names:  []string{"a trigger for cpu"},
			Repair: Repair{By: steps(editScaler("spec: {"+triggers(queueTrigger, cpuTrigger)+"}"), remove(theHPA))},
		},
	}
}

// kedaIntent holds ScaledObjects that do as they were told.
func kedaIntent() []Scenario {
	working, plain := until((*Instance).Working), objects{scaledObject("")}
	nap := []Step{reaches(2), queueHolds("0"), briefly, queueHolds("10")}
	return []Scenario{
		{
			Name:   "keda-paused",
			About:  "The ScaledObject is paused, so KEDA deletes its HPA while the queue grows.",
			HPAs:   plain,
			Then:   steps(working, editScaler(pauseAnnotation("paused", "true")), answer(triggerMetric, "30")),
			NoHPA:  true,
			Expect: info(reason.ScalerPaused),
			Names:  []string{"autoscaling.keda.sh/paused"},
			Repair: Repair{Printed: true, By: reconcileKEDA, Settles: 6},
		},
		{
			Name:    "keda-paused-at-zero",
			About:   "The ScaledObject is paused at zero replicas from the start.",
			HPAs:    objects{scaledObject("", pauseAnnotation("paused-replicas", "0"))},
			Answers: longQueue,
			NoHPA:   true,
			Expect:  info(reason.ScalerPaused),
			Names:   []string{"autoscaling.keda.sh/paused-replicas"},
			Repair:  Repair{Printed: true, By: reconcileKEDA, Settles: 6},
		},
		{
			Name:    "keda-scale-out-paused",
			About:   "Scale-out is paused on the ScaledObject, so KEDA disables it on the HPA.",
			HPAs:    objects{scaledObject("", pauseAnnotation("paused-scale-out", "true"))},
			Answers: longQueue,
			Expect:  info(reason.ScalerPaused),
			Names:   []string{"autoscaling.keda.sh/paused-scale-out"},
			Repair:  Repair{Printed: true, By: reconcileKEDA, Settles: 6},
		},
		{
			Name:    "keda-accepted",
			About:   "The annotation that accepts MaxedOut is on the ScaledObject.",
			HPAs:    objects{scaledObject("maxReplicaCount: 3", acceptsMaxedOut)},
			Answers: longQueue,
			Expect:  info(reason.MaxedOut),
		},
		{
			Name:    "keda-idle",
			About:   "The queue is empty, so KEDA keeps the workload at zero.",
			Targets: asleep,
			HPAs:    maySleep,
			Answers: emptyQueue,
		},
		{
			Name:  "keda-sleeps-and-wakes",
			About: "KEDA scales to zero and back several times, which is no fight and no flapping.",
			HPAs:  maySleep,
			Then:  steps(slices.Repeat(nap, 3)...),
		},
		{
			Name:  "keda-old-failure",
			About: "The trigger works again, and the event of its failure remains.",
			HPAs:  plain,
			Then:  scalerFails(brokerError),
		},
		{
			Name:  "keda-edited",
			About: "The ScaledObject's bounds change, and the HPA's follow a moment later.",
			HPAs:  plain,
			Then:  steps(patch(theScaledObject, "spec: {maxReplicaCount: 20}"), briefly, reconcileKEDA),
		},
		{
			Name:  "keda-on-cpu",
			About: "The one trigger is CPU, and a minimum of zero becomes one in the HPA.",
			HPAs:  objects{scaledObject("minReplicaCount: 0, " + triggers(cpuTrigger))},
		},
	}
}

// kedaOutages holds faults of KEDA as a whole, and HPAs that they spare.
func kedaOutages() []Scenario {
	wakes := Repair{By: queueHolds("10"), Settles: 2}
	fails := func(message string) Step { return setAnswer(triggerMetric, testbed.Answer{Error: message}) }
	return []Scenario{
		{
			Name:       "keda-operator-down-asleep",
			About:      "Only the dead operator could wake the workload, and the ScaledObject stays Ready.",
			World:      OperatorDown,
			Beforehand: true,
			Targets:    asleep,
			HPAs:       maySleep,
			Answers:    emptyQueue,
			Expect:     critical(reason.ScalerOperatorDown),
			Names:      []string{"keda-operator"},
			Repair:     wakes,
		},
		{
			Name:       "keda-operator-down",
			About:      "KEDA's adapter stays Available without its operator, and fails each query.",
			World:      OperatorDown,
			Beforehand: true,
			HPAs:       objects{scaledObject("")},
			Then:       fails("the server was unable to return a response in the time allotted"),
			Expect:     critical(reason.ScalerOperatorDown),
			Names:      []string{"keda-operator"},
			Repair:     Repair{By: queueHolds("30"), Settles: 6},
		},
		{
			Name:  "needs-no-keda",
			About: "An HPA that KEDA has no part in is not hurt by its dead operator.",
			World: OperatorDown,
		},
		{
			Name:    "keda-wrong-adapter",
			About:   "KEDA reads its trigger, and another vendor's adapter answers the HPA.",
			World:   OtherAdapter,
			HPAs:    objects{scaledObject("")},
			Answers: answers{triggerMetric: {Error: "Internal error occurred: no such query"}},
			Expect:  critical(reason.WrongAdapter),
			Names:   []string{otherAdapter, "KEDA"},
			Repair:  Repair{By: queueHolds("30"), Settles: 6},
		},
		{
			Name:  "keda-needs-no-adapter",
			About: "A ScaledObject with only a CPU trigger does not care who serves external metrics.",
			World: OtherAdapter,
			HPAs:  objects{scaledObject(triggers(cpuTrigger))},
		},
		{
			Name:  "uses-other-adapter",
			About: "A plain HPA reads a metric of the other vendor's.",
			World: OtherAdapter,
			HPAs:  objects{hpa(onQueue)},
		},
		{
			Name:    "keda-asleep-adapter-down",
			About:   "KEDA's metrics API is down, so the sleeping workload could never grow past one pod.",
			World:   Down,
			Targets: asleep,
			HPAs:    maySleep,
			Answers: emptyQueue,
			Expect:  critical(reason.MetricsAPIUnavailable),
			Repair:  wakes,
		},
		{
			Name:    "keda-asleep-adapter-gone",
			About:   "KEDA's APIService is gone while the workload sleeps.",
			World:   Unregistered,
			Targets: asleep,
			HPAs:    maySleep,
			Answers: emptyQueue,
			Expect:  critical(reason.MetricsAPINotRegistered),
			Repair:  wakes,
		},
	}
}
