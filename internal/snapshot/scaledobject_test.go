package snapshot

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func scaledObject(t *testing.T, spec string) *ScaledObject {
	t.Helper()
	in := &unstructured.Unstructured{}
	text := `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web, namespace: shop, annotations: {a: SECRET}},
		spec: ` + spec + `}`
	if err := yaml.Unmarshal([]byte(text), &in.Object); err != nil {
		t.Fatal(err)
	}
	trimmed, err := Trim(in)
	if err != nil {
		t.Fatal(err)
	}
	return trimmed.(*ScaledObject)
}

func TestTheHPAThatAScaledObjectStandsFor(t *testing.T) {
	for spec, want := range map[string]string{
		`{scaleTargetRef: {name: api}, minReplicaCount: 0, triggers: [{type: kafka, metadata: {lagThreshold: ` +
			`"50"}}]}`: "" +
			"keda-hpa-web apps/Deployment api 1-100 External/s0-kafka/=50000",
		`{scaleTargetRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: api}, minReplicaCount: 2, maxReplicaCount: 5,
			advanced: {horizontalPodAutoscalerConfig: {name: own}},
			triggers: [{type: cpu, metricType: Utilization, metadata: {value: "60", containerName: app}}]}`: "" +
			"own argoproj.io/Rollout api 2-5 ContainerResource/cpu/app=60",
		`{scaleTargetRef: {name: api}, advanced: {scalingModifiers: {formula: a + b, target: "3"}},
			triggers: [{type: kafka, name: a}, {type: redis, name: b}]}`: "" +
			"keda-hpa-web apps/Deployment api 1-100 External/composite-metric/=3000",
	} {
		hpa := scaledObject(t, spec).HPA()
		got := fmt.Sprintf("%s %s/%s %d-%d", hpa.Name, hpa.Target.Group, hpa.Target, hpa.Min, hpa.Max)
		for _, m := range hpa.Metrics {
			got += fmt.Sprintf(" %s/%s/%s=%g", m.Type, m.Name, m.Container, m.Target)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestATriggersMetadataIsNotKept(t *testing.T) {
	scaler := scaledObject(t, `{scaleTargetRef: {name: api}, triggers: [
		{type: rabbitmq, name: orders, authenticationRef: {name: SECRET}, metadata: {host: SECRET, value: SECRET}},
		{type: cpu, metricType: Utilization, metadata: {value: SECRET, password: SECRET}}]}`)
	kept := fmt.Sprintf("%#v", *scaler)
	if strings.Contains(kept, "SECRET") || !strings.Contains(kept, "orders") {
		t.Errorf("kept %s", kept)
	}
}

func TestCredentialsAreCutOutOfMessages(t *testing.T) {
	for message, want := range map[string]string{
		`parse "amqp://app:p@ss/word@broker:port/": invalid port`: `parse "amqp://…@broker:port/": invalid port`,
		`Get "http://prom/api?query=up&token=abc": refused`:       `Get "http://prom/api?…": refused`,
		`cannot parse host=db password=abc sslmode=off`:           `cannot parse host=db password=… sslmode=off`,
		`bearer token=<empty> is required`:                        `bearer token=<empty> is required`,
		`requested: pods=1, used: pods=2`:                         `requested: pods=1, used: pods=2`,
	} {
		if got := clip(message); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
