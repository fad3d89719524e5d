package diagnose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// lag is one way in which the status has fallen behind.
type lag struct {
	message string
	// hold is how long a working controller might take to catch up, beyond a sync.
	hold     time.Duration
	probedAt time.Time
}

func (l lag) needs() snapshot.Source {
	if l.probedAt.IsZero() {
		return snapshot.Pods | snapshot.TargetScale
	}
	return snapshot.Pods | snapshot.TargetScale | snapshot.PodSamples
}

// findLag returns the first lag that nothing excuses, and the earliest that its wait may count from.
func findLag(v *facts) (behind lag, waitingSince time.Time, found bool) {
	for _, test := range [...]func(*facts) (lag, bool){lagsSpec, lagsScale, lagsRepair, lagsSamples, lagsDecision} {
		behind, found = test(v)
		if !found {
			continue
		}
		// Any write of the status shows that the controller lives, and starts the wait anew.
		waitingSince = times.Latest(v.StatusChanged(), v.HPA.SpecWritten.Time())
		if behind.hold > 0 {
			waitingSince = times.Latest(waitingSince, v.PodsChanged()).Add(behind.hold)
		}
		if !waitingSince.After(v.Now.Add(time.Second)) {
			return behind, waitingSince, true
		}
	}
	return lag{}, time.Time{}, false
}

func lagsSpec(v *facts) (lag, bool) {
	seen, written := v.Status.ObservedGeneration, v.HPA.Generation
	if seen > 0 && seen < written && !v.Status.Able.Failed(explain.FailedGetScale) {
		message := fmt.Sprintf("The spec is at generation %d and the controller last saw generation %d.", written, seen)
		return lag{message: message}, true
	}
	i := slices.IndexFunc(v.Metrics, func(m explain.Metric) bool { return m.Outdated })
	if i < 0 {
		return lag{}, false
	}
	message := "The spec asks for %s and the status still answers an earlier list of metrics."
	return lag{message: fmt.Sprintf(message, v.Metrics[i].Label())}, true
}

func lagsScale(v *facts) (lag, bool) {
	if v.TargetState != snapshot.TargetReadable || v.Status.Able.False() || v.ProbedBefore(v.StatusChanged()) {
		return lag{}, false
	}
	behind, set := lag{probedAt: v.Target.ReadAt}, v.Target.Scale.Spec
	switch {
	case set > v.HPA.Max || set > 0 && set < v.HPA.Min:
		behind.message = fmt.Sprintf("%s has %s, outside the HPA's range of %d to %d, and the controller has not "+
			"corrected it.", v.TargetName(), prose.Count(set, "replica"), v.HPA.Min, v.HPA.Max)
	case set != v.Status.Current:
		behind.message = fmt.Sprintf("%s has %s and the status still says %d.",
			v.TargetName(), prose.Count(set, "replica"), v.Status.Current)
	}
	return behind, behind.message != ""
}

var blamedPod = regexp.MustCompile(`missing request for .* of Pod (\S+)`)

// lagsRepair finds a complaint about something that is plainly no longer so.
func lagsRepair(v *facts) (lag, bool) {
	if v.ControllerMissesTarget() && v.TargetState == snapshot.TargetReadable {
		message := v.TargetName() + " exists and the status still says that it is not found."
		return lag{message: message, probedAt: v.Target.ReadAt}, true
	}
	if !v.RealPods || !v.Complains("FailedGetResourceMetric") {
		return lag{}, false
	}
	name := prose.Extract(blamedPod, v.Status.Active.Message)
	if name == "" || slices.ContainsFunc(v.Pods, func(p snapshot.SelectedPod) bool { return p.Name == name }) {
		return lag{}, false
	}
	return lag{message: "The status still complains of pod " + name + ", which is gone."}, true
}

