// Package replicas is the HPA controller's calculation, under its default flags: what each
// metric asks for, and what windows, policies and bounds make of that.
package replicas

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Calculator holds what the calculation needs besides a metric's value.
type Calculator struct {
	Now   time.Time
	Scale snapshot.Scale
	Pods  []snapshot.SelectedPod
	// AssumePods stands in for Pods where they are not known: each replica is then one pod, ready and measured.
	AssumePods bool
	// Samples tells FromStatus which pods have a sample. Without it, every running pod is taken to have one.
	Samples   *snapshot.Samples
	NewPods   NewPods
	Tolerance Tolerance
	// PodLevel means that the controller honours pod-level requests.
	PodLevel bool
}

// Proposal is what one metric asks for, and why.
type Proposal struct {
	// Value is the metric as the status shows it, in the unit of its target.
	Value float64
	// Total is the value before the controller shared it out, for an Object or External AverageValue.
	Total float64
	// Share is the ratio to the target times the counted pods: the need before tolerance and rounding.
	Share    float64
	Replicas int32
	// IfMeasured is what it would ask for if every pod were ready and like the counted ones.
	IfMeasured int32
	// Hold is Load, Tolerance or UnmeasuredPods. It explains a proposal that is the present count.
	Hold report.Hold
	// GrowsAbove and ShrinksBelow are the nearest ratios past which it asks for more or fewer than the present count.
	GrowsAbove, ShrinksBelow report.Optional[float64]

	Counted int
	// Unready and Missing are the pods that have no usable value. Ignored ones have failed or are being deleted.
	Unready, Missing, Ignored []*snapshot.Pod
}

// FromStatus works a metric out from the value that the controller reported. It fails where the controller would.
func (c Calculator) FromStatus(m *snapshot.Metric, value float64) (Proposal, bool) {
	switch {
	case m.Target <= 0 || m.Goal == snapshot.NoGoal:
		return Proposal{}, false
	case m.PerPod():
		return c.perPod(m, report.Some(value))
	case m.Goal == snapshot.AverageValue:
		return c.dividedByPods(m, value), c.Scale.Status > 0
	}
	return c.multipliedByPods(m, value), c.AssumePods || len(c.Pods) > 0 || c.Scale.Spec == 0
}

// FromSamples works a resource metric out from pod samples alone, as the next sync would.
func (c Calculator) FromSamples(m *snapshot.Metric, samples *snapshot.Samples) (Proposal, bool) {
	c.Samples, c.AssumePods = samples, false
	return c.perPod(m, report.Optional[float64]{})
}

// dividedByPods is for a total whose target is an amount for each replica.
func (c Calculator) dividedByPods(m *snapshot.Metric, average float64) Proposal {
	pods := max(1, c.Scale.Status)
	total := totalBehind(average, float64(pods))
	p := Proposal{Value: average, Total: total, Share: total / m.Target, Counted: int(pods)}
	c.roundUnlessTolerated(&p, total/(m.Target*float64(pods)), pods)
	return p
}

// totalBehind undoes the controller's division, which rounds up to a thousandth. Of the totals
// that give this average it takes the roundest: 16.667 for each of three pods is 50, not 50.001.
func totalBehind(average, pods float64) float64 {
	most := average * pods
	for _, unit := range [...]float64{1000, 100, 10} {
		if round := math.Floor(most/unit) * unit; round > most-pods {
			return round
		}
	}
	return most
}

// multipliedByPods is for a value whose ratio to the target scales the ready pods.
func (c Calculator) multipliedByPods(m *snapshot.Metric, value float64) Proposal {
	ratio, current := value/m.Target, c.Scale.Spec
	p := Proposal{Value: value, Share: ratio, Hold: report.HeldByLoad}
	if current == 0 {
		p.Replicas, p.IfMeasured, p.GrowsAbove = roundUp(ratio), roundUp(ratio), report.Some(0.0)
		return p
	}
	for _, pod := range c.Pods {
		switch {
		case pod.Phase == corev1.PodRunning && pod.Ready:
			p.Counted++
		case pod.Live():
			p.Unready = append(p.Unready, pod.Pod)
		}
	}
	if c.AssumePods {
		p.Counted, p.Unready = int(current), nil
	}
	p.Share = ratio * float64(p.Counted)
	c.roundUnlessTolerated(&p, ratio, current)
	c.compareWithAllMeasured(&p, ratio, max(p.Counted, min(p.Counted+len(p.Unready), int(current))))
	return p
}

// roundUnlessTolerated is the plain case, in which a ratio within the tolerance asks for a count that is given.
func (c Calculator) roundUnlessTolerated(p *Proposal, ratio float64, tolerated int32) {
	p.Replicas, p.Hold = roundUp(p.Share), report.HeldByLoad
	if c.Tolerance.Covers(ratio) && p.Replicas != tolerated {
		p.Replicas, p.Hold = tolerated, report.HeldByTolerance
	}
	p.IfMeasured = p.Replicas
	if p.Counted > 0 {
		p.GrowsAbove, p.ShrinksBelow = c.turningPoints(ratio, p.Counted, tolerated)
	}
}

// turningPoints finds where the proposal leaves the present count. With more or fewer pods counted than
// replicas, it does so on both sides of the tolerance, and the point on the ratio's own side is the one to tell.
func (c Calculator) turningPoints(ratio float64, pods int, tolerated int32) (up, down report.Optional[float64]) {
	current := c.Scale.Spec
	low, high := c.Tolerance.edges()
	grows, shrinks := float64(current)/float64(pods), float64(current-1)/float64(pods)
	switch {
	case tolerated > current:
		grows = min(grows, low)
	case max(grows, ratio) >= low:
		grows = max(grows, high)
	}
	switch {
	case tolerated < current:
		shrinks = max(shrinks, high)
	case min(shrinks, ratio) <= high:
		shrinks = min(shrinks, low)
	}
	return possibleRatio(grows), possibleRatio(shrinks)
}

func possibleRatio(ratio float64) report.Optional[float64] {
	if ratio >= 0 && !math.IsInf(ratio, 0) {
		return report.Some(ratio)
	}
	return report.Optional[float64]{}
}

// compareWithAllMeasured notes what the pods that were not counted have cost.
func (c Calculator) compareWithAllMeasured(p *Proposal, ratio float64, all int) {
	if all == p.Counted {
		return
	}
	needed := roundUp(ratio * float64(all))
	switch {
	case needed == p.Replicas:
		p.IfMeasured, p.Hold = needed, report.HeldByLoad
	case c.Tolerance.Covers(ratio):
		p.IfMeasured, p.Hold = p.Replicas, report.HeldByTolerance
	default:
		p.IfMeasured, p.Hold = needed, report.HeldByUnmeasuredPods
	}
}

func roundUp(replicas float64) int32 { return int32(max(0, min(math.Ceil(replicas), math.MaxInt32))) }
