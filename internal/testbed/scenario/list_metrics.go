package scenario

import (
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
)

type answers = map[string]testbed.Answer

// pipeline holds faults on the way from one workload's pods or queues to the controller.
func pipeline() []Scenario {
	queueReturns := Repair{By: answer("queue_length", "10")}
	rateReturns := Repair{By: answer("requests_per_second", "10")}
	return []Scenario{
		{
			Name:   "no-samples",
			About:  "metrics-server has samples for the rest of the cluster and none for these pods.",
			Usage:  testbed.Usage{NoSamples: true},
			Expect: critical(reason.PodMetricsMissing),
			Repair: Repair{By: use(testbed.Usage{})},
		},
		{
			Name:    "node-unsampled",
			About:   "Every pod runs on the one node that metrics-server cannot scrape.",
			Targets: objects{deployment("web", pod("nodeName: node-3"))},
			Usage:   testbed.Usage{NoSamples: true},
			Expect:  critical(reason.PodMetricsMissing),
			Names:   []string{"node-3", "timeout"},
			Repair:  Repair{By: use(testbed.Usage{})},
		},
		{
			Name:   "stale-samples",
			About:  "The samples stopped changing an hour ago, and the controller does not look at their age.",
			Pods:   testbed.PodStates{Age: 2 * time.Hour},
			Usage:  testbed.Usage{SampleAge: time.Hour},
			Expect: warning(reason.MetricStale),
			Repair: Repair{By: use(testbed.Usage{})},
		},
		{
			Name:   "all-crashing",
			About:  "All pods crash as they start, which the controller reports as missing metrics.",
			Pods:   testbed.PodStates{Rest: testbed.CrashLooping},
			Expect: critical(reason.NoReadyPods),
			Names:  []string{"CrashLoopBackOff"},
			Repair: Repair{By: podsRecover},
		},
		{
			Name:   "none-ready",
			About:  "All pods run and have samples, and none has ever passed its readiness probe.",
			Pods:   testbed.PodStates{Rest: testbed.Unready},
			Expect: critical(reason.NoReadyPods),
			Repair: Repair{By: podsRecover},
		},
		{
			Name:   "none-pulled",
			About:  "No pod can pull its image, so a Pods metric has no series.",
			Pods:   testbed.PodStates{Rest: testbed.CannotPull},
			HPAs:   objects{hpa(onRate)},
			Expect: critical(reason.NoReadyPods),
			Names:  []string{"ImagePullBackOff"},
			Repair: Repair{By: podsRecover},
		},
		{
			Name:   "unknown-pods-metric",
			About:  "The HPA asks for a Pods metric that the adapter has no rule for.",
			HPAs:   objects{hpa(on(podsMetric("http_requests")))},
			Expect: critical(reason.MetricNotFound),
			Names:  []string{"http_requests", "prometheus-adapter"},
			Repair: Repair{By: patchHPA(onRate)},
		},
		{
			Name:    "pods-metric-empty",
			About:   "The adapter knows the Pods metric, and no ready pod has a series.",
			HPAs:    objects{hpa(onRate)},
			Answers: answers{"requests_per_second": {}},
			Expect:  critical(reason.MetricNotFound),
			Names:   []string{"requests_per_second"},
			Repair:  rateReturns,
		},
		{
			Name:    "adapter-error",
			About:   "The external adapter's query fails with status 500.",
			HPAs:    objects{hpa(onQueue)},
			Answers: answers{"queue_length": {Error: "Internal error occurred: unable to fetch metrics"}},
			Expect:  critical(reason.MetricQueryFailed),
			Names:   []string{"queue_length"},
			Repair:  queueReturns,
		},
		{
			Name:    "flaky-adapter",
			About:   "The adapter's Service also selects a pod that does not serve, so every other call fails.",
			HPAs:    objects{hpa(onQueue)},
			Answers: answers{"queue_length": {Value: "10", Flaky: true}},
			Expect:  critical(reason.MetricQueryFailed),
			Names:   []string{"endpoints"},
			Repair:  queueReturns,
		},
		{
			Name:    "object-metric-error",
			About:   "The custom adapter's query for an Ingress fails.",
			HPAs:    objects{hpa(onIngress(averageValue("5")))},
			Answers: answers{"requests_per_second": {Error: "unable to fetch metrics"}},
			Expect:  critical(reason.MetricQueryFailed),
			Names:   []string{"requests_per_second"},
			Repair:  rateReturns,
		},
		{
			Name:    "one-metric-dead",
			About:   "The queue metric is empty while CPU works, so all looks well and the HPA cannot scale down.",
			HPAs:    objects{hpa(onBoth)},
			Answers: answers{"queue_length": {}},
			Expect:  warning(reason.MetricNotFound),
			Names:   []string{"queue_length"},
			Gauges:  gauges{"metric_unknown": is(1)},
			Repair:  queueReturns,
		},
		{
			Name:    "one-metric-dead-while-idle",
			About:   "As one-metric-dead, with CPU low enough that ScalingActive turns False.",
			Since:   29,
			HPAs:    objects{hpa(onBoth)},
			Answers: answers{"queue_length": {}},
			Usage:   testbed.Usage{CPU: 5},
			Expect:  warning(reason.MetricNotFound),
			Names:   []string{"queue_length"},
			Repair:  queueReturns,
			HeldBy:  report.HeldByFailingMetric,
		},
		{
			Name:    "infinite-value",
			About:   "A division by zero reaches the controller as the largest number it can hold.",
			HPAs:    objects{hpa(onQueueTotal("10") + ", " + shrinksAtOnce)},
			Answers: answers{"queue_length": {Value: "9223372036854775807m"}},
			Expect:  warning(reason.MetricValueInvalid),
			Allow:   []reason.Reason{reason.MaxedOut},
			Repair:  Repair{By: steps(patchHPA(onQueue), answer("queue_length", "15")), Settles: 3},
		},
		{
			Name:   "object-target-mismatch",
			About:  "An Object metric's target.type disagrees with the field that is set, which no check looks for.",
			Since:  27, // older servers store HPAs as autoscaling/v1, which mends the type
			HPAs:   objects{hpa(onIngress(`type: Utilization, value: "10"`))},
			Expect: critical(reason.Unrecognized),
			Names:  []string{"invalid object metric source"},
			Repair: Repair{By: patchHPA(onIngress(`type: Value, value: "10"`))},
		},
	}
}

