package replicas

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// The defaults of controller flags, which cannot be read from the cluster.
const (
	cpuInitialization     = 5 * time.Minute
	initialReadinessDelay = 30 * time.Second
)

// NewPods says what to assume of pods that have just started. Their first samples come between two probes.
type NewPods uint8

// The assumptions.
const (
	NewPodsAsSampled NewPods = iota
	// NewPodsCounted also counts the CPU of pods that are not ready, as other readiness flags would.
	NewPodsCounted
	NewPodsUnmeasured
)

// group sums a class of pods. Under a target that is no utilization, each pod's weight is 1.
type group struct {
	pods int
	// usage over weight is the metric's value.
	usage, weight float64
}

func (g group) plus(other group) group {
	return group{g.pods + other.pods, g.usage + other.usage, g.weight + other.weight}
}

// value is in whole percent or whole thousandths, since the controller works in integers.
func (g group) value() float64 {
	const roundingSlack = 1e-6
	return math.Floor(g.usage/g.weight + roundingSlack)
}

// at returns the group as if its pods all had one value.
func (g group) at(value float64) group { return group{g.pods, value * g.weight, g.weight} }

type groups struct{ counted, unready, missing group }

// perPod works out a metric that has a value for each pod. A reported value overrules the samples' amounts.
func (c Calculator) perPod(m *snapshot.Metric, reported report.Optional[float64]) (Proposal, bool) {
	var p Proposal
	pods, ok := c.sortPods(m, reported.Known, &p)
	if !ok || pods.counted.weight == 0 || m.Target <= 0 {
		return Proposal{}, false
	}
	if reported.Known && pods.counted.value() != reported.Value {
		pods.counted = pods.counted.at(reported.Value)
	}
	p.Value, p.Counted = pods.counted.value(), pods.counted.pods
	ratio := p.Value / m.Target
	p.Share = ratio * float64(p.Counted)
	c.roundUnlessTolerated(&p, ratio, c.Scale.Spec)
	if pods.missing.pods+pods.unready.pods > 0 {
		c.dampen(&p, m, pods)
	}
	return p, true
}

// sortPods classes the pods as the controller does, and lists in p those that it does not count.
func (c Calculator) sortPods(m *snapshot.Metric, reported bool, p *Proposal) (pods groups, ok bool) {
	if c.AssumePods {
		return groups{counted: group{pods: int(c.Scale.Spec), weight: float64(c.Scale.Spec)}}, true
	}
	for _, selected := range c.Pods {
		pod, one := selected.Pod, group{pods: 1, weight: 1}
		if m.Goal == snapshot.Utilization {
			request, requested := Request(pod, m, c.PodLevel)
			if !requested {
				return groups{}, false
			}
			one.weight = request / 100
		}
		used := c.usageOf(pod, m, reported)
		switch {
		case pod.DeleteBy != 0 || pod.Phase == corev1.PodFailed:
			p.Ignored = append(p.Ignored, pod)
		case pod.Phase == corev1.PodPending, used.measured && c.isStartupCPU(pod, m, used):
			pods.unready, p.Unready = pods.unready.plus(one), append(p.Unready, pod)
		case !used.measured:
			pods.missing, p.Missing = pods.missing.plus(one), append(p.Missing, pod)
		default:
			one.usage = used.amount
			pods.counted = pods.counted.plus(one)
		}
	}
	return pods, true
}

// usage is one pod's value of a metric, and the start of the window that it covers.
type usage struct {
	measured    bool
	amount      float64
	windowStart time.Time
}

// usageOf takes a pod's sample. Behind a reported value, it assumes one where the samples cannot tell.
func (c Calculator) usageOf(pod *snapshot.Pod, m *snapshot.Metric, reported bool) usage {
	if reported {
		changed := max(pod.Created, pod.ReadyChanged).Time()
		isNew := c.Now.Sub(changed) < cpuInitialization
		predatesSamples := m.FromSamples() && c.Samples != nil && changed.Add(time.Second).Before(c.Samples.At)
		switch {
		case isNew && c.NewPods == NewPodsUnmeasured:
			return usage{}
		case isNew && c.NewPods == NewPodsCounted, !predatesSamples:
			running := pod.Phase == corev1.PodRunning && (pod.Ready || pod.Unready.Reason == "")
			return usage{measured: running, windowStart: c.Now}
		}
	}
	sample := c.Samples.Of(pod.Name)
	if sample == nil {
		return usage{}
	}
	amount, measured := sample.Usage(m.Name, m.Container)
	return usage{measured, amount, sample.Taken.Time().Add(-sample.Window)}
}

// isStartupCPU reports whether the controller distrusts a pod's usage as that of its start.
func (c Calculator) isStartupCPU(pod *snapshot.Pod, m *snapshot.Metric, used usage) bool {
	started, changed := pod.Started.Time(), pod.ReadyChanged.Time()
	switch {
	case !m.Measures(snapshot.CPU) || c.NewPods == NewPodsCounted:
		return false
	case started.IsZero() || changed.IsZero():
		return true
	case c.Now.Sub(started) < cpuInitialization:
		return !pod.Ready || used.windowStart.Before(changed)
	}
	return NeverReady(pod)
}

// NeverReady reports whether an unready pod has been so since its start, by the controller's rule.
func NeverReady(pod *snapshot.Pod) bool {
	settled := pod.Started.Time().Add(initialReadinessDelay)
	return !pod.Ready && (pod.Started == 0 || pod.ReadyChanged.Time().Before(settled))
}

// FullValue is what a pod with no sample is taken to use on the way down.
func FullValue(m *snapshot.Metric) float64 {
	if m.Goal == snapshot.Utilization {
		return max(100, m.Target)
	}
	return m.Target
}

// dampen assumes of the pods without a usable sample whatever argues against scaling.
func (c Calculator) dampen(p *Proposal, m *snapshot.Metric, pods groups) {
	ratio, current := p.Value/m.Target, c.Scale.Spec
	goingUp := pods.counted.plus(pods.missing).plus(pods.unready)
	goingDown := pods.counted.plus(pods.missing.at(FullValue(m)))

	low, high := c.Tolerance.edges()
	// With more pods counted than replicas it may grow below the target, where unready pods play no part.
	if pods.missing.pods > 0 || p.GrowsAbove.Value >= 1 {
		grows := max(high, float64(current)/float64(goingUp.pods))
		p.GrowsAbove = possibleRatio(grows * goingUp.weight / pods.counted.weight)
	}
	shrinks := min(low, float64(current-1)/float64(goingDown.pods))
	assumed := pods.missing.weight * FullValue(m) / m.Target
	p.ShrinksBelow = possibleRatio((shrinks*goingDown.weight - assumed) / pods.counted.weight)

	all := goingDown
	if ratio > 1 {
		all = goingUp
	}
	if all.pods == p.Counted {
		return // on the way down, unready pods are simply left out
	}
	damped := all.value() / m.Target
	p.Replicas = roundUp(damped * float64(all.pods))
	reverses := ratio == 1 || (ratio < 1) != (damped < 1)
	overshoots := damped < 1 && p.Replicas > current || damped > 1 && p.Replicas < current
	if c.Tolerance.Covers(damped) || reverses || overshoots {
		p.Replicas = current
	}
	c.compareWithAllMeasured(p, ratio, all.pods)
}
