package remedy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// NoMaximum is the least that is taken for "as many as needed". Knative writes the largest int32.
const NoMaximum = 10_000

// RaiseQuota is the fix for a quota that refuses pods. It makes room for the maximum and a rollout's
// extra pods, at the size of the pods to come: less would stop the next scale-up, or this rollout again.
func (p *Planner) RaiseQuota(name string, refused explain.Refusal) Fix {
	goal, source := p.mostReplicas()
	named := explain.RefusedCharge(refused.Message)
	raise, needed := p.raiseQuotas(goal, p.ChargeWith(named), name)
	if !needed || p.Quota(name) == nil || len(named) == 0 {
		return Advise("Raise ResourceQuota %s, or free some of it, until it holds %s.", name, p.describeRoom(goal, source))
	}
	raise.Advice = fmt.Sprintf("Raise %s, or free some. That holds %s. Then have the workload try again.",
		raise.limits, p.describeRoom(goal, source))
	if len(raise.Commands) == 0 {
		return raise.Fix
	}
	return raise.Run(p.Retry()...)
}

// MakeRoomForMax is the fix for a quota that stops the target short of its maximum, before it refuses a pod.
func (p *Planner) MakeRoomForMax() Fix {
	goal, source := p.mostReplicas()
	raise, _ := p.raiseQuotas(goal, p.NextPod().Charge(), "")
	fix := Fix{Lasting: raise.Lasting, Advice: fmt.Sprintf("Raise %s, which holds %s.",
		raise.limits, p.describeRoom(goal, source))}
	if holds := p.QuotaCeiling.Replicas; holds >= max(1, p.HPA.Min) {
		return fix.and("Or lower %s to %d.", p.MaxField(), holds)
	}
	return fix.and("Or ask for fewer or smaller pods.")
}

// mostReplicas is the count that a quota should hold, and where that figure comes from.
func (p *Planner) mostReplicas() (replicas int32, source string) {
	if p.HPA.Max >= NoMaximum {
		return 2 * max(p.Wanted, p.HPA.Min), "twice what is wanted now, since the HPA has no real maximum"
	}
	return max(p.HPA.Max, p.Wanted), p.MaxField()
}

func (p *Planner) describeRoom(replicas int32, source string) string {
	text := fmt.Sprintf("%s (%s)", prose.Count(replicas, "pod"), source)
	if surge := p.Surge(replicas); surge > 0 {
		text += fmt.Sprintf(" and %d more during a rollout", surge)
	}
	return text
}

// quotaRaise is the change to one or more quotas. It has a command for each of them, or none at all.
type quotaRaise struct {
	Fix
	// limits is such as "ResourceQuota team to pods=13".
	limits string
}

// raiseQuotas lifts every limit that is too low for so many replicas of one size, and a rollout's extra pods.
// refusing names a quota that is known to count the pods, or is "".
func (p *Planner) raiseQuotas(replicas int32, charge corev1.ResourceList, refusing string) (quotaRaise, bool) {
	var all Fix
	var limits []string
	for _, quota := range p.Quotas() {
		if quota.Name != refusing && !quota.Counts(p.NextPod()) {
			continue
		}
		hard := p.LimitsFor(quota, charge, replicas+p.Surge(replicas))
		if len(hard) == 0 {
			continue
		}
		name := "ResourceQuota " + quota.Name
		patch := p.Patch("resourcequota/"+quota.Name, "merge", Object{"spec": Object{"hard": hard}})
		one := Fix{}.On(name, quota.Owner, quota.Delivery, patch)
		if len(limits) > 0 {
			one = all.followedBy(one)
		}
		all, limits = one, append(limits, name+" to "+describeLimits(hard))
	}
	return quotaRaise{all, strings.Join(limits, ", and ")}, len(limits) > 0
}

func describeLimits(limits corev1.ResourceList) string {
	var figures []string
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		quantity := limits[name]
		figures = append(figures, fmt.Sprintf("%s=%s", name, quantity.String()))
	}
	return prose.List(figures)
}

// Retry cuts a controller's back-off short: any change to the object whose pods it was refused makes it try at once.
// The annotation counts up, so that a second command changes the object too. No tool sets it, so none trips over it.
func (p *Planner) Retry() []Command {
	var retries int32
	var refused []string
	for _, w := range p.Target.Makers {
		retries = max(retries, w.Retries)
		if w.Kind == "ReplicaSet" && w.CreateFailure != nil {
			refused = append(refused, "replicaset/"+w.Name)
		}
	}
	if len(refused) == 0 && p.IsCustom() {
		return nil
	}
	if len(refused) == 0 {
		refused = []string{p.TargetResource()}
	}
	slices.Sort(refused)
	mark := fmt.Sprintf("%s=%d", snapshot.RetryAnnotation, retries+1)
	return []Command{p.Kubectl(slices.Concat([]string{"annotate", "--overwrite"}, refused, []string{mark})...)}
}
