package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"hpa-doctor/internal/report"
)

// explain says why an HPA runs the count that it runs.
func (t *text) explain(hpa *report.Report) {
	if hpa.Decision == nil {
		return
	}
	t.Gap()
	t.Line(Span{Bold, nameOf(hpa)}, Span{text: ": held by " + string(hpa.Decision.HeldBy)})
	t.Paragraph(Label("Count"), hpa.Decision.Summary)
	for _, metric := range hpa.Metrics {
		t.Paragraph(Label("Metric"), describeMetric(metric))
	}
}

// describeMetric says what a metric asks for, and at which values that would change.
func describeMetric(m report.Metric) string {
	if m.Current == "" {
		return fmt.Sprintf("%s has no value. Its target is %s.", m.Name, m.Target)
	}
	state := fmt.Sprintf("%s at %s of %s", m.Name, m.Current, m.Target)
	if m.Proposal.Known {
		state += fmt.Sprintf(" asks for %d", m.Proposal.Value)
	}
	var turns []string
	if m.ShrinksBelowValue != "" {
		turns = append(turns, "fewer pods below "+m.ShrinksBelowValue)
	}
	if m.GrowsAboveValue != "" {
		turns = append(turns, "more above "+m.GrowsAboveValue)
	}
	if len(turns) > 0 {
		state += ". Turning points: " + strings.Join(turns, ", ")
	}
	return strings.Join(append([]string{state + "."}, m.Notes...), " ")
}

// holdOf is the column of what holds the count.
func holdOf(hpa *report.Report) string {
	if hpa.HPAMissing {
		return "<no HPA>"
	}
	return cmp.Or(string(hpa.HeldBy()), "-")
}
