package scenario

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/testbed"
)

// The builders panic on bad YAML. Their input is constant, and this package's tests build all of it.

type objects = []testbed.Object

const (
	// shrinksAtOnce lifts the five minutes that the controller waits before it scales down.
	shrinksAtOnce = `behavior: {scaleDown: {stabilizationWindowSeconds: 0}}`
	neverGrows    = `behavior: {scaleUp: {selectPolicy: Disabled}}`
	ofStatefulSet = `scaleTargetRef: {kind: StatefulSet}`
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func object(text string) testbed.Object { return merged(&unstructured.Unstructured{}, text) }

// merged applies JSON merge patches that are written in YAML.
func merged(base testbed.Object, patches ...string) testbed.Object {
	text := must(json.Marshal(base.UnstructuredContent()))
	for _, patch := range patches {
		asJSON := must(yaml.YAMLToJSON([]byte(oneLine(patch))))
		text = must(jsonpatch.MergePatch(text, asJSON))
	}
	result := &unstructured.Unstructured{}
	return must(result, result.UnmarshalJSON(text))
}

// oneLine lets flow-style YAML be wrapped and indented like the Go around it.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func placed(namespace string, list objects) objects {
	list = slices.Clone(list)
	for i, object := range list {
		list[i] = object.DeepCopy()
		if testbed.Namespaced(object) {
			list[i].SetNamespace(namespace)
		}
	}
	return list
}

// hpa builds the HPA web. spec holds fields to merge into its spec, and patches apply to the whole.
func hpa(spec string, patches ...string) testbed.Object {
	built := object(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {
		scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web},
		minReplicas: 1, maxReplicas: 10, ` + on(cpuMetric) + `}}`)
	return merged(merged(built, "spec: {"+spec+"}"), patches...)
}

func named(name string) string { return "metadata: {name: " + name + "}" }

// workloadSpec holds what options have said of a workload.
type workloadSpec struct {
	replicas int64
	labels   map[string]string
	pod      map[string]any
	patches  []string
}

type option func(*workloadSpec)

func replicas(count int64) option { return func(d *workloadSpec) { d.replicas = count } }

// selecting sets the pods' labels and the selector, written as a=b,c=d.
func selecting(set string) option {
	return func(d *workloadSpec) { d.labels = must(labels.ConvertSelectorToLabelsMap(set)) }
}

// pod sets fields of the pod's spec. A container that has no resources field gets the usual requests.
func pod(fields string) option {
	return func(d *workloadSpec) { must(0, yaml.Unmarshal([]byte("{"+fields+"}"), &d.pod)) }
}

func inState(state testbed.PodState) option {
	return patched(fmt.Sprintf("spec: {template: {metadata: {annotations: {%s: %s}}}}", testbed.StateAnnotation, state))
}

func patched(patch string) option {
	return func(d *workloadSpec) { d.patches = append(d.patches, patch) }
}

var noRequests = pod(`containers: [{name: app, resources: {}}]`)

// cpuLimit limits the one container, whose request stays 100m.
func cpuLimit(limit string) option {
	return pod(`containers: [{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: "` + limit + `"}}}]`)
}

// ownedBy is a patch that gives an object its controller.
func ownedBy(owner testbed.Object) string {
	return fmt.Sprintf(`metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, controller: true}]}`,
		owner.GetAPIVersion(), owner.GetKind(), owner.GetName())
}

func deployment(name string, options ...option) testbed.Object {
	return workload("Deployment", name, options...)
}

func statefulSet(name string, options ...option) testbed.Object {
	return workload("StatefulSet", name, options...)
}

// finishedJob builds a Job whose pod has ended, and has the labels of the Deployment web.
func finishedJob(options ...option) testbed.Object {
	return workload("Job", "migrate", append(options, selecting("app=web"), inState(testbed.Succeeded))...)
}

func workload(kind, name string, options ...option) testbed.Object {
	d := workloadSpec{replicas: 2, labels: map[string]string{"app": name}}
	for _, apply := range append([]option{pod(`containers: [{name: app}]`)}, options...) {
		apply(&d)
	}
	for _, field := range []string{"initContainers", "containers"} {
		containers, _ := d.pod[field].([]any)
		for _, entry := range containers {
			container := entry.(map[string]any)
			container["image"] = fmt.Sprintf("%s:1", container["name"])
			if container["resources"] == nil {
				container["resources"] = map[string]any{"requests": map[string]any{"cpu": "100m", "memory": "128Mi"}}
			}
		}
	}
	built := testbed.Ref("apps/v1", kind, "", name)
	spec := map[string]any{
		"replicas": d.replicas, "selector": map[string]any{"matchLabels": d.labels},
		"template": map[string]any{"metadata": map[string]any{"labels": d.labels}, "spec": d.pod},
	}
	built.Object["spec"] = spec
	shape := "{}"
	switch kind {
	case "StatefulSet":
		shape = "spec: {serviceName: " + name + "}"
	case "DaemonSet":
		shape = "spec: {replicas: null}"
	case "Job":
		shape = `{apiVersion: batch/v1,
			spec: {replicas: null, selector: null, template: {spec: {restartPolicy: Never}}}}`
	case "ReplicationController":
		shape, spec["selector"] = "apiVersion: v1", d.labels
	}
	return merged(merged(built, shape), d.patches...)
}

func quota(name, hard string) testbed.Object {
	return object(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: ` + name + `}, spec: {hard: {` + hard + `}}}`)
}

func vpa(name, spec string) testbed.Object {
	return object(`{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: ` + name + `},
		spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, ` + spec + `}}`)
}

// memoryOnly is a VPA's policy that leaves the CPU of a container alone.
func memoryOnly(container string) string {
	policy := fmt.Sprintf("{containerName: %q, controlledResources: [memory]}", container)
	return "resourcePolicy: {containerPolicies: [" + policy + "]}"
}
