package replicas

import (
	"slices"
	"time"

	"hpa-doctor/internal/report"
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

// ReleaseSlack is how long after its time a window or a policy may be seen to let go: that takes a sync.
const ReleaseSlack = 30 * time.Second

// Count is the replica count that the last sync left the target at. A sync that failed wrote no desired count.
func Count(status *snapshot.Status) int32 {
	if status.Able.True() && status.Active.True() {
		return status.Desired
	}
	return status.Current
}

// Rescaled reports whether the last sync changed the count.
func Rescaled(status *snapshot.Status) bool { return Count(status) != status.Current }

// LimitedBy reports whether the last sync was cut short for one of the reasons.
func LimitedBy(status *snapshot.Status, reasons ...string) bool {
	return status.Limited.True() && slices.Contains(reasons, status.Limited.Reason)
}

// Agrees reports whether the controller, had it proposed that count, could have written the HPA's status.
func Agrees(hpa *snapshot.HPA, proposal int32) bool {
	status := &hpa.Status
	switch {
	case !status.Able.True():
		return false
	case !status.Active.True(): // a failing metric ends the sync only when the others ask for fewer
		return proposal < status.Current
	}
	heldBelow := LimitedBy(status, TooManyReplicas, ScaleUpLimit) || status.Able.Reason == ScaleUpStabilized
	heldAbove := LimitedBy(status, TooFewReplicas, ScaleDownLimit) || status.Able.Reason == ScaleDownStabilized
	// A rescale overwrites the word on a window. With no behavior, the highest recent proposal applies either way.
	wentUp, wentDown := status.Desired > status.Current, status.Desired < status.Current
	hiddenUp := wentUp && Up(hpa).Window > 0
	hiddenDown := (wentDown || wentUp && hpa.Behavior == nil) && Down(hpa).Window > 0
	switch {
	case proposal > status.Desired:
		return heldBelow || hiddenUp
	case proposal < status.Desired:
		return heldAbove || hiddenDown
	}
	return heldBelow == heldAbove || heldBelow && hiddenDown
}

// HoldOf says what keeps the count from the leading metric's proposal, and until when. The time is zero if unknown.
// Where several things hold it, the one that lasts longest is the answer.
func HoldOf(e *snapshot.Evidence, lead *Proposal) (report.Hold, time.Time) {
	hpa, status := e.HPA, &e.HPA.Status
	count := Count(status)
	switch {
	case !Agrees(hpa, lead.Replicas):
		return report.HeldByUnknown, time.Time{}
	case lead.Replicas == count && Rescaled(status):
		return report.HeldByLoad, time.Time{}
	case lead.Replicas == count:
		return lead.Hold, time.Time{}
	case lead.Replicas > count && count >= hpa.Max:
		return report.HeldByMaxReplicas, time.Time{}
	case lead.Replicas > count:
		return Up(hpa).hold(e, upward)
	case count <= hpa.Min:
		return report.HeldByMinReplicas, time.Time{}
	case !status.Active.True() && !Down(hpa).Disabled():
		return report.HeldByFailingMetric, time.Time{}
	}
	return Down(hpa).hold(e, downward)
}

// holdNames are the names that windows and policies go by in one direction.
type holdNames struct {
	window, policy      report.Hold
	stabilized, limited string
}

var (
	upward   = holdNames{report.HeldByScaleUpWindow, report.HeldByScaleUpPolicy, ScaleUpStabilized, ScaleUpLimit}
	downward = holdNames{
		report.HeldByScaleDownWindow, report.HeldByScaleDownPolicy, ScaleDownStabilized, ScaleDownLimit,
	}
)

func (r Rules) hold(e *snapshot.Evidence, names holdNames) (report.Hold, time.Time) {
	status := &e.HPA.Status
	limited := LimitedBy(status, names.limited)
	switch {
	case r.Disabled():
		return names.policy, time.Time{}
	case limited && len(r.Policies) == 0: // it doubles at each sync, and is on its way
		return report.HeldByLoad, time.Time{}
	case limited:
		return names.policy, r.policyEnd(e)
	case status.Able.Reason != names.stabilized && !Rescaled(status): // the spec has changed since
		return report.HeldByUnknown, time.Time{}
	}
	windowEnd, policyEnd := r.windowEnd(e), r.policyEnd(e)
	if !windowEnd.IsZero() && policyEnd.After(windowEnd) {
		return names.policy, policyEnd
	}
	return names.window, windowEnd
}

// windowEnd is one window after the metrics last asked for the present count or one beyond it.
func (r Rules) windowEnd(e *snapshot.Evidence) time.Time {
	count := float64(e.HPA.Status.Desired)
	for _, earlier := range slices.Backward(e.Past.Proposals) {
		if r.direction*(float64(earlier.Replicas)-count) > 0 {
			continue
		}
		ended := earlier.Ended.Time()
		if earlier.Ended == 0 { // it has ended with this very sync
			ended = e.Now.Truncate(time.Second)
		}
		return unlessOverdue(ended.Add(r.Window), e.Now)
	}
	return time.Time{}
}

// policyEnd needs every step that counted against the last one.
func (r Rules) policyEnd(e *snapshot.Evidence) time.Time {
	past, lastStep, count := &e.Past, e.HPA.Status.LastScale.Time(), e.HPA.Status.Desired
	incomplete := past.RescalesSince.After(lastStep.Add(-r.LongestPeriod()))
	if incomplete || r.allowance(past.Rescales, lastStep, float64(count)) > 0 {
		return time.Time{}
	}
	return unlessOverdue(r.release(past.Rescales, lastStep, count), e.Now)
}

// unlessOverdue drops a time that has proved wrong, as under another flag or after the controller's restart.
func unlessOverdue(end, now time.Time) time.Time {
	if now.Sub(end) >= ReleaseSlack {
		return time.Time{}
	}
	return end
}
