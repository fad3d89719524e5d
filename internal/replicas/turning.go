package replicas

import (
	"math"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/snapshot"
)

// TurningPoints are the nearest ratios of value to target past which a metric asks for more or fewer pods
// than the present count. One is unknown where no value would do that.
type TurningPoints struct{ GrowsAbove, ShrinksBelow optional.Value[float64] }

// TurningPointsOf solves Propose for the value, with the pods as they are.
func TurningPointsOf(m *snapshot.Metric, load *Load, scale snapshot.Scale, tolerance Tolerance) TurningPoints {
	ratio := load.Value(m, scale) / m.Target
	switch {
	case !m.UsesPods():
		return plainTurningPoints(ratio, scale.Status, scale.Status, scale.Spec, tolerance)
	case !m.PerPod() && scale.Spec == 0:
		return TurningPoints{GrowsAbove: optional.Some(0.0)}
	case load.Ready.Pods == 0:
		return TurningPoints{}
	}
	points := plainTurningPoints(ratio, load.Ready.Pods, scale.Spec, scale.Spec, tolerance)
	if m.PerPod() && load.Missing.Pods+load.Starting.Pods > 0 {
		points.dampen(m, load, scale.Spec, tolerance)
	}
	return points
}

// plainTurningPoints is for a ratio that multiplies so many pods, and within the tolerance asks for a given count.
// With more or fewer pods than replicas, the proposal leaves the present count on both sides of the tolerance,
// and the point on the ratio's own side is the one to tell.
func plainTurningPoints(ratio float64, pods, tolerated, current int32, tolerance Tolerance) TurningPoints {
	low, high := tolerance.Edges(1)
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
	return TurningPoints{possibleRatio(grows), possibleRatio(shrinks)}
}

// dampen moves the points by what the controller assumes of pods without a usable sample.
func (p *TurningPoints) dampen(m *snapshot.Metric, load *Load, current int32, tolerance Tolerance) {
	low, high := tolerance.Edges(m.Target)
	onTarget := load.Ready.TotalAt(m, m.Target)
	goingDown := load.Ready.Plus(load.Missing)
	goingUp := goingDown.Plus(load.Starting)
	// With more pods counted than replicas it may grow below the target, where starting pods play no part.
	if load.Missing.Pods > 0 || p.GrowsAbove.Value >= 1 {
		grows := max(high, m.Target*float64(current)/float64(goingUp.Pods))
		p.GrowsAbove = possibleRatio(goingUp.TotalAt(m, grows) / onTarget)
	}
	shrinks := min(low, m.Target*float64(current-1)/float64(goingDown.Pods))
	assumed := load.Missing.TotalAt(m, FullValue(m))
	p.ShrinksBelow = possibleRatio((goingDown.TotalAt(m, shrinks) - assumed) / onTarget)
}

func possibleRatio(ratio float64) optional.Value[float64] {
	if ratio >= 0 && !math.IsInf(ratio, 0) {
		return optional.Some(ratio)
	}
	return optional.Value[float64]{}
}
