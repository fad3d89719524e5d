package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// Metric is one entry of spec.metrics, with what the controller made of it.
type Metric struct {
	*snapshot.Metric
	Index    int
	Position snapshot.Position
	// Value is known when the last sync read the metric.
	Value report.Optional[float64]
	// Proposal is what the value asked for, or nil.
	Proposal *replicas.Proposal
	// Failing means that the last sync tried and failed. message explains it, and may be "".
	Failing bool
	Message string
	Since   time.Time
	// Outdated means that the status answers another metric than the spec asks for.
	Outdated bool
}

// Label is the metric's name in a message.
func (m *Metric) Label() string {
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

// Show writes a value or a target of the metric as kubectl would.
func (m *Metric) Show(value float64) string {
	if m.Goal == snapshot.Utilization {
		return strconv.FormatFloat(value, 'f', 0, 64) + "%"
	}
	return prose.Amount(m.Name, value)
}

func IsMetricFailure(c snapshot.Condition) bool {
	return c.False() && strings.HasPrefix(c.Reason, "FailedGet") && strings.HasSuffix(c.Reason, "Metric")
}

// readMetrics works out from the status which metrics work, and which fail in what words.
func readMetrics(e *snapshot.Evidence) []Metric {
	status := &e.HPA.Status
	failed := IsMetricFailure(status.Active)
	reached := (failed || status.Active.True()) && !status.Able.Failed(FailedGetScale)
	// Before 1.29 a failed sync left the old values in place.
	hasEmptySlot := slices.ContainsFunc(status.Readings, func(r snapshot.Reading) bool { return r.Type == "" })
	rewritten := !failed || e.Since(29) && hasEmptySlot
	slotsHold := reached && rewritten && len(status.Readings) == len(e.HPA.Metrics)
	metrics := make([]Metric, len(e.HPA.Metrics))
	conditionUsed := false
	for i := range metrics {
		m := &metrics[i]
		*m = Metric{Metric: &e.HPA.Metrics[i], Index: i}
		if file := e.HPA.File; file != nil && i < len(file.Metrics) {
			m.Position = file.Metrics[i]
		}
		switch {
		case slotsHold && status.Readings[i].MetricID == m.MetricID:
			m.Value = status.Readings[i].For(m.Goal)
			m.Outdated = !m.Value.Known && m.Goal != snapshot.NoGoal
		case slotsHold && status.Readings[i].Type != "":
			m.Outdated = true
		case slotsHold:
			m.Failing = true
			conditionUsed = m.findWords(e, conditionUsed) || conditionUsed
		case reached && failed:
			conditionUsed = m.findWords(e, conditionUsed) || conditionUsed
			m.Failing = m.Message != ""
		case reached:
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
func (v *View) IsHigh(m *Metric, value float64) bool {
	return value > m.Target*(1+v.Calculator(0).Tolerance.Up)
}

// AdapterOf names what serves a metric's API, and the one name to look at for it.
func (v *View) AdapterOf(m *Metric) (name, culprit string) {
	if service := v.APIs[m.API()].Service; service != nil && service.Service.Name != "" {
		return fmt.Sprintf("Service %s (%s)", service.Service, m.API().Group()), service.Service.String()
	}
	return "whatever serves " + m.API().Group(), m.API().Group()
}
