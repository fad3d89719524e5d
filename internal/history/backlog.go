package history

import (
	"time"

	"hpa-doctor/internal/snapshot"
)

// backlogs follows the Object and External metrics of an HPA that is above their targets, by their index.
type backlogs map[int]*backlog

// backlog is a total's present descent, from its peak to its lowest value since.
type backlog struct {
	peak, low float64
	falls     int
	// began and fell are the times of the first and the latest fall.
	began, fell time.Time
	// lastScale is when the HPA had last scaled as the descent began.
	lastScale time.Time
}

func (all *backlogs) record(step snapshot.Step, now time.Time) {
	readings := step.After.Readings
	for i := range step.HPA.Metrics {
		m := &step.HPA.Metrics[i]
		if m.PerPod() || i >= len(readings) || readings[i].MetricID != m.MetricID {
			continue
		}
		total := readings[i].For(m.Goal).Value
		if total <= m.Target {
			delete(*all, i)
			continue
		}
		if m.Goal == snapshot.AverageValue {
			total *= float64(step.After.Current)
		}
		if *all == nil {
			*all = backlogs{}
		}
		if (*all)[i] == nil {
			(*all)[i] = &backlog{}
		}
		(*all)[i].observe(total, step.After.LastScale.Time(), now)
	}
}

// observe lets a descent give back a quarter of what it has gained, since work keeps arriving.
func (b *backlog) observe(total float64, lastScale, now time.Time) {
	const leastFall, greatestRebound = 0.01, 0.25
	switch {
	case total > b.low+greatestRebound*(b.peak-b.low):
		*b = backlog{peak: total, low: total}
	case total < (1-leastFall)*b.low:
		if b.falls == 0 {
			b.began, b.lastScale = now, lastScale
		}
		b.low, b.falls, b.fell = total, b.falls+1, now
	}
}

// keepsFalling trusts a young descent only just after a rescale. Later it could be noise, and would clear an alert.
func (b *backlog) keepsFalling(grace time.Duration, now time.Time) bool {
	const enoughFalls = 3
	switch {
	case b.falls == 0 || now.Sub(b.fell) >= grace:
		return false
	case now.Sub(b.began) < grace:
		return b.began.Sub(b.lastScale) < grace
	}
	return b.falls >= enoughFalls
}

func (all backlogs) draining(grace time.Duration, now time.Time) (indexes []int) {
	for i, b := range all {
		if b.keepsFalling(grace, now) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
