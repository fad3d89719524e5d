package trend

import (
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

const (
	// drainsWithin is how soon a backlog has to be down to its target, at its pace, to need no more pods.
	drainsWithin = 30 * time.Minute
	// A younger descent, or one of fewer falls, could be noise.
	trustedAge   = 2 * time.Minute
	trustedFalls = 3
	// keptFalls keeps the pace a recent one.
	keptFalls = 8
	// leastFall is a share of the total. greatestRebound is the share of
	// its gain that a descent may give back, since work keeps arriving.
	leastFall, greatestRebound = 0.01, 0.25
)

// backlogs follows the custom and external metrics of an HPA that is above their targets, by their index.
type backlogs map[int]*backlog

// backlog is a total that has been above its goal without a break.
type backlog struct {
	// goal is the total that the present pods are meant to carry.
	goal float64
	descent
	// brokenAt is the lowest that a trusted descent got before it turned, or 0. The next has to get further.
	brokenAt float64
}

// descent is the way from a peak to the lowest value since.
type descent struct {
	peak  mark
	began time.Time
	// falls holds the latest, oldest first.
	falls []mark
}

// mark is a total at one moment.
type mark struct {
	at    time.Time
	total float64
}

func (all *backlogs) record(update snapshot.Update, previousWrite, now time.Time) {
	for i := range update.HPA.Metrics {
		total, goal, known := totalIn(update.After, update.HPA.Metrics, i)
		switch {
		case !known:
			continue
		case total <= goal:
			delete(*all, i)
			continue
		case *all == nil:
			*all = backlogs{}
		}
		if (*all)[i] == nil {
			before, _, _ := totalIn(update.Before, update.HPA.Metrics, i)
			(*all)[i] = &backlog{descent: descent{peak: mark{previousWrite, before}}}
		}
		(*all)[i].goal = goal
		(*all)[i].observe(mark{now, total})
	}
}

// totalIn returns what a status gives for the custom or external metric at an index, and its target, for all pods.
func totalIn(status *snapshot.Status, metrics []snapshot.Metric, i int) (total, goal float64, known bool) {
	m, read := &metrics[i], explain.ValueIn(status, metrics, i, 0)
	if m.FromSamples() || !read.Known {
		return 0, 0, false
	}
	value := read.Value
	if m.Goal == snapshot.AverageValue {
		pods := float64(status.Current)
		return value * pods, m.Target * pods, true
	}
	return value, m.Target, true
}

func (b *backlog) observe(next mark) {
	low := b.lowest().total
	switch {
	case next.total > low+greatestRebound*(b.peak.total-low):
		if b.hasLasted(next.at) && b.isOnPace() {
			b.brokenAt = low
		}
		b.descent = descent{peak: next}
	case next.total < (1-leastFall)*low:
		if len(b.falls) == 0 {
			b.began = next.at
		}
		b.falls = append(newest(b.falls, keptFalls-1), next)
	}
}

func (d *descent) lowest() mark {
	if len(d.falls) == 0 {
		return d.peak
	}
	return d.falls[len(d.falls)-1]
}

func (d *descent) hasLasted(now time.Time) bool {
	return len(d.falls) >= trustedFalls && now.Sub(d.began) >= trustedAge
}

// overdueAt is when the descent has missed a few of its usual falls. Some sources report only once a minute,
// but a one-shot run waits for just a sync.
func (d *descent) overdueAt(oneShot bool) time.Time {
	least, most := 10*time.Second, 3*time.Minute
	if oneShot {
		least, most = oneSync, oneSync
	}
	last := d.lowest().at
	usualGap := last.Sub(d.peak.at)
	if gaps := len(d.falls) - 1; gaps > 0 {
		usualGap = last.Sub(d.falls[0].at) / time.Duration(gaps)
	}
	return last.Add(min(max(missedTurns*usualGap, least), most))
}

// isOnPace gives a single fall, which has no pace yet, the benefit of the doubt.
func (b *backlog) isOnPace() bool {
	if len(b.falls) == 0 || b.brokenAt > 0 && b.lowest().total >= b.brokenAt {
		return false
	}
	first, last := b.falls[0], b.lowest()
	fallen, took := first.total-last.total, last.at.Sub(first.at)
	return (last.total-b.goal)*took.Seconds() <= fallen*drainsWithin.Seconds()
}

// judge returns the backlogs that drain in time, and whether another may yet turn out to.
// A one-shot run cannot wait for a descent to last.
func (all backlogs) judge(oneShot bool, now time.Time) (draining []int, undecided bool) {
	for i, b := range all {
		switch {
		case !b.isOnPace() || !now.Before(b.overdueAt(oneShot)):
		case b.hasLasted(now) || oneShot && len(b.falls) >= trustedFalls:
			draining = append(draining, i)
		default:
			undecided = true
		}
	}
	return draining, undecided
}

func (all backlogs) timers(oneShot bool) (timers []time.Time) {
	for _, b := range all {
		timers = append(timers, b.overdueAt(oneShot), b.began.Add(trustedAge))
	}
	return timers
}
