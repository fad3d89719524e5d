package manifest_test

import (
	"fmt"
	"reflect"
	"testing"

	"hpa-doctor/internal/snapshot"
)

const (
	oldMetrics = `[{"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1Gi"}},
	{"type": "ContainerResource",
	  "containerResource": {"name": "cpu", "container": "app", "targetAverageUtilization": 70}},
	{"type": "Pods",
	  "pods": {"metricName": "rps", "targetAverageValue": "10", "selector": {"matchLabels": {"verb": "GET"}}}},
	{"type": "Object", "object": {"target": {"apiVersion": "v1", "kind": "Service", "name": "web"},
	  "metricName": "hits", "targetValue": "0", "averageValue": "5"}},
	{"type": "External",
	  "external": {"metricName": "queue", "metricSelector": {"matchLabels": {"q": "a"}}, "targetValue": "30"}}`
	newMetrics = `[{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1Gi}}},
    {type: ContainerResource, containerResource: {name: cpu, container: app,
      target: {type: Utilization, averageUtilization: 70}}},
    {type: Pods, pods: {metric: {name: rps, selector: {matchLabels: {verb: GET}}},
      target: {type: AverageValue, averageValue: 10}}},
    {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: hits},
      target: {type: AverageValue, averageValue: 5}}},
    {type: External, external: {metric: {name: queue, selector: {matchLabels: {q: a}}},
      target: {type: Value, value: 30}}},
    {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]`
	oldBehavior = `autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp": {"SelectPolicy": "Disabled"}}'`
)

func hpaOf(version, annotations, spec string) string {
	return fmt.Sprintf(`apiVersion: autoscaling/%s
kind: HorizontalPodAutoscaler
metadata: {name: web, annotations: {%s}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 10
  %s
`, version, annotations, spec)
}

func TestEveryVersionMeansTheSame(t *testing.T) {
	modern := "behavior: {scaleUp: {selectPolicy: Disabled}}\n  metrics: " + newMetrics
	want := evidenceOf(t, read(hpaOf("v2", "", modern))).HPA
	up, down := want.Behavior.ScaleUp, want.Behavior.ScaleDown
	if len(want.Metrics) != 6 || len(up.Policies) != 2 || *down.SelectPolicy != "Max" {
		t.Fatalf("metrics %v, behavior %v", want.Metrics, want.Behavior)
	}
	const oldCPU = "{type: Resource, resource: {name: cpu, targetAverageUtilization: 50}}"
	const annotations = oldBehavior + ", autoscaling.alpha.kubernetes.io/metrics: '" + oldMetrics + "]'"
	for version, text := range map[string]string{
		"v2beta2": hpaOf("v2beta2", "", modern),
		"v2beta1": hpaOf("v2beta1", oldBehavior, "metrics: "+oldMetrics+", "+oldCPU+"]"),
		"v1":      hpaOf("v1", annotations, "targetCPUUtilizationPercentage: 50"),
	} {
		got := evidenceOf(t, read(text)).HPA
		if !reflect.DeepEqual(got.Metrics, want.Metrics) || !reflect.DeepEqual(got.Behavior, want.Behavior) {
			t.Errorf("%s has %+v, want %+v", version, got, want)
		}
		if got.File.APIVersion != "autoscaling/"+version || len(got.File.Metrics) != 6 {
			t.Errorf("%s: %+v", version, got.File)
		}
	}
}

func TestOnlyTheBetasAreGone(t *testing.T) {
	const removed = "web: APIVersionRemoved@1"
	for version, want := range map[string]string{"v1": "web:", "v2": "web:", "v2beta1": removed, "v2beta2": removed} {
		wantVerdicts(t, read(join(hpaOf(version, "", ""), deployment)), want)
	}
}

func TestNoMetricMeansCPU(t *testing.T) {
	in := read(join(bareDeployment, hpaOf("v1", "autoscaling.alpha.kubernetes.io/metrics: '[{'", "")))
	wantVerdicts(t, in, "web: MissingRequests@12")
	wantRemarks(t, in.Notes, "18 silently drop")
}

func TestAV1DumpKeepsItsStatusInAnnotations(t *testing.T) {
	status := evidenceOf(t, read(hpaOf("v1", `
  autoscaling.alpha.kubernetes.io/metrics:
    '[{"type": "External", "external": {"metricName": "queue", "targetValue": "30"}}]',
  autoscaling.alpha.kubernetes.io/current-metrics: '[{"type": "Resource",
    "resource": {"name": "cpu", "currentAverageUtilization": 42, "currentAverageValue": "42m"}}, {"type": ""}]',
  autoscaling.alpha.kubernetes.io/conditions:
    '[{"type": "ScalingActive", "status": "False", "reason": "FailedGetExternalMetric", "message": "no queue"}]'`,
		"targetCPUUtilizationPercentage: 50\nstatus: {currentReplicas: 2, desiredReplicas: 3}"))).HPA.Status
	readings := status.Readings
	if len(readings) != 2 || readings[0] != (snapshot.Reading{}) || readings[1].Percent.Value != 42 {
		t.Errorf("readings %+v, want the CPU's in the second slot", status.Readings)
	}
	if !status.Active.Failed("FailedGetExternalMetric") || status.Desired != 3 {
		t.Errorf("status %+v", status)
	}
}
