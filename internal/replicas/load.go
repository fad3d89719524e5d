package replicas

import (
	"math"

	"hpa-doctor/internal/snapshot"
)

// Load is what one sync finds of one metric. Amounts are in thousandths, as in snapshot.Metric.
type Load struct {
	// Total is the sum over the Ready pods, or the value of an Object or External metric.
	Total float64
	// Ready pods are in Total. Starting pods are pending, or their CPU is still that of their start.
	// Missing pods run and have no sample.
	Ready, Starting, Missing Group
	// Strays counts the samples of pods that are gone, which the controller does not throw away. They are
	// in Total unless the target is a Utilization, for which they have no request.
	Strays int32
	// Failed means that the metric could not be read.
	Failed bool
}

// Group is one class of pods.
type Group struct {
	Pods int32
	// Request is their sum. Only a Utilization target needs it.
	Request float64
}

// Plus joins two groups.
func (g Group) Plus(other Group) Group { return Group{g.Pods + other.Pods, g.Request + other.Request} }

// Alike returns a group of pods that each have one request.
func Alike(pods int32, request float64) Group { return Group{pods, float64(pods) * request} }

// Shared returns a total that so many ready pods share, while others start. Each pod has the same request.
func Shared(total, request float64, ready, starting int32) Load {
	return Load{Total: total, Ready: Alike(ready, request), Starting: Alike(starting, request)}
}

// Value is the metric as the HPA's status shows it, in the unit of its target.
func (l *Load) Value(m *snapshot.Metric, scale snapshot.Scale) float64 {
	switch {
	case m.PerPod():
		return l.Sampled().value(m.Goal, l.Total)
	case m.Goal == snapshot.AverageValue:
		return math.Ceil(l.Total / float64(scale.Status))
	}
	return l.Total
}

// Sampled is the group that Total is shared by.
func (l *Load) Sampled() Group { return Group{l.Ready.Pods + l.Strays, l.Ready.Request} }

// value is in whole percent or whole thousandths, since the controller works in integers.
func (g Group) value(goal snapshot.Goal, total float64) float64 {
	if goal == snapshot.Utilization {
		return math.Trunc(total * 100 / g.Request)
	}
	return math.Trunc(total / float64(g.Pods))
}

// TotalAt returns what the group uses when the metric has a value.
func (g Group) TotalAt(m *snapshot.Metric, value float64) float64 {
	if m.Goal == snapshot.Utilization {
		return g.Request * value / 100
	}
	return float64(g.Pods) * value
}

// Propose returns the count that one metric asks for. It fails where the controller would.
func Propose(m *snapshot.Metric, load *Load, scale snapshot.Scale, tolerance Tolerance) (replicas int32, ok bool) {
	switch {
	case load.Failed || m.Target <= 0 || m.Goal == snapshot.NoGoal:
		return 0, false
	case m.Goal == snapshot.Utilization && load.Ready.Request == 0:
		return 0, false
	case m.Goal == snapshot.Utilization || m.PerPod():
		return proposeFromPods(m, load, scale.Spec, tolerance), load.Ready.Pods > 0
	case m.Goal == snapshot.AverageValue:
		if tolerance.Covers(load.Total / (m.Target * float64(scale.Status))) {
			return scale.Status, true
		}
		return RoundUp(load.Total / m.Target), true
	}
	switch ratio := load.Total / m.Target; {
	case scale.Spec == 0:
		return RoundUp(ratio), true
	case tolerance.Covers(ratio):
		return scale.Spec, true
	default:
		return RoundUp(ratio * float64(load.Ready.Pods)), true
	}
}

// proposeFromPods assumes of the pods without a usable sample whatever argues against scaling.
func proposeFromPods(m *snapshot.Metric, load *Load, current int32, tolerance Tolerance) int32 {
	pods, total := load.Sampled(), load.Total
	ratio := pods.value(m.Goal, total) / m.Target
	switch {
	case ratio > 1:
		pods = pods.Plus(load.Missing).Plus(load.Starting)
	case ratio < 1 && load.Missing.Pods > 0:
		pods, total = pods.Plus(load.Missing), total+load.Missing.TotalAt(m, FullValue(m))
	}
	if pods.Pods == load.Sampled().Pods {
		if tolerance.Covers(ratio) {
			return current
		}
		return RoundUp(ratio * float64(load.Ready.Pods))
	}
	damped := pods.value(m.Goal, total) / m.Target
	replicas := RoundUp(damped * float64(pods.Pods))
	reverses := (ratio < 1) != (damped < 1)
	goesAgainstRatio := damped < 1 && replicas > current || damped > 1 && replicas < current
	if tolerance.Covers(damped) || reverses || goesAgainstRatio {
		return current
	}
	return replicas
}

// FullValue is what a pod with no sample is taken to use on the way down.
func FullValue(m *snapshot.Metric) float64 {
	if m.Goal == snapshot.Utilization {
		return max(100, m.Target)
	}
	return m.Target
}

// RoundUp turns a need into a count of replicas.
func RoundUp(replicas float64) int32 { return int32(max(0, min(math.Ceil(replicas), math.MaxInt32))) }
