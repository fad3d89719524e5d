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
	e := &snapshot.Evidence{Offline: c.Offline, Minor: c.kinds.Minor, HPA: hpa, Namespace: ns.object}
	e.Target = c.resolve(ns, a)
	for i := range hpa.Metrics {
		e.APIs[hpa.Metrics[i].API()] = c.apiState(hpa.Metrics[i].API())
	}
	unread := c.unreadIn(ns)
	switch e.Target.State {
	case snapshot.TargetKindUnknown:
		e.Target.ScalableKinds, e.Target.Candidates = c.kinds.Scalable(), c.candidates(ns, hpa)
	case snapshot.TargetAbsent, snapshot.TargetNotScalable:
		e.Target.Candidates = c.candidates(ns, hpa)
		e.Target.NamesakesIn = c.namesakeNamespaces(hpa.Target)
	case snapshot.TargetReplicasUnset:
		e.Target.Makers = ns.makers(hpa.Target, nil)
	case snapshot.TargetReadable:
		e.Target.Selects = a.selector != nil
		if unread&snapshot.Pods == 0 {
			e.Pods = ns.selectedPods(a, e.Target.Kind)
			e.Overlaps = rivalsOf(a, ns.activeOn(a.selector))
		}
		e.Target.Makers = ns.makers(hpa.Target, e.Pods)
	}
	if unread&snapshot.PodSamples == 0 {
		e.Samples = a.samples
	}
	e.Attached = ns.attachedTo(subjectsOf(e), unread)
	if unread&snapshot.ScaledObjects == 0 {
		e.Scaler, e.NameTakenBy = ns.scalerOf(hpa), c.nameTakenBy(ns, hpa)
	}
	e.Target.Abandoned = c.isAbandoned(ns, e)
	if hpa.OwnedByKEDA() {
		e.Operator = c.kedaOperator()
	}
	e.Duplicates, e.Accused = rivalsOf(a, c.targeting(ns, hpa.Target)), ns.accused(hpa)
	if len(e.Duplicates) > 0 { // one of them may be meant for another workload
		e.Target.Others = c.others(ns)
	}
	e.Unread = relevant(e, unread)
	ns.addEvents(e)
	return e
}

// relevant narrows the unread sources to those that this HPA's diagnosis would use.
func relevant(e *snapshot.Evidence, unread snapshot.Source) snapshot.Source {
	used := snapshot.AlwaysUsed()
	if e.HPA.OwnedByKEDA() {
		used |= snapshot.ScaledObjects
	}
	if len(e.Target.Mounts().Claims) > 0 {
		used |= snapshot.Claims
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

// targeting returns the HPAs of a target that has several, sorted by name.
func (c *Cluster) targeting(ns *namespace, target snapshot.Ref) []*autoscaler {
	target = target.Canonical()
	if len(ns.byTarget[target]) > 1 && ns.rivals[target] == nil {
		rivals := slices.DeleteFunc(slices.Clone(ns.byTarget[target]), func(a *autoscaler) bool {
			return !a.competes() || c.resolve(ns, a).State == snapshot.TargetKindUnknown
		})
		slices.SortFunc(rivals, byName)
		ns.rivals[target] = rivals
	}
	return ns.rivals[target]
}

// rivalsOf leaves an HPA out of a list of those that share something.
func rivalsOf(a *autoscaler, sharing []*autoscaler) []*snapshot.HPA {
	if len(sharing) == 0 || len(sharing) == 1 && sharing[0] == a {
		return nil
	}
	others := make([]*snapshot.HPA, 0, len(sharing))
	for _, other := range sharing {
		if other != a {
			others = append(others, other.hpa)
		}
	}
	return others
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
