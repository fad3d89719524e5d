package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// The reasons of a ScaledObject's Ready condition that checks read.
const (
	partialTriggerError = "PartialTriggerError"
	triggerError        = "TriggerError"
	// KEDA 2.20.0 and 2.20.1 give this for any unhealthy HPA, whose own cause the other checks find.
	hpaUnhealthy = "HPAMetricsUnavailable"
)

func scalerFailing(v *facts) []finding {
	s := v.Scaler
	if s == nil || v.NameTakenBy != nil {
		return nil
	}
	f := finding{
		reason: reason.ScalerFailing, culprit: s.Name, needs: snapshot.ScaledObjects,
		scope: waking | readingScale | v.scopeOf(isExternal),
	}
	failing := cmp.Or(failingTriggers(v), "A trigger")
	notReady := s.Ready.False() && s.Ready.Reason != hpaUnhealthy
	triggerFails := notReady && s.Ready.Reason == triggerError
	switch {
	case notReady && v.HPA.Missing && len(v.Duplicates) > 0:
		f.message = fmt.Sprintf("ScaledObject %s is not ready, so KEDA has made no HPA. Only HPA %s scales %s, "+
			"and it has to go once KEDA makes its own.", s.Name, remedy.HPANames(v.Duplicates), v.TargetName())
	case notReady && v.HPA.Missing:
		f.message = fmt.Sprintf("ScaledObject %s is not ready, so KEDA has made no HPA and nothing scales %s.",
			s.Name, v.TargetName())
	case notReady && v.AtZero():
		f.message = fmt.Sprintf("ScaledObject %s is not ready. %s is at zero and nothing will wake it.",
			s.Name, v.TargetName())
	case failsBehindFallback(v):
		f.needs |= snapshot.Events
		f.message = fmt.Sprintf("%s of ScaledObject %s fails at every poll. %s is at zero pods, "+
			"and KEDA's fallback does not start any.", failing, s.Name, v.TargetName())
		if anotherTriggerMayWake(v) {
			f.severity = reason.Warning
			f.message += " Only another trigger can wake it."
		}
	case s.Fallback.True() && !s.AllHappy && !v.AtZero():
		f.severity = reason.Warning
		f.message = fmt.Sprintf("%s fails, so ScaledObject %s runs on its fallback replica count, not on load.",
			failing, s.Name)
	case s.Ready.Reason == partialTriggerError || triggerFails && anotherTriggerScales(v):
		f.severity = reason.Warning
		f.message = fmt.Sprintf("%s of ScaledObject %s fails. The others can scale up, and nothing scales down.",
			failing, s.Name)
		if v.AtZero() && whyAwake(s) != "" {
			f.severity = reason.Critical
			f.message = fmt.Sprintf("%s of ScaledObject %s fails, and %s stays at zero though %s.",
				failing, s.Name, v.TargetName(), whyAwake(s))
		}
	case triggerFails:
		f.message = fmt.Sprintf("%s of ScaledObject %s fails.", failing, s.Name)
	case notReady:
		f.message = fmt.Sprintf("ScaledObject %s is not ready (%s).", s.Name, s.Ready.Reason)
		if anotherTriggerScales(v) || scalesDespiteCounts(v) {
			f.severity = reason.Warning
			f.message += " Its HPA still scales, on the settings that KEDA last accepted."
		}
	default:
		return scalerUnattended(v, f)
	}
	cause, since := scalerCause(v)
	f.cause = report.CauseOfError(cause, v.HPA.Namespace, s.Name, v.HPA.Target.Name)
	if cause != "" {
		f.message += " KEDA says: " + prose.Quoted(cause) + "."
	}
	f.Since = cmp.Or(since, s.StatusWritten, v.HPA.StatusWritten, v.HPA.SpecWritten).Time()
	f.fix = v.fix.RepairScaler()
	return []finding{f}
}

// scalesDespiteCounts reports whether KEDA refuses only the counts, so that the old HPA's values are current.
// KEDA goes on setting the new minimum, which leaves the HPA no say if that is above its maximum.
func scalesDespiteCounts(v *facts) bool {
	hasValue := slices.ContainsFunc(v.Metrics, func(m explain.Metric) bool { return m.Value.Known })
	return v.Scaler.CountsAreRefused() && v.Scaler.MinReplicas < v.HPA.Max && hasValue
}

