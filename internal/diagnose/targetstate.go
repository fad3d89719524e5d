package diagnose

import (
	"strings"

	"hpa-doctor/internal/snapshot"
)

// targetState goes by the objects, unless they cannot tell or the controller has seen something later.
func (v *facts) targetState() snapshot.TargetState {
	state := v.Target.State
	objectsTell := state != snapshot.TargetUnread && (!v.Offline || state != snapshot.TargetAbsent)
	if objectsTell && !v.statusOvertakes(state) {
		return state
	}
	switch complaint := v.scaleComplaint(); {
	case mentions(complaint, "no matches for kind"):
		return snapshot.TargetKindUnknown
	case mentions(complaint, "spec replicas field"):
		return snapshot.TargetReplicasUnset
	case v.controllerMissesTarget() && v.Target.Kind.Scalable:
		return snapshot.TargetAbsent
	case v.controllerMissesTarget() && v.Target.Workload != nil:
		return snapshot.TargetNotScalable // the object is there, so what is not found is its scale
	}
	return snapshot.TargetUnread
}

func (v *facts) statusOvertakes(state snapshot.TargetState) bool {
	able := v.status.Able
	disagrees := able.Failed(failedGetScale) == (state == snapshot.TargetReadable)
	// Discovery lags behind a new CRD, which the controller may already be using.
	mayBeNewCRD := !v.Offline && strings.Contains(v.HPA.Target.Group, ".") &&
		(state == snapshot.TargetKindUnknown || state == snapshot.TargetNotScalable)
	// Old revisions are not kept, so a ReplicaSet that the controller can read is not absent.
	mayBeOldRevision := state == snapshot.TargetAbsent && v.Target.Kind.Kind == "ReplicaSet"
	return disagrees && v.probedBefore(able.Changed.Time()) || able.True() && (mayBeNewCRD || mayBeOldRevision)
}

// scaleComplaint is why the controller cannot read the scale, or KEDA cannot where it has made no HPA.
func (v *facts) scaleComplaint() string {
	switch {
	case v.status.Able.Failed(failedGetScale):
		return v.status.Able.Message
	case v.HPA.Missing && v.Scaler != nil && v.Scaler.Ready.False() &&
		mentions(v.Scaler.Ready.Message, "scaleTargetRef"):
		return v.Scaler.Ready.Message
	}
	return ""
}

func (v *facts) controllerMissesTarget() bool {
	return mentions(v.scaleComplaint(), `"`+v.HPA.Target.Name+`" not found`)
}

// targetTiming dates a fault of the target.
func (v *facts) targetTiming(shown snapshot.Condition, failure string) Timing {
	switch {
	case shown.Failed(failure):
		return Timing{Since: shown.Changed.Time()}
	case !v.status.Written():
		return Timing{Since: v.HPA.SpecWritten.Time(), ProbedAt: v.Target.ReadAt}
	}
	return Timing{ProbedAt: v.Target.ReadAt}
}
