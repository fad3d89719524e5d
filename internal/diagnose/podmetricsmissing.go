package diagnose

import (
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// listReadyPods lists the selected pods that are ready, and tells when the first became so.
func listReadyPods(v *facts) (ready []*snapshot.Pod, first time.Time) {
	for _, pod := range v.Pods {
		if v.RealPods && pod.Ready && pod.Live() {
			ready, first = append(ready, pod.Pod), times.Earliest(first, max(pod.Created, pod.ReadyChanged).Time())
		}
	}
	return ready, first
}

func hasSample(v *facts, pod *snapshot.Pod, m *explain.Metric) bool {
	sample := v.Samples.Of(pod.Name)
	if sample == nil {
		return false
	}
	_, ok := sample.Usage(m.Name, "")
	return ok
}

func podMetricsMissing(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		if !m.FromSamples() || !isServed(m.Name) || m.Value.Known || v.HPA.Missing {
			return nil
		}
		pods, firstReady := listReadyPods(v)
		ready := len(pods)
		if w := v.Target.Workload; w != nil && !v.RealPods {
			ready = int(w.Ready)
		}
		probed := v.RealPods && v.Samples != nil && v.Samples.At.After(firstReady)
		sampled := probed && slices.ContainsFunc(pods, func(pod *snapshot.Pod) bool { return hasSample(v, pod, m) })
		timing := sinceAPIUp(v, m)
		switch said := m.Complaint(); {
		case ready == 0:
			return nil
		// A wrong container name draws the same message.
		case said == explain.NoValues || said == explain.NoUsableValues && m.Container == "":
			// Samples read before the complaint do not refute it.
			if sampled && v.Samples.At.After(v.StatusChanged()) {
				return nil
			}
		case probed && !sampled: // the controller has not come this far, or blames something else
			timing = Timing{ProbedAt: v.Samples.At}
		default:
			return nil
		}
		timing.NotBefore = firstReady
		if !timing.Since.IsZero() {
			timing.Since = times.Latest(timing.Since, firstReady)
		}
		_, culprit := v.AdapterOf(m)
		return []finding{{
			reason: reason.PodMetricsMissing, severity: byMetric, culprit: culprit,
			needs: snapshot.Pods | snapshot.TargetScale,
			message: fmt.Sprintf("%s has %s, and the metrics API answers with no sample for any of them.%s",
				v.TargetName(), prose.Count(ready, "ready pod"), sharedNodes(pods)),
			fix: v.fix.RepairScrapes(m), Timing: timing,
		}}
	})
}

func unsampledPodsCancel(v *facts) []finding {
	const twoScrapes = 2 * time.Minute // what metrics-server needs for a pod's first sample, at its slowest
	return v.eachMetric(func(m *explain.Metric) []finding {
		if m.Proposal == nil || !m.FromSamples() || v.Samples == nil {
			return nil
		}
		var unsampled []*snapshot.Pod
		var firstReady time.Time
		for _, pod := range m.Proposal.Missing {
			sampleIsDue := pod.Ready && v.Samples.At.Sub(pod.ReadyChanged.Time()) > twoScrapes
			if sampleIsDue && v.Samples.Of(pod.Name) == nil {
				unsampled = append(unsampled, pod)
				firstReady = times.Earliest(firstReady, max(pod.Created, pod.ReadyChanged).Time())
			}
		}
		if !cancelledBy(v, m, unsampled) {
			return nil
		}
		_, culprit := v.AdapterOf(m)
		return []finding{{
			reason: reason.PodMetricsMissing, severity: reason.Warning, culprit: culprit,
			needs: snapshot.Pods | snapshot.PodSamples | snapshot.TargetScale,
			message: fmt.Sprintf("%s The metrics API has no sample for %s, which the controller counts as idle.%s",
				describeCancelled(v, m), prose.Count(len(unsampled), "ready pod"), sharedNodes(unsampled)),
			fix: v.fix.RepairScrapes(m),
			Timing: Timing{
				Since: times.Latest(v.StatusChanged(), v.PodsChanged()), NotBefore: firstReady, ProbedAt: v.Samples.At,
			},
		}}
	})
}

// podsLackCustomMetric infers what hpa-doctor may not ask the adapter: a Pods metric is far above its target,
// every pod is ready, and the controller says that nothing holds back a step which it does not take.
func podsLackCustomMetric(v *facts) []finding {
	const anyTolerance = 1.3 // past what a cluster's own flag is likely to allow
	running := v.Status.Current
	unhindered := v.Status.Able.Reason == "ReadyForNewScale" && v.Status.Active.True() && v.Status.Limited.False()
	atRest := v.Status.Desired == running && v.Wanted == running && v.Ready == running && v.Live == running
	hasOthers := slices.ContainsFunc(v.Pods, func(pod snapshot.SelectedPod) bool { return !pod.Own || !pod.Live() })
	if !v.RealPods || !unhindered || !atRest || hasOthers || running >= v.HPA.Max {
		return nil
	}
	return v.eachMetric(func(m *explain.Metric) []finding {
		if m.Type != snapshot.PodsMetric || !v.IsUsable(m) {
			return nil
		}
		ratio := m.Value.Value / m.Target
		// With only one pod measured, the others at zero bring the mean this low.
		canBeCancelled := !m.IsHigh(m.Value.Value / float64(running))
		if ratio <= anyTolerance || !m.IsHigh(m.Value.Value) || !canBeCancelled {
			return nil
		}
		return []finding{{
			reason: reason.PodMetricsMissing, severity: reason.Warning, culprit: m.Name, needs: podsAndScale,
			message: fmt.Sprintf("With %s, the HPA should add pods, and stays at %d. All of them are ready, "+
				"so some must lack the metric: the controller counts those as idle.", v.DescribeLoad(m), running),
			fix:    v.fix.ServeMetricForEveryPod(m),
			Timing: Timing{Since: v.PodsChanged(), NotBefore: v.PodsChanged()},
		}}
	})
}

// sharedNodes is a sentence, after a space, that names the pods' nodes if they are few.
func sharedNodes(pods []*snapshot.Pod) string {
	const few = 3
	var nodes []string
	for _, pod := range pods {
		nodes = append(nodes, pod.Node)
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	switch {
	case len(nodes) == 0 || len(nodes) > few || nodes[0] == "":
		return ""
	case len(pods) == 1:
		return " It runs on node " + nodes[0] + "."
	case len(nodes) == 1:
		return " They all run on node " + nodes[0] + "."
	}
	return " They run on nodes " + prose.List(nodes) + "."
}

// cancelledBy reports whether the HPA would add pods if only these were counted like the others.
func cancelledBy(v *facts, m *explain.Metric, pods []*snapshot.Pod) bool {
	p, present := m.Proposal, v.Decision.Count
	canGrow := present < v.HPA.Max && !replicas.Up(v.HPA).Disabled()
	standsStill := v.Decision.Hold != report.HeldByUnknown && v.Decision.Lead.Proposal.Replicas <= v.Status.Current
	withThem := m.Value.Value / m.Target * float64(p.Counted+len(pods))
	wouldGrow := m.Value.Value > m.Target && p.IfMeasured > present && withThem > float64(present)
	return len(pods) > 0 && canGrow && standsStill && wouldGrow
}

func describeCancelled(v *facts, m *explain.Metric) string {
	return fmt.Sprintf("With %s, the HPA should add pods, and stays at %d.", v.DescribeLoad(m), v.Decision.Count)
}
