package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

func rolloutInflatesCount(v *facts) []finding {
	feedback := v.trend.Feedback
	if feedback == nil || slices.ContainsFunc(v.Metrics, func(m explain.Metric) bool { return m.Proposal == nil }) {
		return nil
	}
	return v.eachMetric(func(m *explain.Metric) []finding {
		if *m.Metric != *feedback.Metric {
			return nil
		}
		var how string
		switch {
		case adoptsExtraPods(v, m, feedback):
			how = fmt.Sprintf("%s needs no more than %s. Divided by all the pods it is close to its target, "+
				"so the HPA takes their number for its own: it went to %d, %s so far.",
				m.Label(), prose.Count(feedback.Replicas, "replica"), feedback.FirstStep,
				prose.Count(feedback.Adoptions, "time"))
		case multipliesByExtraPods(v, m, feedback):
			how = fmt.Sprintf("With %s throughout, the HPA multiplies that ratio by all the pods: "+
				"it went from %d to %s, and asks for %d.",
				v.DescribeLoad(m), feedback.Replicas, prose.Count(v.Status.Desired, "replica"), m.Proposal.Replicas)
		default:
			return nil
		}
		return []finding{{
			reason: reason.RolloutInflatesCount, scope: everything, culprit: v.HPA.Target.Name,
			needs: snapshot.Pods | snapshot.TargetScale,
			message: fmt.Sprintf("%s runs %s in a rollout, and no metric is above its target. %s",
				v.TargetName(), prose.Count(v.Live, "pod"), how),
			fix: v.fix.OnTarget(remedy.Advise("Finish the rollout or abort it. For the next one, %s.",
				fewerExtraPods(v))),
		}}
	})
}

// adoptsExtraPods lets a rolling update pass, which soon ends. A canary can wait for hours.
func adoptsExtraPods(v *facts, m *explain.Metric, feedback *trend.Feedback) bool {
	const repeatedly = 3
	inflated := v.Status.Desired > feedback.Replicas && m.Proposal.Share <= float64(feedback.Replicas)
	return feedback.Adoptions >= repeatedly || feedback.Adoptions > 0 && inflated && v.IsCustom()
}

// multipliesByExtraPods needs a climb that feeds itself: the same value asks for more than it did at the first step.
func multipliesByExtraPods(v *facts, m *explain.Metric, feedback *trend.Feedback) bool {
	from, running, asked := float64(feedback.Replicas), v.Status.Desired, m.Proposal.Replicas
	// Pods that are still starting may yet take their share of the load.
	mayBeShared := v.Ready < v.Live
	if m.Measures(snapshot.Memory) {
		mayBeShared = v.trend.Memory.Effect == trend.MemoryLowered
	}
	if feedback.Adoptions > 0 || mayBeShared || asked <= feedback.FirstStep || asked < running {
		return false
	}
	const farUp, wellUp = 1.5, 1.2
	leapt := !feedback.Gradual && float64(running) >= farUp*from
	capped := asked > running && v.Status.Limited.True() && float64(asked) >= wellUp*from
	return running > feedback.Replicas && (leapt || capped)
}

func fewerExtraPods(v *facts) string {
	if v.Target.Kind.Kind == "Rollout" {
		return "keep the extra pods few: set dynamicStableScale under traffic routing, or a smaller maxSurge without it"
	}
	return "keep the extra pods few, with a smaller maxSurge, or scale on a metric that added pods lower"
}
