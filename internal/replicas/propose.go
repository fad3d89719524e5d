// Package replicas is a second opinion: it works out what the HPA controller
// should propose and decide, under the controller's default flags.
package replicas

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/snapshot"
)

// The defaults of controller flags, which cannot be read from the cluster.
const (
	defaultTolerance      = 0.1
	cpuInitialization     = 5 * time.Minute
	initialReadinessDelay = 30 * time.Second
)

// Tolerance is how far the ratio of value to target may stray from 1 without scaling.
type Tolerance struct{ Down, Up float64 }

// ToleranceOf returns an HPA's tolerance. A side that the HPA leaves to the controller's flag is widened by margin.
func ToleranceOf(hpa *snapshot.HPA, margin float64) Tolerance {
	tolerance := Tolerance{defaultTolerance + margin, defaultTolerance + margin}
	if b := hpa.Behavior; b != nil {
		if b.ScaleDown != nil && b.ScaleDown.Tolerance != nil {
			tolerance.Down = b.ScaleDown.Tolerance.AsApproximateFloat64()
		}
		if b.ScaleUp != nil && b.ScaleUp.Tolerance != nil {
			tolerance.Up = b.ScaleUp.Tolerance.AsApproximateFloat64()
		}
	}
	return tolerance
}

func (t Tolerance) covers(ratio float64) bool { return 1-t.Down <= ratio && ratio <= 1+t.Up }

// Calculator holds what the calculation needs besides a metric's values.
type Calculator struct {
	Now       time.Time
	Pods      []snapshot.SelectedPod
	Scale     snapshot.Scale
	Tolerance Tolerance
	// PodLevel means that the controller honours pod-level requests.
	PodLevel bool
	// TrustStartingPods counts the CPU of pods that are starting, as other readiness flags would.
	TrustStartingPods bool
}

// Proposal is what one metric asks for.
type Proposal struct {
	// Value is what the status should show, in the unit of the metric's target.
	Value    float64
	Replicas int32
}

// usage is one pod's value of a metric, and the start of the window that it covers.
type usage struct {
	amount      float64
	windowStart time.Time
}

// FromSamples works a resource metric out from pod samples. It fails where the controller would.
func (c Calculator) FromSamples(m *snapshot.Metric, samples *snapshot.Samples) (Proposal, bool) {
	return c.perPod(m, func(pod *snapshot.Pod, _ float64) (usage, bool) {
		sample := samples.Of(pod.Name)
		if sample == nil {
			return usage{}, false
		}
		amount, ok := sample.Usage(m.Name, m.Container)
		return usage{amount, sample.Taken.Time().Add(-sample.Window)}, ok
	})
}

// FromStatus works a metric out from the value that the controller reported. For
// a per-pod metric it assumes that every running pod had a sample.
func (c Calculator) FromStatus(m *snapshot.Metric, value float64) (Proposal, bool) {
	if m.Target <= 0 || m.Goal == snapshot.NoGoal {
		return Proposal{}, false
	}
	ratio := value / m.Target
	switch {
	case m.PerPod():
		return c.perPod(m, func(pod *snapshot.Pod, request float64) (usage, bool) {
			amount := value
			if m.Goal == snapshot.Utilization {
				amount = value * request / 100
			}
			return usage{amount, c.Now}, pod.Phase == corev1.PodRunning && (pod.Ready || pod.Unready.Reason == "")
		})
	case m.Goal == snapshot.AverageValue:
		return Proposal{value, c.scaled(ratio, int(c.Scale.Status), c.Scale.Status)}, c.Scale.Status > 0
	case c.Scale.Spec == 0:
		return Proposal{value, roundUp(ratio)}, true
	}
	ready := 0
	for _, pod := range c.Pods {
		if pod.Phase == corev1.PodRunning && pod.Ready {
			ready++
		}
	}
	return Proposal{value, c.scaled(ratio, ready, c.Scale.Spec)}, len(c.Pods) > 0
}

