package record

import (
	"math"
	"slices"
	"time"
)

// Grid is evenly spaced moments.
type Grid struct {
	Start time.Time
	Step  time.Duration
	Len   int
}

// NewGrid covers a span with multiples of the step, which servers cache, and some enforce.
func NewGrid(from, to time.Time, step time.Duration) Grid {
	seconds := int64(step / time.Second)
	first, last := from.Unix()/seconds, (to.Unix()+seconds-1)/seconds
	return Grid{time.Unix(first*seconds, 0).UTC(), step, int(last-first) + 1}
}

// Time returns the moment of an index.
func (g Grid) Time(i int) time.Time { return g.Start.Add(time.Duration(i) * g.Step) }

// Position is a moment's index, with a fraction. It may lie outside the grid.
func (g Grid) Position(t time.Time) float64 { return float64(t.Sub(g.Start)) / float64(g.Step) }

// Index is the index that is nearest to a moment. It may lie outside the grid.
func (g Grid) Index(t time.Time) int { return int(math.Round(g.Position(t))) }

// Steps is how many steps it takes to cover a duration.
func (g Grid) Steps(d time.Duration) int { return int((d + g.Step - 1) / g.Step) }

// Series has a value for each moment of a grid, and NaN where it is unknown. A nil Series is unknown throughout.
type Series []float32

// Unknown returns a series of n unknown values.
func Unknown(n int) Series { return slices.Repeat(Series{float32(math.NaN())}, n) }

// At returns a value, and whether it is known. Any index will do.
func (s Series) At(i int) (float64, bool) {
	if i < 0 || i >= len(s) || math.IsNaN(float64(s[i])) {
		return 0, false
	}
	return float64(s[i]), true
}

// Or returns a value, or the fallback where it is unknown.
func (s Series) Or(i int, fallback float64) float64 {
	if value, known := s.At(i); known {
		return value
	}
	return fallback
}

// Known returns the values that are known, in their order.
func (s Series) Known() []float64 {
	var values []float64
	for i := range s {
		if value, known := s.At(i); known {
			values = append(values, value)
		}
	}
	return values
}

// Extent returns the first and the last index with a known value.
func (s Series) Extent() (first, last int, found bool) {
	for i := range s {
		if _, known := s.At(i); known {
			if !found {
				first, found = i, true
			}
			last = i
		}
	}
	return first, last, found
}

// Range returns the least and the greatest known value from one index to another, both included.
func (s Series) Range(from, to int) (least, most float64, found bool) {
	for i := max(from, 0); i <= min(to, len(s)-1); i++ {
		switch value, known := s.At(i); {
		case !known:
		case !found:
			least, most, found = value, value, true
		default:
			least, most = min(least, value), max(most, value)
		}
	}
	return least, most, found
}

// Bridged returns a copy in which each gap of at most so many steps has the value from before it.
func (s Series) Bridged(steps int) Series {
	bridged, last := slices.Clone(s), -1
	for i := range s {
		if _, known := s.At(i); !known {
			continue
		}
		if last >= 0 && i-last-1 <= steps {
			for j := last + 1; j < i; j++ {
				bridged[j] = s[last]
			}
		}
		last = i
	}
	return bridged
}

// Quantile returns the value below which a share of the values lie, or 0 if there are none.
func Quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[int(math.Round(share*float64(len(sorted)-1)))]
}
