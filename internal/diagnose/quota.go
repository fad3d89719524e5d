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

func podsRefused(v *facts) []finding {
	if v.MissingPods() == 0 {
		return nil
	}
	refused, ok := v.Refusal()
	if !ok {
		return nil
	}
	f := finding{
		reason: reason.QuotaExceeded, scope: creatingPods, culprit: prose.Extract(explain.FullQuota, refused.Message),
		needs: podsAndScale | snapshot.Events, Timing: Timing{Since: refused.Since},
	}
	_, cause, _ := strings.Cut(refused.Message, "forbidden: ") // what comes before names a new pod at each try
	cause = prose.Quoted(cmp.Or(cause, refused.Message))
	switch demanding := prose.Extract(explain.DemandingQuota, refused.Message); {
	case f.culprit != "" && v.QuotaIsAbsent(f.culprit):
		f.message = fmt.Sprintf("Quota %s refuses the rest: %s. The namespace has no ResourceQuota of that name.",
			f.culprit, cause)
		f.fix = remedy.Advise("If %s spans namespaces, as a ClusterResourceQuota does, "+
			"have it raised or free some of it in any of them. "+
			"If it has just been deleted, the controller tries again within 17 minutes.", f.culprit)
	case f.culprit != "" && v.QuotaHasRoom(f.culprit, refused.Message):
		f.message = fmt.Sprintf("ResourceQuota %s refused the rest. It has room now, "+
			"and the controller is waiting out its back-off of up to 17 minutes.", f.culprit)
		f.fix = remedy.Advise("Wait, or touch the workload to make it try again.").Run(v.fix.Retry(refused)...)
	case f.culprit != "":
		f.message = fmt.Sprintf("ResourceQuota %s refuses the rest: %s.", f.culprit, cause)
		f.fix = v.fix.RaiseQuota(f.culprit, refused)
	case demanding != "":
		f.culprit = demanding
		f.message = fmt.Sprintf("ResourceQuota %s refuses pods that leave out what it counts: %s.", demanding, cause)
		f.fix = v.fix.OnTemplate(remedy.Advise("Add a LimitRange with defaults for those requests and limits, "+
			"or set them in the pod template of %s.", v.TargetName()))
	default:
		rule := prose.Extract(explain.AdmissionRule, refused.Message)
		f.reason, f.culprit = reason.PodCreationDenied, cmp.Or(rule, v.HPA.Target.Name)
		f.message = fmt.Sprintf("The API server refuses the rest: %s.", cause)
		f.fix = v.fix.OnTemplate(remedy.Advise("Exempt namespace %s from %s, or change the pod template of %s to satisfy it.",
			v.HPA.Namespace, cmp.Or(rule, "the rule"), v.TargetName()))
	}
	f.message = fmt.Sprintf("%s should have %s and has %d. %s",
		v.TargetName(), prose.Count(v.Wanted, "pod"), v.Created(), f.message)
	return []finding{f}
}

func quotaBelowMax(v *facts) []finding {
	ceiling := v.QuotaCeiling
	if !ceiling.IsBelow(v.HPA.Max) || v.HPA.Max >= remedy.NoMaximum {
		return nil
	}
	quota, replicas := ceiling.Quota, ceiling.Replicas
	hard := quota.Hard[ceiling.Limit]
	fix := remedy.Advise("Raise ResourceQuota %s before the load comes, or lower %s to %d.",
		quota.Name, v.MaxField(), max(1, replicas))
	return []finding{{
		reason: reason.QuotaBelowMax, scope: creatingPods, culprit: quota.Name, needs: podsAndScale | snapshot.Quotas,
		message: fmt.Sprintf("ResourceQuota %s, with %s=%s, holds %s of %s, and %s is %d.",
			quota.Name, ceiling.Limit, hard.String(), prose.Count(replicas, "pod"), v.TargetName(), v.MaxField(),
			v.HPA.Max),
		fix:    fix.On("ResourceQuota "+quota.Name, quota.Owner, quota.Delivery),
		Timing: specTiming(v),
	}}
}
