// Package history says when a problem shows and when it clears, and keeps each autoscaler's timeline.
// It keeps a bounded amount for each autoscaler, and has no clock of its own.
package history

import (
	"time"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// oneSync is a little over the controller's usual round.
const oneSync = 20 * time.Second

// Options is what the histories of one cluster share.
type Options struct {
	// Grace is how long a problem must last before it shows.
	Grace time.Duration
	// OneShot means that someone waits for the answer, and the watch ends soon.
	OneShot bool
}

// History remembers one autoscaler. It outlives an HPA that KEDA deletes and makes again.
type History struct {
	options  Options
	episodes []*episode
	timeline timeline
}

// New starts the history of an HPA.
func New(options Options, now time.Time) *History {
	return &History{options: options, timeline: timeline{since: eventTime(now)}}
}

// Add takes in one change that a watch saw.
func (h *History) Add(update snapshot.Update, now time.Time) {
	if update.After == nil {
		h.timeline.writers = update.Rivals
		return
	}
	h.timeline.record(update, now)
}

// Decided takes in an HPA's evidence, and the decision that was made of it, which may be nil.
func (h *History) Decided(e *snapshot.Evidence, decision *report.Decision) {
	h.timeline.watch(&e.HPA.Status)
	h.timeline.recall(e)
	h.timeline.noteSettings(e.HPA, e.Now)
	h.timeline.explain(e.HPA.Status.LastScale, decision)
}

// Timers lists when a problem may show or clear though nothing happens.
func (h *History) Timers(now time.Time) (timers []time.Time) {
	for _, e := range h.episodes {
		timers = append(timers, e.timers(h.options, now)...)
	}
	return timers
}

// Pause takes a blind spell, in which nothing was seen to last or to end, out of each grace period.
func (h *History) Pause(blind time.Duration) {
	for _, e := range h.episodes {
		e.pause(blind)
	}
}
