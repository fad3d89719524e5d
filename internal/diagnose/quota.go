package diagnose

import (
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func quotaExceeded(v *facts) []finding {
	refused, ok := v.Refusal()
	if !ok || v.MissingPods() == 0 || !refused.ByQuota() {
		return nil
	}
	f := refusalFinding(v, reason.QuotaExceeded, refused)
	f.culprit = prose.Extract(explain.FullQuota, refused.Message)
	switch {
	case f.culprit == "":
		f.culprit = prose.Extract(explain.DemandingQuota, refused.Message)
		f.message += fmt.Sprintf(" ResourceQuota %s refuses pods that leave out what it counts: %s.",
			f.culprit, refused.Cause())
		f.fix = remedy.Advise("Add a LimitRange with defaults for those requests and limits, which restarts nothing. "+
			"Later, set them in the pod template of %s.", v.TargetName())
	case v.QuotaIsAbsent(f.culprit):
		f.message += fmt.Sprintf(" Quota %s refuses the rest: %s. The namespace has no ResourceQuota of that name.",
			f.culprit, refused.Cause())
		f.fix = remedy.Advise("If %s spans namespaces, as a ClusterResourceQuota does, "+
			"have it raised or free some of it in any of them. "+
			"If it has just been deleted, the controller tries again within 17 minutes.", f.culprit)
	case v.QuotaHasRoom(f.culprit, refused.Message):
		f.message += fmt.Sprintf(" ResourceQuota %s refused the rest. It has room now, "+
			"and Kubernetes waits up to 17 minutes before it tries again.", f.culprit)
		f.fix = remedy.Advise("Wait, or change an annotation of the workload to make it try now.").Run(v.fix.Retry()...)
	default:
		f.message += fmt.Sprintf(" ResourceQuota %s refuses the rest: %s.", f.culprit, refused.Cause())
		f.fix = v.fix.RaiseQuota(f.culprit, refused)
	}
	return []finding{f}
}

// quotaBelowMax finds a quota that will stop the target. In manifests, one that
// does not even hold the minimum is sure to refuse pods from the start.
func quotaBelowMax(v *facts) []finding {
	ceiling := v.QuotaCeiling
	belowMin := v.IsManifest() && ceiling.IsBelow(v.HPA.Min)
	if !belowMin && (!ceiling.IsBelow(v.HPA.Max) || v.HPA.Max >= remedy.NoMaximum) {
		return nil
	}
	quota := ceiling.Quota
	hard := quota.Hard[ceiling.Limit]
	holds := fmt.Sprintf("ResourceQuota %s, with %s=%s, holds %s of %s",
		quota.Name, ceiling.Limit, hard.String(), prose.Count(ceiling.Replicas, "pod"), v.TargetName())
	f := finding{
		reason: reason.QuotaBelowMax, scope: creatingPods, culprit: quota.Name, needs: podsAndScale | snapshot.Quotas,
		message: fmt.Sprintf("%s, and %s is %d.", holds, v.MaxField(), v.HPA.Max),
		fix:     v.fix.MakeRoomForMax(),
		Timing:  specTiming(v),
	}
	if belowMin {
		f.reason = reason.QuotaExceeded
		f.message = fmt.Sprintf("%s, and the minimum is %d. Pods are refused from the start.", holds, v.HPA.Min)
	}
	return []finding{f}
}
