package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// quotaCeiling is the count at which a quota stops the target.
type quotaCeiling struct {
	quota    *snapshot.Quota
	limit    corev1.ResourceName
	replicas int32
}

// quotaCeilingsBelow returns those below a count, lowest first.
func (v *facts) quotaCeilingsBelow(replicas int32) []quotaCeiling {
	quotas := v.quotas()
	if len(quotas) == 0 || v.state != snapshot.TargetReadable || v.isCustom() && len(v.Pods) == 0 {
		return nil
	}
	var ceilings []quotaCeiling
	charge, charged := v.podCharge(), v.chargedPods()
	for _, quota := range quotas {
		more, limit := room(quota, charge)
		var counted int32
		if quota.Used != nil {
			counted = charged
		}
		if !quota.Scoped && more < replicas-counted && limit != "" {
			ceilings = append(ceilings, quotaCeiling{quota, limit, counted + more})
		}
	}
	slices.SortStableFunc(ceilings, func(a, b quotaCeiling) int { return cmp.Compare(a.replicas, b.replicas) })
	return ceilings
}

// chargedPods counts the target's pods that a quota counts, which takes in those that are shutting down.
func (v *facts) chargedPods() int32 {
	charged := v.created()
	for _, pod := range v.Pods {
		if pod.Own && pod.Phase == corev1.PodRunning && pod.DeleteBy.Time().After(v.Now) {
			charged++
		}
	}
	return charged
}

// reachable is the lesser of the maximum and what the namespace's quotas hold.
func (v *facts) reachable() (int32, bool) {
	if ceilings := v.quotaCeilingsBelow(v.HPA.Max); len(ceilings) > 0 {
		return ceilings[0].replicas, true
	}
	return v.HPA.Max, v.Unread&snapshot.Quotas == 0 && v.state == snapshot.TargetReadable
}

func quotaBelowMax(v *facts) []finding {
	ceilings := v.quotaCeilingsBelow(v.HPA.Max)
	if len(ceilings) == 0 || v.HPA.Max >= noMaximum {
		return nil
	}
	quota, replicas := ceilings[0].quota, ceilings[0].replicas
	hard := quota.Hard[ceilings[0].limit]
	remedy := advise("Raise ResourceQuota %s before the load comes, or lower %s to %d.",
		quota.Name, v.maxField(), max(1, replicas))
	return []finding{{
		reason: reason.QuotaBelowMax, scope: creatingPods, culprit: quota.Name, needs: podsAndScale | snapshot.Quotas,
		message: fmt.Sprintf("ResourceQuota %s, with %s=%s, holds %s of %s, and %s is %d.",
			quota.Name, ceilings[0].limit, hard.String(), count(replicas, "pod"), v.targetName(), v.maxField(),
			v.HPA.Max),
		fix:    remedy.on("ResourceQuota "+quota.Name, quota.Owner, quota.Delivery),
		Timing: v.specTiming(),
	}}
}
