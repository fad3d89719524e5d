// Package trend follows what takes time to show: usage, backlogs, reversals and the controller's pace.
// It keeps a bounded amount for each autoscaler, and has no clock of its own.
package trend

import (
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// oneSync is a little over the controller's usual round.
const oneSync = 20 * time.Second

// Trends is what watching an HPA has shown so far.
type Trends struct {
	Usage
	// Fight and Flap are nil unless one is going on.
	Fight, Flap *Run
	// Draining lists, by index, the metrics that are a backlog which keeps falling.
	Draining []int
	// MayYetDrain means that it takes more syncs to tell whether the others do.
	MayYetDrain bool
	Controller  ControllerActivity
}

// Options is what the records of one cluster share.
type Options struct {
	Grace time.Duration
	// OneShot means that someone waits for the answer, and the watch ends soon.
	OneShot bool
}

// Record follows one autoscaler. It outlives an HPA that KEDA deletes and makes again.
type Record struct {
	options    Options
	controller *Controller
	// since is when the watch began, and lastWrite when it last saw the status change.
	since, lastWrite time.Time

	reversals reversals
	backlogs  backlogs
	usage     usageRecord
}

// New starts the record of one of a controller's HPAs.
func New(options Options, controller *Controller, now time.Time) *Record {
	return &Record{options: options, controller: controller, since: now}
}

// Add takes in one change that a watch saw.
func (r *Record) Add(update snapshot.Update, now time.Time) {
	if update.After == nil {
		r.reversals.rivals = update.Rivals
		return
	}
	if r.lastWrite.IsZero() {
		r.reversals.start(update.Before)
	}
	r.controller.record(update, r.lastWrite, now)
	r.reversals.record(update, r.options.Grace, now)
	r.backlogs.record(update, now)
	r.lastWrite = now
}

// Observe takes in the evidence before a diagnosis, and returns what checks may know of the record.
func (r *Record) Observe(v *explain.View) Trends {
	return Trends{
		Usage:       r.usage.observe(v.Evidence),
		Fight:       r.reversals.fight.ongoing(v.Now),
		Flap:        r.reversals.flap.ongoing(v.Now),
		Draining:    r.backlogs.draining(r.options, v.Now),
		MayYetDrain: v.Now.Before(r.trendKnownAt()),
		Controller:  r.controller.activityAt(v.Now),
	}
}

// Timers lists when a trend may change though nothing happens.
func (r *Record) Timers() []time.Time {
	timers := []time.Time{r.trendKnownAt()}
	for _, b := range r.backlogs {
		timers = append(timers, b.fell.Add(r.options.Grace), b.began.Add(r.options.Grace))
	}
	return timers
}

// Forget drops what needs an unbroken watch.
func (r *Record) Forget() {
	r.reversals.forgetCount()
	r.backlogs = nil
}

func newest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
