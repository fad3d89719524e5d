package view

import "time"

// tick is a round moment on a chart's time axis.
type tick struct {
	// Share is its place, from 0 at the left to 1 at the right.
	Share float64
	Label string
}

// ticks returns at most so many.
func ticks(from, to time.Time, most int) []tick {
	const day = 24 * time.Hour
	span, stride := to.Sub(from), 7*day
	for _, shorter := range []time.Duration{2 * day, day, 12 * time.Hour, 6 * time.Hour, 3 * time.Hour, time.Hour,
		30 * time.Minute, 10 * time.Minute, 5 * time.Minute} {
		if span <= shorter*time.Duration(most) {
			stride = shorter
		}
	}
	var all []tick
	for at := from.Add(stride - 1).Truncate(stride); at.Before(to); at = at.Add(stride) {
		layout := "15:04"
		if at.Equal(at.Truncate(day)) {
			layout = "Mon 2"
		}
		all = append(all, tick{float64(at.Sub(from)) / float64(span), at.UTC().Format(layout)})
	}
	return all
}
