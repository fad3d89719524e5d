package snapshot

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func secretivePod(tb testing.TB) *corev1.Pod {
	pod := &corev1.Pod{}
	err := yaml.UnmarshalStrict([]byte(`
metadata: {name: web-1, namespace: shop, labels: {app: web, team: retail}, annotations: {note: SECRET}}
spec:
  volumes: [{name: SECRET}]
  containers: [{name: app, image: SECRET, command: [SECRET], env: [{name: SECRET, value: SECRET}], resources: {requests: {cpu: 100m}}}]
status:
  message: SECRET
  containerStatuses: [{name: app, state: {waiting: {reason: CrashLoopBackOff, message: SECRET}}, lastState: {terminated: {message: SECRET}}}]`), pod)
	if err != nil {
		tb.Fatal(err)
	}
	return pod
}

func TestAPodsContentsAreNotKept(t *testing.T) {
	kept, err := json.Marshal(TrimPod(secretivePod(t)))
	if err != nil || strings.Contains(string(kept), "SECRET") || !strings.Contains(string(kept), "CrashLoopBackOff") {
		t.Errorf("kept %s, %v", kept, err)
	}
}

func BenchmarkTrimPod(b *testing.B) {
	pod := secretivePod(b)
	b.ReportAllocs()
	for b.Loop() {
		TrimPod(pod)
	}
}
