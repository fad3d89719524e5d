package demand

import "hpa-doctor/internal/tune/record"

// bounds holds the least and the most that a load can have been at each step.
// They differ while pods come and go, since no series says at which second a pod began to serve.
type bounds struct{ least, most record.Series }

func newBounds(steps int) bounds { return bounds{record.Unknown(steps), record.Unknown(steps)} }

// set lets the upper bound win: a peak that never was would hold a replay up for a whole window.
func (b bounds) set(i int, least, most float64) {
	b.least[i], b.most[i] = float32(max(0, min(least, most))), float32(max(0, most))
}

// steadiest returns a load within the bounds that moves only as far as they force it to.
// It is the mean of one pass forwards and one backwards.
func (b bounds) steadiest() record.Series {
	load := make(record.Series, len(b.least))
	for _, direction := range [...]int{1, -1} {
		var last float32
		follows := false
		for n := range load {
			i := n
			if direction < 0 {
				i = len(load) - 1 - n
			}
			if !follows {
				last = (b.least[i] + b.most[i]) / 2
			}
			last = max(b.least[i], min(last, b.most[i])) // NaN where the bounds are unknown
			load[i] += last / 2
			_, follows = b.least.At(i)
		}
	}
	return load
}
