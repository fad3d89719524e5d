package fleet

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"

	"hpa-doctor/internal/testbed"
)

// A model's JSON holds these where each copy has its own name, namespace and UIDs.
const (
	modelName      = "model-service"
	modelNamespace = "MODEL-NAMESPACE"
	uidPrefix      = "MODEL-UID"
)

// model is one object as the controllers left it.
type model struct{ resource, name, json string }

var (
	uidStart  = regexp.MustCompile(`"uid":"[0-9a-f]{8}`)
	resources = []schema.GroupVersionResource{
		{Group: "apps", Version: "v1", Resource: "deployments"},
		{Group: "apps", Version: "v1", Resource: "replicasets"},
		{Version: "v1", Resource: "pods"},
		{Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"},
	}
)

// manifests describe a service in a mesh. With 12 settings a pod is about 9 kB of JSON.
func (f *Fleet) manifests(proxyRequests string) string {
	settings := make([]string, f.Settings)
	for i := range settings {
		settings[i] = fmt.Sprintf(`{name: UPSTREAM_%d_ADDRESS, value: "https://upstream-%[1]d.example.com:8443/api"}`, i)
	}
	container := func(name, requests string) string {
		const probe = "{httpGet: {path: /healthz, port: 8080}}"
		return fmt.Sprintf(`{name: %s, image: "%[1]s:1", resources: {requests: {%s}}, env: [%s], `+
			`ports: [{containerPort: 8080}], readinessProbe: %[4]s, livenessProbe: %[4]s, `+
			`volumeMounts: [{name: settings, mountPath: /etc/settings}]}`,
			name, requests, strings.Join(settings, ", "), probe)
	}
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  replicas: %[2]d
  selector: {matchLabels: {app.kubernetes.io/name: service, %[3]s: %[1]s}}
  template:
    metadata: {labels: {app.kubernetes.io/name: service, %[3]s: %[1]s, tier: backend}}
    spec:
      containers: [%[4]s, %[5]s]
      volumes: [{name: settings, configMap: {name: settings}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  maxReplicas: 50
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]
`, modelName, f.Pods, instanceLabel, container("app", "cpu: 100m, memory: 128Mi"), container("proxy", proxyRequests))
}

func (f *Fleet) buildModels(ctx context.Context) (err error) {
	const sound, broken = "fleet-model-sound", "fleet-model-broken"
	for namespace, proxyRequests := range map[string]string{sound: "cpu: 100m", broken: "memory: 64Mi"} {
		if err := f.cluster.CreateNamespace(ctx, namespace); err != nil {
			return err
		}
		f.cluster.Kubelet.SetPodStates(namespace, testbed.PodStates{Age: time.Hour})
		if err := f.cluster.CreateYAML(ctx, namespace, f.manifests(proxyRequests)); err != nil {
			return err
		}
	}
	f.sound, err = f.capture(ctx, sound, "ValidMetricFound")
	if err != nil {
		return err
	}
	f.broken, err = f.capture(ctx, broken, "missing request")
	return err
}

// capture waits until all pods are ready and the HPA's status holds verdict. It then reads the service, and deletes it.
func (f *Fleet) capture(ctx context.Context, namespace, verdict string) (models []model, err error) {
	var objects []testbed.Object
	err = testbed.Poll(ctx, 2*time.Minute, func() error {
		models, objects = nil, nil
		for _, resource := range resources {
			list, err := f.cluster.Dynamic.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
			if err != nil {
				return err
			}
			for _, object := range list.Items {
				objects = append(objects, &object)
				for _, revision := range f.withOldRevisions(&object) {
					revision.SetResourceVersion("")
					revision.SetNamespace(modelNamespace)
					text, err := revision.MarshalJSON()
					if err != nil {
						return err
					}
					template := uidStart.ReplaceAllString(string(text), `"uid":"`+uidPrefix)
					models = append(models, model{resource.Resource, revision.GetName(), template})
				}
			}
		}
		deployment, autoscaler := models[0].json, models[len(models)-1].json
		available := strings.Contains(deployment, fmt.Sprintf(`"availableReplicas":%d,`, f.Pods))
		if !available || !strings.Contains(autoscaler, verdict) {
			return errors.New("the service has not settled: " + autoscaler)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return models, f.cluster.Delete(ctx, objects...)
}

func (f *Fleet) withOldRevisions(object testbed.Object) []testbed.Object {
	all := []testbed.Object{object.DeepCopy()}
	for i := 0; object.GetKind() == "ReplicaSet" && i < f.OldRevisions; i++ {
		old := object.DeepCopy()
		old.SetName(fmt.Sprintf("%s-old%d", modelName, i))
		old.SetUID(uuid.NewUUID())
		_ = unstructured.SetNestedField(old.Object, int64(0), "spec", "replicas") // spec is a map
		old.Object["status"] = map[string]any{"replicas": int64(0)}
		all = append(all, old)
	}
	return all
}
