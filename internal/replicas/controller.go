// Package replicas is a model of the HPA controller that can be stepped: its flags, what each metric
// proposes, and what windows, policies and bounds make of that.
package replicas

import (
	"time"

	"hpa-doctor/internal/snapshot"
)

// The condition reasons in which the controller says what it made of its proposal.
const (
	ScaleUpStabilized   = "ScaleUpStabilized"
	ScaleDownStabilized = "ScaleDownStabilized"
	TooManyReplicas     = "TooManyReplicas"
	TooFewReplicas      = "TooFewReplicas"
	ScaleUpLimit        = "ScaleUpLimit"
	ScaleDownLimit      = "ScaleDownLimit"
)

// Controller plays the HPA controller for one HPA. It remembers its proposals and its steps.
// Its clock is a time.Duration from any origin, and must not run backwards.
type Controller struct {
	flags     Flags
	hpa       *snapshot.HPA
	tolerance Tolerance
	up, down  Rules

	started bool
	// lowest holds negated proposals, so that one kind of window serves both directions.
	highest, lowest window
	added, removed  steps
}

// Outcome is what one sync did.
type Outcome struct {
	// Proposal is what the metrics ask for, and Metric the index of the first that asks for most.
	// Metric is -1 if the sync used none.
	Proposal int32
	Metric   int
	// Replicas is the count after windows, policies and bounds.
	Replicas int32
	// Window is ScaleUpStabilized or ScaleDownStabilized if a window overruled the proposal, or else "".
	Window string
	// Limit is TooManyReplicas, TooFewReplicas, ScaleUpLimit or ScaleDownLimit if that cut the step short, or else "".
	Limit string
	// Failed means that a metric had no value and the others did not ask to keep or raise the count.
	Failed bool
}

// New returns a controller that has yet to see the HPA. Only Min, Max, Metrics and Behavior matter.
func New(hpa *snapshot.HPA, flags Flags) *Controller {
	c := &Controller{flags: flags}
	c.Configure(hpa)
	return c
}

// Configure changes the HPA's spec. Earlier proposals and steps still count.
func (c *Controller) Configure(hpa *snapshot.HPA) {
	c.hpa, c.tolerance, c.up, c.down = hpa, c.flags.ToleranceOf(hpa), Up(hpa), Down(hpa)
	if c.down.WindowIsFlag {
		c.down.Window = c.flags.DownWindow
	}
}

// Sync makes one pass over the HPA, with a load for each of its metrics. The caller applies Outcome.Replicas.
// It allocates only while its memory grows to the length of the windows and periods.
func (c *Controller) Sync(now time.Duration, scale snapshot.Scale, loads []Load) Outcome {
	var out Outcome
	c.SyncInto(&out, now, scale, loads)
	return out
}

// SyncInto is Sync for a long replay, in which copying each outcome would take a tenth of the time.
func (c *Controller) SyncInto(out *Outcome, now time.Duration, scale snapshot.Scale, loads []Load) {
	current := scale.Spec
	if !c.started { // the count that it finds stands in for the proposals that it missed
		c.RememberProposal(now, current)
	}
	*out = Outcome{Metric: -1, Replicas: current}
	switch {
	case current == 0 && c.hpa.Min > 0: // scaling is disabled
	case current > c.hpa.Max || current < c.hpa.Min:
		out.Replicas = max(c.hpa.Min, min(current, c.hpa.Max))
	default:
		out.Proposal, out.Metric, out.Failed = c.propose(scale, loads)
		if !out.Failed {
			var stable int32
			stable, out.Window = c.stabilize(now, current, out.Proposal)
			out.Replicas, out.Limit = c.limit(now, current, stable)
		}
	}
	if out.Replicas != current {
		c.RememberStep(now, out.Replicas-current)
	}
}

// RememberProposal enters a proposal from before the first Sync, in place of the count that it would find.
func (c *Controller) RememberProposal(at time.Duration, replicas int32) {
	c.started = true
	c.highest.add(at, c.down.Window, replicas)
	c.lowest.add(at, c.up.Window, -replicas)
}

// RememberStep enters a change of the count, which is negative for a step down.
func (c *Controller) RememberStep(at time.Duration, change int32) {
	switch {
	case c.hpa.Behavior == nil:
	case change > 0:
		c.added.add(at, c.up.LongestPeriod(), change)
	default:
		c.removed.add(at, c.down.LongestPeriod(), change)
	}
}

func (c *Controller) propose(scale snapshot.Scale, loads []Load) (most int32, metric int, failed bool) {
	metric = -1
	for i := range c.hpa.Metrics {
		replicas, ok := Propose(&c.hpa.Metrics[i], &loads[i], scale, c.tolerance)
		switch {
		case !ok:
			failed = true
		case metric < 0 || replicas > most:
			most, metric = replicas, i
		}
	}
	return most, metric, failed && (metric < 0 || most < scale.Spec)
}

// stabilize applies the windows.
func (c *Controller) stabilize(now time.Duration, current, proposal int32) (replicas int32, reason string) {
	highest := c.highest.add(now, c.down.Window, proposal)
	lowest := -c.lowest.add(now, c.up.Window, -proposal)
	replicas = min(max(current, lowest), highest)
	if c.hpa.Behavior == nil { // the highest recent proposal applies even on the way up
		replicas = highest
	}
	switch {
	case replicas > proposal:
		return replicas, ScaleDownStabilized
	case replicas < proposal:
		return replicas, ScaleUpStabilized
	}
	return replicas, ""
}

// limit applies the policies and the bounds.
func (c *Controller) limit(now time.Duration, current, goal int32) (replicas int32, reason string) {
	switch {
	case goal > current:
		reach := c.reach(&c.up, now, current)
		if reach < c.hpa.Max && reach < goal {
			return reach, ScaleUpLimit
		}
		if goal > c.hpa.Max {
			return c.hpa.Max, TooManyReplicas
		}
	case goal < current:
		reach := c.reach(&c.down, now, current)
		if reach > c.hpa.Min && reach > goal {
			return reach, ScaleDownLimit
		}
		if goal < c.hpa.Min {
			return c.hpa.Min, TooFewReplicas
		}
	}
	return goal, ""
}

// reach is the furthest count that one direction's policies allow at a moment.
func (c *Controller) reach(r *Rules, now time.Duration, current int32) int32 {
	changeWithin := func(period time.Duration) int32 { return c.added.within(now, period) + c.removed.within(now, period) }
	return r.reach(current, changeWithin)
}