// outages holds faults of the whole cluster, and HPAs that they spare.
func outages() []Scenario {
	return []Scenario{
		{
			Name:   "no-metrics-server",
			About:  "metrics-server was never installed.",
			World:  Unregistered,
			Expect: critical(reason.MetricsAPINotRegistered),
			Names:  []string{"metrics.k8s.io"},
		},
		{
			Name:   "no-custom-adapter",
			About:  "Nothing serves custom metrics.",
			World:  Unregistered,
			HPAs:   objects{hpa(onRate)},
			Expect: critical(reason.MetricsAPINotRegistered),
			Names:  []string{"custom.metrics.k8s.io"},
		},
		{
			Name:   "no-external-adapter",
			About:  "Nothing serves external metrics.",
			World:  Unregistered,
			HPAs:   objects{hpa(onQueue)},
			Expect: critical(reason.MetricsAPINotRegistered),
			Names:  []string{"external.metrics.k8s.io"},
		},
		{
			Name:   "metrics-server-down",
			About:  "metrics-server is registered and has no running pod.",
			World:  Down,
			Expect: critical(reason.MetricsAPIUnavailable),
			Names:  []string{"v1beta1.metrics.k8s.io", "metrics-server"},
			Gauges: gauges{"metric_unknown": is(1), "metric_target_ratio": absent},
		},
		{
			Name:   "custom-adapter-down",
			About:  "The custom metrics adapter is registered and has no running pod.",
			World:  Down,
			HPAs:   objects{hpa(onRate)},
			Expect: critical(reason.MetricsAPIUnavailable),
			Names:  []string{"v1beta2.custom.metrics.k8s.io", "prometheus-adapter"},
		},
		{
			Name:    "outage-hides-request",
			About:   "A request is missing too, and the controller will say so only after the outage.",
			World:   Down,
			Targets: objects{deployment("web", noRequests)},
			Expect:  critical(reason.MetricsAPIUnavailable, reason.MissingRequests),
			Repair:  Repair{Unaided: true, By: applyAs("kubectl", deployment("web"))},
		},
		{
			Name:    "parked-during-outage",
			About:   "A target at zero needs no metrics.",
			World:   Down,
			Targets: objects{deployment("web", replicas(0))},
		},
		{
			Name:   "queue-outlives-samples",
			About:  "CPU has no samples while the queue metric works.",
			World:  Silent,
			HPAs:   objects{hpa(onBoth)},
			Expect: warning(reason.PodMetricsMissing),
		},
		{
			Name:  "queue-needs-no-samples",
			About: "An HPA on a queue alone is not hurt by missing samples.",
			World: Silent,
			HPAs:  objects{hpa(onQueue)},
		},
		{
			Name:   "custom-forbidden",
			About:  "RBAC keeps the HPA controller from custom metrics, while CPU works.",
			World:  Forbidden,
			HPAs:   objects{hpa(on(cpuMetric, rateMetric))},
			Expect: warning(reason.MetricsAPIForbidden),
			Names:  []string{controllerIdentity, "custom.metrics.k8s.io"},
			Repair: Repair{Printed: true},
		},
		{
			Name:  "unaffected-by-outage",
			About: "An HPA on CPU alone is not hurt when the adapters are forbidden.",
			World: Forbidden,
		},
		{
			Name:       "controller-stopped",
			About:      "Load triples after the controller's last sync, whose healthy conditions remain.",
			World:      ControllerDown,
			Beforehand: true,
			Then:       use(testbed.Usage{Load: 300}),
			Expect:     critical(reason.ControllerStalled),
			Repair:     Repair{Settles: 6},
		},
		{
			Name:       "minimum-ignored",
			About:      "minReplicas is raised after the controller's last sync, on an HPA that uses no samples.",
			World:      ControllerDown,
			Beforehand: true,
			HPAs:       objects{hpa(onQueue)},
			Then:       patchHPA("minReplicas: 4"),
			Expect:     critical(reason.ControllerStalled),
			Repair:     Repair{Settles: 4},
		},
		{
			Name:         "controller-slow",
			About:        "The controller's rate limit stretches a round past the grace period.",
			World:        ControllerSlow,
			NeedsHistory: true,
			Beforehand:   true,
			HPAs:         objects{hpa(onQueueEach("5000"))},
			Answers:      answers{"queue_length": {Value: "10000"}},
			Then:         setAnswer("queue_length", testbed.Answer{Value: "20000", Drain: 0.001}),
			Expect:       warning(reason.ControllerSlow),
			Names:        []string{"--kube-api-qps"},
			Repair:       Repair{Settles: 4},
		},
	}
}
