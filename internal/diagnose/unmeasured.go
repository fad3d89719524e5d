package diagnose

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// This file finds pods that the controller cannot count, where they cancel a scale-up and every condition is healthy.

// cancelledBy reports whether the HPA would add pods if only these were counted like the others.
func (v *facts) cancelledBy(m *metric, pods []*snapshot.Pod) bool {
	p, present := m.proposal, v.decision.count
	canGrow := present < v.HPA.Max && !replicas.Up(v.HPA).Disabled()
	standsStill := v.decision.hold != report.HeldByUnknown && v.decision.lead.proposal.Replicas <= v.status.Current
	withThem := m.value.Value / m.Target * float64(p.Counted+len(pods))
	wouldGrow := m.value.Value > m.Target && p.IfMeasured > present && withThem > float64(present)
	return len(pods) > 0 && canGrow && standsStill && wouldGrow
}

func (v *facts) describeCancelled(m *metric) string {
	return fmt.Sprintf("With %s, load needs %s and the HPA stays at %d.",
		v.load(m), count(m.proposal.IfMeasured, "replica"), v.decision.count)
}

func unsampledPodsCancel(v *facts) []finding {
	const twoScrapes = 2 * time.Minute // what metrics-server needs for a pod's first sample, at its slowest
	return v.eachMetric(func(m *metric) []finding {
		if m.proposal == nil || !m.FromSamples() || v.Samples == nil {
			return nil
		}
		var unsampled []*snapshot.Pod
		var firstReady time.Time
		for _, pod := range m.proposal.Missing {
			sampleIsDue := pod.Ready && v.Samples.At.Sub(pod.ReadyChanged.Time()) > twoScrapes
			if sampleIsDue && v.Samples.Of(pod.Name) == nil {
				unsampled = append(unsampled, pod)
				firstReady = earliest(firstReady, max(pod.Created, pod.ReadyChanged).Time())
			}
		}
		if !v.cancelledBy(m, unsampled) {
			return nil
		}
		_, culprit := v.adapterOf(m)
		return []finding{{
			reason: reason.PodMetricsMissing, severity: reason.Warning, culprit: culprit,
			needs: snapshot.Pods | snapshot.PodSamples | snapshot.TargetScale,
			message: fmt.Sprintf("%s The metrics API has no sample for %s, which the controller counts as idle.%s",
				v.describeCancelled(m), count(len(unsampled), "ready pod"), sharedNodes(unsampled)),
			fix: v.repairScrapes(m),
			Timing: Timing{
				Since: latest(v.statusChanged(), v.podsChanged()), NotBefore: firstReady, ProbedAt: v.Samples.At,
			},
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
	return " They run on nodes " + list(nodes) + "."
}

// unreadyPodsCancel leaves a pod that is not running to the checks of new pods, which know why.
func unreadyPodsCancel(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		if m.proposal == nil || m.Goal != snapshot.Value || m.proposal.Counted == 0 {
			return nil
		}
		notRunning := func(pod *snapshot.Pod) bool { return pod.Phase != corev1.PodRunning || pod.Ready }
		unready := slices.DeleteFunc(slices.Clone(m.proposal.Unready), notRunning)
		if !v.cancelledBy(m, unready) {
			return nil
		}
		return []finding{{
			reason: reason.PodsNotReady, culprit: v.HPA.Target.Name, needs: snapshot.Pods | snapshot.TargetScale,
			message: fmt.Sprintf("%s A Value target is multiplied by the ready pods alone, and those are %d of %d.",
				v.describeCancelled(m), m.proposal.Counted, m.proposal.Counted+len(m.proposal.Unready)),
			fix: v.onHPA(advise("Keep the pods ready while they work. If %s is a total, give it an AverageValue "+
				"target, which does not depend on readiness.", v.plainName(m))),
			Timing: Timing{Since: latest(v.statusChanged(), v.podsChanged()), NotBefore: overdue(unready)},
		}}
	})
}
