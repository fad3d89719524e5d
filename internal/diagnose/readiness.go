package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// unreadyPods returns the target's live pods that are not ready, split by whether they have a node.
func unreadyPods(v *facts) (placed, unplaced []*snapshot.Pod) {
	if !v.RealPods || v.TargetState != snapshot.TargetReadable || v.Ready >= v.Wanted {
		return nil, nil // a surge pod that is stuck holds up a rollout, not the HPA
	}
	for _, pod := range v.Pods {
		switch {
		case !pod.Own || !pod.Live() || pod.Ready:
		case pod.Unready.Unschedulable != "":
			unplaced = append(unplaced, pod.Pod)
		default:
			placed = append(placed, pod.Pod)
		}
	}
	return append(placed, dyingPods(v)...), unplaced
}

// dyingPods returns the target's failed pods while one replacement after another fails, as in a loop of evictions.
func dyingPods(v *facts) (failed []*snapshot.Pod) {
	const lately, loop = 10 * time.Minute, 3
	var lastSuccess snapshot.Stamp
	for _, pod := range v.Pods {
		if pod.Own && pod.Ready && pod.Live() {
			lastSuccess = max(lastSuccess, pod.Created)
		}
	}
	for _, pod := range v.Pods {
		recent := pod.Created >= lastSuccess && v.Now.Sub(pod.Created.Time()) < lately
		if pod.Own && pod.Phase == corev1.PodFailed && !pod.Ready && recent {
			failed = append(failed, pod.Pod)
		}
	}
	if len(failed) < loop {
		return nil
	}
	return failed
}

// overdue is when the first of some pods should have been ready, by its own probes.
func overdue(pods []*snapshot.Pod) (first time.Time) {
	for _, pod := range pods {
		due := max(pod.Created, pod.Scheduled).Time()
		if pod.Unready.Reason == "" && pod.Unready.Restarts == 0 {
			due = due.Add(time.Duration(min(pod.Unready.StartupSeconds, 24*3600)) * time.Second)
		}
		first = times.Earliest(first, due)
	}
	return first
}

// describeUnready says what keeps pods from being ready, as in "2 in CrashLoopBackOff (container app)".
func describeUnready(pods []*snapshot.Pod) string {
	var kinds []string
	counts := map[string]int{}
	for _, pod := range pods {
		kind := "in " + pod.Unready.Reason
		if pod.Unready.Reason == "" {
			kind = string(cmp.Or(pod.Phase, "Pending")) + " and not ready"
		} else if pod.Phase == corev1.PodFailed {
			kind = "failed with " + pod.Unready.Reason
		}
		if pod.Unready.Container != "" {
			kind += " (container " + pod.Unready.Container + ")"
		}
		kinds = appendNew(kinds, kind)
		counts[kind]++
	}
	slices.Sort(kinds)
	for i, kind := range kinds {
		kinds[i] = fmt.Sprintf("%d %s", counts[kind], kind)
	}
	return prose.List(kinds)
}

func noReadyPods(v *facts) []finding {
	if !v.RealPods || v.TargetState != snapshot.TargetReadable || v.Ready > 0 || v.Wanted == 0 {
		return nil
	}
	placed, unplaced := unreadyPods(v)
	f := finding{
		reason: reason.NoReadyPods, culprit: v.HPA.Target.Name, needs: podsAndScale,
		Timing: Timing{Since: v.PodsChanged()},
	}
	for _, m := range v.Metrics { // a metric that is not the pods' own may have a fault of its own too
		if m.PerPod() || m.UsesPods() && m.Complaint() == explain.Unexplained {
			f.scope |= metricScope(m.Index)
		}
	}
	failing := slices.IndexFunc(v.Metrics, func(m explain.Metric) bool { return m.Failing && m.UsesPods() })
	if failing >= 0 { // the Ready condition of a crashing pod keeps changing
		f.Since = times.Earliest(f.Since, times.Latest(v.Metrics[failing].Since, overdue(placed)))
	}
	switch {
	case len(placed) > 0:
		f.message = fmt.Sprintf("No pod of %s is ready: %s. The fault lies with the pods, not with the metrics.",
			v.TargetName(), describeUnready(placed))
		f.fix, f.NotBefore = v.fix.RepairPod(placed[0]), overdue(placed)
	case len(unplaced) > 0:
		f.scope |= schedulingPods
	case failing >= 0:
		f.scope |= creatingPods
		f.message = fmt.Sprintf("The selector %s of %s matches no live pod of it.",
			v.Target.Scale.Selector, v.TargetName())
		f.fix = remedy.Advise("Make the selector that the scale subresource gives match the pods' labels, " +
			"or find out why there are no pods.")
	default:
		return nil // it may scale something other than pods
	}
	return []finding{f}
}

func podsNotReady(v *facts) []finding {
	placed, _ := unreadyPods(v)
	blocking := v.Live < v.Wanted && v.WaitsForReadiness()
	// A pod that served and then failed its probe is the application's affair, unless it holds the others up.
	stuck := slices.DeleteFunc(placed, func(pod *snapshot.Pod) bool {
		return !blocking && !v.Flags.NeverReady(pod) && pod.Unready.Reason == ""
	})
	if v.Ready == 0 || len(stuck) == 0 {
		return nil
	}
	f := finding{
		reason: reason.PodsNotReady, culprit: v.HPA.Target.Name, needs: podsAndScale, fix: v.fix.RepairPod(stuck[0]),
		message: fmt.Sprintf("%s should have %s and has %d ready: %s.",
			v.TargetName(), prose.Count(v.Wanted, "pod"), v.Ready, describeUnready(stuck)),
		Timing: Timing{Since: overdue(stuck), NotBefore: overdue(stuck)},
	}
	if blocking {
		f.message += " The rest are not created until those are ready."
	}
	if blocking && v.IsOrdered() {
		f.fix.Advice += " Under podManagementPolicy: OrderedReady one unready pod blocks every new one. " +
			"If the pods need no order, make the StatefulSet anew with Parallel."
	}
	return []finding{f}
}

// unreadyPodsCancel leaves a pod that is not running to the checks of new pods, which know why.
func unreadyPodsCancel(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		if m.Proposal == nil || m.Goal != snapshot.Value || m.Proposal.Counted == 0 {
			return nil
		}
		notRunning := func(pod *snapshot.Pod) bool { return pod.Phase != corev1.PodRunning || pod.Ready }
		unready := slices.DeleteFunc(slices.Clone(m.Proposal.Unready), notRunning)
		if !cancelledBy(v, m, unready) {
			return nil
		}
		return []finding{{
			reason: reason.PodsNotReady, culprit: v.HPA.Target.Name, needs: snapshot.Pods | snapshot.TargetScale,
			message: fmt.Sprintf("%s A Value target is multiplied by the ready pods alone, and those are %d of %d.",
				describeCancelled(v, m), m.Proposal.Counted, m.Proposal.Counted+len(m.Proposal.Unready)),
			fix: v.fix.OnHPA(remedy.Advise("Keep the pods ready while they work. If %s is a total, give it an "+
				"AverageValue target, which does not depend on readiness.", v.PlainName(m))),
			Timing: Timing{Since: times.Latest(v.StatusChanged(), v.PodsChanged()), NotBefore: overdue(unready)},
		}}
	})
}
