package diagnose

import (
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func scaledToZero(v *facts) []finding {
	disabled := v.Complains(explain.ScalingDisabled)
	atZero := v.AtZero() && (v.TargetState == snapshot.TargetReadable || v.TargetState == snapshot.TargetUnread)
	// With minReplicas 0 the HPA itself has to wake the target, and the diagnosis goes on.
	if !atZero || v.HPA.Min == 0 && !disabled {
		return nil
	}
	f := finding{
		reason: reason.ScaledToZero, scope: everything, culprit: v.HPA.Target.Name, needs: snapshot.TargetScale,
		message: v.TargetName() + " is at zero replicas, which pauses the HPA.",
		Timing:  targetTiming(v, v.Status.Active, explain.ScalingDisabled),
	}
	switch parker := parkedBy(v); {
	case v.HPA.OwnedByKEDA() && v.IsManifest():
		return nil // KEDA wakes it, and then the other predictions come true
	case v.HPA.OwnedByKEDA():
		f.scope &^= waking
		f.message = v.TargetName() + " is at zero replicas. From there only KEDA starts it, not the HPA."
		f.fix = remedy.Advise("Nothing: KEDA wakes it when a trigger of ScaledObject %s becomes active.",
			v.HPA.Owner.Name)
	case parker != "":
		f.message += " The program " + parker + " took it there."
		f.fix = remedy.Advise("Nothing, if that is intended: a canary between releases, or the template of a Rollout, "+
			"belongs at zero. To resume, go through %s.", parker)
	default:
		fix := remedy.Advise("Nothing, if that is intended. To resume, give it a replica.")
		f.fix = v.fix.Scale(fix, max(v.HPA.Min, 1))
	}
	return []finding{f}
}

// parkedBy names the program that holds the target's count, or returns "" where a person may have set it.
func parkedBy(v *facts) string {
	if v.Target.Workload == nil {
		return ""
	}
	isProgram := func(manager string) bool { return !prose.Mentions(manager, "kubectl", "helm", "k9s") }
	writers := v.HPA.Rivals(v.Target.Workload)
	if i := slices.IndexFunc(writers, isProgram); i >= 0 {
		return writers[i]
	}
	return ""
}
