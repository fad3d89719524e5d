package check

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/testbed"
)

// The file reader stands in for the API server. These tests give both the same objects.

func readManifests(namespace, text string) *manifest.Input {
	return manifest.Read(context.Background(), []string{"-"}, manifest.Options{Namespace: namespace, Stdin: strings.NewReader(text)})
}

// post creates an object as kubectl would.
func (r rig) post(t *testing.T, path, text string, dryRun bool) ([]byte, error) {
	body, err := yaml.YAMLToJSON([]byte(text))
	testbed.Check(t, err)
	request := r.Client.Core.RESTClient().Post().AbsPath(path).Param("fieldValidation", "Strict").Body(body)
	request.SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json")
	if dryRun {
		request = request.Param("dryRun", "All")
	}
	result := request.Do(t.Context())
	stored, _ := result.Raw()
	return stored, result.Error()
}

// specs returns HPA specs, valid and not: each type of metric with each sort of target, and the limits of the rest.
func specs() []string {
	list := []string{
		"maxReplicas: 1", "maxReplicas: 0", "maxReplicas: -1", "minReplicas: 1", "maxReplicas: 3.0",
		"maxReplicas: 3.5", "maxReplicas: '3'", "maxReplicas: 0x10", "maxReplicas: yes",
		"maxReplicas: 2147483648", "MaxReplicas: 3", "minReplicas: 010, maxReplicas: 9",
		"minReplicas: 4, maxReplicas: 3", "minReplicas: 0, maxReplicas: 3", "minReplicas: -1, maxReplicas: 3",
	}
	rest := []string{
		"minReplicas: null", "metrics: []", "metrics: {}", "metrics: [{}]", "metrics: [{type: Pods}]", "behavior: {}",
		"behaviour: {}",
		"metrics: [{type: Pods, resource: {name: cpu, target: {type: Utilization, averageUtilization: 5}}}]",
	}
	for _, rules := range []string{
		"", "policies: []", "selectPolicy: Disabled", "selectPolicy: disabled",
		"stabilizationWindowSeconds: 3600", "stabilizationWindowSeconds: 3601", "stabilizationWindowSeconds: -1",
		"policies: [{type: Pods, value: 1, periodSeconds: 1800}]",
		"policies: [{type: Pods, value: 1, periodSeconds: 1801}]",
		"policies: [{type: Pods, value: 0, periodSeconds: 1}]",
		"policies: [{type: Pod, value: 1, periodSeconds: 1}]",
		"policies: [{type: Percent, value: 1}]",
	} {
		rest = append(rest, "behavior: {scaleUp: {"+rules+"}}", "behavior: {scaleDown: {"+rules+"}}")
	}
	metric := func(kind, source, target string) string {
		field := strings.ToLower(kind[:1]) + kind[1:]
		return fmt.Sprintf("metrics: [{type: %s, %s: {%s, target: {%s}}}]", kind, field, source, target)
	}
	for kind, sources := range map[string][]string{
		"Resource": {"name: cpu", "name: gpu", "name: ''"},
		"ContainerResource": {
			"name: cpu, container: app", "name: gpu, container: app", "name: example.com/gpu, container: app",
			"name: cpu", "name: cpu, container: App",
		},
		"Pods": {"metric: {name: rps}", "metric: {}", "metric: {name: a/b}"},
		"External": {
			"metric: {name: 'a|b'}", "metric: {name: 5%}",
			"metric: {name: q, selector: {matchLabels: {a: 'not valid!'}}}",
		},
		"Object": {
			"metric: {name: hits}, describedObject: {kind: Service, name: web}", "metric: {name: hits}",
			"metric: {name: hits}, describedObject: {kind: Service}",
		},
	} {
		for _, source := range sources[1:] {
			rest = append(rest, metric(kind, source, "type: AverageValue, averageValue: 1"))
		}
		for _, target := range []string{
			"type: Utilization, averageUtilization: 50", "type: Utilization, averageUtilization: 0",
			"type: Utilization, averageValue: 1", "type: Utilization",
			"type: AverageValue, averageValue: 1.5", "type: AverageValue, averageValue: 50ms",
			"type: AverageValue, averageValue: 0", "type: AverageValue, averageValue: 1, averageUtilization: 1",
			"type: Value, value: 1k", "type: Value, value: 1K", "type: Value, value: -1",
			"type: Value, value: 1, averageValue: 1", "averageValue: 1",
		} {
			rest = append(rest, metric(kind, sources[0], target))
		}
	}
	for _, fields := range rest {
		list = append(list, "maxReplicas: 3, "+fields)
	}
	return list
}

func hpaText(version, annotations, fields string) string {
	return fmt.Sprintf(`apiVersion: autoscaling/%s
kind: HorizontalPodAutoscaler
metadata: {name: web, annotations: {%s}}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, %s}
`, version, annotations, fields)
}

func sameSpec(a, b *snapshot.HPA) bool {
	sameBounds := a.Min == b.Min && a.Max == b.Max
	return sameBounds && reflect.DeepEqual(a.Metrics, b.Metrics) && reflect.DeepEqual(a.Behavior, b.Behavior)
}

