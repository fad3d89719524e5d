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
	begin := func(names ...string) func(*item) {
		listed := objects.beginList()
		for _, name := range names {
			listed(hpa(name))
		}
		return listed
	}
	begin("cart", "web")
	holdsAfter("a list", objects.Replace(nil, "1"), "cart", "web")
	holdsAfter("an addition", objects.Add(hpa("orders")), "cart", "orders", "web")
	holdsAfter("a deletion", objects.Delete(hpa("cart")), "orders", "web")
	givenUp := begin("blog")
	holdsAfter("half a list", nil, "blog", "orders", "web")
	begin("search", "web")
	givenUp(hpa("late"))
	holdsAfter("a list that lacks some", objects.Replace(nil, "9"), "search", "web")
	holdsAfter("one that is no longer kept", objects.Update(&item{key: hpa("web").key}), "search")
	begin("web")
	objects.close()
	holdsAfter("the end", objects.Add(hpa("late")))
}
