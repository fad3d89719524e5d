package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"hpa-doctor/internal/snapshot"
)

// TestIndexesAgreeWithBruteForce changes pods, selectors and HPAs at random. After each change the
// evidence must be what matching everything against everything gives, and an HPA whose evidence changed must be marked.
func TestIndexesAgreeWithBruteForce(t *testing.T) {
	random, c := rand.New(rand.NewPCG(1, 2)), New()
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	pods, targets, hpas := map[string]*snapshot.Pod{}, map[string]*snapshot.Workload{}, map[string]*snapshot.HPA{}
	matched := func(hpa *snapshot.HPA) (names []string) {
		if target := targets[hpa.Target.Name]; target != nil {
			selector, _ := labels.Parse(target.Scale.Selector)
			names = slices.DeleteFunc(slices.Sorted(maps.Keys(pods)), func(name string) bool {
				return !selector.Matches(pods[name].Labels)
			})
		}
		return names
	}
	last := map[string]string{}
	for range 3000 {
		key := snapshot.Key{Namespace: "shop", Name: pick("a", "b", "c", "d", "e")}
		switch gone := random.IntN(4) == 0; random.IntN(3) {
		case 0:
			set := map[string]string{"app": pick("x", "y", "z"), pick("tier", "zone"): pick("1", "2")}
			template := &snapshot.PodTemplate{Labels: snapshot.PackLabels(set)}
			change(c, pods, key.Name, gone, &snapshot.Pod{Key: key, PodTemplate: template})
		case 1:
			selector := pick("app=x", "app=y,tier=1", "app in (x,z)", "tier", "zone!=1", "app in (z),!tier")
			change(c, targets, key.Name, gone, &snapshot.Workload{Namespace: key.Namespace,
				Ref:   snapshot.Ref{Group: "apps", Kind: "Deployment", Name: key.Name},
				Scale: &snapshot.Scale{Spec: 1, Selector: selector}})
		default:
			change(c, hpas, key.Name, gone, &snapshot.HPA{Key: key, Min: 1,
				Target: snapshot.Ref{Group: "apps", Kind: "Deployment", Name: pick("a", "b", "c")}})
		}
		marked := c.TakeChanges().HPAs
		for name, hpa := range hpas {
			var wantOverlaps, gotPods, gotOverlaps []string
			for _, other := range slices.Sorted(maps.Keys(hpas)) {
				if other != name && slices.ContainsFunc(matched(hpas[other]), func(pod string) bool {
					return slices.Contains(matched(hpa), pod)
				}) {
					wantOverlaps = append(wantOverlaps, other)
				}
			}
			e := c.Evidence(hpa.Key)
			for _, pod := range e.Pods {
				gotPods = append(gotPods, pod.Name)
			}
			for _, other := range e.Overlaps {
				gotOverlaps = append(gotOverlaps, other.Name)
			}
			got := fmt.Sprint(gotPods, gotOverlaps)
			if want := fmt.Sprint(matched(hpa), wantOverlaps); got != want {
				t.Fatalf("HPA %s: got %s, want %s", name, got, want)
			}
			if _, ok := marked[hpa.Key]; !ok && got != last[name] {
				t.Fatalf("HPA %s went from %s to %s unmarked", name, last[name], got)
			}
			last[name] = got
		}
	}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		if pod := pods[name]; pod != nil {
			c.Delete(pod)
		}
		c.Delete(&snapshot.Workload{Namespace: "shop",
			Ref: snapshot.Ref{Group: "apps", Kind: "Deployment", Name: name}})
	}
	ns := c.namespaces["shop"]
	for _, hpa := range hpas {
		c.Delete(hpa)
	}
	if left := len(c.namespaces) + len(ns.selectors.byText) + len(ns.selectors.byAnchor) + len(ns.byTarget) + len(ns.pods.groups) + len(ns.pods.withPair); left > 0 {
		t.Errorf("an empty cluster still holds %d index entries", left)
	}
}

func change[T snapshot.Object](c *Cluster, model map[string]T, name string, gone bool, object T) {
	if gone {
		delete(model, name)
		c.Delete(object)
		return
	}
	model[name] = object
	c.Put(object)
}
