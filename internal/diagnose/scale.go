package diagnose

import (
	"cmp"
	"fmt"
	"regexp"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

var replicasPath = regexp.MustCompile(`replicas field "([^"]+)"`)

func scaleReplicasUnset(v *facts) []finding {
	if v.TargetState != snapshot.TargetReplicasUnset {
		return nil
	}
	path := cmp.Or(prose.Extract(replicasPath, v.Target.Message+v.Status.Able.Message), ".spec.replicas")
	// The operator may run a default count, which the first write must not cut.
	start := max(v.HPA.Min, 1)
	for _, w := range v.Target.Makers {
		if w.Scale != nil {
			start = max(start, w.Scale.Spec)
		}
	}
	message := fmt.Sprintf("%s has no value at %s, so the API server fails every read of its scale subresource.",
		v.TargetName(), path)
	fix := remedy.Advise("Set %s to %d once, and the HPA takes over. "+
		"A default for the field in the CRD prevents this for good.",
		path, start)
	if start > v.HPA.Max {
		fix.Advice += fmt.Sprintf(" It runs more than the maximum of %d: review that first.", v.HPA.Max)
	} else {
		fix = fix.Run(v.fix.ScaleTo(start))
	}
	return targetFinding(v, reason.ScaleReplicasUnset, v.HPA.Target.Name, message, fix)
}

func scaleSelectorInvalid(v *facts) []finding {
	selector := v.Target.Scale.Selector
	unknown := v.TargetState == snapshot.TargetUnread || selector == snapshot.SelectorUnknown
	seen := v.TargetState == snapshot.TargetReadable && !v.Target.Selects && !unknown
	// A selector that is no string, or that the controller's client cannot convert, fails the whole read.
	complaint, failure := v.Status.Active, explain.InvalidSelector
	failsRead := v.Status.Able.Failed(explain.FailedGetScale) &&
		prose.Mentions(v.Status.Able.Message, "expected string", "/scale endpoint which was not convertible")
	if failsRead {
		complaint, failure = v.Status.Able, explain.FailedGetScale
	}
	if !seen && (!unknown || !v.Complains(explain.InvalidSelector) && !failsRead) {
		return nil
	}
	message := fmt.Sprintf("The scale subresource of %s gives no selector, "+
		"which the controller demands for every type of metric.", v.TargetName())
	switch {
	case seen && selector != "":
		message = fmt.Sprintf("The scale subresource of %s gives the selector %q, which does not parse.",
			v.TargetName(), selector)
	case !seen:
		message = fmt.Sprintf("The controller cannot use the selector of %s: %s.",
			v.TargetName(), prose.Quoted(complaint.Message))
	}
	return []finding{{
		reason: reason.ScaleSelectorInvalid, scope: everything, culprit: v.HPA.Target.Kind, message: message,
		position: v.refPosition(),
		fix: remedy.Advise("Set subresources.scale.labelSelectorPath in the CRD %s, "+
			"and have its operator write the pods' selector there as one string, such as app=shop.",
			v.fix.TargetType()),
		needs: snapshot.TargetScale, Timing: targetTiming(v, complaint, failure),
	}}
}
