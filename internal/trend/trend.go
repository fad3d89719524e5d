// Package trend follows what takes time to show: usage, backlogs, reversals and the controller's pace.
// It keeps a bounded amount for each autoscaler, and has no clock of its own.
package trend

import (
	"cmp"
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
	// Draining lists, by index, the metrics that are a backlog which will soon be down to its target.
	Draining []int
	// MayYetDrain means that it takes more syncs to tell whether the others do.
	MayYetDrain bool
	Controller  ControllerActivity
}

// Options is what the records of one cluster share.
type Options struct {
	// Grace bounds how long a one-shot run waits.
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
	pulse     pulse
}

// New starts the record of one of a controller's HPAs.
func New(options Options, controller *Controller, now time.Time) *Record {
	return &Record{options: options, controller: controller, since: now, pulse: pulse{fleet: &controller.pulses}}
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
	r.reversals.record(update, now)
	r.backlogs.record(update, cmp.Or(r.lastWrite, r.since), now)
	r.pulse.record(update, r.lastWrite, now)
	r.lastWrite = now
}

// Observe takes in the evidence before a diagnosis, and returns what checks may know of the record.
func (r *Record) Observe(v *explain.View) Trends {
	draining, undecided := r.backlogs.judge(r.options.OneShot, v.Now)
	return Trends{
		Usage:       r.usage.observe(v),
		Fight:       r.fight(v),
		Flap:        r.reversals.flap.ongoing(v.Now),
		Draining:    draining,
		MayYetDrain: undecided || v.Now.Before(r.firstSyncDue()),
		Controller:  r.controller.activityAt(v.Now),
	}
}

// fight prefers what the watch saw. The events tell of the time before it.
func (r *Record) fight(v *explain.View) *Run {
	if seen := r.reversals.fight.ongoing(v.Now); seen != nil || r.reversals.sawZero {
		return seen
	}
	return fightInEvents(v, r.since)
}

// firstSyncDue is how long a one-shot run waits for a first sign of a descent. It is zero once a sync has come.
func (r *Record) firstSyncDue() time.Time {
	if !r.options.OneShot || !r.lastWrite.IsZero() {
		return time.Time{}
	}
	return r.since.Add(min(r.options.Grace, oneSync))
}

// Timers lists when a trend may change though nothing happens.
func (r *Record) Timers() []time.Time {
	return append(r.backlogs.timers(r.options.OneShot), r.firstSyncDue())
}

// Interrupt is for any blind spell, in which the controller's silence was not seen.
func (r *Record) Interrupt() { r.pulse.forget() }

// Forget drops what needs an unbroken watch.
func (r *Record) Forget() {
	r.reversals.forgetCount()
	r.backlogs = nil
}

// Close is for an autoscaler that is gone.
func (r *Record) Close() { r.pulse.forget() }

func newest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
