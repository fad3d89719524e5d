package store

import (
	"slices"
	"testing"

	"hpa-doctor/internal/snapshot"
)

func TestNamesakesFollowWorkloadsAndHPAs(t *testing.T) {
	c := New()
	web := snapshot.Ref{Group: "apps", Kind: "Deployment", Name: "web"}
	workloadIn := func(namespace string) *snapshot.Workload {
		return &snapshot.Workload{Namespace: namespace, Ref: web, Scale: &snapshot.Scale{Spec: 1, Selector: "a=b"}}
	}
	hpaIn := func(namespace string) *snapshot.HPA {
		return &snapshot.HPA{Key: snapshot.Key{Namespace: namespace, Name: "web"}, Target: web}
	}
	want := func(namespaces ...string) {
		t.Helper()
		if got := c.Evidence(hpaIn("default").Key).Target.NamesakesIn; !slices.Equal(got, namespaces) {
			t.Errorf("namesakes in %q, want %q", got, namespaces)
		}
	}
	c.Put(hpaIn("default"))
	c.Put(workloadIn("shop"))
	want("shop")
	c.Put(workloadIn("dev"))
	want("dev", "shop")
	c.Put(hpaIn("dev"))
	want("shop")
	c.Delete(workloadIn("shop"))
	want()
}
