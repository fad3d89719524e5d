package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

const controllerName = "kube-controller-manager"

var controllerChecks = []check{neverReconciled, controllerStalled}

func neverReconciled(v *facts) []finding {
	if v.status.Written() || v.isManifest() || v.HPA.File != nil && v.HPA.File.StatusOmitted {
		return nil
	}
	return []finding{{
		reason: reason.NeverReconciled, scope: everything, culprit: controllerName,
		message: "No controller has written this HPA's status since it was created, so nothing scales " + v.targetName() + ".",
		fix: advise("Check that %s runs and that its --controllers flag includes horizontalpodautoscaling. "+
			"On a managed cluster, take it to the provider. No change to the HPA mends this.", controllerName),
		Timing: Timing{Since: v.HPA.Created.Time()},
	}}
}

// lag is one way in which the status has fallen behind.
type lag struct {
	message string
	// hold is how long a working controller might take to catch up, beyond a sync.
	hold     time.Duration
	probedAt time.Time
}

// controllerStalled needs a difference that a working controller would have
// written down. There is no heartbeat, so a quiet HPA proves nothing either way.
func controllerStalled(v *facts) []finding {
	if v.Offline || !v.status.Written() {
		return nil
	}
	for _, test := range [...]func(*facts) (lag, bool){lagsSpec, lagsScale, lagsRepair, lagsSamples, lagsDecision} {
		behind, ok := test(v)
		if !ok {
			continue
		}
		// Any write of the status shows that the controller lives, and starts the wait anew.
		quietSince := latest(v.statusChanged(), v.HPA.SpecWritten.Time())
		if behind.hold > 0 {
			quietSince = latest(quietSince, v.podsChanged()).Add(behind.hold)
		}
		if quietSince.After(v.Now.Add(time.Second)) {
			continue
		}
		f := finding{
			reason: reason.ControllerStalled, scope: everything, culprit: controllerName, needs: snapshot.Pods | snapshot.TargetScale,
			message: behind.message + " The conditions are left over from the controller's last sync.",
			fix: advise("Restart %s, and read its log for a lost leader lease, refused status writes or a metrics API that hangs its workers. "+
				"On a managed cluster, take it to the provider.", controllerName),
			Timing: Timing{NotBefore: quietSince, ProbedAt: behind.probedAt},
		}
		if !behind.probedAt.IsZero() {
			f.needs |= snapshot.PodSamples
		}
		return []finding{f}
	}
	return nil
}

func lagsSpec(v *facts) (lag, bool) {
	if seen := v.status.ObservedGeneration; seen > 0 && seen < v.HPA.Generation && !v.status.Able.Failed(failedGetScale) {
		return lag{message: fmt.Sprintf("The spec is at generation %d and the controller last saw generation %d.", v.HPA.Generation, seen)}, true
	}
	if i := slices.IndexFunc(v.metrics, func(m metric) bool { return m.outdated }); i >= 0 {
		return lag{message: fmt.Sprintf("The spec asks for %s and the status still answers an earlier list of metrics.", v.metrics[i].label())}, true
	}
	return lag{}, false
}

func lagsScale(v *facts) (lag, bool) {
	if v.state != snapshot.TargetReadable || v.status.Able.False() || v.probedBefore(v.statusChanged()) {
		return lag{}, false
	}
	behind, replicas := lag{probedAt: v.Target.ReadAt}, v.Target.Scale.Spec
	switch {
	case replicas > v.HPA.Max || replicas > 0 && replicas < v.HPA.Min:
		behind.message = fmt.Sprintf("%s has %s, outside the HPA's range of %d to %d, and the controller has not corrected it.",
			v.targetName(), count(replicas, "replica"), v.HPA.Min, v.HPA.Max)
	case replicas != v.status.Current:
		behind.message = fmt.Sprintf("%s has %s and the status still says %d.", v.targetName(), count(replicas, "replica"), v.status.Current)
	}
	return behind, behind.message != ""
}

var blamedPod = regexp.MustCompile(`missing request for .* of Pod (\S+)`)

