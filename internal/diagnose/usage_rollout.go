package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func rolloutInflatesCount(v *facts) []finding {
	feedback := v.Usage.Feedback
	if feedback == nil || slices.ContainsFunc(v.metrics, func(m metric) bool { return m.proposal == nil }) {
		return nil
	}
	return v.eachMetric(func(m *metric) []finding {
		if *m.Metric != *feedback.Metric {
			return nil
		}
		var how string
		switch {
		case v.adoptsExtraPods(m, feedback):
			how = fmt.Sprintf("%s needs no more than %s. Divided by all the pods it comes within the tolerance, "+
				"so the HPA takes their number for its own: it went to %d, %s so far.",
				m.label(), count(feedback.Replicas, "replica"), feedback.FirstStep, count(feedback.Adoptions, "time"))
		case v.multipliesByExtraPods(m, feedback):
			how = fmt.Sprintf("With %s throughout, the HPA multiplies that ratio by all the pods: "+
				"it went from %d to %s, and asks for %d.",
				v.load(m), feedback.Replicas, count(v.status.Desired, "replica"), m.proposal.Replicas)
		default:
			return nil
		}
		return []finding{{
			reason: reason.RolloutInflatesCount, scope: everything, culprit: v.HPA.Target.Name,
			needs: snapshot.Pods | snapshot.TargetScale,
			message: fmt.Sprintf("%s runs %s in a rollout, and no metric is above its target. %s",
				v.targetName(), count(v.live, "pod"), how),
			fix: v.onTarget(advise("Finish the rollout or abort it. For the next one, %s.", v.fewerExtraPods())),
		}}
	})
}

// adoptsExtraPods lets a rolling update pass, which soon ends. A canary can wait for hours.
func (v *facts) adoptsExtraPods(m *metric, feedback *snapshot.Feedback) bool {
	const repeatedly = 3
	inflated := v.status.Desired > feedback.Replicas && m.proposal.Replicas <= feedback.Replicas
	return feedback.Adoptions >= repeatedly || feedback.Adoptions > 0 && inflated && v.isCustom()
}

// multipliesByExtraPods needs a climb that feeds itself: the same value asks for more than it did at the first step.
func (v *facts) multipliesByExtraPods(m *metric, feedback *snapshot.Feedback) bool {
	from, running, asked := float64(feedback.Replicas), v.status.Desired, m.proposal.Replicas
	// Pods that are still starting may yet take their share of the load.
	mayBeShared := v.ready < v.live
	if m.Measures(snapshot.Memory) {
		mayBeShared = v.Usage.Memory.Effect == snapshot.MemoryLowered
	}
	if feedback.Adoptions > 0 || mayBeShared || asked <= feedback.FirstStep || asked < running {
		return false
	}
	const farUp, wellUp = 1.5, 1.2
	leapt := !feedback.Gradual && float64(running) >= farUp*from
	capped := asked > running && v.status.Limited.True() && float64(asked) >= wellUp*from
	return running > feedback.Replicas && (leapt || capped)
}

func (v *facts) fewerExtraPods() string {
	if v.Target.Kind.Kind == "Rollout" {
		return "keep the extra pods few: set dynamicStableScale under traffic routing, or a smaller maxSurge without it"
	}
	return "keep the extra pods few, with a smaller maxSurge, or scale on a metric that added pods lower"
}
