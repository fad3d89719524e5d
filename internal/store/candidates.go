package store

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/internal/names"
	"hpa-doctor/internal/snapshot"
)

// This file finds the few workloads that a broken reference may have meant, without a look at each.

// nameIndex is over the workloads of one namespace.
type nameIndex struct {
	byName multimap[string, snapshot.Other]
	// free has the names of those that can be scaled and have no HPA.
	free *names.Index
}

func (c *Cluster) candidates(ns *namespace, hpa *snapshot.HPA) (found []snapshot.Other) {
	if others := c.others(ns); ns.nameIndex == nil {
		ns.nameIndex = indexNames(others)
	}
	index, written := ns.nameIndex, strings.ToLower(hpa.Target.Name)
	wanted := []string{hpa.Target.Name, hpa.Name, hpa.Owner.Name}
	if len(written) <= validation.DNS1123SubdomainMaxLength {
		wanted = slices.Concat(wanted, index.free.Nearest(written), index.free.Affixed(written))
	}
	slices.Sort(wanted)
	for _, name := range slices.Compact(wanted) {
		found = append(found, index.byName[name]...)
	}
	return found
}

func indexNames(others []snapshot.Other) *nameIndex {
	byName := multimap[string, snapshot.Other]{}
	var free []string
	for _, other := range others {
		byName.add(other.Name, other)
		if other.Kind.Scalable && !other.Taken {
			free = append(free, other.Name)
		}
	}
	return &nameIndex{byName: byName, free: names.NewIndex(free)}
}

// namesakeNamespaces returns the first few namespaces in which a workload of a target's kind and name has no HPA.
func (c *Cluster) namesakeNamespaces(target snapshot.Ref) (found []string) {
	const enough = 3
	if c.namespacesOf == nil {
		c.namespacesOf = map[snapshot.Ref][]string{}
		for _, ns := range c.namespaces {
			for _, w := range ns.workloads {
				c.noteNamespace(w, true)
			}
		}
	}
	target = target.Canonical()
	for _, name := range c.namespacesOf[target] {
		if len(c.namespaces[name].byTarget[target]) > 0 {
			continue
		}
		if found = append(found, name); len(found) == enough {
			break
		}
	}
	return found
}

// noteNamespace keeps namespacesOf current, once it is in use. A workload that has an owner is not for an HPA to take.
func (c *Cluster) noteNamespace(w *snapshot.Workload, exists bool) {
	if c.namespacesOf == nil {
		return
	}
	ref := w.Canonical()
	list := c.namespacesOf[ref]
	i, listed := slices.BinarySearch(list, w.Namespace)
	switch wanted := exists && w.Owner == (snapshot.Ref{}); {
	case wanted && !listed:
		c.namespacesOf[ref] = slices.Insert(list, i, w.Namespace)
	case !wanted && listed && len(list) == 1:
		delete(c.namespacesOf, ref)
	case !wanted && listed:
		c.namespacesOf[ref] = slices.Delete(list, i, i+1)
	}
}