// lagsRepair finds a complaint about something that is plainly no longer so.
func lagsRepair(v *facts) (lag, bool) {
	if v.controllerMissesTarget() && v.state == snapshot.TargetReadable {
		return lag{message: v.targetName() + " exists and the status still says that it is not found.", probedAt: v.Target.ReadAt}, true
	}
	if !v.realPods || !v.complains("FailedGetResourceMetric") {
		return lag{}, false
	}
	name := extract(blamedPod, v.status.Active.Message)
	if name == "" || slices.ContainsFunc(v.Pods, func(p snapshot.SelectedPod) bool { return p.Name == name }) {
		return lag{}, false
	}
	return lag{message: "The status still complains of pod " + name + ", which is gone."}, true
}

// currentSamples returns the samples if they were read after the status and the pods last changed.
func (v *facts) currentSamples() *snapshot.Samples {
	if v.Samples == nil || !v.realPods || v.Samples.At.Before(latest(v.statusChanged(), v.podsChanged())) {
		return nil
	}
	return v.Samples
}

// sampledProposals works a metric out under both extremes of the controller's readiness flags.
func (v *facts) sampledProposals(calculator replicas.Calculator, m *metric) (both [2]replicas.Proposal, ok bool) {
	samples := v.currentSamples()
	if samples == nil || !m.FromSamples() {
		return both, false
	}
	for i, trust := range [...]bool{false, true} {
		calculator.TrustStartingPods = trust
		if both[i], ok = calculator.FromSamples(m.Metric, samples); !ok {
			return both, false
		}
	}
	return both, true
}

// lagsSamples finds live samples far from the status' value, where that changes the count.
func lagsSamples(v *facts) (lag, bool) {
	const shareOfValue, shareOfTarget = 0.25, 0.2
	calculator := v.calculator(0)
	for i := range v.metrics {
		m := &v.metrics[i]
		if !m.value.Known {
			continue
		}
		live, ok := v.sampledProposals(calculator, m)
		agrees := func(p replicas.Proposal) bool {
			if math.Abs(p.Value-m.value.Value) <= max(shareOfValue*max(p.Value, m.value.Value), shareOfTarget*m.Target) {
				return true
			}
			stale, known := calculator.FromStatus(m.Metric, m.value.Value)
			return known && max(stale.Replicas, v.HPA.Min) == max(p.Replicas, v.HPA.Min)
		}
		if ok && !agrees(live[0]) && !agrees(live[1]) {
			return lag{probedAt: v.Samples.At, message: fmt.Sprintf("The live samples put %s at %s of a %s target, which asks for %s, and the status still says %s.",
				m.label(), m.show(live[0].Value), m.show(m.Target), count(live[0].Replicas, "replica"), m.show(m.value.Value))}, true
		}
	}
	return lag{}, false
}

// lagsDecision finds a step that is overdue even with a wider tolerance and a longer window than the defaults.
func lagsDecision(v *facts) (lag, bool) {
	const toleranceMargin, windowMargin = 0.2, 12
	if !v.realPods || !v.status.Active.True() || !v.status.Able.True() || v.status.Desired != v.wanted || v.wanted == 0 {
		return lag{}, false
	}
	calculator, behind := v.calculator(toleranceMargin), lag{}
	var least, most int32 // the largest proposal lies between these
	for i := range v.metrics {
		low, high := int32(0), int32(math.MaxInt32)
		if m := &v.metrics[i]; m.value.Known && !m.PerPod() && !v.isInvalid(m) && v.Target.Scale.Status == v.wanted {
			if p, ok := calculator.FromStatus(m.Metric, m.value.Value); ok {
				low, high = p.Replicas, p.Replicas
			}
		} else if live, ok := v.sampledProposals(calculator, m); ok && m.value.Known {
			low, high, behind.probedAt = min(live[0].Replicas, live[1].Replicas), max(live[0].Replicas, live[1].Replicas), v.Samples.At
		}
		least, most = max(least, low), max(most, high)
	}
	decision := replicas.Decide(v.HPA, v.wanted, max(least, min(most, v.wanted)))
	if decision.Replicas == v.wanted {
		return lag{}, false
	}
	if behind.hold = decision.Hold; decision.HoldIsDefault {
		behind.hold *= windowMargin
	}
	behind.message = fmt.Sprintf("The metrics call for a step from %d to %s, which no window or policy holds back, and the controller has not taken it.",
		v.wanted, count(decision.Replicas, "replica"))
	return behind, true
}
