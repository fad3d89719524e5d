package terminal

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/report"
)

var wideColumns = []string{
	"NAMESPACE", "NAME", "REFERENCE", "TARGETS", "MIN", "MAX", "DESIRED", "CURRENT", "READY",
	"PROBLEMS", "HELD-BY", "WHERE",
}

// hpaTable lists every HPA, worst first, much as kubectl get hpa does.
func (t *text) hpaTable() {
	var rows [][]Span
	for _, hpa := range slices.SortedStableFunc(slices.Values(t.HPAs), report.WorstFirst) {
		rows = append(rows, t.hpaRow(hpa))
	}
	t.Table(wideColumns, rows)
}

func (t *text) hpaRow(hpa *report.Report) []Span {
	var metrics, reasons []string
	for _, m := range hpa.Metrics {
		metrics = append(metrics, m.Name+": "+m.Brief("<unknown>"))
	}
	for _, p := range hpa.Problems {
		reasons = append(reasons, string(p.Reason))
	}
	for _, p := range youngProblems(hpa) {
		reasons = append(reasons, string(p.Reason)+"?")
	}
	return []Span{
		{text: hpa.Namespace},
		{text: hpa.Name},
		{text: hpa.Target.Kind + "/" + hpa.Target.Name},
		{text: strings.Join(metrics, ", ")},
		countCell(optional.Some(hpa.Replicas.Min)),
		countCell(optional.Some(hpa.Replicas.Max)),
		countCell(hpa.Replicas.Desired),
		countCell(hpa.Replicas.Current),
		countCell(hpa.Replicas.Ready),
		{severityStyles[hpa.Worst()], cmp.Or(strings.Join(reasons, ","), "-")},
		{text: holdOf(hpa)},
		{text: placeOf(hpa.Position)},
	}
}

func countCell(n optional.Value[int32]) Span {
	if !n.Known {
		return Span{text: "-"}
	}
	return Span{text: strconv.Itoa(int(n.Value))}
}
