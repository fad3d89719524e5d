package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

// targetFinding fills in what the faults that hide the scale have in common.
func targetFinding(v *facts, r reason.Reason, culprit, message string, f remedy.Fix) []finding {
	return []finding{{
		reason: r, scope: everything, culprit: culprit, message: message, fix: f, position: v.refPosition(),
		needs: snapshot.TargetScale, Timing: targetTiming(v, v.Status.Able, explain.FailedGetScale),
	}}
}

func targetKindUnknown(v *facts) []finding {
	if v.TargetState != snapshot.TargetKindUnknown {
		return nil
	}
	ref := v.HPA.Target
	group := "API group " + ref.Group
	if ref.Group == "" {
		group = fmt.Sprintf("the core API group, which is what apiVersion %q means", v.HPA.TargetAPIVersion)
	}
	message := fmt.Sprintf("No kind %s is served in %s.", ref.Kind, group)
	fix := v.fix.OnHPA(remedy.Advise("Correct apiVersion and kind in scaleTargetRef, "+
		"or install the CRD that defines %s.", ref.Kind))
	if meant, ok := meantKind(v); ok {
		message += fmt.Sprintf(" %s is served in %s.", meant.Kind, meant.APIVersion())
		other := snapshot.Other{Kind: meant, Name: ref.Name}
		if namesake, ok := findNamesake(v); ok && namesake.Kind == meant {
			other = namesake
		}
		// A custom kind that is not served may only lack its CRD.
		sure := !strings.Contains(ref.Group, ".") || meant.Group == ref.Group || meant.Kind == ref.Kind
		taken := other.Taken && other.Ref().Canonical() != ref.Canonical()
		fix = v.fix.Retarget(other, sure && !taken)
	}
	return targetFinding(v, reason.TargetKindUnknown, ref.Kind, message, fix)
}

func targetNotScalable(v *facts) []finding {
	if v.TargetState != snapshot.TargetNotScalable {
		return nil
	}
	kind, name := v.Target.Kind, cmp.Or(v.Target.Kind.Kind, v.HPA.Target.Kind)
	message := fmt.Sprintf("The kind %s has no scale subresource, so no HPA can scale %s.", name, v.TargetName())
	fix := remedy.Advise("Add subresources.scale, with specReplicasPath, statusReplicasPath and labelSelectorPath, "+
		"to the CRD %s, or target the workload that it creates.",
		v.fix.TargetType())
	switch namesake, ok := findNamesake(v); {
	case kind.ClusterScoped:
		message = fmt.Sprintf("The kind %s is cluster-scoped, and an HPA can scale only an object in its own "+
			"namespace.", name)
		fix = v.fix.OnHPA(remedy.Advise("Target the namespaced workload that %s creates.", v.TargetName()))
	case ok && namesake.Kind.Scalable && !namesake.Taken && !strings.Contains(v.HPA.Target.Group, "."):
		message += fmt.Sprintf(" %s %s can be scaled.", namesake.Kind.Kind, namesake.Name)
		fix = v.fix.Retarget(namesake, true)
	case !strings.Contains(v.HPA.Target.Group, "."):
		fix = v.fix.OnHPA(remedy.Advise("Run %s as a Deployment or a StatefulSet and target that, or delete this HPA.",
			v.HPA.Target.Name))
	}
	if v.ControllerMissesTarget() {
		message += " The controller's “not found” refers to that subresource."
	}
	return targetFinding(v, reason.TargetNotScalable, name, message, fix)
}

func targetNotFound(v *facts) []finding {
	if v.TargetState != snapshot.TargetAbsent && !targetMisnamed(v) {
		return nil
	}
	message := fmt.Sprintf("There is no %s in namespace %s.", v.TargetName(), v.HPA.Namespace)
	fix := v.fix.OnHPA(remedy.Advise("Create %s, point scaleTargetRef at the workload that replaced it, "+
		"or delete this autoscaler.",
		v.TargetName()))
	namesake, hasNamesake := findNamesake(v)
	near, hasNear := nearestFree(v)
	own, hasOwn := freeWorkload(v, ownName(v))
	slipped := hasNear && near.Kind == v.Target.Kind && isSlip(v.HPA.Target.Name, near.Name)
	renamed := renamedTo(v)
	// A name that several namespaces have is a common one, and says less than a near name in this one.
	elsewhere := len(v.Target.NamesakesIn)
	misplaced := elsewhere == 1 || elsewhere > 1 && !hasNear && !hasOwn && len(renamed) == 0
	switch {
	case hasNamesake && isFree(namesake):
		message += fmt.Sprintf(" There is a %s of that name.", namesake.Kind.Kind)
		fix = v.fix.Retarget(namesake, true)
	case misplaced && !slipped && !targetOnceExisted(v):
		message += namesakeElsewhere(v)
		if hasNear {
			message += fmt.Sprintf(" The nearest name in this one is %s, which has no HPA either.", near.Ref())
		}
		fix = v.fix.MoveToTarget(v.Target.NamesakesIn)
	case hasNamesake && namesake.Kind.Scalable:
		message += fmt.Sprintf(" There is a %s of that name, which has an HPA of its own.", namesake.Kind.Kind)
	case hasNear:
		message += fmt.Sprintf(" The nearest name is %s, which has no HPA.", near.Ref())
		fix = v.fix.Retarget(near, slipped && !targetOnceExisted(v))
	case hasOwn:
		message += fmt.Sprintf(" %s has the autoscaler's own name, and no HPA.", own.Ref())
		fix = v.fix.Retarget(own, false)
	case len(renamed) > 0:
		message += fmt.Sprintf(" The nearest names are %s, which have no HPA.", prose.List(renamed))
	case hasNamesake:
		message += fmt.Sprintf(" There is a %s of that name, which no HPA can scale.", namesake.Kind.Kind)
	case v.HPA.File != nil && v.HPA.File.TargetMissing:
		message += " The chart renders other workloads, and not this one."
		fix = remedy.Advise("Give scaleTargetRef the name that the chart gives the workload, " +
			"or render the autoscaler only when the workload is rendered.")
	}
	return targetFinding(v, reason.TargetNotFound, v.HPA.Target.Name, message, fix)
}

// namesakeElsewhere is a sentence on the target's namesakes in other namespaces, or "".
func namesakeElsewhere(v *facts) string {
	switch namespaces := v.Target.NamesakesIn; len(namespaces) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(" Namespace %s has a %s of that name, with no HPA.", namespaces[0], v.HPA.Target.Kind)
	default:
		return fmt.Sprintf(" Other namespaces have a %s of that name with no HPA, such as %s.",
			v.HPA.Target.Kind, prose.List(namespaces))
	}
}

// targetTiming dates a fault of the target.
func targetTiming(v *facts, shown snapshot.Condition, failure string) Timing {
	switch {
	case shown.Failed(failure):
		return Timing{Since: shown.Changed.Time()}
	case !v.Status.Written():
		return Timing{Since: v.HPA.SpecWritten.Time(), ProbedAt: v.Target.ReadAt}
	}
	return Timing{ProbedAt: v.Target.ReadAt}
}
