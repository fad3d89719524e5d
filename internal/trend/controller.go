package trend

import (
	"regexp"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// ControllerActivity is what the statuses of all HPAs together show of the controller.
type ControllerActivity struct {
	HPAs int
	// LastWrite is when it last wrote any status.
	LastWrite time.Time
	// LastQuickRound is when it last came back to an HPA well within the grace period.
	LastQuickRound time.Time
	// SlowRound is how long a round has been seen to take, or zero if that is within the grace period.
	SlowRound time.Duration
	// TimedOut is the group of a metrics API whose calls have timed out since the last quick round, or "".
	TimedOut string
}

// Controller remembers what the statuses of all HPAs together show of the HPA controller.
type Controller struct {
	grace    time.Duration
	activity ControllerActivity
	// slowRoundAt is when activity.SlowRound was measured.
	slowRoundAt time.Time
}

// NewController returns the record of a controller that has not been seen at work.
func NewController(grace time.Duration) *Controller { return &Controller{grace: grace} }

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
	case gap <= c.grace*2/3:
		c.activity.LastQuickRound, c.activity.SlowRound, c.activity.TimedOut = now, 0, ""
	case gap <= c.grace:
		c.activity.SlowRound = 0
	case replicas.Rescaled(update.Before):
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
	const trustedGracePeriods = 15
	activity := c.activity
	if now.Sub(c.slowRoundAt) > trustedGracePeriods*c.grace {
		activity.SlowRound = 0
	}
	return activity
}
