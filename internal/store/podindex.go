package store

import (
	"iter"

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
	return podIndex{
		byName:   map[string]*snapshot.Pod{},
		groups:   multimap[snapshot.Labels, *snapshot.Pod]{},
		withPair: multimap[string, snapshot.Labels]{},
	}
}

// put returns the pod that it replaces, if any.
func (x *podIndex) put(pod *snapshot.Pod) *snapshot.Pod {
	if siblings := x.groups[pod.Labels]; len(siblings) == 0 {
		for pair := range pod.Labels.Pairs() {
			x.withPair.add(pair, pod.Labels)
		}
	} else if siblings[0].Equal(pod.PodTemplate) {
		pod.PodTemplate = siblings[0].PodTemplate // no one has read the pod yet, and the copy can go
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
	x.groups.remove(old.Labels, old)
	if len(x.groups[old.Labels]) == 0 {
		for pair := range old.Labels.Pairs() {
			x.withPair.remove(pair, old.Labels)
		}
	}
	return old
}

// matching yields the groups that a selector matches. It may be nil.
func (x *podIndex) matching(s *selector) iter.Seq[snapshot.Labels] {
	return func(yield func(snapshot.Labels) bool) {
		try := func(group snapshot.Labels) bool { return !s.matches(group) || yield(group) }
		switch {
		case s == nil:
		case s.anchor == "":
			for group := range x.groups {
				if !try(group) {
					return
				}
			}
		default:
			for _, group := range x.withPair[s.anchor] {
				if !try(group) {
					return
				}
			}
		}
	}
}
