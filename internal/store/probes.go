package store

import (
	"slices"
	"time"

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
	// Pods is about how many pods that selects.
	Pods int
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
			kind, served := c.kinds.Find(a.hpa.Target.Group, a.hpa.Target.Kind)
			if served && kind.Scalable && !kind.ClusterScoped && !c.watches(ns, kind) {
				probe.Kind = new(kind)
			}
			if a.needsSamples() {
				probe.Selector, probe.Pods = a.selectorText, int(a.replicas)
			}
			if probe.Kind != nil || probe.Selector != "" {
				probes = append(probes, probe)
			}
		}
	}
	return probes
}

func (a *autoscaler) needsSamples() bool {
	fromSamples := func(m snapshot.Metric) bool { return m.FromSamples() }
	return a.selector != nil && a.replicas > 0 && slices.ContainsFunc(a.hpa.Metrics, fromSamples)
}

// PodCounts returns how many pods each namespace has.
func (c *Cluster) PodCounts() map[string]int {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := make(map[string]int, len(c.namespaces))
	for name, ns := range c.namespaces {
		counts[name] = len(ns.pods.byName)
	}
	return counts
}

// DistributeSamples takes a read of one whole namespace, or of all for "", and gives each HPA there the samples
// of its own pods. Where the pods cannot be read, that cannot be told. Each namespace's samples are sorted by pod.
func (c *Cluster) DistributeSamples(namespace string, at time.Time, byNamespace map[string][]snapshot.PodSample) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, ns := range c.namespaces {
		if namespace != "" && name != namespace || c.unreadIn(ns)&snapshot.Pods != 0 {
			continue
		}
		all := &snapshot.Samples{Pods: byNamespace[name]}
		for _, a := range ns.autoscalers {
			if a.needsSamples() {
				pods := ns.samplesOf(a, all)
				c.putSamples(&snapshot.Samples{HPA: a.hpa.Key, Selector: a.selectorText, At: at, Pods: pods})
			}
		}
	}
}

func (ns *namespace) samplesOf(a *autoscaler, all *snapshot.Samples) []snapshot.PodSample {
	var own []snapshot.PodSample
	for group := range ns.pods.matching(a.selector) {
		pods := ns.pods.groups[group]
		own = slices.Grow(own, len(pods))
		for _, pod := range pods {
			if sample := all.Of(pod.Name); sample != nil {
				own = append(own, *sample)
				own[len(own)-1].Pod = pod.Name // the same text, which need not be kept twice
			}
		}
	}
	snapshot.SortSamples(own)
	return own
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
