package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

func vpaConflict(v *facts) []finding {
	vpas := snapshot.All[*snapshot.VPA](v.Evidence)
	return v.eachMetric(func(m *explain.Metric) (found []finding) {
		for _, vpa := range vpas {
			if m.Goal != snapshot.Utilization || !rewrites(v, vpa, m) {
				continue
			}
			found = append(found, finding{
				reason: reason.VPAConflict, culprit: vpa.Name, position: vpa.Position, needs: snapshot.VPAs,
				message: fmt.Sprintf("VerticalPodAutoscaler %s, in mode %s, "+
					"rewrites the %s request that the HPA divides by. "+
					"Each reacts to the other.", vpa.Name, vpa.Mode, m.Name),
				fix:    v.fix.StopVPA(vpa, m),
				Timing: Timing{Since: max(vpa.SpecWritten, v.HPA.SpecWritten).Time()},
			})
		}
		return found
	})
}

func rewrites(v *facts, vpa *snapshot.VPA, m *explain.Metric) bool {
	var containers []snapshot.Container
	switch own := slices.IndexFunc(v.Pods, func(p snapshot.SelectedPod) bool { return p.Own }); {
	case own >= 0:
		containers = replicas.Counted(v.Pods[own].Pod, m.Metric)
	case v.Target.Workload != nil && v.Target.Workload.Template != nil:
		template := &snapshot.PodTemplate{Containers: v.Target.Workload.Template}
		containers = replicas.Counted(&snapshot.Pod{PodTemplate: template}, m.Metric)
	case m.Container != "" || len(vpa.Policies) == 0:
		return vpa.Rewrites(m.Container, m.Name)
	}
	// The VPA leaves native sidecars alone.
	return slices.ContainsFunc(containers, func(c snapshot.Container) bool {
		return !c.Sidecar && vpa.Rewrites(c.Name, m.Name)
	})
}
