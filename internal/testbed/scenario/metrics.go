package scenario

import (
	"fmt"
	"strings"
)

// These build the metrics of an HPA's spec, in YAML.

var (
	cpuMetric    = resourceMetric("cpu", utilization(50))
	memoryMetric = resourceMetric("memory", utilization(50))
	queueMetric  = externalMetric("name: queue_length", averageValue("5"))
	rateMetric   = podsMetric("requests_per_second")

	onQueue = on(queueMetric)
	onRate  = on(rateMetric)
	onBoth  = on(cpuMetric, queueMetric)
)

// on returns the field spec.metrics.
func on(metrics ...string) string { return "metrics: [" + strings.Join(metrics, ", ") + "]" }

func onAverage(resource, value string) string {
	return on(resourceMetric(resource, averageValue(value)))
}

// onQueueTotal has a Value target, which the controller multiplies by the ready pods.
func onQueueTotal(value string) string {
	return on(externalMetric("name: queue_length", fmt.Sprintf("type: Value, value: %q", value)))
}

// onQueueEach has an AverageValue target, by which the controller divides the total.
func onQueueEach(value string) string {
	return on(externalMetric("name: queue_length", averageValue(value)))
}

func onContainer(name string) string { return on(containerMetric(name, utilization(50))) }

func onIngress(target string) string {
	return on(`{type: Object, object: {describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web},
		metric: {name: requests_per_second}, target: {` + target + `}}}`)
}

func resourceMetric(resource, target string) string {
	return fmt.Sprintf("{type: Resource, resource: {name: %s, target: {%s}}}", resource, target)
}

func containerMetric(container, target string) string {
	source := fmt.Sprintf("name: cpu, container: %s, target: {%s}", container, target)
	return "{type: ContainerResource, containerResource: {" + source + "}}"
}

func podsMetric(name string) string {
	return fmt.Sprintf("{type: Pods, pods: {metric: {name: %s}, target: {%s}}}", name, averageValue("10"))
}

func externalMetric(identifier, target string) string {
	return fmt.Sprintf("{type: External, external: {metric: {%s}, target: {%s}}}", identifier, target)
}

func utilization(percent int) string {
	return fmt.Sprintf("type: Utilization, averageUtilization: %d", percent)
}

func averageValue(value string) string {
	return fmt.Sprintf("type: AverageValue, averageValue: %q", value)
}
