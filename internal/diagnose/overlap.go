package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func hpaNames(hpas []*snapshot.HPA) string {
	return listOf(hpas, func(hpa *snapshot.HPA) string { return hpa.Name })
}

// clash says what two HPAs on one pod come to.
func (v *facts) clash() string {
	if v.Since(26) {
		return "The controller stops them all."
	}
	return "They work against each other."
}

func duplicateHPA(v *facts) []finding {
	if len(v.Duplicates) == 0 || v.lacksHPA() {
		return nil
	}
	at, _ := slices.BinarySearchFunc(v.Duplicates, v.HPA.Name, func(hpa *snapshot.HPA, name string) int {
		return strings.Compare(hpa.Name, name)
	})
	all := slices.Insert(slices.Clip(v.Duplicates), at, v.HPA)
	var since snapshot.Stamp
	for _, hpa := range all {
		since = max(since, hpa.SpecWritten)
	}
	return []finding{{
		reason: reason.DuplicateHPA, scope: selectingPods | writingScale, culprit: v.Duplicates[0].Name,
		message: fmt.Sprintf("%s is also the target of HPA %s. %s",
			v.targetName(), hpaNames(v.Duplicates), v.clash()),
		fix:      v.keepOne(all),
		position: v.refPosition(),
		Timing:   Timing{Since: earliest(since.Time(), v.ambiguousSince().Since)},
	}}
}

// staying ranks how surely an HPA would come back if it were deleted.
func staying(hpa *snapshot.HPA) int {
	switch {
	case hpa.Owner != snapshot.Ref{}:
		return 3
	case isKept(hpa.Owner, hpa.Delivery):
		return 2
	case hpa.Delivery != nil:
		return 1
	}
	return 0
}

// keepOne names the same survivor for every HPA of a clash: one that would come back, else the oldest.
func (v *facts) keepOne(all []*snapshot.HPA) fix {
	kept := slices.MinFunc(all, func(a, b *snapshot.HPA) int {
		return cmp.Or(staying(b)-staying(a), cmp.Compare(a.Created, b.Created))
	})
	rest := slices.DeleteFunc(all, func(hpa *snapshot.HPA) bool { return hpa == kept })
	remedy := advise("Move the metrics that you need into HPA %s, and delete %s.", kept.Name, hpaNames(rest))
	if kept.OwnedByKEDA() {
		remedy = advise("Add the metrics that you need as triggers of ScaledObject %s, and delete %s.",
			kept.Owner.Name, hpaNames(rest))
	}
	other := slices.IndexFunc(rest, func(hpa *snapshot.HPA) bool { return hpa.Min != kept.Min || hpa.Max != kept.Max })
	if other >= 0 {
		remedy.advice += fmt.Sprintf(" Their bounds differ: %s allows %d to %d replicas, and %s %d to %d.",
			kept.Name, kept.Min, kept.Max, rest[other].Name, rest[other].Min, rest[other].Max)
	}
	if i := slices.IndexFunc(rest, func(hpa *snapshot.HPA) bool { return staying(hpa) > 0 }); i >= 0 {
		return remedy.on("HPA "+rest[i].Name, rest[i].Owner, rest[i].Delivery)
	}
	// The survivor must not cut the count, nor lower a floor or a ceiling that someone relies on.
	narrows := slices.ContainsFunc(rest, func(hpa *snapshot.HPA) bool {
		return hpa.Min > kept.Min || hpa.Max > kept.Max
	})
	if narrows || v.wanted > kept.Max || len(rest) > mostNamed {
		return remedy
	}
	for _, hpa := range rest {
		remedy = remedy.run(v.kubectl("delete", "hpa/"+hpa.Name))
	}
	return remedy
}

func (v *facts) ambiguousSince() Timing {
	if v.complains(ambiguousSelector) {
		return Timing{Since: v.status.Active.Changed.Time()}
	}
	return Timing{}
}

const distinctSelectors = "Give each workload's selector and pods a label that the other's lack. " +
	"A selector cannot be edited, so the workload has to be made anew."

func selectorOverlap(v *facts) []finding {
	f := finding{reason: reason.SelectorOverlap, scope: selectingPods, needs: podsAndScale, Timing: v.ambiguousSince()}
	others := slices.DeleteFunc(slices.Clone(v.Overlaps), func(hpa *snapshot.HPA) bool {
		return hpa.Target.Name == v.HPA.Target.Name && hpa.Target.Canonical() == v.HPA.Target.Canonical()
	})
	switch {
	case v.lacksHPA():
		return nil
	case len(others) > 0:
		f.culprit, f.fix = others[0].Name, v.onTarget(advise(distinctSelectors))
		f.message = fmt.Sprintf("The selector %s of %s matches pods that HPA %s also selects. %s",
			v.Target.Scale.Selector, v.targetName(), hpaNames(others), v.clash())
		if i := slices.IndexFunc(others, func(hpa *snapshot.HPA) bool { return v.mayBeTemplate(hpa.Target) }); i >= 0 {
			f.fix.advice = templateAtZero(others[i].Target) + " Otherwise: " + f.fix.advice
		}
	case len(v.Accused) > 0 && len(v.Duplicates) == 0 && v.complains(ambiguousSelector):
		names := hpaNames(v.Accused)
		f.culprit = v.Accused[0].Name
		f.message = fmt.Sprintf("The controller has stopped this HPA because HPA %s selects the same pods. "+
			"It remembers an HPA's last selector even after the target is gone or at zero.", names)
		f.fix = advise("If HPA %s is left over, delete it. Otherwise: %s", names, distinctSelectors)
		if v.realPods {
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
			selector, v.targetName(), group.describe())
		f.fix = v.onTarget(advise("Change the labels of %s so that %s no longer matches, "+
			"or make %s anew with a narrower selector.",
			group.name, selector, v.targetName()))
		if owner := group.pods[0].Workload; v.mayBeTemplate(owner) {
			f.fix = advise("%s", templateAtZero(owner))
		}
		f.Timing = Timing{Since: latest(group.oldest.Time(), v.HPA.Created.Time()), NotBefore: group.oldest.Time()}
		found = append(found, f)
	}
	return found
}

// mayBeTemplate reports whether the target is an Argo Rollout, which may take its pods' template from that workload.
func (v *facts) mayBeTemplate(other snapshot.Ref) bool {
	return v.HPA.Target.Group == "argoproj.io" && other.Kind == "Deployment"
}

func templateAtZero(deployment snapshot.Ref) string {
	return fmt.Sprintf("If %s is the Rollout's workloadRef, or what it replaced, "+
		"its labels are right and it belongs at zero: "+
		"once the Rollout's own pods serve, set its replicas to 0 in its manifest.", deployment)
}
