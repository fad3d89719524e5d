package diagnose

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// decision is the controller's last sync, worked out again. The report and the checks share it.
type decision struct {
	// lead is the metric that asks for most, or nil when none has a value.
	lead *metric
	// count is what the sync left the target at.
	count int32
	hold  report.Hold
	until time.Time
}

// calculator works on the pods as they are now, as the next sync will.
func (v *facts) calculator(toleranceMargin float64) replicas.Calculator {
	scale := v.Target.Scale
	scale.Spec = v.wanted
	tolerance := replicas.ToleranceOf(v.HPA, toleranceMargin)
	tolerance.ByDistance = !v.Since(33)
	return replicas.Calculator{
		Now: v.Now, Pods: v.Pods, Samples: v.Samples, Scale: scale, Tolerance: tolerance, PodLevel: v.honoursPodLevel(),
	}
}

// decide fills in each metric's proposal and the decision. The values are the status's own, and the pods behind
// them may have changed since, so it takes the likeliest state of the pods that gives the controller's answer.
func (v *facts) decide() {
	v.decision.count = replicas.Count(v.status)
	if !slices.ContainsFunc(v.metrics, func(m metric) bool { return v.isUsable(&m) }) {
		return
	}
	candidates := v.appendLastSyncStates(make([]replicas.Calculator, 0, 4))
	agrees := func(c replicas.Calculator) bool {
		return v.proposeWith(c) && replicas.Agrees(v.HPA, v.decision.lead.proposal.Replicas)
	}
	if !slices.ContainsFunc(candidates, agrees) && !v.proposeWith(candidates[0]) {
		v.proposeWith(assumingPods(candidates[0]))
	}
	if lead := v.decision.lead; lead != nil {
		v.decision.hold, v.decision.until = replicas.HoldOf(v.Evidence, lead.proposal)
	}
}

func (v *facts) isUsable(m *metric) bool {
	return m.value.Known && m.Target > 0 && !v.averageIsGarbage(m)
}

// proposeWith works out every metric that has a value, and reports whether the calculator could.
func (v *facts) proposeWith(c replicas.Calculator) (complete bool) {
	complete, v.decision.lead = true, nil
	for i := range v.metrics {
		m := &v.metrics[i]
		m.proposal = nil
		if !v.isUsable(m) {
			continue
		}
		proposal, ok := c.FromStatus(m.Metric, m.value.Value)
		if !ok {
			complete = false
			continue
		}
		m.proposal = &proposal
		if v.decision.lead == nil || proposal.Replicas > v.decision.lead.proposal.Replicas {
			v.decision.lead = m
		}
	}
	return complete
}

// appendLastSyncStates adds the states in which the last sync may have found the pods, the likeliest first.
func (v *facts) appendLastSyncStates(candidates []replicas.Calculator) []replicas.Calculator {
	seen, found := v.calculator(0), v.status.Current
	seen.Scale.Spec = found
	if !v.seesPods() || v.decision.count < found { // the pods that a step down removed leave no trace
		return append(candidates, assumingPods(seen))
	}
	if v.decision.count > found {
		addedSince := func(pod snapshot.SelectedPod) bool { return pod.Created >= v.status.LastScale }
		seen.Pods = slices.DeleteFunc(slices.Clone(v.Pods), addedSince)
	}
	if v.decision.count > found || v.probedBefore(v.status.LastScale.Time()) {
		seen.Scale.Status = found
	}
	counted, unmeasured := seen, seen
	counted.NewPods, unmeasured.NewPods = replicas.NewPodsCounted, replicas.NewPodsUnmeasured
	candidates = append(candidates, seen, counted, unmeasured)
	if v.live != found || v.wanted != found || v.Now.Sub(v.podsChanged()) < replicas.ReleaseSlack {
		candidates = append(candidates, assumingPods(seen))
	}
	return candidates
}

func (v *facts) seesPods() bool { return v.realPods && v.state == snapshot.TargetReadable }

func assumingPods(c replicas.Calculator) replicas.Calculator {
	c.AssumePods, c.Scale.Status = true, c.Scale.Spec
	return c
}

// demand is how many replicas a metric that is above its target asks for, or 0. The ScalingLimited
// condition cannot tell: it outlasts the load by a stabilization window, and any failure.
func (m *metric) demand() int32 {
	if m.proposal == nil || m.value.Value <= m.Target || m.proposal.Hold == report.HeldByTolerance {
		return 0
	}
	return m.proposal.Replicas
}