// failsBehindFallback finds what only events show. With a fallback KEDA may leave Ready true at zero,
// and its Fallback condition may be left over from before the target went to sleep.
func failsBehindFallback(v *facts) bool {
	const repeatedly = 3
	if !v.AtZero() || !v.Scaler.HasFallback && !v.Scaler.Fallback.True() {
		return false
	}
	return recentFailures(v, triggerFailures...).count >= repeatedly
}

// anotherTriggerMayWake needs KEDA's word on which triggers fail. CPU and memory wake nothing.
func anotherTriggerMayWake(v *facts) bool {
	external := 0
	for _, trigger := range v.Scaler.Triggers {
		if isExternal(&trigger.Metric) {
			external++
		}
	}
	failing := len(v.Scaler.Failing)
	return !v.Scaler.Composite && failing > 0 && failing < external && whyAwake(v.Scaler) == ""
}

// scalerUnattended finds a ScaledObject that has neither an HPA nor a complaint. A dump may simply lack the HPA.
func scalerUnattended(v *facts, f finding) []finding {
	const timeToAct = time.Minute
	if !v.HPA.Missing || v.Offline {
		return nil
	}
	f.message = fmt.Sprintf("ScaledObject %s has no HPA, so nothing scales %s, and its status does not say why.",
		v.Scaler.Name, v.TargetName())
	f.fix = remedy.Advise("Check that KEDA's operator runs and watches namespace %s, and read its log.",
		v.HPA.Namespace)
	f.NotBefore = max(v.HPA.SpecWritten, v.Scaler.StatusWritten).Time().Add(min(timeToAct, v.Grace))
	if f.NotBefore.Add(timeToAct).Before(v.Now) {
		f.Since = f.NotBefore
	}
	return []finding{f}
}

// anotherTriggerScales reports whether the HPA has a value beside the one that fails.
// A value for every external metric proves nothing: the status may be older than the failure.
func anotherTriggerScales(v *facts) bool {
	oneFails := slices.ContainsFunc(v.Metrics, func(m explain.Metric) bool { return m.Failing })
	return slices.ContainsFunc(v.Metrics, func(m explain.Metric) bool {
		return m.Value.Known && (oneFails || m.FromSamples())
	})
}

// failingTriggers is such as "Trigger orders (s1-kafka)", or "" where nothing tells which fails.
func failingTriggers(v *facts) string {
	metrics := slices.Clone(v.Scaler.Failing)
	var external []string
	for _, m := range v.Metrics {
		if isExternal(m.Metric) {
			external = append(external, m.Name)
		}
		if isExternal(m.Metric) && m.Failing {
			metrics = appendNew(metrics, m.Name)
		}
	}
	if len(metrics) == 0 && len(external) == 1 && !v.Scaler.Composite {
		metrics = external
	}
	for i, name := range metrics {
		trigger, ok := v.Scaler.TriggerOf(snapshot.MetricID{Type: snapshot.ExternalMetric, Name: name})
		if ok && v.Scaler.Triggers[trigger].Name != "" {
			metrics[i] = fmt.Sprintf("%s (%s)", v.Scaler.Triggers[trigger].Name, name)
		}
	}
	if len(metrics) > 1 {
		return "Each of the triggers " + prose.List(metrics)
	}
	if len(metrics) == 1 {
		return "Trigger " + metrics[0]
	}
	return ""
}

// scalerCause returns KEDA's own words. For a failing trigger the condition has a fixed message, and only events tell.
func scalerCause(v *facts) (cause string, since snapshot.Stamp) {
	ready := v.Scaler.Ready
	run := latestFailures(v, append([]string{ready.Reason}, triggerFailures...))
	cause, since = run.message, run.since
	switch {
	case ready.False() && ready.Reason != triggerError && ready.Message != "":
		return ready.Message, since
	case cause == "" && ready.False():
		return ready.Message, 0
	}
	return cause, since
}
