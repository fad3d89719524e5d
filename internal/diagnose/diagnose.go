// Package diagnose holds the checks. A check is a pure function of one HPA's
// evidence: it has no client and no clock, and never calls another check. One
// step afterwards drops the findings that are symptoms of others.
package diagnose

import (
	"fmt"
	"runtime/debug"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

type check func(*facts) []finding

// checks follows the chain from load to new pods.
var checks = []check{
	neverReconciled, controllerLags, controllerFellSilent,

	targetKindUnknown, targetNotScalable, targetNotFound, scaleReplicasUnset, scaleSelectorInvalid,
	kedaDoesNotWake, leftAtZero, primaryBornPaused, scaledToZero,
	duplicateHPA, selectorOverlap, foreignPods,

	missingRequests, containerNotFound, noReadyPods,

	metricsAPIDown, metricsAPIForbidden, metricNotFound, metricQueryFailed,
	scalerPaused, scalerNameTaken, scalerFailing, scalerOperatorDown, wrongAdapter, scalerOutOfSync, pauseNotApplied,
	podMetricsMissing, unsampledPodsCancel, podsLackCustomMetric, metricStale, metricValueInvalid,

	scaleUpdateRejected, replicasOverwritten, idleCountFight, flapping,
	maxedOut, scaleUpDisabled, cannotLeaveZero, scaleUpThrottled, fixedReplicas, unreadyPodsCancel,
	samplesOvercounted, memoryHoldsReplicas, finishedPodsHoldReplicas,
	loadUneven, containerSaturated, rolloutInflatesCount,
	thresholdUnitSuspect, thresholdUnreachable, vpaConflict,

	quotaExceeded, podCreationDenied, podsUnschedulable, podsNotReady, replicasNotFollowing,
	quotaBelowMax, volumeNotShareable,

	replicasPinned, apiVersionRemoved, targetNotInInput,
	unrecognized,
}

// Timing is what the evidence says of a finding's age. Any part may be zero.
type Timing struct {
	// Since is when the objects' timestamps prove that it began.
	Since time.Time
	// NotBefore is the earliest that the grace period may count from. It moves
	// on while things make progress, such as pods that each wait only a little.
	NotBefore time.Time
	// ProbedAt is set when the finding rests on a probe alone, and a later probe has to confirm it.
	ProbedAt time.Time
	// Witnessed means that hpa-doctor itself saw it begin at Since.
	Witnessed bool
	// AwaitsSync means that it must not show yet, whatever its age, since the next sync may refute it.
	AwaitsSync bool
}

// Candidate is a problem as it is now, before the grace period has had its say.
type Candidate struct {
	report.Problem
	Timing Timing
	// Needs holds the sources without which the finding cannot be seen to have ended.
	Needs snapshot.Source
}

// Symptom is a reason that was found and dropped in favour of its cause.
type Symptom struct{ Reason, Cause reason.Reason }

// Diagnosis is the outcome of all checks on one HPA.
type Diagnosis struct {
	// Report is complete but for its problems.
	Report report.Report
	// Candidates has at most one for each reason.
	Candidates []Candidate
	Symptoms   []Symptom
	// Decision is for the memory of the next one.
	Decision explain.Decision
	// Panics holds the value and stack of each check that panicked.
	Panics []string
}

// Diagnose runs every check. observe says what watching the HPA has shown, and kubectlFlags go into
// each printed command. It does not panic: a part that does costs only itself.
func Diagnose(e *snapshot.Evidence, observe func(*explain.View) trend.Trends, kubectlFlags []string) Diagnosis {
	d := Diagnosis{Report: explain.Identify(e)}
	d.guard(func() {
		view := explain.Read(e)
		v := &facts{View: view, fix: remedy.Planner{View: view, KubectlFlags: kubectlFlags}}
		d.guard(view.Decide)
		d.Decision = view.Decision
		d.guard(func() { v.trend = observe(view) })
		v.fix.Trends = v.trend
		var found []finding
		for _, run := range checks {
			d.guard(func() { found = append(found, run(v)...) })
		}
		d.Candidates, d.Symptoms = resolve(v, found)
		measure(v, found, &d.Report)
	})
	if len(d.Panics) > 0 {
		d.Candidates = append(d.Candidates, Failure())
	}
	return d
}

// Failure says that a part of the diagnosis panicked.
func Failure() Candidate {
	spec := reason.DiagnosisFailed.Spec()
	return Candidate{Problem: report.Problem{
		Reason: spec.Reason, Severity: spec.Severity, Culprit: "hpa-doctor", Message: spec.Meaning, Fix: spec.Remedy,
	}}
}

func (d *Diagnosis) guard(run func()) {
	defer func() {
		if value := recover(); value != nil {
			d.Panics = append(d.Panics, fmt.Sprintf("%v\n%s", value, debug.Stack()))
		}
	}()
	run()
}
