package diagnose

import (
	"fmt"
	"math"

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

// lowestCeiling returns nil when no quota bounds the target's pods.
func (v *facts) lowestCeiling() (lowest *quotaCeiling) {
	quotas := v.quotas()
	if len(quotas) == 0 || v.state != snapshot.TargetReadable || v.isCustom() && len(v.Pods) == 0 {
		return nil
	}
	pod, charged := v.nextPod(), v.chargedPods()
	charge := pod.Charge()
	for _, quota := range quotas {
		replicas, limit := room(quota, charge)
		if quota.Used != nil {
			replicas += min(charged, math.MaxInt32-replicas)
		}
		if limit != "" && quota.Counts(pod) && (lowest == nil || replicas < lowest.replicas) {
			lowest = &quotaCeiling{quota, limit, replicas}
		}
	}
	return lowest
}

// isBelow may be called on nil.
func (c *quotaCeiling) isBelow(replicas int32) bool { return c != nil && c.replicas < replicas }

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
	if v.quotaCeiling.isBelow(v.HPA.Max) {
		return v.quotaCeiling.replicas, true
	}
	return v.HPA.Max, v.Unread&snapshot.Quotas == 0 && v.state == snapshot.TargetReadable
}

func quotaBelowMax(v *facts) []finding {
	ceiling := v.quotaCeiling
	if !ceiling.isBelow(v.HPA.Max) || v.HPA.Max >= noMaximum {
		return nil
	}
	quota, replicas := ceiling.quota, ceiling.replicas
	hard := quota.Hard[ceiling.limit]
	remedy := advise("Raise ResourceQuota %s before the load comes, or lower %s to %d.",
		quota.Name, v.maxField(), max(1, replicas))
	return []finding{{
		reason: reason.QuotaBelowMax, scope: creatingPods, culprit: quota.Name, needs: podsAndScale | snapshot.Quotas,
		message: fmt.Sprintf("ResourceQuota %s, with %s=%s, holds %s of %s, and %s is %d.",
			quota.Name, ceiling.limit, hard.String(), count(replicas, "pod"), v.targetName(), v.maxField(),
			v.HPA.Max),
		fix:    remedy.on("ResourceQuota "+quota.Name, quota.Owner, quota.Delivery),
		Timing: v.specTiming(),
	}}
}
