package diagnose

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// metric is one entry of spec.metrics, with what the controller made of it.
type metric struct {
	*snapshot.Metric
	index    int
	scope    scope
	position snapshot.Position
	// value is known when the last sync read the metric.
	value report.Optional[float64]
	// proposal is what the value asked for, or nil.
	proposal *replicas.Proposal
	// failing means that the last sync tried and failed. message explains it, and may be "".
	failing bool
	message string
	since   time.Time
	// outdated means that the status answers another metric than the spec asks for.
	outdated bool
}

// label is the metric's name in a message.
func (m *metric) label() string {
	switch {
	case m.Container != "":
		return m.Name + " of container " + m.Container
	case m.FromSamples():
		return m.Name
	case m.Selector != "":
		return string(m.Type) + " metric " + m.Name + "{" + m.Selector + "}"
	}
	return string(m.Type) + " metric " + m.Name
}

// show writes a value or a target of the metric as kubectl would.
func (m *metric) show(value float64) string {
	if m.Goal == snapshot.Utilization {
		return strconv.FormatFloat(value, 'f', 0, 64) + "%"
	}
	return amount(m.Name, value)
}

func isMetricFailure(c snapshot.Condition) bool {
	return c.False() && strings.HasPrefix(c.Reason, "FailedGet") && strings.HasSuffix(c.Reason, "Metric")
}

// readMetrics works out from the status which metrics work, and which fail in what words.
func readMetrics(e *snapshot.Evidence) []metric {
	status := &e.HPA.Status
	failed := isMetricFailure(status.Active)
	reached := (failed || status.Active.True()) && !status.Able.Failed(failedGetScale)
	// Before 1.29 a failed sync left the old values in place.
	hasEmptySlot := slices.ContainsFunc(status.Readings, func(r snapshot.Reading) bool { return r.Type == "" })
	rewritten := !failed || e.Since(29) && hasEmptySlot
	slotsHold := reached && rewritten && len(status.Readings) == len(e.HPA.Metrics)
	metrics := make([]metric, len(e.HPA.Metrics))
	conditionUsed := false
	for i := range metrics {
		m := &metrics[i]
		*m = metric{Metric: &e.HPA.Metrics[i], index: i, scope: metricScope(i)}
		if file := e.HPA.File; file != nil && i < len(file.Metrics) {
			m.position = file.Metrics[i]
		}
		switch {
		case slotsHold && status.Readings[i].MetricID == m.MetricID:
			m.value = status.Readings[i].For(m.Goal)
			m.outdated = !m.value.Known && m.Goal != snapshot.NoGoal
		case slotsHold && status.Readings[i].Type != "":
			m.outdated = true
		case slotsHold:
			m.failing = true
			conditionUsed = m.explain(e, conditionUsed) || conditionUsed
		case reached && failed:
			conditionUsed = m.explain(e, conditionUsed) || conditionUsed
			m.failing = m.message != ""
		case reached:
			m.outdated = len(status.Readings) > 0 // a clamp to min or max empties the list
		}
	}
	return metrics
}

// explain finds the controller's words on a metric, and reports whether they are the condition's.
// The condition speaks only of the first metric that failed; each of the others has an event.
func (m *metric) explain(e *snapshot.Evidence, conditionUsed bool) bool {
	active := e.HPA.Status.Active
	m.since = e.HPA.StatusWritten.Time()
	if active.False() {
		m.since = active.Changed.Time()
	}
	fromCondition := active.False() && !conditionUsed && m.isSubjectOf(active.Reason, active.Message)
	if fromCondition {
		m.message = active.Message
	}
	// A source may send only one event in five minutes once it has sent many.
	const thinnedOut = 20 * time.Minute
	for _, event := range e.HPAEvents {
		current := m.failing || event.Last >= active.Changed && e.Now.Sub(event.Last.Time()) < thinnedOut
		if current && m.isSubjectOf(event.Reason, event.Message) {
			if !fromCondition {
				m.message = event.Message
			}
			// The condition flips while other metrics work, so the event may reach further back.
			if len(e.HPA.Metrics) > 1 && e.Now.Sub(event.Last.Time()) < thinnedOut {
				m.since = earliest(m.since, event.First.Time())
			}
			break
		}
	}
	return fromCondition
}

// isSubjectOf reports whether a complaint is of this metric's type and names no other metric.
func (m *metric) isSubjectOf(failure, message string) bool {
	if failure != "FailedGet"+string(m.Type)+"Metric" {
		return false
	}
	switch {
	case m.FromSamples():
		_, named, hasName := strings.Cut(message, "failed to get ")
		return !hasName || strings.HasPrefix(named, m.Name+" ")
	case m.Type == snapshot.ExternalMetric:
		_, named, hasName := strings.Cut(message, "unable to get external metric ")
		_, named, _ = strings.Cut(named, "/")
		return !hasName || strings.HasPrefix(named, m.Name+"/")
	}
	_, named, hasName := strings.Cut(message, "unable to get metric ")
	return !hasName || strings.HasPrefix(named, m.Name+":")
}

// complaint is the kind of failure that the controller's words describe.
type complaint uint8

const (
	unexplained complaint = iota
	forbidden
	noSuchAPI
	bareNotFound
	apiUnavailable
	noValues
	noUsableValues
	lacksRequest
	lacksContainer
	queryFailed
)

func (m *metric) complaint() complaint {
	switch message := m.message; {
	case !m.failing:
		return unexplained
	case mentions(message, "cannot list resource", "cannot get resource") && mentions(message, `"`+m.API().Group()+`"`):
		return forbidden
	case mentions(message, "no custom metrics API"):
		return noSuchAPI
	case mentions(message, "could not find the metric", "no metrics returned from", "no matching metrics found"):
		return noValues
	case mentions(message, "could not find the requested resource"):
		return bareNotFound
	case mentions(message, "currently unable to handle the request", "no known available metric versions"):
		return apiUnavailable
	case mentions(message, "did not receive metrics for"):
		return noUsableValues
	case mentions(message, "missing request for", "missing pod-level request"):
		return lacksRequest
	case mentions(message, "not present in metrics for pod", "not found in Pod"):
		return lacksContainer
	case mentions(message, "unable to fetch metrics from", "encountered error"):
		return queryFailed
	}
	return unexplained
}

// eachMetric runs a check on every metric, and fills in what its findings have in common.
func (v *facts) eachMetric(check func(m *metric) []finding) []finding {
	var all []finding
	for i := range v.metrics {
		m := &v.metrics[i]
		for _, f := range check(m) {
			if f.scope |= m.scope; f.position == (snapshot.Position{}) {
				f.position = m.position
			}
			all = append(all, f)
		}
	}
	return all
}

// scopeOf returns the scope of the metrics that meet a condition.
func (v *facts) scopeOf(matches func(*snapshot.Metric) bool) (s scope) {
	for i := range v.metrics {
		if matches(v.metrics[i].Metric) {
			s |= v.metrics[i].scope
		}
	}
	return s
}
