package informers

import (
	"slices"
	"testing"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/testbed"
)

func TestTheStoreFollowsAReflector(t *testing.T) {
	hpa := func(name string) *item {
		trimmed := snapshot.TrimHPA(fixture.New(fixture.Namespace, name).HPA)
		return &item{key: trimmed.Key, object: trimmed}
	}
	cluster := store.New()
	objects := newReflectorStore(cluster)
	holdsAfter := func(step string, err error, want ...string) {
		t.Helper()
		testbed.Check(t, err)
		var got []string
		for _, hpa := range cluster.HPAs() {
			got = append(got, hpa.Name)
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("after %s it holds %v, want %v", step, got, want)
		}
	}
	holdsAfter("a list", objects.Replace([]any{hpa("cart"), hpa("web")}, "1"), "cart", "web")
	holdsAfter("an addition", objects.Add(hpa("orders")), "cart", "orders", "web")
	holdsAfter("a deletion", objects.Delete(hpa("cart")), "orders", "web")
	holdsAfter("a list that lacks one", objects.Replace([]any{hpa("search"), hpa("web")}, "9"), "search", "web")
	holdsAfter("one that is no longer kept", objects.Update(&item{key: hpa("web").key}), "search")
	objects.close()
	holdsAfter("the end", objects.Add(hpa("late")))
}
