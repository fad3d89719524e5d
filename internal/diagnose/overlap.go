package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func hpaNames(hpas []*snapshot.HPA) []string {
	names := make([]string, len(hpas))
	for i, hpa := range hpas {
		names[i] = hpa.Name
	}
	return names
}

// clash says what two HPAs on one pod come to.
func (v *facts) clash() string {
	if v.Since(26) {
		return "The controller stops them all."
	}
	return "They work against each other."
}

func duplicateHPA(v *facts) []finding {
	if len(v.Duplicates) == 0 {
		return nil
	}
	// Every HPA of the clash has to name the same survivor: KEDA's, which would come back, else the oldest.
	all := append(slices.Clone(v.Duplicates), v.HPA)
	slices.SortFunc(all, func(a, b *snapshot.HPA) int {
		switch {
		case a.OwnedByKEDA() && !b.OwnedByKEDA():
			return -1
		case b.OwnedByKEDA() && !a.OwnedByKEDA():
			return 1
		}
		return cmp.Or(cmp.Compare(a.Created, b.Created), strings.Compare(a.Name, b.Name))
	})
	remedy := advise("Move the metrics that you need into HPA %s, and delete %s.", all[0].Name, list(hpaNames(all[1:])))
	if all[0].OwnedByKEDA() {
		remedy = advise("Add the metrics that you need as triggers of ScaledObject %s, and delete %s.", all[0].Owner.Name, list(hpaNames(all[1:])))
	}
	var since snapshot.Stamp
	for _, hpa := range all {
		if since = max(since, hpa.SpecWritten); hpa != all[0] {
			remedy = onHPA(hpa, nil, remedy, v.kubectl("delete", "hpa/"+hpa.Name))
		}
	}
	return []finding{{
		reason: reason.DuplicateHPA, scope: selectingPods | writingScale, culprit: v.Duplicates[0].Name, fix: remedy, position: v.refPosition(),
		message: fmt.Sprintf("%s is also the target of HPA %s. %s", v.targetName(), list(hpaNames(v.Duplicates)), v.clash()),
		Timing:  Timing{Since: earliest(since.Time(), v.ambiguousSince().Since)},
	}}
}

func (v *facts) ambiguousSince() Timing {
	if v.complains(ambiguousSelector) {
		return Timing{Since: v.status.Active.Changed.Time()}
	}
	return Timing{}
}

const distinctSelectors = "Give each workload's selector and pods a label that the other's lack. A selector cannot be edited, so the workload has to be made anew."

func selectorOverlap(v *facts) []finding {
	f := finding{reason: reason.SelectorOverlap, scope: selectingPods, needs: snapshot.Pods | snapshot.TargetScale, Timing: v.ambiguousSince()}
	others := slices.DeleteFunc(slices.Clone(v.Overlaps), func(hpa *snapshot.HPA) bool { return slices.Contains(v.Duplicates, hpa) })
	switch {
	case len(others) > 0:
		f.culprit, f.fix = others[0].Name, v.onTarget(advise(distinctSelectors))
		f.message = fmt.Sprintf("The selector %s of %s matches pods that HPA %s also selects. %s", v.Target.Scale.Selector, v.targetName(), list(hpaNames(others)), v.clash())
	case len(v.Accused) > 0 && len(v.Duplicates) == 0 && v.complains(ambiguousSelector):
		names := list(hpaNames(v.Accused))
		f.culprit = v.Accused[0].Name
		f.message = fmt.Sprintf("The controller has stopped this HPA because HPA %s selects the same pods. It remembers an HPA's last selector even after the target is gone or at zero.", names)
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
	for _, group := range groupPods(v.Pods, func(p snapshot.SelectedPod) bool { return !p.Own && p.Live() }) {
		found = append(found, finding{
			reason: reason.SelectorOverlap, severity: reason.Warning, culprit: group.culprit, needs: snapshot.Pods | snapshot.TargetScale,
			message: fmt.Sprintf("The selector %s of %s also matches %s, which the HPA counts as its own.", v.Target.Scale.Selector, v.targetName(), group.describe()),
			fix:     v.onTarget(advise("Change the labels of %s so that %s no longer matches, or make %s anew with a narrower selector.", group.name, v.Target.Scale.Selector, v.targetName())),
			Timing:  Timing{Since: latest(group.oldest.Time(), v.HPA.Created.Time()), NotBefore: group.oldest.Time()},
		})
	}
	return found
}

// podGroup is some pods of one workload, or one bare pod.
type podGroup struct {
	// name is such as "Job migrate" or "pod debug". culprit is the part of it that does not change with each run.
	name, culprit string
	own           bool
	pods          []snapshot.SelectedPod
	oldest        snapshot.Stamp
}

func (g *podGroup) describe() string {
	switch pod := g.pods[0]; {
	case pod.Workload == snapshot.Ref{} && !g.own:
		return g.name
	case pod.Predicted:
		return "the pods of " + g.name
	}
	return count(len(g.pods), "pod") + " of " + g.name
}

// groupPods groups the chosen pods by workload.
func groupPods(pods []snapshot.SelectedPod, chosen func(snapshot.SelectedPod) bool) []*podGroup {
	var groups []*podGroup
	for _, pod := range pods {
		if !chosen(pod) {
			continue
		}
		name, culprit := pod.Workload.String(), pod.Workload.Name
		if pod.Workload == (snapshot.Ref{}) {
			name, culprit = "pod "+pod.Name, pod.Name
			if pod.Generated {
				culprit = strings.TrimRight(pod.Name[:max(0, len(pod.Name)-generatedSuffix)], "-")
			}
		}
		i := slices.IndexFunc(groups, func(g *podGroup) bool { return g.name == name || g.own && pod.Own })
		if i < 0 {
			i, groups = len(groups), append(groups, &podGroup{name: name, culprit: culprit, own: pod.Own, oldest: pod.Created})
		}
		groups[i].pods, groups[i].oldest = append(groups[i].pods, pod), min(groups[i].oldest, pod.Created)
	}
	return groups
}

// generatedSuffix is how many characters the API server appends to a generateName.
const generatedSuffix = 5
