package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

func vpaConflict(v *facts) []finding {
	vpas := snapshot.All[*snapshot.VPA](v.Evidence)
	return v.eachMetric(func(m *metric) (found []finding) {
		for _, vpa := range vpas {
			if m.Goal != snapshot.Utilization || !v.rewrites(vpa, m) {
				continue
			}
			found = append(found, finding{
				reason: reason.VPAConflict, culprit: vpa.Name, position: vpa.Position, needs: snapshot.VPAs,
				message: fmt.Sprintf("VerticalPodAutoscaler %s, in mode %s, "+
					"rewrites the %s request that the HPA divides by. "+
					"Each reacts to the other.", vpa.Name, vpa.Mode, m.Name),
				fix:    v.vpaFix(vpa, m),
				Timing: Timing{Since: max(vpa.SpecWritten, v.HPA.SpecWritten).Time()},
			})
		}
		return found
	})
}

func (v *facts) rewrites(vpa *snapshot.VPA, m *metric) bool {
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

func (v *facts) vpaFix(vpa *snapshot.VPA, m *metric) fix {
	remedy := advise("Set updateMode to Off in VPA %s, so that it only recommends. To keep it active, "+
		"take %s out of its controlledResources or give the HPA an AverageValue target.", vpa.Name, m.Name)
	if !v.templateSuffices() {
		remedy.advice = fmt.Sprintf("First put the requests that the pods need into the template of %s: "+
			"without the VPA, new pods get only those. Then: %s", v.targetName(), remedy.advice)
		return remedy.on("VPA "+vpa.Name, vpa.Owner, vpa.Delivery)
	}
	off := object{"spec": object{"updatePolicy": object{"updateMode": "Off"}}}
	return remedy.on("VPA "+vpa.Name, vpa.Owner, vpa.Delivery, v.patch(snapshot.VPAs.Name()+"/"+vpa.Name, "merge", off))
}

// templateSuffices reports whether the template is known to request CPU or memory, and no less than any pod has now.
func (v *facts) templateSuffices() bool {
	w := v.Target.Workload
	if w == nil || w.Template == nil {
		return false
	}
	for _, written := range w.Template {
		if written.Requests.CPU <= 0 && written.Requests.Memory <= 0 {
			return false
		}
		for _, pod := range v.Pods {
			running := pod.Container(written.Name)
			if !pod.Own || running == nil {
				continue
			}
			if running.Requests.CPU > written.Requests.CPU || running.Requests.Memory > written.Requests.Memory {
				return false
			}
		}
	}
	return true
}