func (r rig) rejectsWhatTheServerRejects(t *testing.T) {
	if r.Minor < 27 {
		t.Skip("older servers do not reject unknown fields")
	}
	const path = "/apis/autoscaling/%s/namespaces/default/horizontalpodautoscalers"
	all, rejected := specs(), 0
	for _, fields := range all {
		text := hpaText("v2", "", fields)
		in := readManifests("", text)
		body, err := r.post(t, fmt.Sprintf(path, "v2"), text, true)
		if (err != nil) != (len(in.Errors) > 0) {
			t.Errorf("%s: the server says %v, and the reader %v", fields, err, in.Errors)
			continue
		}
		if err != nil {
			rejected++
			continue
		}
		var stored autoscalingv2.HorizontalPodAutoscaler
		testbed.Check(t, json.Unmarshal(body, &stored))
		if got, want := in.Clusters[0].HPAs()[0], snapshot.TrimHPA(&stored); !sameSpec(got, want) {
			t.Errorf("%s: the reader has %+v, and the server %+v", fields, got, want)
		}
	}
	t.Logf("the server and the reader agree on %d specs, %d of them rejected", len(all), rejected)

	const annotations = `autoscaling.alpha.kubernetes.io/behavior:
    '{"ScaleUp": {"SelectPolicy": "Min", "Policies": [{"Type": "Pods", "Value": 2, "PeriodSeconds": 60}]}}',
  autoscaling.alpha.kubernetes.io/metrics:
    '[{"type": "Pods", "pods": {"metricName": "rps", "targetAverageValue": "10"}},
    {"type": "External", "external": {"metricName": "queue", "targetValue": "30"}}]'`
	old := hpaText("v1", annotations, "maxReplicas: 3, targetCPUUtilizationPercentage: 60")
	_, err := r.post(t, fmt.Sprintf(path, "v1"), old, false)
	testbed.Check(t, err)
	autoscalers := r.Client.Autoscaling.HorizontalPodAutoscalers("default")
	stored, err := autoscalers.Get(t.Context(), "web", metav1.GetOptions{})
	testbed.Check(t, err)
	if got, want := readManifests("", old).Clusters[0].HPAs()[0], snapshot.TrimHPA(stored); !sameSpec(got, want) {
		t.Errorf("from v1 the reader has %+v, and the server %+v", got, want)
	}
	testbed.Check(t, autoscalers.Delete(t.Context(), "web", metav1.DeleteOptions{}))
}

func (r rig) defaultsAsTheServerDoes(t *testing.T) {
	pods := []string{
		"containers: [{name: app, image: app}]",
		"containers: [{name: app, image: app, resources: {limits: {cpu: 300m}}}]",
		"containers: [{name: app, image: app, resources: {requests: {cpu: 20m}, limits: {memory: 1Gi}}}]",
	}
	if r.Minor >= 34 {
		pods = append(pods,
			pods[0]+", initContainers: [{name: proxy, image: app, restartPolicy: Always}]",
			pods[0]+", resources: {limits: {cpu: 2}}", pods[0]+", resources: {requests: {cpu: 2}}",
			pods[1]+", resources: {limits: {cpu: 2, memory: 2Gi}}",
			pods[1]+`, resources: {limits: {cpu: 2}}, initContainers: [
  {name: proxy, image: app, restartPolicy: Always, resources: {limits: {cpu: 50m}}},
  {name: setup, image: app, resources: {limits: {cpu: 400m}}}]`)
	}
	for i, item := range []string{
		"type: Pod", "type: Container, defaultRequest: {cpu: 50m}",
		"type: Container, default: {cpu: 400m, memory: 1Gi}", "type: Container, min: {cpu: 10m}",
		"type: Container, min: {cpu: 10m}, max: {cpu: 1}",
	} {
		namespace := fmt.Sprint("defaults-", i)
		limits := "apiVersion: v1\nkind: LimitRange\nmetadata: {name: defaults}\nspec: {limits: [{" + item + "}]}\n"
		testbed.Check(t, r.CreateNamespace(t.Context(), namespace))
		testbed.Check(t, r.CreateYAML(t.Context(), namespace, limits))
		for _, spec := range pods {
			workload := `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {` + spec + "}}}}\n"
			in := readManifests(namespace, limits+"---\n"+workload+"---\n"+hpaText("v2", "", "maxReplicas: 3"))
			predicted := in.Clusters[0].Evidence(snapshot.Key{Namespace: namespace, Name: "web"}).Pods[0]
			// The server's admission learns of a LimitRange a moment after it is stored.
			err := testbed.Poll(t.Context(), waitLimit/10, func() error {
				var stored corev1.Pod
				pod := "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {" + spec + "}}"
				body, err := r.post(t, "/api/v1/namespaces/"+namespace+"/pods", pod, true)
				if err != nil {
					return err
				}
				testbed.Check(t, json.Unmarshal(body, &stored))
				actual := snapshot.TrimPod(&stored)
				got, want := []any{predicted.Containers, predicted.Level}, []any{actual.Containers, actual.Level}
				if !reflect.DeepEqual(got, want) {
					return fmt.Errorf("predicted %+v, and the server stores %+v", got, want)
				}
				return nil
			})
			if err != nil {
				t.Errorf("%s under %s: %v", spec, item, err)
			}
		}
	}
}
