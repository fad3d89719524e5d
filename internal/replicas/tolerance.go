package replicas

import (
	"math"

	"hpa-doctor/internal/snapshot"
)

// defaultTolerance is the default of a controller flag.
const defaultTolerance = 0.1

// Tolerance is how far the ratio of value to target may stray from 1 without scaling.
type Tolerance struct {
	Down, Up float64
	// ByDistance compares as controllers before 1.33 did, where floating point puts a ratio of just 1.1 outside.
	ByDistance bool
}

// ToleranceOf returns an HPA's tolerance. A side that the HPA leaves to the controller's flag is widened by margin.
func ToleranceOf(hpa *snapshot.HPA, margin float64) Tolerance {
	tolerance := Tolerance{Down: defaultTolerance + margin, Up: defaultTolerance + margin}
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

func (t Tolerance) edges() (low, high float64) { return 1 - t.Down, 1 + t.Up }

// Covers reports whether a ratio of value to target leaves the count alone.
func (t Tolerance) Covers(ratio float64) bool {
	if t.ByDistance {
		return math.Abs(1-ratio) <= t.Up
	}
	low, high := t.edges()
	return low <= ratio && ratio <= high
}

// ToleranceOf returns an HPA's tolerance under the flags.
func (f Flags) ToleranceOf(hpa *snapshot.HPA) Tolerance {
	tolerance := ToleranceOf(hpa, f.Tolerance-defaultTolerance)
	tolerance.ByDistance = !f.since(33)
	return tolerance
}
