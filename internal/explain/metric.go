package explain

import (
	"fmt"
	"math"
	"strings"
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// Metric is one entry of spec.metrics, with what the controller made of it.
type Metric struct {
	*snapshot.Metric
	Index    int
	Position snapshot.Position
	// Low and High are the values between which the tolerance leaves the count alone.
	Low, High float64
	// Value is known when the last sync read the metric.
	Value optional.Value[float64]
	// Proposal is what the value asked for, or nil.
	Proposal *Proposal
	// Failing means that the last sync tried and failed. Message explains it, and may be "".
	Failing bool
	Message string
	Since   time.Time
	// Outdated means that the status answers another metric than the spec asks for.
	Outdated bool

	// average is the usage of each pod behind a percentage.
	average optional.Value[float64]
}

// IsMetricFailure reports whether a condition says that a metric could not be read.
func IsMetricFailure(c snapshot.Condition) bool {
	return c.False() && strings.HasPrefix(c.Reason, "FailedGet") && strings.HasSuffix(c.Reason, "Metric")
}

// readMetrics works out from the status which metrics work, and which fail in what words.
func readMetrics(e *snapshot.Evidence, tolerance replicas.Tolerance) []Metric {
	status := &e.HPA.Status
	readings := freshReadings(status, len(e.HPA.Metrics), e.Minor)
	metrics := make([]Metric, len(e.HPA.Metrics))
	conditionUsed := false
	for i := range metrics {
		m := &metrics[i]
		*m = Metric{Metric: &e.HPA.Metrics[i], Index: i, Value: ValueIn(status, e.HPA.Metrics, i, e.Minor)}
		m.Low, m.High = tolerance.Edges(m.Target)
		if file := e.HPA.File; file != nil && i < len(file.Metrics) {
			m.Position = file.Metrics[i]
		}
		switch {
		case m.Value.Known:
			m.average = readings[i].Average
		case readings != nil && readings[i].Type != "":
			m.Outdated = m.Goal != snapshot.NoGoal || readings[i].MetricID != m.MetricID
		case readings != nil:
			m.Failing = true
			conditionUsed = m.findWords(e, conditionUsed) || conditionUsed
		case reachedMetrics(status) && IsMetricFailure(status.Active):
			conditionUsed = m.findWords(e, conditionUsed) || conditionUsed
			m.Failing = m.Message != ""
		case reachedMetrics(status):
			m.Outdated = len(status.Readings) > 0 // a clamp to min or max empties the list
		}
	}
	return metrics
}

// findWords finds the controller's words on a metric, and reports whether they are the condition's.
// The condition speaks only of the first metric that failed; each of the others has an event.
func (m *Metric) findWords(e *snapshot.Evidence, conditionUsed bool) bool {
	active := e.HPA.Status.Active
	m.Since = e.HPA.StatusWritten.Time()
	if active.False() {
		m.Since = active.Changed.Time()
	}
	fromCondition := active.False() && !conditionUsed && m.isSubjectOf(active.Reason, active.Message)
	if fromCondition {
		m.Message = active.Message
	}
	// A source may send only one event in five minutes once it has sent many.
	const thinnedOut = 20 * time.Minute
	for _, event := range e.HPAEvents {
		current := m.Failing || event.Last >= active.Changed && e.Now.Sub(event.Last.Time()) < thinnedOut
		if current && m.isSubjectOf(event.Reason, event.Message) {
			if !fromCondition {
				m.Message = event.Message
			}
			// The condition flips while other metrics work, so the event may reach further back.
			if len(e.HPA.Metrics) > 1 && e.Now.Sub(event.Last.Time()) < thinnedOut {
				m.Since = times.Earliest(m.Since, event.First.Time())
			}
			break
		}
	}
	return fromCondition
}

// isSubjectOf reports whether a complaint is of this metric's type and names no other metric.
func (m *Metric) isSubjectOf(failure, message string) bool {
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

// IsUsable reports whether a metric has a value that can be held against its target.
func (v *View) IsUsable(m *Metric) bool {
	return m.Value.Known && m.Target > 0 && !v.AverageIsGarbage(m)
}

// AverageIsGarbage reports whether the controller divided a total by zero replicas to report it.
// It still scales correctly.
func (v *View) AverageIsGarbage(m *Metric) bool {
	if m.PerPod() || m.Goal != snapshot.AverageValue {
		return false
	}
	return v.Status.Current == 0 || v.TargetState == snapshot.TargetReadable && v.Target.Scale.Status == 0
}

// IsInvalid reports whether a metric's value is the largest or smallest integer, shared out among the replicas.
func (v *View) IsInvalid(m *Metric) bool {
	total := math.Abs(m.Value.Value)
	if !m.PerPod() && m.Goal == snapshot.AverageValue {
		total *= float64(max(1, v.Status.Current, v.Target.Scale.Status))
	}
	return m.Value.Known && total >= math.MaxInt64/2
}

// IsHigh reports whether a value of the metric is past its target and the tolerance.
func (m *Metric) IsHigh(value float64) bool { return value > m.High }

// AdapterOf names what serves a metric's API, and the one name to look at for it.
func (v *View) AdapterOf(m *Metric) (name, culprit string) {
	if service := v.APIs[m.API()].Service; service != nil && service.Service.Name != "" {
		return fmt.Sprintf("Service %s (%s)", service.Service, m.API().Group()), service.Service.String()
	}
	return "whatever serves " + m.API().Group(), m.API().Group()
}
