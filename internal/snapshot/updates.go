package snapshot

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
)

// This file keeps the indexes right as each kind of object comes and goes, and
// notes which HPAs have to be diagnosed again.

func (h *HPA) addTo(c *Cluster) {
	c.edit(h.Namespace, func(ns *namespace) {
		a := ns.autoscalers[h.Name]
		if a != nil && (a.hpa.UID != h.UID || a.hpa.Target != h.Target) {
			c.forget(ns, a)
			a = nil
		}
		if a == nil {
			a = &autoscaler{hpa: h}
			ns.autoscalers[h.Name] = a
			ns.byTarget.add(h.Target.id(), a)
			c.retarget(ns, h.Target)
			return
		}
		old := a.hpa
		if !old.Status.equal(&h.Status) || old.Status.rawUsage != h.Status.rawUsage {
			c.changes.Steps = append(c.changes.Steps, Step{HPA: h, Before: &old.Status, After: &h.Status})
			a.outdated = a.outdated || a.scaleRead != nil && (old.Status.Desired != h.Status.Desired || old.Status.Able.False() != h.Status.Able.False())
		}
		if a.hpa = h; a.suspect || !old.sameFindings(h) {
			c.touch(a)
		}
	})
}

func (h *HPA) removeFrom(c *Cluster) {
	c.edit(h.Namespace, func(ns *namespace) {
		if a := ns.autoscalers[h.Name]; a != nil {
			c.forget(ns, a)
		}
	})
}

func (c *Cluster) forget(ns *namespace, a *autoscaler) {
	c.touch(a)
	c.setSelector(ns, a, "")
	delete(ns.autoscalers, a.hpa.Name)
	ns.byTarget.remove(a.hpa.Target.id(), a)
	c.retarget(ns, a.hpa.Target)
}

// retarget revisits the HPAs that name a target.
func (c *Cluster) retarget(ns *namespace, target Ref) {
	ns.others = nil
	for _, a := range ns.byTarget[target.id()] {
		c.touch(a)
		c.refile(ns, a)
	}
}

// refile brings an HPA's place in the selector index in line with its target's scale.
func (c *Cluster) refile(ns *namespace, a *autoscaler) {
	scale := c.resolve(ns, a).Scale
	if wakes := (a.replicas == 0) != (scale.Spec == 0); wakes {
		c.touchNeighbours(ns, a)
	}
	a.replicas = scale.Spec
	if scale.Selector != a.selectorText {
		c.setSelector(ns, a, scale.Selector)
	}
}

func (c *Cluster) setSelector(ns *namespace, a *autoscaler, text string) {
	c.touchNeighbours(ns, a)
	if a.selector != nil {
		ns.selectors.remove(a.anchor, a)
	}
	a.selector, a.selectorText, a.samples = nil, text, nil
	if selector, err := labels.Parse(text); err == nil && text != "" {
		a.selector, a.anchor = selector, ns.rarestPair(selector)
		ns.selectors.add(a.anchor, a)
		c.touchNeighbours(ns, a)
	}
}

func (c *Cluster) touchNeighbours(ns *namespace, a *autoscaler) {
	for group := range ns.pods.matching(a) {
		c.touchSelecting(ns, group)
	}
}

func (c *Cluster) touchSelecting(ns *namespace, group Labels) {
	for a := range ns.selecting(group) {
		c.touch(a)
	}
}

func (p *Pod) addTo(c *Cluster) {
	c.edit(p.Namespace, func(ns *namespace) {
		old := ns.pods.put(p)
		if old != nil && old.Labels != p.Labels {
			c.touchSelecting(ns, old.Labels)
		}
		ns.notePodOwner(p)
		c.touchSelecting(ns, p.Labels)
	})
}

func (p *Pod) removeFrom(c *Cluster) {
	c.edit(p.Namespace, func(ns *namespace) {
		if old := ns.pods.remove(p.Name); old != nil {
			c.touchSelecting(ns, old.Labels)
			ns.notePodOwner(old)
		}
	})
}

// notePodOwner is for an owner that is known only through its pods, such as a DaemonSet.
func (ns *namespace) notePodOwner(p *Pod) {
	if !(Kind{Group: p.Owner.Group, Kind: p.Owner.Kind}).IsBuiltin() {
		ns.others = nil
	}
}

func (w *Workload) addTo(c *Cluster) {
	c.edit(w.Namespace, func(ns *namespace) {
		old := ns.dropWorkload(w.Ref)
		ns.workloads[w.id()] = w
		if w.Owner != (Ref{}) {
			ns.byOwner.add(w.Owner.id(), w)
		}
		// The HPA's next write erases a rival's claim, so this is the only moment to learn its name.
		if old != nil && len(w.Writers) > 0 && replicasTakenOver(old, w) {
			for _, a := range ns.byTarget[w.id()] {
				c.changes.Steps = append(c.changes.Steps, Step{HPA: a.hpa, Rivals: w.Writers})
			}
		}
		c.workloadChanged(ns, w)
	})
}

