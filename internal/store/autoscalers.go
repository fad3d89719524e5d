package store

import (
	"k8s.io/apimachinery/pkg/labels"

	"hpa-doctor/internal/snapshot"
)

func (c *Cluster) putHPA(h *snapshot.HPA) {
	c.edit(h.Namespace, func(ns *namespace) {
		a := ns.autoscalers[h.Name]
		if a != nil && (a.hpa.UID != h.UID || a.hpa.Target != h.Target) {
			c.forget(ns, a)
			a = nil
		}
		if a == nil {
			a = &autoscaler{hpa: h}
			ns.autoscalers[h.Name] = a
			ns.byTarget.add(h.Target.Canonical(), a)
			c.retarget(ns, h.Target)
			return
		}
		old := a.hpa
		if h.Status.Synced(&old.Status) {
			c.changes.Steps = append(c.changes.Steps, snapshot.Step{HPA: h, Before: &old.Status, After: &h.Status})
			a.outdated = a.outdated || a.scaleRead != nil && (old.Status.Desired != h.Status.Desired || old.Status.Able.False() != h.Status.Able.False())
		}
		if a.hpa = h; a.suspect || !old.SameEvidence(h) {
			c.touch(a)
		}
	})
}

func (c *Cluster) deleteHPA(h *snapshot.HPA) {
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
	ns.byTarget.remove(a.hpa.Target.Canonical(), a)
	c.retarget(ns, a.hpa.Target)
}

// retarget revisits the HPAs that name a target.
func (c *Cluster) retarget(ns *namespace, target snapshot.Ref) {
	ns.others = nil
	for _, a := range ns.byTarget[target.Canonical()] {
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

func (c *Cluster) touchSelecting(ns *namespace, group snapshot.Labels) {
	for a := range ns.selecting(group) {
		c.touch(a)
	}
}

func (c *Cluster) putScaledObject(s *snapshot.ScaledObject) {
	c.edit(s.Namespace, func(ns *namespace) {
		ns.scalers[s.Name] = s
		c.touchOwnedBy(ns, s.Name)
	})
}

func (c *Cluster) deleteScaledObject(s *snapshot.ScaledObject) {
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

// autoscaler is an HPA with what was read and derived for it. It all goes when the HPA does.
type autoscaler struct {
	hpa       *snapshot.HPA
	scaleRead *snapshot.ScaleRead
	samples   *snapshot.Samples
	// selector is nil when the target gives none that parses.
	selector     labels.Selector
	selectorText string
	replicas     int32
	// anchor is the label under which selectorIndex files it.
	anchor            string
	suspect, outdated bool
}