func (c Calculator) scaled(ratio float64, pods int, unchanged int32) int32 {
	if c.Tolerance.covers(ratio) {
		return unchanged
	}
	return roundUp(ratio * float64(pods))
}

func roundUp(replicas float64) int32 { return int32(max(0, min(math.Ceil(replicas), math.MaxInt32))) }

// group sums a class of pods.
type group struct {
	pods           int
	usage, request float64
}

func (g group) plus(other group) group {
	return group{g.pods + other.pods, g.usage + other.usage, g.request + other.request}
}

// value is the group's utilization in whole percent, or its mean in whole thousandths.
func (g group) value(goal snapshot.Goal) float64 {
	const roundingSlack = 1e-6 // the controller works in integers
	if goal == snapshot.Utilization {
		return math.Floor(100*g.usage/g.request + roundingSlack)
	}
	return math.Floor(g.usage/float64(g.pods) + roundingSlack)
}

func (c Calculator) perPod(m *snapshot.Metric, usageOf func(pod *snapshot.Pod, request float64) (usage, bool)) (Proposal, bool) {
	var counted, unready, missing group
	for _, selected := range c.Pods {
		pod, one := selected.Pod, group{pods: 1}
		if m.Goal == snapshot.Utilization {
			var requested bool
			if one.request, requested = Request(pod, m, c.PodLevel); !requested {
				return Proposal{}, false
			}
		}
		switch used, sampled := usageOf(pod, one.request); {
		case pod.DeleteBy != 0 || pod.Phase == corev1.PodFailed:
		case pod.Phase == corev1.PodPending:
			unready = unready.plus(one)
		case !sampled:
			missing = missing.plus(one)
		case m.FromSamples() && m.Name == snapshot.CPU && !c.TrustStartingPods && c.starting(pod, used):
			unready = unready.plus(one)
		default:
			one.usage = used.amount
			counted = counted.plus(one)
		}
	}
	if counted.pods == 0 || m.Target <= 0 || m.Goal == snapshot.Utilization && counted.request == 0 {
		return Proposal{}, false
	}
	value := counted.value(m.Goal)
	return Proposal{value, c.dampen(m, value/m.Target, counted, unready, missing)}, true
}

// starting reports whether a pod's CPU use may be that of its start-up.
func (c Calculator) starting(pod *snapshot.Pod, used usage) bool {
	started, changed := pod.Started.Time(), pod.ReadyChanged.Time()
	switch {
	case started.IsZero() || changed.IsZero():
		return true
	case c.Now.Sub(started) < cpuInitialization:
		return !pod.Ready || used.windowStart.Before(changed)
	}
	return NeverReady(pod)
}

// NeverReady reports whether an unready pod has been so since its start, by the controller's rule.
func NeverReady(pod *snapshot.Pod) bool {
	return !pod.Ready && (pod.Started == 0 || pod.ReadyChanged.Time().Before(pod.Started.Time().Add(initialReadinessDelay)))
}

// dampen assumes of the pods without a usable sample whatever argues against scaling.
func (c Calculator) dampen(m *snapshot.Metric, ratio float64, counted, unready, missing group) int32 {
	current, all := c.Scale.Spec, counted
	switch {
	case missing.pods == 0 && (unready.pods == 0 || ratio <= 1):
		return c.scaled(ratio, counted.pods, current)
	case ratio > 1:
		all = all.plus(missing).plus(unready)
	case ratio < 1 && m.Goal == snapshot.Utilization:
		missing.usage = missing.request * max(100, m.Target) / 100
		all = all.plus(missing)
	case ratio < 1:
		missing.usage = float64(missing.pods) * m.Target
		all = all.plus(missing)
	}
	damped := all.value(m.Goal) / m.Target
	proposal := c.scaled(damped, all.pods, current)
	if (ratio < 1) != (damped < 1) || damped < 1 && proposal > current || damped > 1 && proposal < current {
		return current
	}
	return proposal
}
