package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func scalerOutOfSync(v *facts) []finding {
	if !v.ThroughScaler() || v.HPA.Missing {
		return nil
	}
	s, wanted := v.Scaler, v.Scaler.HPA()
	f := finding{reason: reason.ScalerOutOfSync, scope: everything, culprit: s.Name, needs: snapshot.ScaledObjects}
	f.Since = max(v.HPA.SpecWritten, wanted.SpecWritten).Time()
	f.NotBefore = wanted.SpecWritten.Time()
	onDefault := slices.Equal(v.HPA.Metrics, []snapshot.Metric{snapshot.DefaultMetric})
	if len(s.Triggers) == 0 {
		if s.Triggers == nil && !onDefault {
			return nil
		}
		f.message = fmt.Sprintf("ScaledObject %s has no trigger, and its HPA scales on %s.",
			s.Name, describeMetrics(v.HPA))
		f.fix = v.fix.OnScaler(remedy.Advise("Give ScaledObject %s a trigger.", s.Name))
		return []finding{f}
	}
	var differences []string
	if wanted.Min != v.HPA.Min || wanted.Max != v.HPA.Max {
		differences = append(differences, fmt.Sprintf("asks for %d to %d replicas, and its HPA has %d to %d",
			wanted.Min, wanted.Max, v.HPA.Min, v.HPA.Max))
	}
	if !sameTriggers(s, wanted, v.HPA) {
		differences = append(differences, fmt.Sprintf("has triggers for %s, and its HPA scales on %s",
			describeMetrics(wanted), describeMetrics(v.HPA)))
	}
	if len(differences) == 0 {
		return nil
	}
	f.message = fmt.Sprintf("ScaledObject %s %s.", s.Name, strings.Join(differences, ". It "))
	f.fix = remedy.Advise("Look in the log of KEDA's operator for why it does not update HPA %s. "+
		"If the operator is well, delete the HPA, and KEDA makes it anew. "+
		"If something else keeps editing the HPA, stop that.", v.HPA.Name)
	return []finding{f}
}

// sameTriggers compares resource metrics in full. Only KEDA knows an external
// metric's name and target, and one external scaler may bring several.
func sameTriggers(s *snapshot.ScaledObject, wanted, actual *snapshot.HPA) bool {
	wantedResources, wantedExternal := splitMetrics(wanted)
	resources, external := splitMetrics(actual)
	mayBringMore := slices.ContainsFunc(s.Triggers, func(t snapshot.Trigger) bool {
		return strings.HasPrefix(t.Type, "external")
	})
	if external < wantedExternal || external > wantedExternal && !mayBringMore {
		return false
	}
	lacking := func(want snapshot.Metric) bool {
		return !slices.ContainsFunc(resources, func(m snapshot.Metric) bool {
			return m.MetricID == want.MetricID &&
				(want.Goal == snapshot.NoGoal || m.Goal == want.Goal && m.Target == want.Target)
		})
	}
	// Some releases of KEDA drop cpu and memory beside a formula.
	return s.Composite || len(resources) == len(wantedResources) && !slices.ContainsFunc(wantedResources, lacking)
}

func splitMetrics(hpa *snapshot.HPA) (resources []snapshot.Metric, others int) {
	resources = slices.DeleteFunc(slices.Clone(hpa.Metrics), func(m snapshot.Metric) bool { return !m.FromSamples() })
	return resources, len(hpa.Metrics) - len(resources)
}

// describeMetrics is such as "cpu at 80% and s0-kafka".
func describeMetrics(hpa *snapshot.HPA) string {
	var names []string
	for i := range hpa.Metrics {
		m := explain.Metric{Metric: &hpa.Metrics[i]}
		if m.FromSamples() {
			names = append(names, m.Label()+" at "+m.Show(m.Target))
		} else {
			names = append(names, m.Name)
		}
	}
	return prose.List(names)
}
