package store

import (
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// Evidence gathers what is known of an HPA, or returns nil if it is gone. The caller fills in Now and Past.
func (c *Cluster) Evidence(key snapshot.Key) *snapshot.Evidence {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.autoscaler(key)
	if a == nil {
		return nil
	}
	ns, hpa := c.namespaces[key.Namespace], a.hpa
	e := &snapshot.Evidence{Offline: c.Offline, Minor: c.kinds.Minor, HPA: hpa, Namespace: ns.object, Target: c.resolve(ns, a)}
	for i := range hpa.Metrics {
		e.APIs[hpa.Metrics[i].API()] = c.apiState(hpa.Metrics[i].API())
	}
	unread := c.unreadIn(ns)
	e.Unread = relevant(e, unread)
	switch e.Target.State {
	case snapshot.TargetKindUnknown:
		e.Target.ScalableKinds, e.Target.Others = c.kinds.Scalable(), c.others(ns)
	case snapshot.TargetAbsent, snapshot.TargetNotScalable:
		e.Target.Others = c.others(ns)
	case snapshot.TargetReadable:
		e.Target.Selects = a.selector != nil
		if unread&snapshot.Pods == 0 {
			e.Pods = ns.selectedPods(a, e.Target.Kind)
			e.Overlaps = ns.overlaps(a)
		}
		e.Target.Makers = ns.makers(hpa.Target, e.Pods)
	}
	if unread&snapshot.PodSamples == 0 {
		e.Samples = a.samples
	}
	e.Attached = ns.attachedTo(subjectsOf(e), unread)
	if unread&snapshot.ScaledObjects == 0 && hpa.OwnedByKEDA() {
		e.Scaler = ns.scalers[hpa.Owner.Name]
	}
	e.Duplicates, e.Accused = c.duplicates(ns, a), ns.accused(hpa)
	ns.addEvents(e)
	return e
}

// relevant narrows the unread sources to those that this HPA's diagnosis would use.
func relevant(e *snapshot.Evidence, unread snapshot.Source) snapshot.Source {
	used := snapshot.AlwaysUsed()
	if e.HPA.OwnedByKEDA() {
		used |= snapshot.ScaledObjects
	}
	for i := range e.HPA.Metrics {
		m := &e.HPA.Metrics[i]
		if m.FromSamples() {
			used |= snapshot.PodSamples
		}
		if !e.APIs[m.API()].Known {
			used |= snapshot.APIServices
		}
	}
	if e.Target.State == snapshot.TargetUnread {
		return unread&used | snapshot.TargetScale
	}
	return unread & used
}

func (c *Cluster) duplicates(ns *namespace, a *autoscaler) []*snapshot.HPA {
	var others []*snapshot.HPA
	for _, other := range ns.byTarget[a.hpa.Target.Canonical()] {
		if other != a && c.resolve(ns, other).State != snapshot.TargetKindUnknown {
			others = append(others, other.hpa)
		}
	}
	return sortedHPAs(others)
}

// overlaps leaves out an HPA whose target is at zero: the controller does not get as far as its selector.
func (ns *namespace) overlaps(a *autoscaler) []*snapshot.HPA {
	var others []*snapshot.HPA
	for group := range ns.pods.matching(a) {
		for other := range ns.selecting(group) {
			if other != a && (other.replicas > 0 || other.hpa.Min == 0) {
				others = append(others, other.hpa)
			}
		}
	}
	return sortedHPAs(others)
}

func (ns *namespace) accused(hpa *snapshot.HPA) []*snapshot.HPA {
	if !hpa.Status.Active.Failed("AmbiguousSelector") {
		return nil
	}
	var others []*snapshot.HPA
	_, list, _ := strings.Cut(hpa.Status.Active.Message, "[")
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune("[]{} ,", r) }) {
		name := strings.TrimPrefix(strings.TrimPrefix(word, "Name:"), ns.name+"/")
		if other := ns.autoscalers[name]; other != nil && name != hpa.Name {
			others = append(others, other.hpa)
		}
	}
	return sortedHPAs(others)
}

func sortedHPAs(hpas []*snapshot.HPA) []*snapshot.HPA {
	slices.SortFunc(hpas, func(a, b *snapshot.HPA) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(hpas)
}
