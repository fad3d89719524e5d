package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

// unrecognized reports every failure in the status. The checks that explain one
// supersede it, so what remains is what nothing explains, and no failure is dropped.
func unrecognized(v *facts) []finding {
	metricFails := slices.ContainsFunc(v.Metrics, func(m explain.Metric) bool { return m.Failing })
	if !v.Status.Able.False() && !v.Status.Active.False() && !metricFails {
		return nil
	}
	look := remedy.Advise("Act on the controller's words. %s shows its events.",
		v.fix.Mention(v.fix.Kubectl("describe", "hpa/"+v.HPA.Name)))
	found := v.eachMetric(func(m *explain.Metric) []finding {
		if !m.Failing {
			return nil
		}
		f := finding{reason: reason.Unrecognized, severity: byMetric, culprit: m.Name, fix: look}
		f.message = fmt.Sprintf("The controller cannot read %s: %s.", m.Label(), prose.Quoted(m.Message))
		if m.Message == "" {
			f.message = fmt.Sprintf("The controller has no value for %s, and no condition or event says why.",
				m.Label())
		}
		if m.Goal == snapshot.NoGoal {
			f.fix = v.fix.OnHPA(remedy.Advise("Make target.type of %s agree with the field that is set: Value with "+
				"value, AverageValue with averageValue.", m.Name))
		}
		// A familiar complaint that the objects refute has just been repaired, however old it is.
		familiar := m.Complaint() != explain.Unexplained ||
			prose.Mentions(m.Message, "no pods returned", "matched known pods")
		if !familiar && m.Message != "" || !v.RealPods {
			f.Since = m.Since
		}
		return []finding{f}
	})
	condition := func(c snapshot.Condition, s scope, familiar bool) {
		f := finding{
			reason: reason.Unrecognized, scope: s, culprit: v.HPA.Name, fix: look,
			message: fmt.Sprintf("The controller reports %s: %s.", c.Reason, prose.Quoted(c.Message)),
		}
		if !familiar {
			f.Since = c.Changed.Time()
		}
		found = append(found, f)
	}
	switch able, active := v.Status.Able, v.Status.Active; {
	case able.Failed(explain.FailedGetScale):
		familiar := prose.Mentions(able.Message, "not found", "no matches for kind", "spec replicas field")
		condition(able, readingScale, familiar && v.TargetState == snapshot.TargetReadable)
		return found // everything else in the status is stale
	case able.False():
		condition(able, writingScale, false)
	case explain.IsMetricFailure(active) && !metricFails:
		condition(active, anyMetric, true)
	}
	if active := v.Status.Active; active.False() && !explain.IsMetricFailure(active) {
		familiar := []string{explain.ScalingDisabled, explain.InvalidSelector, explain.AmbiguousSelector}
		condition(active, selectingPods, slices.Contains(familiar, active.Reason))
	}
	return found
}
