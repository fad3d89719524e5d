package store

import "hpa-doctor/internal/snapshot"

// autoscaler is an HPA, or the one that a ScaledObject stands for, with what was read and derived for it.
type autoscaler struct {
	hpa       *snapshot.HPA
	scaleRead *snapshot.ScaleRead
	samples   *snapshot.Samples
	// selector is nil when the target gives none that parses.
	selector          *selector
	selectorText      string
	replicas          int32
	suspect, outdated bool
}

// competes reports whether it stands in another HPA's way. One that KEDA has not made does
// so only once a manifest is applied.
func (a *autoscaler) competes() bool { return !a.hpa.Missing || a.hpa.Created == 0 }

func (c *Cluster) putHPA(h *snapshot.HPA) { c.replaceHPA(h.Key, h) }

func (c *Cluster) deleteHPA(h *snapshot.HPA) { c.replaceHPA(h.Key, nil) }

func (c *Cluster) replaceHPA(key snapshot.Key, h *snapshot.HPA) {
	c.edit(key.Namespace, func(ns *namespace) {
		old := ns.hpas[key.Name]
		delete(ns.hpas, key.Name)
		if h != nil {
			ns.hpas[key.Name] = h
		}
		c.noteMade(ns, old, h)
		c.settleName(ns, key.Name)
	})
}

// settleName settles an HPA name, and the reports of the ScaledObjects that ask for it in vain.
func (c *Cluster) settleName(ns *namespace, name string) {
	c.settle(ns, name)
	c.settleSpares(ns, name)
}

// settle brings the autoscaler of one name in line with the HPA, or else the ScaledObject, behind it.
func (c *Cluster) settle(ns *namespace, name string) {
	h, a := ns.hpas[name], ns.autoscalers[name]
	waiting := ns.scalerWaitingFor(name)
	if h == nil && waiting != nil {
		h = waiting.wanted
	}
	if h == nil {
		h = c.standInAt(ns, name)
	}
	if a != nil && (h == nil || !continues(a.hpa, h)) {
		c.forget(ns, a)
		a = nil
	}
	switch {
	case h == nil:
	case a == nil:
		a = &autoscaler{hpa: h}
		ns.autoscalers[name] = a
		ns.byTarget.add(h.Target.Canonical(), a)
		c.touchTargeting(ns, h.Target)
		c.refile(ns, a)
	default:
		c.update(ns, a, h)
	}
}

// continues reports whether what was read for one version of an HPA still holds for the next.
func continues(old, h *snapshot.HPA) bool {
	return old.UID == h.UID && old.Missing == h.Missing && old.Target == h.Target
}

func (c *Cluster) update(ns *namespace, a *autoscaler, h *snapshot.HPA) {
	old := a.hpa
	a.hpa = h
	if h.Status.Synced(&old.Status) {
		c.changes.Updates = append(c.changes.Updates, snapshot.Update{HPA: h, Before: &old.Status, After: &h.Status})
		c.noteSync(h.Key)
		scaleMoved := old.Status.Desired != h.Status.Desired || old.Status.Able.False() != h.Status.Able.False()
		a.outdated = a.outdated || a.scaleRead != nil && scaleMoved
	}
	if old.Min != h.Min {
		c.touchNeighbours(ns, a.selector)
	}
	// The same HPA again means that its ScaledObject has changed.
	if a.suspect || old == h || h.Missing || !old.SameEvidence(h) {
		c.touch(a)
	}
}

func (c *Cluster) forget(ns *namespace, a *autoscaler) {
	c.touch(a)
	c.setSelector(ns, a, "")
	delete(ns.autoscalers, a.hpa.Name)
	ns.byTarget.remove(a.hpa.Target.Canonical(), a)
	c.touchTargeting(ns, a.hpa.Target)
}

// touchTargeting marks the HPAs that name a target at the cost of one. TakeChanges lists them.
func (c *Cluster) touchTargeting(ns *namespace, target snapshot.Ref) {
	ns.others = nil
	delete(ns.rivals, target.Canonical())
	if len(ns.byTarget[target.Canonical()]) > 0 {
		c.touchedTargets[targetIn{ns, target.Canonical()}] = struct{}{}
	}
}

// retarget revisits the HPAs whose target has changed.
func (c *Cluster) retarget(ns *namespace, target snapshot.Ref) {
	c.touchTargeting(ns, target)
	for _, a := range ns.byTarget[target.Canonical()] {
		c.refile(ns, a)
	}
}

// refile brings an HPA's place in the selector index in line with its target's scale.
func (c *Cluster) refile(ns *namespace, a *autoscaler) {
	scale := c.resolve(ns, a).Scale
	if (a.replicas == 0) != (scale.Spec == 0) {
		c.touchNeighbours(ns, a.selector)
	}
	a.replicas = scale.Spec
	if scale.Selector != a.selectorText {
		c.setSelector(ns, a, scale.Selector)
	}
}
