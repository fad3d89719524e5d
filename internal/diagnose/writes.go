package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func scaleUpdateRejected(v *facts) []finding {
	if !v.status.Able.Failed(failedUpdateScale) {
		return nil
	}
	message := strings.TrimPrefix(v.status.Able.Message, "the HPA controller was unable to update the target scale: ")
	rule := extract(admissionRule, message)
	f := finding{
		reason: reason.ScaleUpdateRejected, scope: writingScale, culprit: cmp.Or(rule, v.HPA.Target.Name),
		message: fmt.Sprintf("The controller's writes to the scale of %s are refused: %s.",
			v.targetName(), quoted(message)),
		fix: advise("Exempt the HPA controller's writes to the scale subresource from %s, or lift it.",
			cmp.Or(rule, "whatever refuses them")),
	}
	switch {
	case mentions(message, "cannot update resource"):
		f.fix = advise("Grant %s update on the scale subresource of %s.", rule, v.Target.Kind.Qualified())
	case mentions(message, "failed calling webhook"):
		f.fix = advise("Repair the service behind webhook %s, or take the scale subresource out of its rules.", rule)
	case mentions(message, "the object has been modified"):
		f.fix = advise("Find what keeps writing to %s, since every update by the HPA loses to it.", v.targetName())
	}
	// The condition turns true and false again in each sync, so only the event knows when this began.
	for _, event := range v.HPAEvents {
		if event.Reason == "FailedRescale" && v.Now.Sub(event.Last.Time()) < longestBackoff {
			f.Since = earliest(f.Since, max(event.First, v.status.LastScale).Time())
		}
	}
	return []finding{f}
}

// rivalAdvice is by a fragment of the rival's field manager.
var rivalAdvice = []struct{ manager, advice string }{
	{"karmada", `Label the resource template resourcetemplate.karmada.io/retain-replicas: ` +
		`"true" in the Karmada control plane, or use a FederatedHPA.`},
	{"argocd", "Remove spec.replicas from the manifest in Git, or list /spec/replicas in the Application's " +
		"ignoreDifferences and set RespectIgnoreDifferences=true."},
	{"kustomize-controller", "Remove spec.replicas from the manifest that Flux applies."},
	{"helm", "Leave spec.replicas out of the chart's template while autoscaling is on."},
	{"terraform", "Remove replicas from the Terraform resource, or list it under ignore_changes."},
	{"kubectl", "Find the script or pipeline that runs kubectl, and remove spec.replicas from what it applies."},
}

func replicasOverwritten(v *facts) []finding {
	fight := v.Past.Fight
	if fight == nil {
		return nil
	}
	rival, culprit := "Another writer", v.HPA.Target.Name
	remedy := advise("Find what else writes the replicas of %s, in the audit log or its managedFields, and stop it. "+
		"A mutating webhook leaves no trace there.", v.targetName())
	if v.Target.Workload == nil && v.isCustom() {
		remedy.advice += " With list and watch on " + v.Target.Kind.Qualified() + ", hpa-doctor can name the writer."
	}
	if len(fight.Rivals) > 0 {
		rival, culprit = "Field manager "+list(fight.Rivals), fight.Rivals[0]
		remedy = advise("Stop %s from setting the replicas of %s.", list(fight.Rivals), v.targetName())
		for _, known := range rivalAdvice {
			if strings.Contains(strings.ToLower(culprit), known.manager) {
				remedy.advice += " " + known.advice
				break
			}
		}
	}
	if w := v.Target.Workload; w != nil && w.Owner != (snapshot.Ref{}) {
		remedy.advice += v.ownerAdvice(w.Owner)
	}
	return []finding{{
		reason: reason.ReplicasOverwritten, scope: writingScale | creatingPods, culprit: culprit, fix: remedy,
		message: fmt.Sprintf("%s has undone the HPA's count for %s %d times, last from %d back to %d.",
			rival, v.targetName(), fight.Turns, fight.From, fight.To),
		Timing: Timing{Since: fight.Began, Witnessed: true},
	}}
}

func (v *facts) ownerAdvice(owner snapshot.Ref) string {
	const instead = "Use its own autoscaling setting, or one that leaves the replica count alone."
	switch kind := v.Target.OwnerKind; {
	case kind.Scalable && !kind.ClusterScoped:
		return fmt.Sprintf(" %s owns it: let the HPA target that instead.", owner)
	case kind.Kind != "":
		return fmt.Sprintf(" %s owns it, and has no scale subresource for an HPA to use. %s", owner, instead)
	}
	return fmt.Sprintf(" %s owns it. %s", owner, instead)
}

func flapping(v *facts) []finding {
	flap := v.Past.Flap
	if flap == nil {
		return nil
	}
	// The window has to outlast the dips, and cannot pass an hour.
	window := int32(900)
	if b := v.HPA.Behavior; b != nil && b.ScaleDown != nil && b.ScaleDown.StabilizationWindowSeconds != nil {
		window = min(3600, max(window, 2**b.ScaleDown.StabilizationWindowSeconds))
	}
	remedy := advise("Set behavior.scaleDown.stabilizationWindowSeconds to %d, or smooth the metric. "+
		"CPU that new pods burn at start-up is a common cause.", window)
	return []finding{{
		reason: reason.Flapping, scope: writingScale, culprit: v.HPA.Name,
		message: fmt.Sprintf("The HPA has reversed direction %d times in a row, last from %d to %d replicas.",
			flap.Turns, flap.From, flap.To),
		fix:    v.setBehavior(remedy, object{"scaleDown": object{"stabilizationWindowSeconds": window}}),
		Timing: Timing{Since: flap.Began, Witnessed: true},
	}}
}
