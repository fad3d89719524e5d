package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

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

// pauseNotApplied finds a pause for which KEDA stopped scaling, and never set the count.
func pauseNotApplied(v *facts) []finding {
	const timeToAct = 2 * time.Minute
	asked, differs := unappliedPause(v)
	if !differs {
		return nil
	}
	s := v.Scaler
	since := cmp.Or(s.PausedSince, s.HPA().SpecWritten).Time()
	if v.Offline && v.Now.Sub(since) < timeToAct { // a dump has no grace period
		return nil
	}
	return []finding{{
		reason: reason.ScalerOutOfSync, scope: pausing, culprit: s.Name,
		needs: snapshot.ScaledObjects | snapshot.TargetScale,
		message: fmt.Sprintf("ScaledObject %s is paused at %s, and %s is set to %d. Nothing scales it "+
			"during the pause.",
			s.Name, prose.Count(asked, "replica"), v.TargetName(), v.Target.Scale.Spec),
		fix:    v.fix.ApplyPause(asked),
		Timing: Timing{Since: since, NotBefore: since, ProbedAt: v.Target.ReadAt},
	}}
}

// unappliedPause returns the count of a pause, and whether the target is known to have another.
func unappliedPause(v *facts) (asked int32, differs bool) {
	if !v.ThroughScaler() || v.IsManifest() || v.TargetState != snapshot.TargetReadable {
		return 0, false
	}
	count, err := strconv.ParseInt(v.Scaler.PausedAt, 10, 32)
	return int32(count), err == nil && int32(count) != v.Target.Scale.Spec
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
			names = append(names, m.Label()+" at "+m.Plain(m.Target))
		} else {
			names = append(names, m.Name)
		}
	}
	return prose.List(names)
}
