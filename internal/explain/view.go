// Package explain is the only reader of an HPA's status. It says which parts of it still hold,
// works the controller's last decision out again, and puts that into words.
package explain

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// The condition reasons that checks read.
const (
	FailedGetScale    = "FailedGetScale"
	FailedUpdateScale = "FailedUpdateScale"
	ScalingDisabled   = snapshot.ScalingDisabled
	InvalidSelector   = "InvalidSelector"
	AmbiguousSelector = "AmbiguousSelector"
)

// View is the evidence for one HPA, with the readings of it that checks, fixes and trends share.
type View struct {
	*snapshot.Evidence
	Status *snapshot.Status
	// Flags are the defaults, since a cluster does not tell its own.
	Flags replicas.Flags
	// TargetState is the target's state: from the objects, or from the controller's words where they are all there is.
	TargetState snapshot.TargetState
	Metrics     []Metric
	// RealPods means that Pods holds pods that exist, not predictions.
	RealPods bool
	// Live and Ready count the target's own pods.
	Live, Ready int32
	// Wanted is the replica count that the target has been given.
	Wanted       int32
	Decision     Decision
	QuotaCeiling *quotaCeiling

	sampling sampling
}

// Read makes sense of the status, the target and the pods. Decide adds the decision.
func Read(e *snapshot.Evidence) *View {
	v := &View{Evidence: e, Status: &e.HPA.Status, Wanted: e.Target.Scale.Spec, Flags: replicas.DefaultFlags(e.Minor)}
	v.TargetState, v.Metrics = v.readTargetState(), readMetrics(e, v.Flags.ToleranceOf(e.HPA))
	v.sampling = samplingOf(e.Samples)
	predicted := slices.ContainsFunc(e.Pods, func(p snapshot.SelectedPod) bool { return p.Predicted })
	v.RealPods = e.PodsKnown() && !predicted
	for _, pod := range e.Pods {
		if pod.Own && pod.Live() {
			v.Live++
			if pod.Ready {
				v.Ready++
			}
		}
	}
	if v.ProbedBefore(v.Status.LastScale.Time()) {
		v.Wanted = v.Status.Desired
	}
	v.excuseMetricsAtZero()
	v.QuotaCeiling = v.lowestCeiling()
	return v
}

// ProbedBefore reports whether the target's scale may have been read before something that the status stamps.
func (v *View) ProbedBefore(stamp time.Time) bool {
	return !v.Target.ReadAt.IsZero() && !stamp.IsZero() && v.Target.ReadAt.Before(stamp.Add(time.Second))
}

// Complains reports whether ScalingActive is false for a reason, and not left over from before the target was lost.
func (v *View) Complains(failure string) bool {
	return v.Status.Active.Failed(failure) && !v.Status.Able.Failed(FailedGetScale)
}

// StatusChanged is the last moment at which the controller is known to have been at work.
func (v *View) StatusChanged() time.Time {
	return times.Latest(v.Past.StatusChanged, v.HPA.StatusWritten.Time(), v.Status.LastScale.Time())
}

// IsManifest reports whether the HPA has yet to meet a cluster.
func (v *View) IsManifest() bool {
	scalerHasStatus := v.Scaler != nil && v.Scaler.Ready.Status != ""
	return v.Offline && v.HPA.Created == 0 && !v.Status.Written() && !scalerHasStatus
}

// LacksHPA is true of a ScaledObject in a cluster for which KEDA has made no HPA.
func (v *View) LacksHPA() bool { return v.HPA.Missing && !v.IsManifest() }

// ThroughScaler reports whether the HPA's settings are those of a ScaledObject that is at hand.
func (v *View) ThroughScaler() bool { return v.Scaler != nil && v.HPA.OwnedByKEDA() }

// MaxField is the field in which the user sets the maximum.
func (v *View) MaxField() string {
	if v.HPA.OwnedByKEDA() {
		return "maxReplicaCount"
	}
	return "maxReplicas"
}

// HonoursPodLevel reports whether the controller divides by pod-level requests.
func (v *View) HonoursPodLevel() bool { return v.Flags.HonoursPodLevel() }
