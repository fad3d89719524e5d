package trend

import (
	"time"

	"hpa-doctor/internal/snapshot"
)

// backlogs follows the custom and external metrics of an HPA that is above their targets, by their index.
type backlogs map[int]*backlog

// backlog is a total's present descent, from its peak to its lowest value since.
type backlog struct {
	peak, low float64
	falls     int
	// began and fell are the times of the first and the latest fall.
	began, fell time.Time
}

func (all *backlogs) record(update snapshot.Update, now time.Time) {
	for i := range update.HPA.Metrics {
		m := &update.HPA.Metrics[i]
		total, above, known := totalIn(update.After, i, m)
		switch {
		case !known:
			continue
		case !above:
			delete(*all, i)
			continue
		case *all == nil:
			*all = backlogs{}
		}
		if (*all)[i] == nil {
			before, _, _ := totalIn(update.Before, i, m)
			(*all)[i] = &backlog{peak: before, low: before}
		}
		(*all)[i].observe(total, now)
	}
}

// totalIn returns what a status gives for the custom or external metric at an index, and whether that is above target.
func totalIn(status *snapshot.Status, i int, m *snapshot.Metric) (total float64, above, known bool) {
	if m.FromSamples() || i >= len(status.Readings) || status.Readings[i].MetricID != m.MetricID {
		return 0, false, false
	}
	value := status.Readings[i].For(m.Goal).Value
	if m.Goal == snapshot.AverageValue {
		return value * float64(status.Current), value > m.Target, true
	}
	return value, value > m.Target, true
}

// observe lets a descent give back a quarter of what it has gained, since work keeps arriving.
func (b *backlog) observe(total float64, now time.Time) {
	const leastFall, greatestRebound = 0.01, 0.25
	switch {
	case total > b.low+greatestRebound*(b.peak-b.low):
		*b = backlog{peak: total, low: total}
	case total < (1-leastFall)*b.low:
		if b.falls == 0 {
			b.began = now
		}
		b.low, b.falls, b.fell = total, b.falls+1, now
	}
}

// keepsFalling does not trust a young descent, which could be noise and would clear an alert.
func (b *backlog) keepsFalling(options Options, now time.Time) bool {
	const enoughFalls = 3
	hasLasted := options.OneShot || now.Sub(b.began) >= options.Grace
	return b.falls >= enoughFalls && hasLasted && now.Sub(b.fell) < options.Grace
}

func (all backlogs) draining(options Options, now time.Time) (indexes []int) {
	for i, b := range all {
		if b.keepsFalling(options, now) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// trendKnownAt is when the backlogs may be taken to stand, unless one falls again.
// A one-shot run waits for just a sync, and does so from its start too.
func (r *Record) trendKnownAt() time.Time {
	var last time.Time
	for _, b := range r.backlogs {
		if b.fell.After(last) {
			last = b.fell
		}
	}
	if !r.options.OneShot {
		return last.Add(r.options.Grace)
	}
	if r.lastWrite.IsZero() {
		last = r.since
	}
	return last.Add(min(r.options.Grace, oneSync))
}
