// Package diagnose holds the checks. A check is a pure function of one HPA's
// evidence: it has no client and no clock, and never calls another check. One
// step afterwards drops the findings that are symptoms of others.
package diagnose

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

type check func(*facts) []finding

var checks = slices.Concat(
	controllerChecks,
	[]check{targetKindUnknown, targetNotScalable, targetNotFound, scaleReplicasUnset, scaledToZero},
	[]check{scaleSelectorInvalid, duplicateHPA, selectorOverlap, foreignPods},
	[]check{missingRequests, containerNotFound, noReadyPods},
	[]check{metricsAPIDown, metricsAPIForbidden, metricNotFound, metricQueryFailed},
	kedaChecks,
	sampleChecks,
	[]check{scaleUpdateRejected, replicasOverwritten, flapping},
	limitChecks,
	usageChecks,
	[]check{thresholdUnitSuspect, thresholdUnreachable, vpaConflict},
	[]check{podsRefused, podsUnschedulable, podsNotReady, replicasNotFollowing},
	[]check{quotaBelowMax, volumeNotShareable},
	manifestChecks,
	[]check{unrecognized},
)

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

// Finding is a problem as it is now, before the grace period has had its say.
type Finding struct {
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
	// Findings has at most one for each reason.
	Findings []Finding
	Symptoms []Symptom
	// Panics holds the value and stack of each check that panicked.
	Panics []string
}

// Diagnose runs every check. kubectlFlags go into each printed command. It does not panic.
func Diagnose(e *snapshot.Evidence, kubectlFlags []string) Diagnosis {
	d := Diagnosis{Report: identify(e)}
	d.guard(func() {
		v := newFacts(e, kubectlFlags)
		var found []finding
		for _, run := range checks {
			d.guard(func() { found = append(found, run(v)...) })
		}
		d.Findings, d.Symptoms = resolve(v, found)
		measure(v, found, &d.Report)
	})
	if len(d.Panics) > 0 {
		spec := reason.DiagnosisFailed.Spec()
		d.Findings = append(d.Findings, Finding{Problem: report.Problem{
			Reason: spec.Reason, Severity: spec.Severity, Culprit: "hpa-doctor", Message: spec.Meaning,
			Fix: spec.Remedy,
		}})
	}
	return d
}

func (d *Diagnosis) guard(run func()) {
	defer func() {
		if value := recover(); value != nil {
			d.Panics = append(d.Panics, fmt.Sprintf("%v\n%s", value, debug.Stack()))
		}
	}()
	run()
}
