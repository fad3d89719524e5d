package explain

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/times"
)

// releaseSlack is how long after its time a window or a policy may be seen to let go: that takes a sync.
const releaseSlack = 30 * time.Second

// direction is one way to scale, and the names that its window and its policies go by.
type direction struct {
	replicas.Rules
	// sign is 1 for up and -1 for down.
	sign                int32
	window, policy      report.Hold
	stabilized, limited string
}

func (v *View) up() direction {
	return direction{
		replicas.Up(v.HPA), 1, report.HeldByScaleUpWindow, report.HeldByScaleUpPolicy,
		replicas.ScaleUpStabilized, replicas.ScaleUpLimit,
	}
}

func (v *View) down() direction {
	return direction{
		replicas.Down(v.HPA), -1, report.HeldByScaleDownWindow, report.HeldByScaleDownPolicy,
		replicas.ScaleDownStabilized, replicas.ScaleDownLimit,
	}
}

// holdOf says what keeps the count from a proposal that fits the status, and until when. The time is zero if
// unknown. Where several things hold it, the one that lasts longest is the answer.
func (v *View) holdOf(proposal int32) (report.Hold, time.Time) {
	switch count := v.Decision.Count; {
	case proposal == count && Change(v.Status) != 0:
		return report.HeldByLoad, time.Time{}
	case proposal == count:
		return v.Decision.Lead.Proposal.Hold, time.Time{}
	case proposal > count && count >= v.HPA.Max:
		return report.HeldByMaxReplicas, time.Time{}
	case proposal > count:
		return v.holdOnTheWay(v.up(), proposal)
	case count <= v.HPA.Min:
		return report.HeldByMinReplicas, time.Time{}
	case !v.Status.Active.True() && !v.down().Disabled():
		return report.HeldByFailingMetric, time.Time{}
	}
	return v.holdOnTheWay(v.down(), proposal)
}

func (v *View) holdOnTheWay(way direction, proposal int32) (report.Hold, time.Time) {
	limited := LimitedBy(v.Status, way.limited)
	switch {
	case way.Disabled():
		return way.policy, time.Time{}
	case limited && len(way.Policies) == 0: // it doubles at each sync, and is on its way
		return report.HeldByLoad, time.Time{}
	case limited:
		return way.policy, v.policyEnd(way, proposal)
	case v.Status.Able.Reason != way.stabilized && Change(v.Status) == 0: // the spec has changed since
		return report.HeldByUnknown, time.Time{}
	}
	var windowEnd time.Time
	if ended, seen := v.lastShortOf(way, v.Decision.Count+way.sign); seen {
		windowEnd = v.unlessOverdue(ended.Add(way.Window))
	}
	if policyEnd := v.policyEnd(way, proposal); !windowEnd.IsZero() && policyEnd.After(windowEnd) {
		return way.policy, policyEnd
	}
	return way.window, windowEnd
}

// lastShortOf returns when the metrics last stopped short of asking for a count. If that was not seen,
// it returns the latest that it can have been, or zero.
func (v *View) lastShortOf(way direction, count int32) (ended time.Time, seen bool) {
	for _, earlier := range slices.Backward(v.Past.Proposals) {
		switch {
		case way.sign*(earlier.Replicas-count) >= 0:
		case earlier.Ended == 0: // it has ended with this very sync
			return v.Now.Truncate(time.Second), true
		default:
			return earlier.Ended.Time(), true
		}
	}
	if len(v.Past.Proposals) > 0 {
		return v.Past.ProposalsSince, false
	}
	return v.proposedSince(), false
}

// proposedSince is a time from which the controller has made its present proposal, or zero.
func (v *View) proposedSince() time.Time {
	sync := v.Decision.sync
	switch {
	case !sync.written.IsZero():
		return times.Earliest(sync.to, times.Latest(sync.written, v.PodsChanged().Add(v.round())))
	case v.Offline:
		return time.Time{}
	}
	return sync.to
}

// reachedBy is when a window lets the count get to a goal at the latest, if the load stays. It may be zero.
func (v *View) reachedBy(way direction, goal int32) time.Time {
	since, _ := v.lastShortOf(way, goal)
	end := since.Add(way.Window + v.round())
	if since.IsZero() || end.Before(v.Now) {
		return time.Time{}
	}
	return end
}

// policyEnd needs every step that counted against the last one.
func (v *View) policyEnd(way direction, proposal int32) time.Time {
	past, lastStep, count := &v.Past, v.Status.LastScale.Time(), v.Decision.Count
	incomplete := past.RescalesSince.After(lastStep.Add(-way.LongestPeriod()))
	if incomplete || way.StepAfter(past.Rescales, lastStep, count, proposal) != count {
		return time.Time{}
	}
	return v.unlessOverdue(way.Release(past.Rescales, lastStep, count, proposal))
}

// unlessOverdue drops a time that has proved wrong, as under another flag or after the controller's restart.
func (v *View) unlessOverdue(end time.Time) time.Time {
	if v.Now.Sub(end) >= releaseSlack {
		return time.Time{}
	}
	return end
}

// heldBy is the hold to report. It adds what lies beyond the controller, and is Unknown unless the proposal is sure.
func (v *View) heldBy() report.Hold {
	d := &v.Decision
	followsValue := d.Hold == report.HeldByLoad || d.Hold == report.HeldByTolerance || d.Hold == report.HeldByUnmeasuredPods
	switch {
	case d.Hold == report.HeldByUnknown || d.isInDoubt():
		return report.HeldByUnknown
	case v.podsAreRefused():
		return report.HeldByPodsNotCreated
	case followsValue && v.isMadeUp(d.Lead):
		return report.HeldByFallback
	}
	return d.Hold
}

// podsAreRefused leaves out pods that the HPA is only waiting to give up.
func (v *View) podsAreRefused() bool {
	if v.MissingPods() == 0 || max(v.Decision.Lead.Proposal.Replicas, v.HPA.Min) <= v.Created() {
		return false
	}
	_, refused := v.Refusal()
	return refused
}

// awaitedStep returns the count that a window holds back: the last one if a single step reaches it, or else the next.
func (v *View) awaitedStep() (way direction, goal int32, waits bool) {
	d := &v.Decision
	switch d.Hold {
	case report.HeldByScaleUpWindow:
		return v.up(), d.Count + 1, true
	case report.HeldByScaleDownWindow:
		way, goal = v.down(), max(d.Lead.Proposal.Replicas, v.HPA.Min)
		if d.isInDoubt() || way.Step(d.Count, goal) != goal || way.LongestPeriod() > replicas.SyncPeriod {
			goal = d.Count - 1
		}
		return way, goal, true
	}
	return direction{}, 0, false
}
