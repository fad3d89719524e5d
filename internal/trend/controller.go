package trend

import (
	"regexp"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// ControllerActivity is what the statuses of all HPAs together show of the controller.
type ControllerActivity struct {
	HPAs int
	// RoundLimit is how long a round of all HPAs may take.
	RoundLimit time.Duration
	// Silence is nil unless the fleet's values have stopped.
	Silence *Silence
	// LastWrite is when it last wrote any status.
	LastWrite time.Time
	// LastQuickRound is when it last came back to an HPA well within RoundLimit.
	LastQuickRound time.Time
	// SlowRound is how long a round has been seen to take, or zero if that is within RoundLimit.
	SlowRound time.Duration
	// TimedOut is the group of a metrics API whose calls have timed out since the last quick round, or "".
	TimedOut string
}

// Controller remembers what the statuses of all HPAs together show of the HPA controller.
type Controller struct {
	activity ControllerActivity
	// slowRoundAt is when activity.SlowRound was measured.
	slowRoundAt time.Time
	pulses      pulses
}

// NewController returns the record of a controller that has not been seen at work.
func NewController(grace time.Duration) *Controller {
	return &Controller{
		activity: ControllerActivity{RoundLimit: RoundLimit(grace)},
		pulses:   pulses{steady: map[*pulse]struct{}{}},
	}
}

// RoundLimit is the grace period. With next to none it is two usual syncs, since a status always waits for the next.
func RoundLimit(grace time.Duration) time.Duration {
	const nextToNone, twoSyncs = time.Second, 35 * time.Second
	if grace < nextToNone {
		return twoSyncs
	}
	return grace
}

// Listen notes whether the fleet is silent now, and reports whether that has changed, which concerns every HPA.
func (c *Controller) Listen(now time.Time) (changed bool) {
	wasSilent := c.activity.Silence != nil
	if wasSilent && c.activity.Silence.Since.Equal(c.activity.LastWrite) { // only a write ends it
		return false
	}
	c.activity.Silence = c.pulses.silenceAfter(c.activity.LastWrite, now)
	return wasSilent != (c.activity.Silence != nil)
}

// SetHPAs notes how many HPAs the controller is known to have.
func (c *Controller) SetHPAs(hpas int) { c.activity.HPAs = hpas }

// Wrote notes a write that a timestamp proves.
func (c *Controller) Wrote(at time.Time) {
	if at.After(c.activity.LastWrite) {
		c.activity.LastWrite = at
	}
}

// record measures rounds. The controller's queue is first in, first out, so the gap between two writes of one
// status is at least a round. After a rescale it is just one: the next sync always has something to write.
func (c *Controller) record(update snapshot.Update, previousWrite, now time.Time) {
	c.Wrote(now)
	if group := timedOutAPI(update); group != "" {
		c.activity.TimedOut = group
	}
	switch gap := now.Sub(previousWrite); {
	case previousWrite.IsZero() || gap <= 0:
	case gap <= c.activity.RoundLimit*2/3:
		c.activity.LastQuickRound, c.activity.SlowRound, c.activity.TimedOut = now, 0, ""
	case gap <= c.activity.RoundLimit:
		c.activity.SlowRound = 0
	case explain.Change(update.Before) != 0:
		c.activity.SlowRound, c.slowRoundAt = gap, now
	}
}

var timeoutMessage = regexp.MustCompile(`(?i)timeout|timed out|deadline exceeded|in the time allotted`)

// timedOutAPI returns the group of the metrics API that a status blames for a timeout, or "".
func timedOutAPI(update snapshot.Update) string {
	active := update.After.Active
	if !active.False() || !timeoutMessage.MatchString(active.Message) {
		return ""
	}
	for i := range update.HPA.Metrics {
		if m := &update.HPA.Metrics[i]; active.Reason == "FailedGet"+string(m.Type)+"Metric" {
			return m.API().Group()
		}
	}
	return ""
}

func (c *Controller) activityAt(now time.Time) ControllerActivity {
	const trustedFor = 30 * time.Minute
	activity := c.activity
	if now.Sub(c.slowRoundAt) > max(trustedFor, 2*activity.SlowRound) {
		activity.SlowRound = 0
	}
	return activity
}
