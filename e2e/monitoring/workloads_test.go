package monitoring

import (
	"fmt"
	"testing"

	"hpa-doctor/internal/testbed"
)

// workload is a Deployment that requests 100m of CPU, under an HPA of the same name that targets 50%.
type workload struct {
	namespace, name    string
	replicas, min, max int
}

func (r rig) create(t *testing.T, w workload) {
	t.Helper()
	testbed.Check(t, r.CreateNamespace(t.Context(), w.namespace))
	testbed.Check(t, r.CreateYAML(t.Context(), w.namespace, fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  replicas: %d
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 100m}}}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  minReplicas: %[3]d
  maxReplicas: %d
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]
`, w.name, w.replicas, w.min, w.max)))
}

// labelNamespace takes the labels as YAML.
func (r rig) labelNamespace(t *testing.T, name, labels string) {
	t.Helper()
	namespace := testbed.Ref("v1", "Namespace", "", name)
	testbed.Check(t, r.Patch(t.Context(), "test", namespace, "metadata: {labels: {"+labels+"}}"))
}

// setResources rolls out new resources for a workload's container.
func (r rig) setResources(t *testing.T, w workload, resources string) {
	t.Helper()
	testbed.Check(t, r.Patch(t.Context(), "kubectl-patch", testbed.Ref("apps/v1", "Deployment", w.namespace, w.name),
		"spec: {template: {spec: {containers: [{name: app, image: app, resources: "+resources+"}]}}}"))
}
