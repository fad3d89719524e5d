package explain

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// decision is the controller's last sync, worked out again. The report and the checks share it.
type decision struct {
	// Lead is the metric that asks for most, or nil when none has a value.
	Lead *Metric
	// Count is what the sync left the target at.
	Count int32
	Hold  report.Hold
	until time.Time
}

// Calculator works on the pods as they are now, as the next sync will.
func (v *View) Calculator(toleranceMargin float64) replicas.Calculator {
	scale := v.Target.Scale
	scale.Spec = v.Wanted
	tolerance := replicas.ToleranceOf(v.HPA, toleranceMargin)
	tolerance.ByDistance = !v.Since(33)
	return replicas.Calculator{
		Now: v.Now, Pods: v.Pods, Samples: v.Samples, Scale: scale, Tolerance: tolerance, PodLevel: v.HonoursPodLevel(),
	}
}

// Decide fills in each metric's proposal and the decision. The values are the status's own, and the pods behind
// them may have changed since, so it takes the likeliest state of the pods that gives the controller's answer.
func (v *View) Decide() {
	v.Decision.Count = replicas.Count(v.Status)
	if !slices.ContainsFunc(v.Metrics, func(m Metric) bool { return v.IsUsable(&m) }) {
		return
	}
	candidates := v.appendLastSyncStates(make([]replicas.Calculator, 0, 4))
	agrees := func(c replicas.Calculator) bool {
		return v.proposeWith(c) && replicas.Agrees(v.HPA, v.Decision.Lead.Proposal.Replicas)
	}
	if !slices.ContainsFunc(candidates, agrees) && !v.proposeWith(candidates[0]) {
		v.proposeWith(assumingPods(candidates[0]))
	}
	if lead := v.Decision.Lead; lead != nil {
		v.Decision.Hold, v.Decision.until = replicas.HoldOf(v.Evidence, lead.Proposal)
	}
}

// proposeWith works out every metric that has a value, and reports whether the calculator could.
func (v *View) proposeWith(c replicas.Calculator) (complete bool) {
	complete, v.Decision.Lead = true, nil
	for i := range v.Metrics {
		m := &v.Metrics[i]
		m.Proposal = nil
		if !v.IsUsable(m) {
			continue
		}
		proposal, ok := c.FromStatus(m.Metric, m.Value.Value)
		if !ok {
			complete = false
			continue
		}
		m.Proposal = &proposal
		if v.Decision.Lead == nil || proposal.Replicas > v.Decision.Lead.Proposal.Replicas {
			v.Decision.Lead = m
		}
	}
	return complete
}

// appendLastSyncStates adds the states in which the last sync may have found the pods, the likeliest first.
func (v *View) appendLastSyncStates(candidates []replicas.Calculator) []replicas.Calculator {
	seen, found := v.Calculator(0), v.Status.Current
	seen.Scale.Spec = found
	if !v.seesPods() || v.Decision.Count < found { // the pods that a step down removed leave no trace
		return append(candidates, assumingPods(seen))
	}
	if v.Decision.Count > found {
		addedSince := func(pod snapshot.SelectedPod) bool { return pod.Created >= v.Status.LastScale }
		seen.Pods = slices.DeleteFunc(slices.Clone(v.Pods), addedSince)
	}
	if v.Decision.Count > found || v.ProbedBefore(v.Status.LastScale.Time()) {
		seen.Scale.Status = found
	}
	counted, unmeasured := seen, seen
	counted.NewPods, unmeasured.NewPods = replicas.NewPodsCounted, replicas.NewPodsUnmeasured
	candidates = append(candidates, seen, counted, unmeasured)
	if v.Live != found || v.Wanted != found || v.Now.Sub(v.PodsChanged()) < replicas.ReleaseSlack {
		candidates = append(candidates, assumingPods(seen))
	}
	return candidates
}

func (v *View) seesPods() bool { return v.RealPods && v.TargetState == snapshot.TargetReadable }

func assumingPods(c replicas.Calculator) replicas.Calculator {
	c.AssumePods, c.Scale.Status = true, c.Scale.Spec
	return c
}

// Demand is how many replicas a metric that is above its target asks for, or 0. The ScalingLimited
// condition cannot tell: it outlasts the load by a stabilization window, and any failure.
func (m *Metric) Demand() int32 {
	if m.Proposal == nil || m.Value.Value <= m.Target || m.Proposal.Hold == report.HeldByTolerance {
		return 0
	}
	return m.Proposal.Replicas
}
