package trend

import (
	"math"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// Feedback is a rise of the count during a rollout, with no metric above its target.
type Feedback struct {
	Baseline
	// FirstStep is the count that the HPA went to from the baseline.
	FirstStep int32
	// Adoptions is how often the HPA has left the baseline for the number of pods that exist.
	// It is 0 for a metric that is multiplied by the pods, whose value has then stayed level.
	Adoptions int
	// Gradual means that a step was too small for its relief to show, had the pods shared a growing load.
	Gradual bool
}

// feedbackRecord follows the steps up that an HPA makes during a rollout with no metric above its target.
// Its methods may be called on nil.
type feedbackRecord struct {
	Feedback
	// lastStep tells a new step from the status of the last one.
	lastStep  snapshot.Stamp
	lastValue float64
}

// next returns the record after the evidence, or nil if there is no feedback to follow.
func (r *feedbackRecord) next(v *explain.View) *feedbackRecord {
	status := v.Status
	steps := scalesUp(status) && (r == nil || status.LastScale != r.lastStep)
	switch {
	case r == nil && !steps:
		return nil
	case !v.PodsKnown():
		return r
	case !hasRevisions(v.Pods) || anyAboveTarget(v):
		return nil
	case steps:
		return r.stepped(v)
	case r.isOver(v):
		return nil
	}
	return r
}

func (r *feedbackRecord) stepped(v *explain.View) *feedbackRecord {
	step, ok := driverOf(v)
	if !ok {
		return nil
	}
	adopts := !step.Metric.UsesPods()
	if r == nil || *step.Metric != *r.Metric || !adopts && !r.isLevel(step.Value) {
		r = &feedbackRecord{Feedback: Feedback{Baseline: step, FirstStep: v.Status.Desired}}
	}
	if adopts && step.Replicas <= r.Replicas {
		r.Adoptions++
	}
	const tellingStep = 1.125
	if float64(v.Status.Desired) < tellingStep*float64(step.Replicas) && !v.Status.Limited.True() {
		r.Gradual = true
	}
	r.lastStep, r.lastValue = v.Status.LastScale, step.Value
	return r
}

// isOver reports whether the count is back, or the added pods have relieved the metric, as with real load.
func (r *feedbackRecord) isOver(v *explain.View) bool {
	status := v.Status
	if status.Desired <= r.Replicas {
		const nextAdoption = 2 * time.Minute
		return v.Now.Sub(status.LastScale.Time()) > nextAdoption
	}
	if r.Adoptions > 0 || r.Metric.Measures(snapshot.Memory) { // memory dips whenever pods start
		return false
	}
	const relieved = 0.95
	m, ok := inStatus(v, r.Metric)
	return ok && m.Value.Value < relieved*r.lastValue
}

// ongoing returns the feedback unless a change of load may explain the count.
func (r *feedbackRecord) ongoing(v *explain.View) *Feedback {
	if r == nil {
		return nil
	}
	m, ok := inStatus(v, r.Metric)
	if !ok {
		return nil
	}
	const risen = 1.03
	steady := r.isLevel(m.Value.Value) && m.Value.Value <= risen*r.lastValue
	if r.Adoptions == 0 && !steady {
		return nil
	}
	return new(r.Feedback)
}

func (r *feedbackRecord) isLevel(value float64) bool {
	return math.Abs(value-r.Value) <= levelBand*r.Value
}

// hasRevisions reports whether the target's pods have more than one owner, as in a rolling update or a canary.
func hasRevisions(pods []snapshot.SelectedPod) bool {
	var first *snapshot.Pod
	for _, pod := range pods {
		switch {
		case !pod.Own || !pod.Live():
		case first == nil:
			first = pod.Pod
		case pod.Owner != first.Owner:
			return true
		}
	}
	return false
}

func anyAboveTarget(v *explain.View) bool {
	return slices.ContainsFunc(v.Metrics, func(m explain.Metric) bool {
		return v.IsUsable(&m) && m.IsHigh(m.Value.Value)
	})
}

// driverOf finds the metric through which extra pods can have caused the step in the status. It reads
// the status alone, since the pods and the scale have already changed.
func driverOf(v *explain.View) (driver Baseline, found bool) {
	from, to := float64(v.Status.Current), float64(v.Status.Desired)
	for i := range v.Metrics {
		m := &v.Metrics[i]
		if !v.IsUsable(m) {
			continue
		}
		value := m.Value.Value
		candidate := Baseline{Metric: m.Metric, Value: value, Replicas: v.Status.Current}
		ratio := value / m.Target
		// Within the tolerance, a total that is divided by the pods proposes however many exist.
		leastTotal := (value - 1) * to // the average was rounded up
		if !m.UsesPods() && value >= m.Low && leastTotal < from*m.Target {
			return candidate, true
		}
		// Below it, the other metrics multiply their ratio by all the pods.
		if m.UsesPods() && value < m.Low && (!found || ratio > driver.Value/driver.Metric.Target) {
			driver, found = candidate, true
		}
	}
	return driver, found
}