func replicasTakenOver(old, w *Workload) bool {
	if old.Scale == nil || w.Scale == nil { // a custom kind shows its managers and not its count
		return !slices.Equal(old.Writers, w.Writers)
	}
	return old.Scale.Spec != w.Scale.Spec
}

func (w *Workload) removeFrom(c *Cluster) {
	c.edit(w.Namespace, func(ns *namespace) {
		ns.dropWorkload(w.Ref)
		c.workloadChanged(ns, w)
	})
}

func (ns *namespace) dropWorkload(ref Ref) *Workload {
	old := ns.workloads[ref.id()]
	if old != nil {
		delete(ns.workloads, ref.id())
		ns.byOwner.remove(old.Owner.id(), old)
	}
	return old
}

func (c *Cluster) workloadChanged(ns *namespace, w *Workload) {
	c.retarget(ns, w.Ref)
	for _, a := range ns.byTarget[w.id()] {
		a.outdated = a.scaleRead != nil
	}
	for _, a := range ns.byTarget[w.Owner.id()] {
		c.touch(a)
	}
}

func (r *ScaleRead) addTo(c *Cluster) {
	c.edit(r.Namespace, func(ns *namespace) {
		for _, a := range ns.byTarget[r.Target.id()] {
			a.scaleRead, a.outdated = r, false
		}
		c.retarget(ns, r.Target)
	})
}

func (r *ScaleRead) removeFrom(c *Cluster) {
	(&ScaleRead{Namespace: r.Namespace, Target: r.Target}).addTo(c)
}

func (s *Samples) addTo(c *Cluster) {
	if a := c.autoscaler(s.HPA); a != nil && a.selectorText == s.Selector {
		a.samples = s
		c.touch(a)
	}
}

func (s *Samples) removeFrom(c *Cluster) {
	if a := c.autoscaler(s.HPA); a != nil {
		a.samples = nil
		c.touch(a)
	}
}

func (e *Event) addTo(c *Cluster) {
	e.removeFrom(c)
	c.edit(e.Namespace, func(ns *namespace) {
		ns.events[e.Name] = e
		ns.eventsAbout.add(e.About, e)
		if a := ns.autoscalers[e.About.Name]; a != nil {
			c.touch(a)
		}
	})
}

func (e *Event) removeFrom(c *Cluster) {
	c.edit(e.Namespace, func(ns *namespace) {
		if old := ns.events[e.Name]; old != nil {
			delete(ns.events, e.Name)
			ns.eventsAbout.remove(old.About, old)
		}
	})
}

func (v *VPA) addTo(c *Cluster) {
	v.removeFrom(c)
	c.edit(v.Namespace, func(ns *namespace) {
		ns.vpas[v.Name] = v
		ns.vpasOn.add(v.Target.id(), v)
		c.retarget(ns, v.Target)
	})
}

func (v *VPA) removeFrom(c *Cluster) {
	c.edit(v.Namespace, func(ns *namespace) {
		if old := ns.vpas[v.Name]; old != nil {
			delete(ns.vpas, v.Name)
			ns.vpasOn.remove(old.Target.id(), old)
			c.retarget(ns, old.Target)
		}
	})
}

func (s *ScaledObject) addTo(c *Cluster) {
	c.edit(s.Namespace, func(ns *namespace) {
		ns.scalers[s.Name] = s
		c.touchOwnedBy(ns, s.Name)
	})
}

func (s *ScaledObject) removeFrom(c *Cluster) {
	c.edit(s.Namespace, func(ns *namespace) {
		delete(ns.scalers, s.Name)
		c.touchOwnedBy(ns, s.Name)
	})
}

func (c *Cluster) touchOwnedBy(ns *namespace, owner string) {
	if a := ns.autoscalers["keda-hpa-"+owner]; a != nil && a.hpa.Owner.Name == owner { // KEDA's default name
		c.touch(a)
		return
	}
	for _, a := range ns.autoscalers {
		if a.hpa.Owner.Name == owner {
			c.touch(a)
		}
	}
}

// A quota only explains a finding, and HPAs with findings are revisited often anyway.
func (q *Quota) addTo(c *Cluster) { c.edit(q.Namespace, func(ns *namespace) { ns.quotas[q.Name] = q }) }

func (q *Quota) removeFrom(c *Cluster) {
	c.edit(q.Namespace, func(ns *namespace) { delete(ns.quotas, q.Name) })
}

func (n *Namespace) addTo(c *Cluster)      { c.setNamespace(n.Name, n) }
func (n *Namespace) removeFrom(c *Cluster) { c.setNamespace(n.Name, nil) }

func (c *Cluster) setNamespace(name string, object *Namespace) {
	c.edit(name, func(ns *namespace) {
		ns.object = object
		for _, a := range ns.autoscalers {
			c.touch(a)
		}
	})
}

func (s *APIService) addTo(c *Cluster) {
	if old := c.apiServices[s.Name]; old == nil || *old != *s {
		c.apiServices[s.Name], c.changes.Everything = s, true
	}
}

func (s *APIService) removeFrom(c *Cluster) {
	delete(c.apiServices, s.Name)
	c.changes.Everything = true
}
