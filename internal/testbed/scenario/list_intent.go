package scenario

import (
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
)

const acceptsMaxedOut = "metadata: {annotations: {hpa-doctor/ignore: MaxedOut}}"

var needsEight = testbed.Usage{Load: 400}

// growsAtTheLimit waits for a scale-up while every pod is throttled at 100m.
var growsAtTheLimit = steps(use(testbed.Usage{CPU: 100}), exceeds(2), use(testbed.Usage{}))

// intent holds limits that bind, specs that miss their meaning, and states chosen on purpose.
func intent() []Scenario {
	suspect := warning(reason.ThresholdUnitSuspect)
	return []Scenario{
		{
			Name:   "maxed-out",
			About:  "maxReplicas is three and the load would fill eight pods.",
			Usage:  needsEight,
			HPAs:   objects{hpa("maxReplicas: 3")},
			Expect: critical(reason.MaxedOut),
			Names:  []string{"8"},
			Repair: Repair{Printed: true, Settles: 8},
			HeldBy: report.HeldByMaxReplicas,
		},
		{
			Name:    "maxed-out-on-queue",
			About:   "maxReplicas is three and the queue would fill six pods.",
			HPAs:    objects{hpa(onQueue + ", maxReplicas: 3")},
			Answers: answers{"queue_length": {Value: "30"}},
			Expect:  critical(reason.MaxedOut),
			Names:   []string{"6"},
			Repair:  Repair{Printed: true, Settles: 6},
		},
		{
			Name:   "scale-up-disabled",
			About:  "selectPolicy: Disabled holds two pods under the load of four.",
			Usage:  needsFour,
			HPAs:   objects{hpa(neverGrows)},
			Expect: warning(reason.ScaleUpDisabled),
			Repair: Repair{Printed: true, Settles: 4},
		},
		{
			Name:    "memory-in-millibytes",
			About:   "A memory target of 500m is half a byte.",
			Offline: true,
			HPAs:    objects{hpa(onAverage("memory", "500m") + ", maxReplicas: 3, " + shrinksAtOnce)},
			Expect:  suspect,
			Allow:   []reason.Reason{reason.MaxedOut},
			Names:   []string{"500Mi"},
			Repair:  Repair{Printed: true, Settles: 1},
		},
		{
			Name:    "memory-in-bytes",
			About:   "A memory target has no unit. After the fix, TooManyReplicas lingers for five minutes.",
			Offline: true,
			HPAs:    objects{hpa(onAverage("memory", "512") + ", maxReplicas: 3")},
			Expect:  suspect,
			Names:   []string{"512Mi"},
			Repair:  Repair{Printed: true, Settles: 3},
		},
		{
			Name:    "cpu-in-cores",
			About:   "A CPU target of 500 is five hundred cores.",
			Offline: true,
			HPAs:    objects{hpa(onAverage("cpu", "500"))},
			Usage:   testbed.Usage{Load: 2000},
			Expect:  suspect,
			Names:   []string{"500m"},
			Repair:  Repair{Printed: true, Settles: 4},
		},
		{
			Name:    "threshold-above-limit",
			About:   "The target is 150% of the request, and the limit stops the container at 100%.",
			Offline: true,
			Targets: objects{deployment("web", cpuLimit("100m"))},
			HPAs:    objects{hpa(on(resourceMetric("cpu", utilization(150))))},
			Expect:  warning(reason.ThresholdUnreachable),
			Repair:  Repair{Printed: true, By: growsAtTheLimit},
		},
		{
			Name:    "average-above-limit",
			About:   "The target is 150m for each pod, and the limit stops the container at 100m.",
			Targets: objects{deployment("web", cpuLimit("100m"))},
			HPAs:    objects{hpa(onAverage("cpu", "150m"))},
			Expect:  warning(reason.ThresholdUnreachable),
			Repair:  Repair{Printed: true, By: growsAtTheLimit},
		},
		{
			Name:    "vpa-on-cpu",
			About:   "A VPA in its default mode moves the CPU request under a utilization target.",
			Offline: true,
			Targets: objects{deployment("web"), vpa("web-vpa", "")},
			Expect:  warning(reason.VPAConflict),
			Names:   []string{"web-vpa"},
			Repair:  Repair{Printed: true},
		},
		{
			Name:    "vpa-named-policy",
			About:   "The VPA's * policy spares CPU, and the container's own policy replaces that.",
			Offline: true,
			Targets: objects{deployment("web"), vpa("web-vpa", `updatePolicy: {updateMode: Initial},
				resourcePolicy: {containerPolicies: [
					{containerName: "*", controlledResources: [memory]},
					{containerName: app, maxAllowed: {cpu: "2"}}]}`)},
			Expect: warning(reason.VPAConflict),
			Names:  []string{"web-vpa"},
			Repair: Repair{Printed: true},
		},
		{
			Name:   "pinned",
			About:  "The count is fixed at two on purpose, whatever the load.",
			Usage:  needsEight,
			HPAs:   objects{hpa("minReplicas: 2, maxReplicas: 2")},
			Expect: info(reason.FixedReplicas),
			Repair: Repair{By: patchHPA("maxReplicas: 10"), Settles: 8},
		},
		{
			Name:    "parked",
			About:   "The target was scaled to zero to pause its HPA.",
			Targets: objects{deployment("web", replicas(0))},
			Usage:   testbed.Usage{Load: 100},
			Expect:  info(reason.ScaledToZero),
			Repair:  Repair{Printed: true, Settles: 2},
		},
		{
			Name:   "accepted",
			About:  "The HPA is maxed out, and an annotation on it accepts that.",
			Usage:  needsEight,
			HPAs:   objects{hpa("maxReplicas: 3", acceptsMaxedOut)},
			Expect: info(reason.MaxedOut),
		},
		{
			Name:    "accepted-by-namespace",
			About:   "An annotation on the namespace accepts two reasons.",
			First:   patchNamespace(`annotations: {hpa-doctor/ignore: "MaxedOut, MissingRequests"}`),
			Targets: objects{deployment("web", noRequests)},
			Expect:  info(reason.MissingRequests),
		},
	}
}
