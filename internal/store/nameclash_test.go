package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"hpa-doctor/internal/snapshot"
)

// asksFor returns a ScaledObject that scales the Deployment of its own name. hpaName is "" for KEDA's default.
func asksFor(name, hpaName string) snapshot.Object {
	scaler, err := snapshot.Trim(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject",
		"metadata": map[string]any{"namespace": "shop", "name": name, "uid": name},
		"spec": map[string]any{
			"scaleTargetRef": map[string]any{"name": name},
			"advanced":       map[string]any{"horizontalPodAutoscalerConfig": map[string]any{"name": hpaName}},
		},
	}})
	if err != nil {
		panic(err)
	}
	return scaler
}

// hpaOf returns an HPA that a ScaledObject owns, or ("") a plain one.
func hpaOf(owner, name string) *snapshot.HPA {
	hpa := &snapshot.HPA{Key: snapshot.Key{Namespace: "shop", Name: name}, UID: name}
	if owner != "" {
		hpa.Owner, hpa.OwnerUID = snapshot.Ref{Group: snapshot.KEDAGroup, Kind: "ScaledObject", Name: owner}, owner
	}
	return hpa
}

// reported lists each report as NAME=SCALEDOBJECT, with a ! where the name that it asks for is taken.
func reported(c *Cluster) string {
	var reports []string
	for _, hpa := range c.HPAs() {
		e, text := c.Evidence(hpa.Key), hpa.Name+"="
		if e.Scaler != nil {
			text += e.Scaler.Name
		}
		if e.NameTakenBy != nil {
			text += "!"
		}
		reports = append(reports, text)
	}
	slices.Sort(reports)
	return strings.Join(reports, " ")
}

func TestAScaledObjectWhoseHPANameIsTakenHasAReport(t *testing.T) {
	c := New()
	for i, step := range []struct {
		change func(snapshot.Object)
		object snapshot.Object
		want   string
	}{
		{c.Put, hpaOf("", "keda-hpa-a"), "keda-hpa-a="},
		{c.Put, asksFor("a", ""), "keda-hpa-a.name-taken=a! keda-hpa-a="},
		{c.Delete, hpaOf("", "keda-hpa-a"), "keda-hpa-a=a"},

		{c.Put, asksFor("a", "x"), "x=a"},
		{c.Put, asksFor("b", "x"), "keda-hpa-b=b! x=a"},
		{c.Put, hpaOf("a", "x"), "keda-hpa-b=b! x=a"},
		// KEDA hands the HPA back and forth. Neither report may come and go, or it would never outlast the grace period.
		{c.Put, hpaOf("b", "x"), "keda-hpa-a=a! keda-hpa-b=b! x=b"},
		{c.Put, asksFor("b", "x"), "keda-hpa-a=a! keda-hpa-b=b! x=b"},
		{c.Put, hpaOf("a", "x"), "keda-hpa-a=a! keda-hpa-b=b! x=a"},

		{c.Put, asksFor("b", ""), "keda-hpa-b=b x=a"},
		{c.Delete, asksFor("b", ""), "x=a"},
		{c.Delete, asksFor("a", "x"), "x="},
		{c.Delete, hpaOf("a", "x"), ""},
	} {
		step.change(step.object)
		if got := reported(c); got != step.want {
			t.Fatalf("step %d gives %q, want %q", i, got, step.want)
		}
	}
	if len(c.namespaces) > 0 {
		t.Error("an empty cluster still holds a namespace")
	}
}

func TestEveryScaledObjectHasAReportAfterAnyChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, exists := New(), map[string]bool{}
		for range rapid.IntRange(1, 20).Draw(t, "changes") {
			name := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "ScaledObject")
			hpaName := rapid.SampledFrom([]string{"x", "y"}).Draw(t, "HPA")
			switch rapid.IntRange(0, 4).Draw(t, "change") {
			case 0:
				c.Put(asksFor(name, hpaName))
				exists[name] = true
			case 1:
				c.Delete(asksFor(name, hpaName))
				delete(exists, name)
			case 2:
				c.Put(hpaOf(name, hpaName))
			case 3:
				c.Put(hpaOf("", hpaName))
			case 4:
				c.Delete(hpaOf("", hpaName))
			}
			got := reported(c)
			for name := range exists {
				if !strings.Contains(got, "="+name) {
					t.Fatalf("%s has no report among %q", name, got)
				}
			}
			for _, hpa := range c.HPAs() {
				stale := hpa.Missing && !exists[hpa.Owner.Name]
				spare := strings.HasPrefix(hpa.Name, "keda-hpa-")
				if stale || spare && !strings.Contains(got, fmt.Sprintf("%s=%s!", hpa.Name, hpa.Owner.Name)) {
					t.Fatalf("%s is left over among %q", hpa.Name, got)
				}
			}
		}
	})
}
