package store

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"hpa-doctor/internal/snapshot"
)

// podIndex finds the pods that a selector matches without looking at the others.
// Pods with the same labels form a group, so a selector is tried once a ReplicaSet.
type podIndex struct {
	byName map[string]*snapshot.Pod
	groups multimap[snapshot.Labels, *snapshot.Pod]
	// withPair lists the groups that carry one label and value.
	withPair multimap[string, snapshot.Labels]
}

func newPodIndex() podIndex {
	return podIndex{byName: map[string]*snapshot.Pod{}, groups: multimap[snapshot.Labels, *snapshot.Pod]{}, withPair: multimap[string, snapshot.Labels]{}}
}

// put returns the pod that it replaces, if any.
func (x *podIndex) put(pod *snapshot.Pod) *snapshot.Pod {
	if siblings := x.groups[pod.Labels]; len(siblings) == 0 {
		for pair := range pod.Labels.Pairs() {
			x.withPair.add(pair, pod.Labels)
		}
	} else if slices.Equal(siblings[0].Containers, pod.Containers) {
		pod.Containers = siblings[0].Containers // no one has read the pod yet, and the copy can go
	}
	x.groups.add(pod.Labels, pod) // before the removal, so that an update does not dissolve a group of one
	old := x.remove(pod.Name)
	x.byName[pod.Name] = pod
	return old
}

func (x *podIndex) remove(name string) *snapshot.Pod {
	old := x.byName[name]
	if old == nil {
		return nil
	}
	delete(x.byName, name)
	if x.groups.remove(old.Labels, old); len(x.groups[old.Labels]) == 0 {
		for pair := range old.Labels.Pairs() {
			x.withPair.remove(pair, old.Labels)
		}
	}
	return old
}

// matching yields the groups that an HPA selects.
func (x *podIndex) matching(a *autoscaler) iter.Seq[snapshot.Labels] {
	return func(yield func(snapshot.Labels) bool) {
		try := func(group snapshot.Labels) bool { return !a.selector.Matches(group) || yield(group) }
		switch {
		case a.selector == nil:
		case a.anchor == "":
			for group := range x.groups {
				if !try(group) {
					return
				}
			}
		default:
			for _, group := range x.withPair[a.anchor] {
				if !try(group) {
					return
				}
			}
		}
	}
}

// selectorIndex finds the HPAs that select a pod. Each is filed under one label
// that its selector demands, or under "" if it demands none.
type selectorIndex = multimap[string, *autoscaler]

// rarestPair picks the anchor that the fewest pods and other selectors share.
func (ns *namespace) rarestPair(selector labels.Selector) string {
	requirements, _ := selector.Requirements()
	best, fewest := "", 0
	for _, r := range requirements {
		values, op := r.ValuesUnsorted(), r.Operator()
		if len(values) != 1 || op != selection.Equals && op != selection.DoubleEquals && op != selection.In {
			continue
		}
		pair := snapshot.Pair(r.Key(), values[0])
		if sharers := len(ns.selectors[pair]) + len(ns.pods.withPair[pair]); best == "" || sharers < fewest {
			best, fewest = pair, sharers
		}
	}
	return best
}

// selecting yields the HPAs that select pods with the given labels.
func (ns *namespace) selecting(group snapshot.Labels) iter.Seq[*autoscaler] {
	return func(yield func(*autoscaler) bool) {
		under := func(anchor string) bool {
			for _, a := range ns.selectors[anchor] {
				if a.selector.Matches(group) && !yield(a) {
					return false
				}
			}
			return true
		}
		for pair := range group.Pairs() {
			if !under(pair) {
				return
			}
		}
		under("")
	}
}
