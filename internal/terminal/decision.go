package terminal

import (
	"cmp"
	"fmt"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
)

// explain says why an HPA runs the count that it runs.
func (t *text) explain(hpa *report.Report) {
	if hpa.Decision == nil {
		return
	}
	t.Gap()
	held := hpa.Decision.HeldBy
	t.Line(Span{Bold, nameOf(hpa)}, Span{text: fmt.Sprintf(": %s (%s)", held.Meaning(), held)})
	t.Paragraph(Label("Count"), hpa.Decision.Summary)
	for _, note := range hpa.Metrics[hpa.Decision.Metric].Notes {
		t.Paragraph(Label("Note"), note)
	}
	for i, metric := range hpa.Metrics {
		if i != hpa.Decision.Metric { // the summary has that one
			t.Paragraph(Label("Metric"), strings.Join(append([]string{describeMetric(metric)}, metric.Notes...), " "))
		}
	}
}

func describeMetric(m report.Metric) string {
	switch {
	case m.Proposal.Known:
		return fmt.Sprintf("%s asks for %d.", prose.Capitalized(m.Load), m.Proposal.Value)
	case m.PlainCurrent != "":
		return fmt.Sprintf("%s is at %s (target %s).", m.Name, m.PlainCurrent, m.PlainTarget)
	}
	return fmt.Sprintf("%s has no value (target %s).", m.Name, cmp.Or(m.PlainTarget, "not set"))
}

// holdOf is the column of what holds the count.
func holdOf(hpa *report.Report) string {
	if hpa.HPAMissing {
		return "<no HPA>"
	}
	return cmp.Or(string(hpa.HeldBy()), "-")
}
