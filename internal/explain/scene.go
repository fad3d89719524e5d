package explain

import (
	"slices"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// scene is one state in which a sync may have found the target. What the controller made of a pod in it
// depends on the age of its sample, so a scene may still leave several proposals open.
type scene struct {
	view  *View
	flags replicas.Flags
	when  span
	scale snapshot.Scale
	pods  []*snapshot.Pod
	// samples may be nil.
	samples *snapshot.Samples
	// assumesPods stands in for pods that are not known: each replica is then one pod, ready and measured.
	assumesPods bool
	// doubtsNewPods lets a pod that has lately changed be of any class.
	doubtsNewPods bool
}

// classedPod is a pod on its way from Missing through Starting to Ready.
type classedPod struct {
	*snapshot.Pod
	weight replicas.Group
	// class starts out as the furthest that it may have come, and earliest is the least far.
	class, earliest replicas.Class
	// mayLack means that nothing but the controller's answer suggests that it has no value.
	mayLack bool
}

// proposals returns each count that the metric's reported value may have asked for, the likeliest first.
func (s *scene) proposals(m *Metric) (all []Proposal) {
	load, pods, ok := s.classify(m)
	if !ok || !m.UsesPods() && s.scale.Status == 0 {
		return nil
	}
	tolerance := s.flags.ToleranceOf(s.view.HPA)
	try := func(total float64) {
		load.Total = total
		p, ok := propose(m.Metric, &load, s.scale, tolerance)
		if ok && !slices.ContainsFunc(all, func(known Proposal) bool { return known.Replicas == p.Replicas }) {
			p.Value = m.Value.Value
			p.listUncounted(pods)
			all = append(all, p)
		}
	}
	tryTotals := func() {
		least, most := totalsBehind(m, &load, s.scale)
		if try(least); most != least && load.Starting.Pods+load.Missing.Pods > 0 {
			try(most)
		}
	}
	tryTotals()
	// Taking the pods back one by one, first out of Ready and then out of Starting, passes both extremes.
	for _, from := range [...]replicas.Class{replicas.Ready, replicas.Starting} {
		for i := range pods {
			pod := &pods[i]
			if pod.class != from || pod.earliest == from || pod.earliest == replicas.Ready {
				continue
			}
			if pod.class = pod.earliest; from == replicas.Ready && m.Measures(snapshot.CPU) {
				pod.class = replicas.Starting
			}
			load.Add(from, replicas.Group{Pods: -1, Request: -pod.weight.Request})
			load.Add(pod.class, pod.weight)
			tryTotals()
		}
	}
	if len(all) > 1 && m.FromSamples() && !s.doubtsNewPods && s.hasControllersSamples() {
		return s.proposalFromSamples(m, pods)
	}
	return all
}

// proposalFromSamples is for samples that are the very ones that the controller read.
func (s *scene) proposalFromSamples(m *Metric, pods []classedPod) []Proposal {
	for i := range pods {
		sample := replicas.SampleOf(s.samples, pods[i].Pod, m.Metric)
		pods[i].class = s.flags.Classify(s.when.to, m.Metric, pods[i].Pod, sample)
	}
	load := s.observe(m)
	p, _ := propose(m.Metric, &load, s.scale, s.flags.ToleranceOf(s.view.HPA))
	p.listUncounted(pods)
	return []Proposal{p}
}

// classify fails if a pod lacks a request that the metric needs.
func (s *scene) classify(m *Metric) (load replicas.Load, pods []classedPod, ok bool) {
	const anyRequest = 1000
	if s.assumesPods || !m.UsesPods() {
		return replicas.Shared(0, anyRequest, s.scale.Spec, 0), nil, true
	}
	pods = make([]classedPod, len(s.pods))
	for i, pod := range s.pods {
		weight, requested := s.flags.Weigh(pod, m.Metric)
		if !requested {
			return load, nil, false
		}
		oldest, newest := s.sampleBounds(m, pod)
		classed := classedPod{
			Pod: pod, weight: weight,
			class:    s.flags.Classify(s.when.to, m.Metric, pod, newest),
			earliest: s.flags.Classify(s.when.from, m.Metric, pod, oldest),
		}
		if s.doubtsNewPods && m.PerPod() && isRunning(pod) && classed.class != replicas.Ignored {
			s.widen(m, &classed)
		}
		pods[i] = classed
		load.Add(classed.class, weight)
	}
	load.Strays, _ = s.strays(m)
	return load, pods, true
}

func (s *scene) widen(m *Metric, pod *classedPod) {
	// Nearer to the target, a wider tolerance by flag is the likelier cause.
	const toleranceMargin = 0.2
	isNew := s.when.to.Sub(max(pod.Created, pod.ReadyChanged).Time()) < s.flags.CPUInitialization
	farOff := m.Value.Value > m.High+toleranceMargin*m.Target || m.Value.Value < m.Low-toleranceMargin*m.Target
	if mayLack := m.Type == snapshot.PodsMetric && farOff; mayLack || isNew {
		pod.class, pod.earliest, pod.mayLack = replicas.Ready, replicas.Missing, mayLack
	}
}

func (p *Proposal) listUncounted(pods []classedPod) {
	for _, pod := range pods {
		switch {
		case pod.class == replicas.Starting:
			p.Unready = append(p.Unready, pod.Pod)
		case pod.class == replicas.Missing && pod.mayLack:
			p.Lacking++
		case pod.class == replicas.Missing:
			p.Missing = append(p.Missing, pod.Pod)
		case pod.class == replicas.Ignored:
			p.Ignored = append(p.Ignored, pod.Pod)
		}
	}
}
