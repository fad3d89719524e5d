package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

func ambiguousSince(v *facts) Timing {
	if v.Complains(explain.AmbiguousSelector) {
		return Timing{Since: v.Status.Active.Changed.Time()}
	}
	return Timing{}
}

const distinctSelectors = "Give each workload's selector and pods a label that the other's lack. " +
	"A selector cannot be edited, so start the workload under a new name, and delete the old one once that serves."

func selectorOverlap(v *facts) []finding {
	f := finding{reason: reason.SelectorOverlap, scope: selectingPods, needs: podsAndScale, Timing: ambiguousSince(v)}
	others := slices.DeleteFunc(slices.Clone(v.Overlaps), func(hpa *snapshot.HPA) bool {
		return hpa.Target.Name == v.HPA.Target.Name && hpa.Target.Canonical() == v.HPA.Target.Canonical()
	})
	switch {
	case v.LacksHPA():
		return nil
	case len(others) > 0:
		f.culprit, f.fix = others[0].Name, v.fix.OnTarget(remedy.Advise(distinctSelectors))
		f.message = fmt.Sprintf("The selector %s of %s matches pods that HPA %s also selects. %s",
			v.Target.Scale.Selector, v.TargetName(), remedy.HPANames(others), describeClash(v))
		if i := slices.IndexFunc(others, func(hpa *snapshot.HPA) bool { return mayBeTemplate(v, hpa.Target) }); i >= 0 {
			f.fix.Advice = templateAtZero(others[i].Target) + " Otherwise: " + f.fix.Advice
		}
	case len(v.Accused) > 0 && len(v.Duplicates) == 0 && v.Complains(explain.AmbiguousSelector):
		names := remedy.HPANames(v.Accused)
		f.culprit = v.Accused[0].Name
		f.message = fmt.Sprintf("The controller has stopped this HPA because HPA %s selects the same pods. "+
			"It remembers an HPA's last selector even after the target is gone or at zero.", names)
		f.fix = remedy.Advise("If HPA %s is left over, delete it. Otherwise: %s", names, distinctSelectors)
		if v.RealPods {
			f.Timing = Timing{} // the overlap may have been repaired a moment ago
		}
	default:
		return nil
	}
	return []finding{f}
}

// foreignPods finds pods of other workloads that skew the average while every condition stays healthy.
func foreignPods(v *facts) []finding {
	if len(v.Overlaps) > len(v.Duplicates) || v.scopeOf((*snapshot.Metric).UsesPods) == 0 {
		return nil
	}
	var found []finding
	selector := v.Target.Scale.Selector
	for _, group := range groupPods(v.Pods, func(p snapshot.SelectedPod) bool { return !p.Own && p.Live() }) {
		f := finding{reason: reason.SelectorOverlap, severity: reason.Warning, culprit: group.culprit,
			needs: podsAndScale}
		f.message = fmt.Sprintf("The selector %s of %s also matches %s, which the HPA counts as its own.",
			selector, v.TargetName(), group.describe())
		f.fix = v.fix.OnTarget(remedy.Advise("Change the labels of %s so that %s no longer matches, "+
			"or replace %s with one that has a narrower selector, started before the old one goes.",
			group.name, selector, v.TargetName()))
		if owner := group.pods[0].Workload; mayBeTemplate(v, owner) {
			f.fix = remedy.Advise("%s", templateAtZero(owner))
		}
		f.Timing = Timing{Since: times.Latest(group.oldest.Time(), v.HPA.Created.Time()),
			NotBefore: group.oldest.Time()}
		found = append(found, f)
	}
	return found
}

// mayBeTemplate reports whether the target is an Argo Rollout, which may take its pods' template from that workload.
func mayBeTemplate(v *facts, other snapshot.Ref) bool {
	return v.HPA.Target.Group == "argoproj.io" && other.Kind == "Deployment"
}

func templateAtZero(deployment snapshot.Ref) string {
	return fmt.Sprintf("If %s is the Rollout's workloadRef, or what it replaced, "+
		"its labels are right and it belongs at zero: "+
		"once the Rollout's own pods serve, set its replicas to 0 in its manifest.", deployment)
}
