package diagnose

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func replicasPinned(v *facts) []finding {
	w := v.Target.Workload
	if w == nil || w.File == nil || w.Scale == nil || w.File.PinnedReplicas == (snapshot.Position{}) {
		return nil
	}
	if v.HPA.Min == v.HPA.Max && w.Scale.Spec == v.HPA.Max { // a fixed count is reset to no effect
		return nil
	}
	const message = "The manifest of %s sets replicas to %d, so each apply undoes the HPA's count."
	pinned := finding{
		reason: reason.ReplicasPinned, culprit: w.Name, position: w.File.PinnedReplicas,
		message: fmt.Sprintf(message, v.TargetName(), w.Scale.Spec),
		fix: remedy.Advise("Remove spec.replicas from the manifest. " +
			"The first apply without it can drop the count to 1: " +
			"take the field out with kubectl apply edit-last-applied first, or choose a quiet time."),
	}
	if pinned.position.Template != "" {
		pinned.fix = remedy.Advise("Have the chart leave spec.replicas out while its autoscaler is on. " +
			"The first upgrade without it can drop the count to 1, so choose a quiet time.")
	}
	if at := w.File.ReplicasIgnoredAt; at != (snapshot.Position{}) {
		pinned.message += " Argo CD's ignoreDifferences hides that from the diff, but a sync still applies it."
		const advice = "Add RespectIgnoreDifferences=true to syncPolicy.syncOptions of the Application at %s:%d."
		pinned.fix = remedy.Advise(advice, at.File, at.Line)
	}
	return []finding{pinned}
}

// removedIn holds the release that first did not serve each version.
var removedIn = map[string]string{"autoscaling/v2beta1": "1.25", "autoscaling/v2beta2": "1.26"}

func apiVersionRemoved(v *facts) []finding {
	if v.HPA.File == nil || removedIn[v.HPA.File.APIVersion] == "" {
		return nil
	}
	const message = "Kubernetes %s and later do not serve %s, and refuse this manifest."
	version := v.HPA.File.APIVersion
	fix := remedy.Advise("Set apiVersion to autoscaling/v2.")
	if version == "autoscaling/v2beta1" {
		fix.Advice += " Each metric's target moves under target:, with a type."
	}
	return []finding{{
		reason: reason.APIVersionRemoved, culprit: version, fix: fix,
		message: fmt.Sprintf(message, removedIn[version], version),
	}}
}

func targetNotInInput(v *facts) []finding {
	if !v.Offline || v.TargetState != snapshot.TargetUnread || v.Target.Workload != nil || targetMisnamed(v) {
		return nil
	}
	whole := v.IsManifest() && v.HPA.File != nil && !v.HPA.File.Partial
	if whole && len(validation.IsDNS1123Subdomain(v.HPA.Target.Name)) > 0 {
		message := fmt.Sprintf("No %s can be named %q.", v.HPA.Target.Kind, v.HPA.Target.Name)
		return []finding{{
			reason: reason.TargetNotFound, culprit: v.HPA.Target.Name, position: v.refPosition(), message: message,
			fix: remedy.Advise("Correct the name in scaleTargetRef. A name has only a to z, digits, hyphens and dots."),
		}}
	}
	const message = "%s of namespace %s is not in the input, " +
		"so it was not checked whether the HPA can measure its pods."
	unchecked := finding{
		reason: reason.TargetNotInInput, culprit: v.HPA.Target.Name, position: v.refPosition(),
		message: fmt.Sprintf(message, v.TargetName(), v.HPA.Namespace),
		fix:     remedy.Advise("Pass its manifest too."),
	}
	if v.HPA.File != nil && v.HPA.File.TargetMaker != "" {
		unchecked.message += fmt.Sprintf(" It seems to be made by %s.", v.HPA.File.TargetMaker)
		unchecked.fix = remedy.Advise("Run hpa-doctor check on the cluster once it is there.")
	} else {
		unchecked.message += namesakeElsewhere(v)
	}
	return []finding{unchecked}
}
