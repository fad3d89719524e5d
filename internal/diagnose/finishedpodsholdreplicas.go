package diagnose

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

func isFinished(pod snapshot.SelectedPod) bool {
	return pod.Phase == corev1.PodSucceeded && pod.DeleteBy == 0
}

// finishedPodsHoldReplicas finds Succeeded pods. They have no sample, so on the way down they count as full.
func finishedPodsHoldReplicas(v *facts) []finding {
	lead, running := v.Decision.Lead, v.Decision.Count
	if !v.RealPods || lead == nil || !lead.PerPod() || !slices.ContainsFunc(v.Pods, isFinished) {
		return nil
	}
	holds := lead.Proposal.Replicas >= running && v.Decision.Hold != report.HeldByUnknown
	needed, known := neededWithoutFinished(v)
	if !holds || !known || needed >= running || replicas.Down(v.HPA).Disabled() {
		return nil
	}
	groups := groupPods(v.Pods, isFinished)
	describe := func(group *podGroup) string { return group.describe() }
	onlyOwn := len(groups) == 1 && groups[0].own
	return []finding{{
		reason: reason.FinishedPodsHoldReplicas, scope: anyMetric, culprit: firstCulprit(groups), needs: podsAndScale,
		message: fmt.Sprintf("With %s, the HPA should remove pods, and stays at %d. "+
			"It counts each pod that has finished (phase Succeeded) as fully used: %s.",
			v.DescribeLoad(lead), running, prose.ListOf(groups, describe)),
		fix:    v.fix.DeleteFinishedPods(onlyOwn),
		Timing: Timing{Since: times.Latest(v.PodsChanged(), v.Status.LastScale.Time())},
	}}
}

// neededWithoutFinished is what the minimum and all metrics would ask for. It is unknown while one has no value.
func neededWithoutFinished(v *facts) (needed int32, known bool) {
	calculator := v.Calculator(0)
	calculator.Pods = slices.DeleteFunc(slices.Clone(v.Pods), isFinished)
	needed = max(v.HPA.Min, 1)
	for i := range v.Metrics {
		m := &v.Metrics[i]
		proposal, ok := calculator.FromStatus(m)
		if m.Proposal == nil || !ok {
			return 0, false
		}
		needed = max(needed, proposal.Replicas)
	}
	return needed, true
}

func firstCulprit(groups []*podGroup) string {
	byCulprit := func(a, b *podGroup) int { return strings.Compare(a.culprit, b.culprit) }
	return slices.MinFunc(groups, byCulprit).culprit
}
