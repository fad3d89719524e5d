// Package history is hpa-doctor's only memory: how long each finding has lasted, how each
// HPA has scaled of late, and how the controller keeps up. It keeps a bounded amount for
// each autoscaler, and has no clock of its own.
package history

import (
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// oneSync is a little over the controller's usual round.
const oneSync = 20 * time.Second

// Options is what the histories of one cluster share.
type Options struct {
	// Grace is how long a problem must last before it shows. The windows of observation scale with it.
	Grace time.Duration
	// OneShot means that someone waits for the answer, and the watch ends soon.
	OneShot bool
}

// History remembers one autoscaler. It outlives an HPA that KEDA deletes and makes again.
type History struct {
	options    Options
	controller *Controller

	episodes      []*episode
	statusChanged time.Time
	reversals     reversals
	behavior      behavior
	backlogs      backlogs
	timeline      timeline
	// until is when the last decision expected a window or a policy to let go.
	until time.Time
}

// New starts the history of one of a controller's HPAs.
func New(options Options, controller *Controller, now time.Time) *History {
	return &History{
		options: options, controller: controller,
		behavior: behavior{rescalesSince: now}, timeline: timeline{since: eventTime(now)},
	}
}

// Record takes in one change that a watch saw.
func (h *History) Record(step snapshot.Step, now time.Time) {
	if step.After == nil {
		h.reversals.rivals, h.timeline.writers = step.Rivals, step.Rivals
		return
	}
	if h.statusChanged.IsZero() {
		h.reversals.start(step.Before)
	}
	h.controller.record(step, h.statusChanged, now)
	h.reversals.record(step, h.options.Grace, now)
	h.behavior.record(step, now)
	h.backlogs.record(step, now)
	h.timeline.record(step, now)
	h.statusChanged = now
}

// ownRescale reports whether a change of the status is that of a sync which wrote another count.
func ownRescale(step snapshot.Step) bool {
	return step.After.LastScale != step.Before.LastScale && step.After.Desired != step.After.Current
}

// Past returns what checks may know of the history.
func (h *History) Past(now time.Time) snapshot.Past {
	return snapshot.Past{
		StatusChanged: h.statusChanged,
		Fight:         h.reversals.fight.ongoing(now),
		Flap:          h.reversals.flap.ongoing(now),
		Proposals:     h.behavior.proposals,
		Rescales:      h.behavior.rescales,
		RescalesSince: h.behavior.rescalesSince,
		Draining:      h.backlogs.draining(h.options, now),
		MayYetDrain:   now.Before(h.trendKnownAt()),
		Controller:    h.controller.activityAt(now),
	}
}

// Decided takes in the decision that was made of an HPA's status, which may be nil.
func (h *History) Decided(hpa *snapshot.HPA, decision *report.Decision, now time.Time) {
	h.behavior.proposed(decision, now)
	h.timeline.explain(hpa.Status.LastScale, decision)
	h.until = time.Time{}
	if decision != nil && decision.Until != nil {
		h.until = *decision.Until
	}
}

// Due returns when to diagnose the HPA again even if nothing changes: as a timer
// runs out, and now and then for what ages without an event, such as an overdue step.
func (h *History) Due(now time.Time) time.Time {
	grace := h.options.Grace
	due := now.Add(max(2*grace, time.Second))
	consider := func(timers ...time.Time) {
		for _, timer := range timers {
			if timer.After(now) && timer.Before(due) {
				due = timer
			}
		}
	}
	consider(h.until.Add(replicas.ReleaseSlack), h.trendKnownAt())
	for _, b := range h.backlogs {
		consider(b.fell.Add(grace), b.began.Add(grace))
	}
	for _, e := range h.episodes {
		consider(e.timers(h.options, now)...)
	}
	return due
}

// Resume is for the end of a blind spell, during which nothing was seen to last or to end. A short one only
// pauses each grace period: the watches catch up, and a cluster that blinks often must still get its pages.
func (h *History) Resume(blind time.Duration, now time.Time) {
	const shortGracePeriods = 5
	for _, e := range h.episodes {
		e.pause(blind)
	}
	if blind <= shortGracePeriods*h.options.Grace {
		return
	}
	h.forgetPending()
	h.reversals.forgetCount()
	h.behavior, h.backlogs = behavior{rescalesSince: now}, nil
}
