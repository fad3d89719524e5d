package explain

import (
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// readTargetState goes by the objects, unless they cannot tell or the controller has seen something later.
func (v *View) readTargetState() snapshot.TargetState {
	state := v.Target.State
	objectsTell := state != snapshot.TargetUnread && (!v.Offline || state != snapshot.TargetAbsent)
	if objectsTell && !v.statusOvertakes(state) {
		return state
	}
	switch complaint := v.scaleComplaint(); {
	case prose.Mentions(complaint, "no matches for kind"):
		return snapshot.TargetKindUnknown
	case prose.Mentions(complaint, "spec replicas field"):
		return snapshot.TargetReplicasUnset
	case v.ControllerMissesTarget() && v.Target.Kind.Scalable:
		return snapshot.TargetAbsent
	case v.ControllerMissesTarget() && v.Target.Workload != nil:
		return snapshot.TargetNotScalable // the object is there, so what is not found is its scale
	}
	return snapshot.TargetUnread
}

func (v *View) statusOvertakes(state snapshot.TargetState) bool {
	able := v.Status.Able
	disagrees := able.Failed(FailedGetScale) == (state == snapshot.TargetReadable)
	// Discovery lags behind a new CRD, which the controller may already be using.
	mayBeNewCRD := !v.Offline && strings.Contains(v.HPA.Target.Group, ".") &&
		(state == snapshot.TargetKindUnknown || state == snapshot.TargetNotScalable)
	// Old revisions are not kept, so a ReplicaSet that the controller can read is not absent.
	mayBeOldRevision := state == snapshot.TargetAbsent && v.Target.Kind.Kind == "ReplicaSet"
	return disagrees && v.ProbedBefore(able.Changed.Time()) || able.True() && (mayBeNewCRD || mayBeOldRevision)
}

// scaleComplaint is why the controller cannot read the scale, or KEDA cannot where it has made no HPA.
func (v *View) scaleComplaint() string {
	switch {
	case v.Status.Able.Failed(FailedGetScale):
		return v.Status.Able.Message
	case v.HPA.Missing && v.Scaler != nil && v.Scaler.Ready.False() &&
		prose.Mentions(v.Scaler.Ready.Message, "scaleTargetRef"):
		return v.Scaler.Ready.Message
	}
	return ""
}

// ControllerMissesTarget reports whether the status says that the target was not found.
func (v *View) ControllerMissesTarget() bool {
	return prose.Mentions(v.scaleComplaint(), `"`+v.HPA.Target.Name+`" not found`)
}

// TargetName is such as "Deployment web".
func (v *View) TargetName() string {
	if v.Target.Kind.Kind == "" {
		return v.HPA.Target.String()
	}
	return v.Target.Kind.Kind + " " + v.HPA.Target.Name
}

// IsCustom reports whether an operator, not Kubernetes itself, turns the target's replicas into pods.
func (v *View) IsCustom() bool { return v.Target.Kind.Group != "apps" && v.Target.Kind.Group != "" }

// AtZero reports whether the target is at zero, from where only KEDA takes it.
func (v *View) AtZero() bool {
	if v.TargetState == snapshot.TargetReadable {
		return v.Wanted == 0
	}
	return v.Complains(ScalingDisabled)
}
