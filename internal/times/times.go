// Package times picks among times, of which any may be zero for unknown.
package times

import (
	"slices"
	"time"
)

// Earliest ignores zero times.
func Earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if first.IsZero() || !t.IsZero() && t.Before(first) {
			first = t
		}
	}
	return first
}

// Latest is zero only if all are.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
