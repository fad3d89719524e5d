package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

func containerNotFound(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		if m.Type != snapshot.ContainerMetric {
			return nil
		}
		var existing []string
		with, without := 0, 0
		for _, pod := range v.Pods {
			if pod.Container(m.Container) != nil {
				with++
				continue
			}
			without++
			for _, c := range pod.Containers {
				existing = appendNew(existing, c.Name)
			}
		}
		slices.Sort(existing)
		f := finding{
			reason: reason.ContainerNotFound, severity: byMetric, culprit: m.Container, needs: podsAndScale,
			Timing: Timing{Since: cmp.Or(m.Since, times.Latest(v.HPA.SpecWritten.Time(), v.PodsChanged()))},
		}
		mayBeInjected := !v.RealPods && remedy.IsInjected(m.Container)
		switch {
		case podsSpeakFor(v, m) && with == 0 && without > 0 && !mayBeInjected:
			f.message = fmt.Sprintf("The metric names container %s, and the pods of %s have only %s.",
				m.Container, v.TargetName(), prose.List(existing))
			f.fix = v.fix.OnHPA(remedy.Advise("Name one of those containers in the metric."))
			if meant, ok := nearest(m.Container, existing); ok || len(existing) == 1 {
				meant = cmp.Or(meant, existing[0])
				rename := remedy.Advise("Name container %s in the metric.", meant)
				f.fix = v.fix.SetMetric(rename, m, remedy.ContainerField, meant)
			}
		// Whether one pod without the container stops the metric depends on the release, so
		// the controller has to say so.
		case m.Complaint() == explain.LacksContainer && (without > 0 || !v.RealPods):
			f.message = fmt.Sprintf("Not every selected pod has container %s: %s.", m.Container,
				prose.Quoted(m.Message))
			f.fix = remedy.Advise("Finish the rollout that adds or renames container %s, "+
				"or remove the pods without it from the selector.", m.Container)
		default:
			return nil
		}
		return []finding{f}
	})
}
