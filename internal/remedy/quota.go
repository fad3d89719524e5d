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

// RaiseQuota makes room for the maximum: an exact fit would stop the next scale-up, and any rollout.
func (p *Planner) RaiseQuota(name string, refused explain.Refusal) Fix {
	goal, goalText := max(p.HPA.Max, p.Wanted), "which is "+p.MaxField()
	if p.HPA.Max >= NoMaximum {
		goal, goalText = 2*p.Wanted, "twice the replicas wanted now, since the HPA has no real maximum"
	}
	more, named := goal-p.Created(), explain.RefusedCharge(refused.Message)
	if p.Quota(name) == nil || len(named) == 0 {
		return Advise("Raise ResourceQuota %s by what %s need, or free some of it. That makes %d, %s.",
			name, prose.Count(more, "more pod"), goal, goalText)
	}
	var raises []string
	var fix Fix
	kept := false
	pod, charge := p.NextPod(), p.ChargeWith(named)
	for _, quota := range p.Quotas() {
		hard := raisedFor(quota, charge, more)
		if len(hard) == 0 || quota.Name != name && !quota.Counts(pod) {
			continue
		}
		raises = append(raises, fmt.Sprintf("ResourceQuota %s to %s", quota.Name, describeLimits(hard)))
		patch := p.Patch("resourcequota/"+quota.Name, "merge", Object{"spec": Object{"hard": hard}})
		fix = fix.On("ResourceQuota "+quota.Name, quota.Owner, quota.Delivery, patch)
		kept = kept || isKept(quota.Owner, quota.Delivery)
	}
	fix.Advice = fmt.Sprintf("Raise %s, or free some. That holds %d pods, %s. Then have the workload try again.",
		strings.Join(raises, ", and "), goal, goalText)
	if kept {
		fix.Commands = nil // half of the change would gain nothing
		return fix
	}
	return fix.Run(p.Retry(refused)...)
}

// raisedFor returns the limits of a quota that are too low for so many more pods, at what would hold them.
func raisedFor(quota *snapshot.Quota, charge corev1.ResourceList, pods int32) corev1.ResourceList {
	raised := corev1.ResourceList{}
	for name, hard := range quota.Hard {
		total := charge[name].DeepCopy()
		if total.Sign() <= 0 {
			continue
		}
		total.Mul(int64(pods))
		total.Add(quota.Used[name])
		if total.Cmp(hard) > 0 {
			raised[name] = total
		}
	}
	return raised
}

func describeLimits(limits corev1.ResourceList) string {
	var figures []string
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		quantity := limits[name]
		figures = append(figures, fmt.Sprintf("%s=%s", name, quantity.String()))
	}
	return prose.List(figures)
}

// Retry cuts a controller's back-off short: any change to the workload makes it sync at once.
func (p *Planner) Retry(refused explain.Refusal) []Command {
	if p.IsCustom() {
		return nil
	}
	mark := fmt.Sprintf("hpa-doctor/retry=%d-%d", refused.Since.Unix(), p.Created())
	return []Command{p.Kubectl("annotate", "--overwrite", p.TargetResource(), mark)}
}
