package store

import (
	"slices"

	"hpa-doctor/internal/snapshot"
)

// Probe says what has to be read, not watched, for one HPA.
type Probe struct {
	HPA    snapshot.Key
	Target snapshot.Ref
	// Kind is set when the target's scale has to be read.
	Kind *snapshot.Kind
	// Selector is set when pod samples have to be read.
	Selector string
	// Suspect means that the HPA has a finding, or that its target changed since it was read.
	Suspect bool
}

// Probes lists what has to be read for each HPA.
func (c *Cluster) Probes() []Probe {
	c.mu.Lock()
	defer c.mu.Unlock()
	var probes []Probe
	for _, ns := range c.namespaces {
		for _, a := range ns.autoscalers {
			probe := Probe{HPA: a.hpa.Key, Target: a.hpa.Target, Suspect: a.suspect || a.outdated}
			if kind, ok := c.kinds.Find(a.hpa.Target.Group, a.hpa.Target.Kind); ok && kind.Scalable && !kind.ClusterScoped && !c.watches(ns, kind) {
				probe.Kind = new(kind)
			}
			if a.selector != nil && a.replicas > 0 && slices.ContainsFunc(a.hpa.Metrics, func(m snapshot.Metric) bool { return m.FromSamples() }) {
				probe.Selector = a.selectorText
			}
			if probe.Kind != nil || probe.Selector != "" {
				probes = append(probes, probe)
			}
		}
	}
	return probes
}

// SetSuspect moves an HPA's probes to the front of the queue, or back.
func (c *Cluster) SetSuspect(key snapshot.Key, suspect bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.autoscaler(key); a != nil {
		a.suspect = suspect
	}
}

func (c *Cluster) putScaleRead(r *snapshot.ScaleRead) {
	c.edit(r.Namespace, func(ns *namespace) {
		for _, a := range ns.byTarget[r.Target.Canonical()] {
			a.scaleRead, a.outdated = r, false
		}
		c.retarget(ns, r.Target)
	})
}

func (c *Cluster) deleteScaleRead(r *snapshot.ScaleRead) {
	c.putScaleRead(&snapshot.ScaleRead{Namespace: r.Namespace, Target: r.Target})
}

func (c *Cluster) putSamples(s *snapshot.Samples) {
	if a := c.autoscaler(s.HPA); a != nil && a.selectorText == s.Selector {
		a.samples = s
		c.touch(a)
	}
}

func (c *Cluster) deleteSamples(s *snapshot.Samples) {
	if a := c.autoscaler(s.HPA); a != nil {
		a.samples = nil
		c.touch(a)
	}
}
