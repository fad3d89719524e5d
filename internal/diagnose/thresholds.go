package diagnose

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// specTiming dates a fault that lies in the HPA's spec and the pods together.
func (v *facts) specTiming() Timing {
	var oldest snapshot.Stamp
	for _, pod := range v.Pods {
		if pod.Own && pod.Live() && (oldest == 0 || pod.Created < oldest) {
			oldest = pod.Created
		}
	}
	return Timing{Since: max(oldest, v.HPA.SpecWritten).Time()}
}

// slipOf returns the quantity that a metric's target almost surely stands for, or "".
func (v *facts) slipOf(m *metric) string {
	if !m.FromSamples() || m.Goal != snapshot.AverageValue {
		return ""
	}
	const mebibyte, manyCores, beyondRequest = 1 << 20, 50, 20
	units := m.Target / 1000
	if m.Name == snapshot.Memory && units < mebibyte {
		switch {
		case strings.HasSuffix(m.Written, "Ki"):
			return strings.TrimSuffix(m.Written, "Ki") + "Mi"
		case units < 16: // 1000m is stored as 1
			return fmt.Sprintf("%.0fMi", m.Target)
		}
		return fmt.Sprintf("%.0fMi", math.Ceil(units))
	}
	if m.Name != snapshot.CPU {
		return ""
	}
	var request float64
	if len(v.Pods) > 0 {
		request, _ = replicas.Request(v.Pods[0].Pod, m.Metric, v.honoursPodLevel())
	}
	switch {
	case strings.HasSuffix(m.Written, "Mi"), strings.HasSuffix(m.Written, "M"):
		return strings.TrimRight(m.Written, "Mi") + "m"
	case units >= manyCores && m.Target > beyondRequest*request:
		return fmt.Sprintf("%.0fm", math.Ceil(units))
	}
	return ""
}

func thresholdUnitSuspect(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		meant := v.slipOf(m)
		if meant == "" {
			return nil
		}
		means := fmt.Sprintf("%g cores a pod, which load will never reach", m.Target/1000)
		if m.Name == snapshot.Memory {
			means = fmt.Sprintf("%g bytes a pod, which holds the HPA at its maximum", m.Target/1000)
		}
		return []finding{{
			reason: reason.ThresholdUnitSuspect, culprit: m.Name, Timing: Timing{Since: v.HPA.SpecWritten.Time()},
			message: fmt.Sprintf("The %s target %s means %s.", m.Name, m.Written, means),
			fix:     v.onHPA(advise("Write the target with its unit, probably %s.", meant), v.patchMetric(m, "target/averageValue", meant)),
		}}
	})
}

// ceiling is the highest value that limits let a resource metric take in any of the pods.
func (v *facts) ceiling(m *metric) (highest float64, bounded bool) {
	for _, pod := range v.Pods {
		if !pod.Live() {
			continue
		}
		limit, ok := replicas.Limit(pod.Pod, m.Metric)
		if ok && m.Goal == snapshot.Utilization {
			request, requested := replicas.Request(pod.Pod, m.Metric, v.honoursPodLevel())
			limit, ok = math.Floor(100*limit/request), requested && request > 0
		}
		if !ok {
			return 0, false
		}
		highest, bounded = max(highest, limit), true
	}
	return highest, bounded
}

func thresholdUnreachable(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		if !m.FromSamples() || m.Goal == snapshot.NoGoal || m.Target <= 0 || !v.realPods && !v.isManifest() {
			return nil
		}
		ceiling, bounded := v.ceiling(m)
		needed := m.Target * (1 + replicas.ToleranceOf(v.HPA, 0).Up)
		// A value past the ceiling shows that the limits are not what the evidence suggests.
		if !bounded || ceiling > needed || m.value.Value > needed {
			return nil
		}
		const headroom = 0.8
		lower := max(1, math.Floor(ceiling*headroom))
		patch := v.patchMetric(m, "target/averageValue", m.show(lower))
		if m.Goal == snapshot.Utilization {
			patch = v.patchMetric(m, "target/averageUtilization", lower)
		}
		return []finding{{
			reason: reason.ThresholdUnreachable, culprit: m.Name, needs: snapshot.Pods | snapshot.TargetScale, Timing: v.specTiming(),
			message: fmt.Sprintf("Limits keep %s at or below %s. With its target of %s and the tolerance, the HPA scales up only above %s.",
				m.label(), m.show(ceiling), m.show(m.Target), m.show(math.Floor(needed))),
			fix: v.onHPA(advise("Lower the target to %s, or raise the %s limits of %s.", m.show(lower), m.Name, v.targetName()), patch),
		}}
	})
}

func vpaConflict(v *facts) []finding {
	return v.eachMetric(func(m *metric) (found []finding) {
		for _, vpa := range snapshot.All[*snapshot.VPA](v.Evidence) {
			if m.Goal != snapshot.Utilization || !v.rewrites(vpa, m) {
				continue
			}
			remedy := advise("Set updateMode to Off in VPA %s, so that it only recommends. To keep it active, take %s out of its controlledResources or give the HPA an AverageValue target.", vpa.Name, m.Name)
			found = append(found, finding{
				reason: reason.VPAConflict, culprit: vpa.Name, position: vpa.Position, needs: snapshot.VPAs,
				message: fmt.Sprintf("VerticalPodAutoscaler %s, in mode %s, rewrites the %s request that the HPA divides by. Each reacts to the other.", vpa.Name, vpa.Mode, m.Name),
				fix: remedy.deliveredBy(vpa.Delivery, "VPA "+vpa.Name).
					run(v.patch("verticalpodautoscalers."+snapshot.VPAGroup+"/"+vpa.Name, "merge", object{"spec": object{"updatePolicy": object{"updateMode": "Off"}}})),
				Timing: Timing{Since: max(vpa.SpecWritten, v.HPA.SpecWritten).Time()},
			})
		}
		return found
	})
}

func (v *facts) rewrites(vpa *snapshot.VPA, m *metric) bool {
	var containers []snapshot.Container
	if i := slices.IndexFunc(v.Pods, func(p snapshot.SelectedPod) bool { return p.Own }); i >= 0 {
		containers = replicas.Counted(v.Pods[i].Pod, m.Metric)
	} else if m.Container != "" || len(vpa.Policies) == 0 {
		return vpa.Rewrites(m.Container, m.Name)
	} else if w := v.Target.Workload; w != nil {
		containers = w.Template
	}
	return slices.ContainsFunc(containers, func(c snapshot.Container) bool { return vpa.Rewrites(c.Name, m.Name) })
}
