package store

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hpa-doctor/internal/snapshot"
)

func TestAnAutoscalerOutlivesItsHPA(t *testing.T) {
	scaler, err := snapshot.Trim(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject",
		"metadata": map[string]any{"namespace": "shop", "name": "web", "uid": "scaler"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	made := func(name string) *snapshot.HPA {
		owner := snapshot.Ref{Group: snapshot.KEDAGroup, Kind: "ScaledObject", Name: "web"}
		return &snapshot.HPA{Key: snapshot.Key{Namespace: "shop", Name: name}, UID: name, Owner: owner,
			OwnerUID: "scaler"}
	}
	c := New()
	for _, step := range []struct {
		change func(snapshot.Object)
		object snapshot.Object
		want   string
	}{
		{c.Put, scaler, "keda-hpa-web of scaler, missing true"},
		{c.Put, made("keda-hpa-web"), "keda-hpa-web of scaler, missing false"},
		{c.Delete, made("keda-hpa-web"), "keda-hpa-web of scaler, missing true"},
		{c.Put, made("renamed"), "renamed of scaler, missing false"},
		{c.Delete, made("renamed"), "keda-hpa-web of scaler, missing true"},
		{c.Delete, scaler, ""},
	} {
		step.change(step.object)
		got, changed := "", c.TakeChanges().HPAs
		for _, hpa := range c.HPAs() {
			got += fmt.Sprintf("%s of %s, missing %v", hpa.Name, hpa.Identity(), hpa.Missing)
		}
		if got != step.want || len(changed) == 0 {
			t.Fatalf("got %q with changes %v, want %q", got, changed, step.want)
		}
	}
	if len(c.namespaces) > 0 {
		t.Error("an empty cluster still holds a namespace")
	}
}
