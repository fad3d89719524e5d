package view

import (
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/tune"
	"hpa-doctor/internal/tune/advice"
	"hpa-doctor/internal/tune/subject"
)

// column is one run in the comparison.
type column struct {
	Title string
	*tune.Run
}

func columnsOf(t *tune.Tuning, r *tune.Result) []column {
	tried := "Tried"
	if r.Load != 1 {
		tried += " ×" + prose.Decimal(r.Load, 2)
	}
	all := []column{{"Ran", t.Ran}, {"Replayed", t.Replayed}, {"Advised", t.Advised}, {tried, t.Tried}}
	return slices.DeleteFunc(all, func(c column) bool { return c.Run == nil })
}

// row is one line of the comparison, with a cell for each run.
type row struct {
	Title string
	Cells []string
	// brief names a setting that advice may change.
	brief string
}

func rowOf(title, brief string, runs []*tune.Run, cell func(*tune.Run) string) row {
	r := row{Title: title, brief: brief}
	for _, run := range runs {
		r.Cells = append(r.Cells, cell(run))
	}
	return r
}

func (r row) varies() bool { return len(slices.Compact(slices.Clone(r.Cells))) > 1 }

func settingRows(runs []*tune.Run) []row {
	var rows []row
	for _, run := range runs {
		for i := range run.HPA.Metrics {
			title := subject.MetricTitle(&run.HPA.Metrics[i]) + " target"
			if !slices.ContainsFunc(rows, func(r row) bool { return r.Title == title }) {
				target := func(run *tune.Run) string { return targetIn(run, title) }
				rows = append(rows, rowOf(title, "target", runs, target))
			}
		}
	}
	rows = append(rows,
		rowOf("Minimum", "min", runs, func(run *tune.Run) string { return fmt.Sprint(run.HPA.Min) }),
		rowOf("Maximum", "max", runs, func(run *tune.Run) string { return fmt.Sprint(run.HPA.Max) }))
	for _, r := range []row{
		rowOf("Scale-down window", "window", runs, windowText),
		rowOf("Scale-up", "scale-up", runs, func(run *tune.Run) string { return paceText(replicas.Up(run.HPA)) }),
	} {
		if r.varies() {
			rows = append(rows, r)
		}
	}
	return rows
}

func targetIn(run *tune.Run, title string) string {
	for i := range run.HPA.Metrics {
		if m := &run.HPA.Metrics[i]; subject.MetricTitle(m)+" target" == title {
			return subject.TargetText(m)
		}
	}
	return "-"
}

func windowText(run *tune.Run) string {
	window := replicas.Down(run.HPA).Window
	if window%time.Minute == 0 && window > 0 {
		return fmt.Sprintf("%.0fm", window.Minutes())
	}
	return fmt.Sprintf("%.0fs", window.Seconds())
}

func paceText(up replicas.Rules) string {
	switch {
	case up.Disabled():
		return "disabled"
	case advice.IsSlowed(up):
		return "slowed"
	}
	return "default"
}

// comparison sets the runs of one HPA side by side.
func comparison(t *tune.Tuning, columns []column) []row {
	var runs []*tune.Run
	for _, c := range columns {
		runs = append(runs, c.Run)
	}
	return append(settingRows(runs),
		rowOf("CPU request", "", runs, requestText),
		rowOf("Most pods", "", runs, func(run *tune.Run) string { return fmt.Sprint(run.PeakReplicas) }),
		rowOf("Pod-hours", "", runs, func(run *tune.Run) string { return hoursText(run.PodHours) }),
		rowOf("Cores, on average", "", runs, func(run *tune.Run) string { return coresText(t, run) }),
		rowOf("Short", "", runs, func(run *tune.Run) string { return shortText(t, run) }))
}

func requestText(run *tune.Run) string {
	if run.CPURequest == "" {
		return "none"
	}
	return tune.CPUText(run.CPURequest)
}

func hoursText(hours float64) string {
	if hours < 100 {
		return fmt.Sprintf("%.1f", hours)
	}
	return fmt.Sprintf("%.0f", hours)
}
