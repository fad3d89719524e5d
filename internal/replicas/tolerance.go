package replicas

import (
	"math"

	"hpa-doctor/internal/snapshot"
)

// Tolerance is how far the ratio of value to target may stray from 1 without scaling.
type Tolerance struct {
	Down, Up float64
	// ByDistance compares as controllers before 1.33 did, where floating point puts a ratio of just 1.1 outside.
	ByDistance bool
}

// ToleranceOf returns an HPA's own tolerance, or the flag's on a side where it sets none.
func (f Flags) ToleranceOf(hpa *snapshot.HPA) Tolerance {
	tolerance := Tolerance{Down: f.Tolerance, Up: f.Tolerance, ByDistance: !f.since(33)}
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

// Edges returns the lowest and the highest value that leave the count alone under a target.
func (t Tolerance) Edges(target float64) (low, high float64) {
	return target * (1 - t.Down), target * (1 + t.Up)
}

// Covers reports whether a ratio of value to target leaves the count alone.
func (t Tolerance) Covers(ratio float64) bool {
	if t.ByDistance {
		return math.Abs(1-ratio) <= t.Up
	}
	low, high := t.Edges(1)
	return low <= ratio && ratio <= high
}
