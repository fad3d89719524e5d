package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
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

func (v *facts) retarget(kind snapshot.Kind, name string) fix {
	return v.onHPA(advise("Set scaleTargetRef to apiVersion %s, kind %s, name %s.", kind.APIVersion(), kind.Kind, name),
		v.patchHPASpec(object{"scaleTargetRef": object{"apiVersion": kind.APIVersion(), "kind": kind.Kind, "name": name}}))
}

// namesake finds the target's name under another kind, preferring one that scales.
func (v *facts) namesake() (found snapshot.Other, ok bool) {
	for _, other := range v.Target.Others {
		if other.Name == v.HPA.Target.Name && other.Kind != v.Target.Kind && (!ok || other.Kind.Scalable && !found.Kind.Scalable) {
			found, ok = other, true
		}
	}
	return found, ok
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
	remedy := v.onHPA(advise("Correct apiVersion and kind in scaleTargetRef, or install the CRD that defines %s.", ref.Kind))
	if meant, ok := v.meantKind(); ok {
		message += fmt.Sprintf(" %s is served in %s.", meant.Kind, meant.APIVersion())
		remedy = v.retarget(meant, ref.Name)
	}
	return v.targetFinding(reason.TargetKindUnknown, ref.Kind, message, remedy)
}

// meantKind guesses the kind from its spelling, and else from a workload of the target's name.
func (v *facts) meantKind() (snapshot.Kind, bool) {
	ref, served := v.HPA.Target, v.Target.ScalableKinds
	namesake, hasNamesake := v.namesake()
	hasNamesake = hasNamesake && namesake.Kind.Scalable
	names := make([]string, len(served))
	for i, kind := range served {
		names[i] = kind.Kind
	}
	spelt, ok := nearest(ref.Kind, names)
	if !ok || hasNamesake && namesake.Kind.Kind == spelt {
		return namesake.Kind, hasNamesake
	}
	// Several groups may have a kind of that name: the group as written wins, then the built-in one.
	for _, group := range []string{ref.Group, "apps"} {
		if i := slices.IndexFunc(served, func(k snapshot.Kind) bool { return k.Kind == spelt && k.Group == group }); i >= 0 {
			return served[i], true
		}
	}
	return served[slices.Index(names, spelt)], true
}

func targetNotScalable(v *facts) []finding {
	if v.state != snapshot.TargetNotScalable {
		return nil
	}
	kind, name := v.Target.Kind, cmp.Or(v.Target.Kind.Kind, v.HPA.Target.Kind)
	message := fmt.Sprintf("The kind %s has no scale subresource, so no HPA can scale %s.", name, v.targetName())
	remedy := advise("Add subresources.scale, with specReplicasPath, statusReplicasPath and labelSelectorPath, to the CRD %s, or target the workload that it creates.",
		strings.Split(v.targetResource(), "/")[0])
	switch namesake, ok := v.namesake(); {
	case kind.ClusterScoped:
		message = fmt.Sprintf("The kind %s is cluster-scoped, and an HPA can scale only an object in its own namespace.", name)
		remedy = v.onHPA(advise("Target the namespaced workload that %s creates.", v.targetName()))
	case ok && namesake.Kind.Scalable && !namesake.Taken && !strings.Contains(v.HPA.Target.Group, "."):
		message += fmt.Sprintf(" %s %s can be scaled.", namesake.Kind.Kind, namesake.Name)
		remedy = v.retarget(namesake.Kind, namesake.Name)
	case !strings.Contains(v.HPA.Target.Group, "."):
		remedy = v.onHPA(advise("Run %s as a Deployment or a StatefulSet and target that, or delete this HPA.", v.HPA.Target.Name))
	}
	if v.controllerMissesTarget() {
		message += " The controller's “not found” refers to that subresource."
	}
	return v.targetFinding(reason.TargetNotScalable, name, message, remedy)
}

