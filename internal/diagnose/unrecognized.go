package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// unrecognized reports every failure in the status. The checks that explain one
// supersede it, so what remains is what nothing explains, and no failure is dropped.
func unrecognized(v *facts) []finding {
	metricFails := slices.ContainsFunc(v.metrics, func(m metric) bool { return m.failing })
	if !v.status.Able.False() && !v.status.Active.False() && !metricFails {
		return nil
	}
	look := advise("Act on the controller's words. %s shows its events.",
		v.mention(v.kubectl("describe", "hpa/"+v.HPA.Name)))
	found := v.eachMetric(func(m *metric) []finding {
		if !m.failing {
			return nil
		}
		f := finding{reason: reason.Unrecognized, severity: byMetric, culprit: m.Name, fix: look}
		f.message = fmt.Sprintf("The controller cannot read %s: %s.", m.label(), quoted(m.message))
		if m.message == "" {
			f.message = fmt.Sprintf("The controller has no value for %s, and no condition or event says why.",
				m.label())
		}
		if m.Goal == snapshot.NoGoal {
			f.fix = v.onHPA(advise("Make target.type of %s agree with the field that is set: Value with value, "+
				"AverageValue with averageValue.", m.Name))
		}
		// A familiar complaint that the objects refute has just been repaired, however old it is.
		familiar := m.complaint() != unexplained || mentions(m.message, "no pods returned", "matched known pods")
		if !familiar && m.message != "" || !v.realPods {
			f.Since = m.since
		}
		return []finding{f}
	})
	condition := func(c snapshot.Condition, s scope, familiar bool) {
		f := finding{
			reason: reason.Unrecognized, scope: s, culprit: v.HPA.Name, fix: look,
			message: fmt.Sprintf("The controller reports %s: %s.", c.Reason, quoted(c.Message)),
		}
		if !familiar {
			f.Since = c.Changed.Time()
		}
		found = append(found, f)
	}
	switch able, active := v.status.Able, v.status.Active; {
	case able.Failed(failedGetScale):
		familiar := mentions(able.Message, "not found", "no matches for kind", "spec replicas field")
		condition(able, readingScale, familiar && v.state == snapshot.TargetReadable)
		return found // everything else in the status is stale
	case able.False():
		condition(able, writingScale, false)
	case isMetricFailure(active) && !metricFails:
		condition(active, anyMetric, true)
	}
	if active := v.status.Active; active.False() && !isMetricFailure(active) {
		familiar := slices.Contains([]string{scalingDisabled, invalidSelector, ambiguousSelector}, active.Reason)
		condition(active, selectingPods, familiar)
	}
	return found
}
