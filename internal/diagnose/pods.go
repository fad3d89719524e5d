package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// unready returns the target's live pods that are not ready, split by whether they have a node.
func (v *facts) unready() (placed, unplaced []*snapshot.Pod) {
	if !v.realPods || v.state != snapshot.TargetReadable || v.ready >= v.wanted {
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
	return append(placed, v.dyingPods()...), unplaced
}

// dyingPods returns the target's failed pods while one replacement after another fails, as in a loop of evictions.
func (v *facts) dyingPods() (failed []*snapshot.Pod) {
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
		first = earliest(first, due)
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
	return list(kinds)
}

func (v *facts) podFix(pod *snapshot.Pod) fix {
	describe := v.mention(v.kubectl("describe", "pod/"+pod.Name))
	switch unready := pod.Unready; {
	case mentions(unready.Reason, "Image"):
		return v.onTarget(advise("Correct the image of container %s, or its pull secret. %s has the registry's answer.",
			unready.Container, describe))
	case unready.Restarts > 0:
		logs := v.kubectl("logs", "pod/"+pod.Name, "--container="+unready.Container, "--previous")
		return advise("Repair the application. %s shows why it last exited.", v.mention(logs))
	}
	return advise("Find what the pods wait for, such as a failing readiness probe or a volume, with %s.", describe)
}

func noReadyPods(v *facts) []finding {
	if !v.realPods || v.state != snapshot.TargetReadable || v.ready > 0 || v.wanted == 0 {
		return nil
	}
	placed, unplaced := v.unready()
	f := finding{
		reason: reason.NoReadyPods, culprit: v.HPA.Target.Name, needs: podsAndScale,
		Timing: Timing{Since: v.podsChanged()},
	}
	for _, m := range v.metrics { // a metric that is not the pods' own may have a fault of its own too
		if m.PerPod() || m.UsesPods() && m.complaint() == unexplained {
			f.scope |= m.scope
		}
	}
	failing := slices.IndexFunc(v.metrics, func(m metric) bool { return m.failing && m.UsesPods() })
	if failing >= 0 { // the Ready condition of a crashing pod keeps changing
		f.Since = earliest(f.Since, latest(v.metrics[failing].since, overdue(placed)))
	}
	switch {
	case len(placed) > 0:
		f.message = fmt.Sprintf("No pod of %s is ready: %s. The fault lies with the pods, not with the metrics.",
			v.targetName(), describeUnready(placed))
		f.fix, f.NotBefore = v.podFix(placed[0]), overdue(placed)
	case len(unplaced) > 0:
		f.scope |= schedulingPods
	case failing >= 0:
		f.scope |= creatingPods
		f.message = fmt.Sprintf("The selector %s of %s matches no live pod of it.",
			v.Target.Scale.Selector, v.targetName())
		f.fix = advise("Make the selector that the scale subresource gives match the pods' labels, " +
			"or find out why there are no pods.")
	default:
		return nil // it may scale something other than pods
	}
	return []finding{f}
}

func podsUnschedulable(v *facts) []finding {
	_, unplaced := v.unready()
	if len(unplaced) == 0 {
		return nil
	}
	oldest := slices.MinFunc(unplaced, func(a, b *snapshot.Pod) int { return cmp.Compare(a.Created, b.Created) })
	f := finding{reason: reason.PodsUnschedulable, scope: schedulingPods, culprit: v.HPA.Target.Name,
		needs: podsAndScale}
	f.Timing = Timing{Since: oldest.Created.Time(), NotBefore: oldest.Created.Time()}
	cause := quoted(oldest.Unready.Unschedulable)
	switch gates := oldest.Unready.Gates; {
	case len(gates) > 0:
		cause = "they wait behind the scheduling gate " + list(gates)
		f.fix = advise("Find why the controller behind %s does not lift it, such as a queue with no quota left. "+
			"More nodes would not help.", list(gates))
	case mentions(cause, "PersistentVolumeClaim", "persistentvolumeclaim") && !mentions(cause, "Insufficient"):
		f.fix = advise("Repair the claim that the scheduler names. More nodes would not help.")
	default:
		f.fix = advise("Add nodes that fit, or find why the node autoscaler does not. "+
			"Otherwise relax the requests, affinity or tolerations of %s.", v.targetName())
	}
	f.message = fmt.Sprintf("%s should have %s, and %d cannot be scheduled: %s.",
		v.targetName(), count(v.wanted, "pod"), len(unplaced), cause)
	return []finding{f}
}

// waitsForReadiness reports whether one unready pod may keep the next from being created.
func (v *facts) waitsForReadiness() bool {
	return v.isCustom() || v.isOrdered()
}

func (v *facts) isOrdered() bool {
	return slices.ContainsFunc(v.Target.Makers, func(w *snapshot.Workload) bool { return w.OneByOne })
}

func podsNotReady(v *facts) []finding {
	placed, _ := v.unready()
	blocking := v.live < v.wanted && v.waitsForReadiness()
	// A pod that served and then failed its probe is the application's affair, unless it holds the others up.
	stuck := slices.DeleteFunc(placed, func(pod *snapshot.Pod) bool {
		return !blocking && !replicas.NeverReady(pod) && pod.Unready.Reason == ""
	})
	if v.ready == 0 || len(stuck) == 0 {
		return nil
	}
	f := finding{
		reason: reason.PodsNotReady, culprit: v.HPA.Target.Name, needs: podsAndScale, fix: v.podFix(stuck[0]),
		message: fmt.Sprintf("%s should have %s and has %d ready: %s.",
			v.targetName(), count(v.wanted, "pod"), v.ready, describeUnready(stuck)),
		Timing: Timing{Since: overdue(stuck), NotBefore: overdue(stuck)},
	}
	if blocking {
		f.message += " The rest are not created until those are ready."
	}
	if blocking && v.isOrdered() {
		f.fix.advice += " Under podManagementPolicy: OrderedReady one unready pod blocks every new one. " +
			"If the pods need no order, make the StatefulSet anew with Parallel."
	}
	return []finding{f}
}