func targetNotFound(v *facts) []finding {
	namesake, hasNamesake := v.namesake()
	if v.state != snapshot.TargetAbsent && !v.filesHaveOnlyNamesake() {
		return nil
	}
	ref := v.HPA.Target
	message := fmt.Sprintf("There is no %s in namespace %s.", v.targetName(), v.HPA.Namespace)
	remedy := v.onHPA(advise("Create %s, point scaleTargetRef at the workload that replaced it, or delete this HPA.", v.targetName()))
	var free []string
	for _, other := range v.Target.Others {
		if other.Kind.Scalable && !other.Taken {
			free = append(free, other.Name)
		}
	}
	near, hasNear := nearest(ref.Name, free)
	switch {
	case hasNamesake && namesake.Kind.Scalable && !namesake.Taken:
		message += fmt.Sprintf(" There is a %s of that name.", namesake.Kind.Kind)
		remedy = v.retarget(namesake.Kind, ref.Name)
	case hasNamesake && namesake.Kind.Scalable:
		message += fmt.Sprintf(" There is a %s of that name, which has an HPA of its own.", namesake.Kind.Kind)
	case hasNear:
		other := v.Target.Others[slices.IndexFunc(v.Target.Others, func(o snapshot.Other) bool { return o.Name == near && o.Kind.Scalable && !o.Taken })]
		message += fmt.Sprintf(" The nearest name is %s %s, which has no HPA.", other.Kind.Kind, near)
		remedy = v.retarget(other.Kind, near)
	case hasNamesake:
		message += fmt.Sprintf(" There is a %s of that name, which no HPA can scale.", namesake.Kind.Kind)
	}
	return v.targetFinding(reason.TargetNotFound, ref.Name, message, remedy)
}

// filesHaveOnlyNamesake reports whether files show the target's name under another
// kind alone, and hold no status that says the target is there after all.
func (v *facts) filesHaveOnlyNamesake() bool {
	namesake, ok := v.namesake()
	return v.Offline && v.Target.State == snapshot.TargetAbsent && ok && !namesake.Taken && !v.status.Able.True()
}

var replicasPath = regexp.MustCompile(`replicas field "([^"]+)"`)

func scaleReplicasUnset(v *facts) []finding {
	if v.state != snapshot.TargetReplicasUnset {
		return nil
	}
	path := cmp.Or(extract(replicasPath, v.Target.Message), extract(replicasPath, v.status.Able.Message), ".spec.replicas")
	start := max(v.HPA.Min, 1)
	return v.targetFinding(reason.ScaleReplicasUnset, v.HPA.Target.Name,
		fmt.Sprintf("%s has no value at %s, so the API server fails every read of its scale subresource.", v.targetName(), path),
		advise("Set %s to %d once, and the HPA takes over. A default for the field in the CRD prevents this for good.", path, start).run(v.scaleTo(start)))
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
		fix:     v.onTarget(advise("Nothing, if that is intended. To resume, give it a replica."), v.scaleTo(max(v.HPA.Min, 1))),
		Timing:  v.targetTiming(v.status.Active, scalingDisabled),
	}
	if v.HPA.OwnedByKEDA() {
		f.fix = advise("Nothing: KEDA wakes it when a trigger of ScaledObject %s becomes active.", v.HPA.Owner.Name)
	}
	return []finding{f}
}

func scaleSelectorInvalid(v *facts) []finding {
	selector := v.Target.Scale.Selector
	unknown := v.state == snapshot.TargetUnread || selector == snapshot.SelectorUnknown
	seen := v.state == snapshot.TargetReadable && !v.Target.Selects && !unknown
	// A selector that is no string, or that the controller's client cannot convert, fails the whole read.
	complaint, failure := v.status.Active, invalidSelector
	failsRead := v.status.Able.Failed(failedGetScale) && mentions(v.status.Able.Message, "expected string", "/scale endpoint which was not convertible")
	if failsRead {
		complaint, failure = v.status.Able, failedGetScale
	}
	if !seen && (!unknown || !v.complains(invalidSelector) && !failsRead) {
		return nil
	}
	message := fmt.Sprintf("The scale subresource of %s gives no selector, which the controller demands for every type of metric.", v.targetName())
	switch {
	case seen && selector != "":
		message = fmt.Sprintf("The scale subresource of %s gives the selector %q, which does not parse.", v.targetName(), selector)
	case !seen:
		message = fmt.Sprintf("The controller cannot use the selector of %s: %s.", v.targetName(), quoted(complaint.Message))
	}
	return []finding{{
		reason: reason.ScaleSelectorInvalid, scope: everything, culprit: v.HPA.Target.Kind, message: message, position: v.refPosition(),
		fix: advise("Set subresources.scale.labelSelectorPath in the CRD %s, and have its operator write the pods' selector there as one string, such as app=shop.",
			strings.Split(v.targetResource(), "/")[0]),
		needs: snapshot.TargetScale, Timing: v.targetTiming(complaint, failure),
	}}
}