// nextProposals is what a sync would make of a metric now, under both extremes of the controller's readiness
// flags. A resource needs samples that were read after the status and the pods last changed.
func nextProposals(v *facts, calculator explain.Calculator, m *explain.Metric) (both [2]explain.Proposal, ok bool) {
	switch {
	case !m.Value.Known:
		return both, false
	case !m.PerPod():
		both[0], ok = calculator.FromStatus(m)
		return [2]explain.Proposal{both[0], both[0]}, ok && !v.IsInvalid(m) && v.Target.Scale.Status == v.Wanted
	case !m.FromSamples() || v.Samples == nil || !v.RealPods:
		return both, false
	case v.Samples.At.Before(times.Latest(v.StatusChanged(), v.PodsChanged())):
		return both, false
	}
	if both[0], ok = calculator.FromSamples(m.Metric); ok {
		calculator.Flags.CPUInitialization, calculator.Flags.ReadinessDelay = 0, 0
		both[1], ok = calculator.FromSamples(m.Metric)
	}
	return both, ok
}

// lagsSamples finds live samples far from the status's value, where that changes the count.
func lagsSamples(v *facts) (lag, bool) {
	for i := range v.Metrics {
		m := &v.Metrics[i]
		if !m.FromSamples() {
			continue
		}
		live, ok := nextProposals(v, v.Calculator(0), m)
		if !ok || matchesStatus(v, m, &live[0]) || matchesStatus(v, m, &live[1]) {
			continue
		}
		message := fmt.Sprintf("The HPA still shows %s. The pods are now at %s, which asks for %s.",
			v.DescribeLoad(m), m.Plain(live[0].Value), prose.Count(live[0].Replicas, "replica"))
		return lag{message: message, probedAt: v.Samples.At}, true
	}
	return lag{}, false
}

func matchesStatus(v *facts, m *explain.Metric, live *explain.Proposal) bool {
	const shareOfValue, shareOfTarget = 0.25, 0.2
	noise := max(shareOfValue*max(live.Value, m.Value.Value), shareOfTarget*m.Target)
	sameCount := m.Proposal != nil && max(m.Proposal.Replicas, v.HPA.Min) == max(live.Replicas, v.HPA.Min)
	return sameCount || math.Abs(live.Value-m.Value.Value) <= noise
}

// lagsDecision finds a step that is overdue even with a wider tolerance and a longer window than the defaults.
func lagsDecision(v *facts) (lag, bool) {
	const toleranceMargin, windowMargin = 0.2, 12
	working := v.Status.Active.True() && v.Status.Able.True()
	if !v.RealPods || !working || v.Status.Desired != v.Wanted || v.Wanted == 0 {
		return lag{}, false
	}
	calculator, behind := v.Calculator(toleranceMargin), lag{}
	var least, most int32 // the largest proposal lies between these
	for i := range v.Metrics {
		next, ok := nextProposals(v, calculator, &v.Metrics[i])
		if !ok {
			most = math.MaxInt32
			continue
		}
		least = max(least, min(next[0].Replicas, next[1].Replicas))
		most = max(most, next[0].Replicas, next[1].Replicas)
		if v.Metrics[i].FromSamples() {
			behind.probedAt = v.Samples.At
		}
	}
	nearest := max(least, min(most, v.Wanted))
	goal := max(v.HPA.Min, min(nearest, v.HPA.Max))
	rules := replicas.Up(v.HPA)
	if goal < v.Wanted {
		rules = replicas.Down(v.HPA)
	}
	step := rules.Step(v.Wanted, goal)
	if step == v.Wanted {
		return lag{}, false
	}
	behind.hold = rules.LongestPeriod() + rules.Window
	if rules.WindowIsFlag {
		behind.hold *= windowMargin
	}
	behind.message = fmt.Sprintf("The metrics call for a step from %d to %s, which no window or policy holds back, "+
		"and the controller has not taken it.", v.Wanted, prose.Count(step, "replica"))
	return behind, true
}
