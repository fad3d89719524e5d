package remedy

import (
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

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

// StopRivals ends a fight over the target's replica count. The rivals' names may be unknown.
func (p *Planner) StopRivals(rivals []string) Fix {
	byKEDA := slices.ContainsFunc(rivals, func(rival string) bool { return prose.Mentions(rival, "keda") })
	if fix, atFault := p.RepairCounts(); atFault && (byKEDA || len(rivals) == 0) {
		return fix
	}
	if byKEDA && len(rivals) == 1 {
		return Advise("KEDA sets the count of %s for a ScaledObject. Find it with %s. Make its minReplicaCount, "+
			"idleReplicaCount and any pause agree with the HPA's bounds, and leave the workload to one autoscaler.",
			p.TargetName(), p.Mention(p.Kubectl("get", "scaledobjects")))
	}
	fix := Advise("Find what else sets the replicas of %s, and stop it. The cluster's audit log names it, "+
		"unless it is a mutating webhook.", p.TargetName())
	if p.Target.Workload == nil && p.IsCustom() {
		fix.Advice += " With list and watch on " + p.Target.Kind.Qualified() + ", hpa-doctor can name the writer."
	}
	if len(rivals) > 0 {
		fix = Advise("Stop %s from setting the replicas of %s.", prose.List(rivals), p.TargetName())
		for _, known := range rivalAdvice {
			if strings.Contains(strings.ToLower(rivals[0]), known.manager) {
				fix.Advice += " " + known.advice
				break
			}
		}
	}
	if w := p.Target.Workload; w != nil && w.Owner != (snapshot.Ref{}) {
		fix.Advice += p.ownerAdvice(w.Owner)
	}
	return fix
}

func (p *Planner) ownerAdvice(owner snapshot.Ref) string {
	const instead = "Use its own autoscaling setting, or one that leaves the replica count alone."
	switch kind := p.Target.OwnerKind; {
	case kind.Scalable && !kind.ClusterScoped:
		return fmt.Sprintf(" %s owns it: let the HPA target that instead.", owner)
	case kind.Kind != "":
		return fmt.Sprintf(" %s owns it, and has no scale subresource for an HPA to use. %s", owner, instead)
	}
	return fmt.Sprintf(" %s owns it. %s", owner, instead)
}
