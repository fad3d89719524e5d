package explain

import (
	"slices"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

const succeededRescale = "SucceededRescale"

// Count is the replica count that the last sync left the target at. A sync that failed wrote no desired count.
func Count(status *snapshot.Status) int32 {
	if status.Able.True() && (status.Active.True() || status.Able.Reason == succeededRescale) {
		return status.Desired
	}
	return status.Current
}

// Change is by how many replicas the last sync changed the count. It is negative for a step down.
func Change(status *snapshot.Status) int32 { return Count(status) - status.Current }

// Rescales reports whether an update brings the status of a sync that changed the count.
func Rescales(update snapshot.Update) bool {
	return update.After.LastScale != update.Before.LastScale && Change(update.After) != 0
}

// LimitedBy reports whether the last sync was cut short for one of the reasons.
func LimitedBy(status *snapshot.Status, reasons ...string) bool {
	return status.Limited.True() && slices.Contains(reasons, status.Limited.Reason)
}

// reachedMetrics reports whether the last sync got as far as the metrics.
func reachedMetrics(status *snapshot.Status) bool {
	return (IsMetricFailure(status.Active) || status.Active.True()) && !status.Able.Failed(FailedGetScale)
}

// freshReadings returns a reading for each of so many metrics, or nil if they are left over from an earlier sync.
// The minor release may be 0 for a recent one.
func freshReadings(status *snapshot.Status, metrics, minor int) []snapshot.Reading {
	// Before 1.29 a failed sync left the old values in place.
	hasEmptySlot := slices.ContainsFunc(status.Readings, func(r snapshot.Reading) bool { return r.Type == "" })
	rewritten := !IsMetricFailure(status.Active) || (minor == 0 || minor >= 29) && hasEmptySlot
	if !reachedMetrics(status) || !rewritten || len(status.Readings) != metrics {
		return nil
	}
	return status.Readings
}

// ValueIn returns what the sync behind a status read for one of the metrics, in the unit of its target.
func ValueIn(status *snapshot.Status, metrics []snapshot.Metric, index, minor int) optional.Value[float64] {
	readings, m := freshReadings(status, len(metrics), minor), &metrics[index]
	if readings == nil || readings[index].MetricID != m.MetricID {
		return optional.Value[float64]{}
	}
	return readings[index].For(m.Goal)
}

// agrees reports whether the controller, had it proposed that count, could have written the HPA's status.
func agrees(hpa *snapshot.HPA, proposal int32) bool {
	status := &hpa.Status
	switch {
	case !status.Able.True():
		return false
	case !status.Active.True(): // a failing metric ends the sync only when the others ask for fewer
		return proposal < status.Current
	}
	heldBelow := LimitedBy(status, replicas.TooManyReplicas, replicas.ScaleUpLimit) ||
		status.Able.Reason == replicas.ScaleUpStabilized
	heldAbove := LimitedBy(status, replicas.TooFewReplicas, replicas.ScaleDownLimit) ||
		status.Able.Reason == replicas.ScaleDownStabilized
	// A rescale overwrites the word on a window. With no behavior, the highest recent proposal applies either way.
	wentUp, wentDown := Change(status) > 0, Change(status) < 0
	hiddenUp := wentUp && replicas.Up(hpa).Window > 0
	hiddenDown := (wentDown || wentUp && hpa.Behavior == nil) && replicas.Down(hpa).Window > 0
	switch {
	case proposal > status.Desired:
		return heldBelow || hiddenUp
	case proposal < status.Desired:
		return heldAbove || hiddenDown
	}
	return heldBelow == heldAbove || heldBelow && hiddenDown
}
