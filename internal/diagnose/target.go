package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// targetFinding fills in what the faults that hide the scale have in common.
func (v *facts) targetFinding(r reason.Reason, culprit, message string, f fix) []finding {
	return []finding{{
		reason: r, scope: everything, culprit: culprit, message: message, fix: f, position: v.refPosition(),
		needs: snapshot.TargetScale, Timing: v.targetTiming(v.status.Able, failedGetScale),
	}}
}

func targetKindUnknown(v *facts) []finding {
	if v.state != snapshot.TargetKindUnknown {
		return nil
	}
	ref := v.HPA.Target
	group := "API group " + ref.Group
	if ref.Group == "" {
		group = fmt.Sprintf("the core API group, which is what apiVersion %q means", v.HPA.TargetAPIVersion)
	}
	message := fmt.Sprintf("No kind %s is served in %s.", ref.Kind, group)
	remedy := v.onHPA(advise("Correct apiVersion and kind in scaleTargetRef, or install the CRD that defines %s.",
		ref.Kind))
	if meant, ok := v.meantKind(); ok {
		message += fmt.Sprintf(" %s is served in %s.", meant.Kind, meant.APIVersion())
		other := snapshot.Other{Kind: meant, Name: ref.Name}
		if namesake, ok := v.namesake(); ok && namesake.Kind == meant {
			other = namesake
		}
		// A custom kind that is not served may only lack its CRD.
		sure := !strings.Contains(ref.Group, ".") || meant.Group == ref.Group || meant.Kind == ref.Kind
		taken := other.Taken && other.Ref().Canonical() != ref.Canonical()
		remedy = v.retarget(other, sure && !taken)
	}
	return v.targetFinding(reason.TargetKindUnknown, ref.Kind, message, remedy)
}

func targetNotScalable(v *facts) []finding {
	if v.state != snapshot.TargetNotScalable {
		return nil
	}
	kind, name := v.Target.Kind, cmp.Or(v.Target.Kind.Kind, v.HPA.Target.Kind)
	message := fmt.Sprintf("The kind %s has no scale subresource, so no HPA can scale %s.", name, v.targetName())
	remedy := advise("Add subresources.scale, with specReplicasPath, statusReplicasPath and labelSelectorPath, "+
		"to the CRD %s, or target the workload that it creates.",
		v.targetType())
	switch namesake, ok := v.namesake(); {
	case kind.ClusterScoped:
		message = fmt.Sprintf("The kind %s is cluster-scoped, and an HPA can scale only an object in its own "+
			"namespace.", name)
		remedy = v.onHPA(advise("Target the namespaced workload that %s creates.", v.targetName()))
	case ok && namesake.Kind.Scalable && !namesake.Taken && !strings.Contains(v.HPA.Target.Group, "."):
		message += fmt.Sprintf(" %s %s can be scaled.", namesake.Kind.Kind, namesake.Name)
		remedy = v.retarget(namesake, true)
	case !strings.Contains(v.HPA.Target.Group, "."):
		remedy = v.onHPA(advise("Run %s as a Deployment or a StatefulSet and target that, or delete this HPA.",
			v.HPA.Target.Name))
	}
	if v.controllerMissesTarget() {
		message += " The controller's “not found” refers to that subresource."
	}
	return v.targetFinding(reason.TargetNotScalable, name, message, remedy)
}

func targetNotFound(v *facts) []finding {
	if v.state != snapshot.TargetAbsent && !v.targetMisnamed() {
		return nil
	}
	message := fmt.Sprintf("There is no %s in namespace %s.", v.targetName(), v.HPA.Namespace)
	remedy := v.onHPA(advise("Create %s, point scaleTargetRef at the workload that replaced it, "+
		"or delete this autoscaler.",
		v.targetName()))
	namesake, hasNamesake := v.namesake()
	near, hasNear := v.nearestFree()
	own, hasOwn := v.freeWorkload(v.ownName())
	switch {
	case hasNamesake && isFree(namesake):
		message += fmt.Sprintf(" There is a %s of that name.", namesake.Kind.Kind)
		remedy = v.retarget(namesake, true)
	case hasNamesake && namesake.Kind.Scalable:
		message += fmt.Sprintf(" There is a %s of that name, which has an HPA of its own.", namesake.Kind.Kind)
	case hasNear:
		message += fmt.Sprintf(" The nearest name is %s, which has no HPA.", near.Ref())
		slipped := near.Kind == v.Target.Kind && isSlip(v.HPA.Target.Name, near.Name)
		remedy = v.retarget(near, slipped && !v.targetOnceExisted())
	case hasOwn:
		message += fmt.Sprintf(" %s has the autoscaler's own name, and no HPA.", own.Ref())
		remedy = v.retarget(own, false)
	case hasNamesake:
		message += fmt.Sprintf(" There is a %s of that name, which no HPA can scale.", namesake.Kind.Kind)
	}
	return v.targetFinding(reason.TargetNotFound, v.HPA.Target.Name, message, remedy)
}
