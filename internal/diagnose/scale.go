package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

var replicasPath = regexp.MustCompile(`replicas field "([^"]+)"`)

func scaleReplicasUnset(v *facts) []finding {
	if v.state != snapshot.TargetReplicasUnset {
		return nil
	}
	path := cmp.Or(extract(replicasPath, v.Target.Message+v.status.Able.Message), ".spec.replicas")
	// The operator may run a default count, which the first write must not cut.
	start := max(v.HPA.Min, 1)
	for _, w := range v.Target.Makers {
		if w.Scale != nil {
			start = max(start, w.Scale.Spec)
		}
	}
	message := fmt.Sprintf("%s has no value at %s, so the API server fails every read of its scale subresource.",
		v.targetName(), path)
	remedy := advise("Set %s to %d once, and the HPA takes over. "+
		"A default for the field in the CRD prevents this for good.",
		path, start)
	if start > v.HPA.Max {
		remedy.advice += fmt.Sprintf(" It runs more than the maximum of %d: review that first.", v.HPA.Max)
	} else {
		remedy = remedy.run(v.scaleTo(start))
	}
	return v.targetFinding(reason.ScaleReplicasUnset, v.HPA.Target.Name, message, remedy)
}

func scaledToZero(v *facts) []finding {
	disabled := v.complains(scalingDisabled)
	atZero := v.state == snapshot.TargetReadable && v.wanted == 0 || v.state == snapshot.TargetUnread && disabled
	// With minReplicas 0 the HPA itself has to wake the target, and the diagnosis goes on.
	if !atZero || v.HPA.Min == 0 && !disabled {
		return nil
	}
	f := finding{
		reason: reason.ScaledToZero, scope: everything, culprit: v.HPA.Target.Name, needs: snapshot.TargetScale,
		message: v.targetName() + " is at zero replicas, which pauses the HPA.",
		Timing:  v.targetTiming(v.status.Active, scalingDisabled),
	}
	switch parker := v.parkedBy(); {
	case v.HPA.OwnedByKEDA() && v.isManifest():
		return nil // KEDA wakes it, and then the other predictions come true
	case v.HPA.OwnedByKEDA():
		f.scope &^= waking
		f.fix = advise("Nothing: KEDA wakes it when a trigger of ScaledObject %s becomes active.", v.HPA.Owner.Name)
	case parker != "":
		f.message += " Field manager " + parker + " took it there."
		f.fix = advise("Nothing, if that is intended: a canary between releases, or the template of a Rollout, "+
			"belongs at zero. To resume, go through %s.", parker)
	default:
		remedy := advise("Nothing, if that is intended. To resume, give it a replica.")
		f.fix = v.onTarget(remedy, v.scaleTo(max(v.HPA.Min, 1)))
	}
	return []finding{f}
}

// parkedBy names the program that holds the target's count, or returns "" where a person may have set it.
func (v *facts) parkedBy() string {
	if v.Target.Workload == nil {
		return ""
	}
	isProgram := func(manager string) bool { return !mentions(manager, "kubectl", "helm", "k9s") }
	writers := v.HPA.Rivals(v.Target.Workload)
	if i := slices.IndexFunc(writers, isProgram); i >= 0 {
		return writers[i]
	}
	return ""
}

func scaleSelectorInvalid(v *facts) []finding {
	selector := v.Target.Scale.Selector
	unknown := v.state == snapshot.TargetUnread || selector == snapshot.SelectorUnknown
	seen := v.state == snapshot.TargetReadable && !v.Target.Selects && !unknown
	// A selector that is no string, or that the controller's client cannot convert, fails the whole read.
	complaint, failure := v.status.Active, invalidSelector
	failsRead := v.status.Able.Failed(failedGetScale) &&
		mentions(v.status.Able.Message, "expected string", "/scale endpoint which was not convertible")
	if failsRead {
		complaint, failure = v.status.Able, failedGetScale
	}
	if !seen && (!unknown || !v.complains(invalidSelector) && !failsRead) {
		return nil
	}
	message := fmt.Sprintf("The scale subresource of %s gives no selector, "+
		"which the controller demands for every type of metric.", v.targetName())
	switch {
	case seen && selector != "":
		message = fmt.Sprintf("The scale subresource of %s gives the selector %q, which does not parse.",
			v.targetName(), selector)
	case !seen:
		message = fmt.Sprintf("The controller cannot use the selector of %s: %s.",
			v.targetName(), quoted(complaint.Message))
	}
	return []finding{{
		reason: reason.ScaleSelectorInvalid, scope: everything, culprit: v.HPA.Target.Kind, message: message,
		position: v.refPosition(),
		fix: advise("Set subresources.scale.labelSelectorPath in the CRD %s, "+
			"and have its operator write the pods' selector there as one string, such as app=shop.",
			v.targetType()),
		needs: snapshot.TargetScale, Timing: v.targetTiming(complaint, failure),
	}}
}
