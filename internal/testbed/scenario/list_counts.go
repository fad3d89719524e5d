package scenario

import (
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
)

const mebibyte = 1 << 20

var (
	// longRunning pods are past any warm-up.
	longRunning    = testbed.PodStates{Age: time.Hour}
	onCPUAndMemory = on(cpuMetric, resourceMetric("memory", utilization(80)))
)

// scaleUpPolicy allows one more pod in so many seconds.
func scaleUpPolicy(seconds string) string {
	return "behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: " + seconds + "}]}}"
}

// wrongCounts holds HPAs whose conditions are all healthy, and whose count is not what the load needs.
func wrongCounts() []Scenario {
	diluted := pod(`containers: [
		{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: 100m}}},
		{name: agent, resources: {requests: {cpu: 400m}}}]`)
	dropMemory := patchHPA(on(cpuMetric) + ", " + shrinksAtOnce)
	return []Scenario{
		{
			Name:         "idle-memory",
			About:        "An idle pod uses more memory than it requests, so each added pod asks for more.",
			NeedsHistory: true,
			Pods:         longRunning,
			Usage:        testbed.Usage{CPU: 2, Memory: 210 * mebibyte},
			HPAs:         objects{hpa(onCPUAndMemory + ", maxReplicas: 5")},
			Expect:       warning(reason.MemoryHoldsReplicas),
			Names:        []string{"memory", "request"},
			Never:        []string{`"maxReplicas"`},
			Repair:       Repair{By: dropMemory, Settles: 1},
		},
		{
			Name:    "sticky-memory",
			About:   "A peak passed long ago, and idle memory just under the target keeps all its pods.",
			Targets: objects{deployment("web", replicas(6))},
			Pods:    longRunning,
			Usage:   testbed.Usage{CPU: 2, Memory: 100 * mebibyte},
			HPAs:    objects{hpa(onCPUAndMemory + ", minReplicas: 2, maxReplicas: 6, " + shrinksAtOnce)},
			Expect:  info(reason.MemoryHoldsReplicas),
			Repair:  Repair{By: dropMemory, Settles: 2},
		},
		{
			Name:    "hot-pod",
			About:   "One connection holds a pod at its CPU limit, and three idle pods put the mean on target.",
			Targets: objects{deployment("web", replicas(4), cpuLimit("200m"))},
			Pods:    longRunning,
			Usage:   testbed.Usage{CPU: 2, PodCPU: []int64{200}},
			Expect:  warning(reason.LoadUneven),
			Repair:  Repair{By: use(testbed.Usage{Load: 300}), Settles: 6},
		},
		{
			Name:    "diluted",
			About:   "The application is at its CPU limit, and an idle sidecar's request keeps the pod at 21%.",
			Since:   27,
			Targets: objects{deployment("web", diluted)},
			Pods:    longRunning,
			Usage:   testbed.Usage{Load: 200, ContainerCPU: map[string]int64{"agent": 5}},
			HPAs:    objects{hpa("minReplicas: 2")},
			Expect:  warning(reason.ContainerSaturated),
			Names:   []string{"ContainerResource"},
			Repair:  Repair{By: patchHPA(onContainer("app")), Settles: 4},
		},
		{
			Name:   "double-samples",
			About:  "Each sample repeats the pod's total, so the HPA runs twice the pods that it needs.",
			Pods:   longRunning,
			Usage:  testbed.Usage{Load: 100, PodTotal: true},
			HPAs:   objects{hpa(shrinksAtOnce)},
			Expect: warning(reason.SamplesOvercounted),
			Repair: Repair{By: use(testbed.Usage{Load: 100}), Settles: 2},
		},
		{
			Name:         "canary-runaway",
			About:        "Memory is under its target, and the ratio is multiplied by stable and canary pods together.",
			NeedsHistory: true,
			Targets:      rollout(3),
			First:        runCanary(65),
			Pods:         longRunning,
			Usage:        testbed.Usage{CPU: 4, Memory: 54 * mebibyte},
			HPAs: objects{hpa(ofRollout + ", maxReplicas: 6, " + shrinksAtOnce + ", " +
				on(cpuMetric, resourceMetric("memory", utilization(60))))},
			Expect: warning(reason.RolloutInflatesCount),
			Repair: Repair{By: runCanary(0), Settles: 3},
		},
		{
			Name:    "half-unsampled",
			About:   "Half the pods have no sample and count as idle, which cancels the scale-up that the rest need.",
			Targets: objects{deployment("web", replicas(4))},
			Pods:    longRunning,
			Usage:   testbed.Usage{Load: 360, Unsampled: 2},
			Expect:  warning(reason.PodMetricsMissing),
			Repair:  Repair{By: use(testbed.Usage{Load: 360}), Settles: 8},
			HeldBy:  report.HeldByUnmeasuredPods,
		},
		{
			Name:    "busy-unready",
			About:   "Pods turn unready while they work, and a Value target is multiplied by the one that is ready.",
			Targets: objects{deployment("web", replicas(3))},
			Pods:    longRunning,
			HPAs:    objects{hpa(onQueueTotal("10") + ", minReplicas: 3")},
			Then: steps(
				podsAre(testbed.PodStates{Healthy: 1, Rest: testbed.Unready}),
				briefly,
				answer("queue_length", "12"),
			),
			Expect: warning(reason.PodsNotReady),
			Names:  []string{"AverageValue"},
			Repair: Repair{By: steps(patchHPA(onQueueEach("3")), podsRecover), Settles: 4},
		},
		{
			Name:   "throttled",
			About:  "Load needs eight pods, and a policy allows one more every ten minutes.",
			Usage:  needsEight,
			HPAs:   objects{hpa(scaleUpPolicy("600"))},
			Expect: warning(reason.ScaleUpThrottled),
			Names:  []string{"behavior"},
			HeldBy: report.HeldByScaleUpPolicy,
			Repair: Repair{By: patchHPA("behavior: null"), Settles: 8},
		},
		{
			Name:    "bottomless",
			About:   "A Value target stands on a total that pods do not lower, so no maximum would do.",
			HPAs:    objects{hpa(onQueueTotal("30") + ", maxReplicas: 4")},
			Answers: answers{"queue_length": {Value: "900"}},
			Expect:  warning(reason.MaxedOut),
			Names:   []string{"threshold"},
			Never:   []string{`"maxReplicas"`},
			Repair:  Repair{By: patchHPA(onQueueEach("300") + ", " + shrinksAtOnce), Settles: 3},
		},
	}
}

func claim(name, accessMode string) testbed.Object {
	return object(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: ` + name + `},
		spec: {accessModes: [` + accessMode + `], resources: {requests: {storage: 1Gi}}}}`)
}

func mounting(claim string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}]"
}

// beforeTheLoad holds HPAs that are fine today, and could not reach their maximum.
func beforeTheLoad() []Scenario {
	budget := quota("team-budget", "requests.cpu: 550m")
	return []Scenario{
		{
			Name:   "quota-below-max",
			About:  "The quota has room for five pods of the ten that the HPA may ask for.",
			Setup:  objects{budget},
			Expect: info(reason.QuotaBelowMax),
			Names:  []string{"team-budget", "5"},
			Repair: Repair{By: steps(patch(budget, "spec: {hard: {requests.cpu: 2}}"), use(needsEight)), Settles: 8},
		},
		{
			Name:    "shared-claim",
			About:   "All replicas mount one claim that only one pod can have.",
			Since:   27,
			Setup:   objects{claim("uploads", "ReadWriteOncePod")},
			Targets: objects{deployment("web", replicas(1), pod(mounting("uploads")))},
			Expect:  warning(reason.VolumeNotShareable),
			Names:   []string{"uploads"},
			Repair: Repair{By: steps(
				create(claim("uploads-shared", "ReadWriteMany")),
				patchTemplate("spec: {"+mounting("uploads-shared")+"}"),
			)},
		},
	}
}

// rightCounts holds the healthy look-alikes of wrongCounts and beforeTheLoad.
func rightCounts() []Scenario {
	return []Scenario{
		{
			Name:         "memory-follows-load",
			About:        "A cache spreads its data over the pods, so scaling on memory works and settles.",
			NeedsHistory: true,
			Pods:         longRunning,
			Usage:        testbed.Usage{CPU: 2, Memory: 10 * mebibyte, Heap: 360 * mebibyte},
			HPAs:         objects{hpa(onCPUAndMemory)},
			Then:         reaches(4),
			Gauges:       gauges{"problem": absent},
		},
		{
			Name:    "busy-leader",
			About:   "The leader works five times as hard as its followers, far below its limit.",
			Targets: objects{deployment("web", replicas(4), cpuLimit("1"))},
			Pods:    longRunning,
			Usage:   testbed.Usage{CPU: 25, PodCPU: []int64{125}},
		},
		{
			Name:    "one-long-job",
			About:   "One queue worker is flat out on a job, and the HPA does not look at CPU.",
			Targets: objects{deployment("web", cpuLimit("200m"))},
			Pods:    longRunning,
			Usage:   testbed.Usage{CPU: 2, PodCPU: []int64{200}},
			HPAs:    objects{hpa(onQueue)},
		},
		{
			Name:  "sidecar-bursts",
			About: "A proxy uses three times its small request, and has no limit.",
			Targets: objects{deployment("web", pod(`containers: [
				{name: app, resources: {requests: {cpu: 200m}}},
				{name: proxy, resources: {requests: {cpu: 25m}}}]`))},
			Pods:  longRunning,
			Usage: testbed.Usage{CPU: 35, ContainerCPU: map[string]int64{"proxy": 75}},
		},
		{
			Name:  "sandbox-sampled",
			About: "The samples list the pause container, which uses next to nothing.",
			Pods:  longRunning,
			Usage: testbed.Usage{Sandbox: true},
		},
		{
			Name:    "canary-shares-load",
			About:   "The scale's status is above its spec during a canary, and the count stays what the load needs.",
			Targets: rollout(4),
			First:   runCanary(25),
			Pods:    longRunning,
			Usage:   needsFour,
			HPAs:    objects{hpa(ofRollout)},
		},
		{
			Name:    "one-pod-unsampled",
			About:   "One pod in five has no sample, and the others are on target.",
			Targets: objects{deployment("web", replicas(5))},
			Pods:    longRunning,
			Usage:   testbed.Usage{Unsampled: 1},
		},
		{
			Name:  "growing-in-steps",
			About: "A policy allows one more pod every five seconds, which gets there soon enough.",
			Usage: needsEight,
			HPAs:  objects{hpa(scaleUpPolicy("5"))},
			Then:  reaches(3),
		},
		{
			Name:         "backlog-drains",
			About:        "A burst takes the workers to their maximum, and the backlog falls at every sync.",
			NeedsHistory: true,
			HPAs:         objects{hpa(onQueue + ", maxReplicas: 4")},
			Answers:      answers{"queue_length": {Value: "20000", Drain: 0.04}},
		},
		{
			Name:    "shareable-claim",
			About:   "All replicas mount one claim that many nodes may write to.",
			Setup:   objects{claim("uploads", "ReadWriteMany")},
			Targets: objects{deployment("web", pod(mounting("uploads")))},
		},
	}
}

// decisions holds healthy HPAs that got to their count in several steps, and what keeps each there.
func decisions() []Scenario {
	load := func(millicores int64, pods int) Step {
		return steps(briefly, briefly, use(testbed.Usage{Load: millicores}), reaches(pods))
	}
	return []Scenario{
		{
			Name:         "held-by-window",
			About:        "A peak has passed, and the scale-down window keeps its pods for five minutes.",
			NeedsHistory: true,
			Pods:         longRunning,
			Then:         steps(load(200, 4), load(300, 6), load(90, 6)),
			HeldBy:       report.HeldByScaleDownWindow,
		},
		{
			Name:   "held-by-tolerance",
			About:  "54% of a 50% target would round up to a fifth pod, and is too close to act on.",
			Pods:   longRunning,
			Then:   steps(load(200, 4), load(216, 4)),
			HeldBy: report.HeldByTolerance,
		},
		{
			Name:   "held-by-rounding",
			About:  "CPU is well under its target, and 2.4 pods round up to three.",
			Pods:   longRunning,
			HPAs:   objects{hpa(shrinksAtOnce)},
			Then:   steps(load(200, 4), load(120, 3)),
			HeldBy: report.HeldByLoad,
		},
	}
}
