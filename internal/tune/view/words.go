package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/tune"
	"hpa-doctor/internal/tune/advice"
	"hpa-doctor/internal/tune/replay"
	"hpa-doctor/internal/tune/subject"
)

// This file has the words and the tables that the terminal and the page share.

func periodText(r *tune.Result, scope string) string {
	return fmt.Sprintf("%s in %s, from %s to %s UTC. History: %s.", prose.Count(len(r.HPAs), "HPA"), scope,
		r.From.Format(tune.MomentLayout), r.To.Format(tune.MomentLayout), r.Source)
}

// totals sums up a fleet. Cores are means of the requested cores.
type totals struct {
	cores, saved, spent, savedByRequests float64
	shortMinutes                         float64
	short, good                          int

	triedCores, triedShortMinutes float64
	tried, triedShort             int
}

// noticeable is the share of the time from which an HPA counts as having been short.
const noticeable = 0.001

func isShort(t *tune.Tuning, run *tune.Run) bool {
	return run != nil && run.ShortMinutes > noticeable*60*t.RecordedHours
}

func totalsOf(r *tune.Result) totals {
	var sum totals
	for _, t := range r.HPAs {
		sum.cores, sum.shortMinutes = sum.cores+t.Cores(t.Ran), sum.shortMinutes+t.ShortMinutes()
		sum.saved, sum.spent = sum.saved+max(0, t.SavedCores()), sum.spent+max(0, -t.SavedCores())
		if t.Trust == tune.Good {
			sum.good++
		}
		if t.Advice != nil && t.Advice.Request != nil {
			sum.savedByRequests += t.Advice.Request.SavedCores
		}
		if isShort(t, t.Ran) {
			sum.short++
		}
		if t.Tried != nil {
			sum.tried++
			sum.triedCores, sum.triedShortMinutes = sum.triedCores+t.Cores(t.Tried), sum.triedShortMinutes+t.Tried.ShortMinutes
		}
		if isShort(t, t.Tried) {
			sum.triedShort++
		}
	}
	return sum
}

// headlines say what can be saved, who was short, what the trial did, and what is not known.
func headlines(r *tune.Result) []string {
	sum := totalsOf(r)
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if sum.tried > 0 {
		add("%s, %d of %s would be short for over 0.1%% of the time. They would request %s cores.",
			trialText(r), sum.triedShort, prose.Count(sum.tried, "HPA"), tune.CoresText(sum.triedCores))
	}
	if sum.saved > 0 {
		add("The advice frees %s of %s requested cores (%.0f%%).",
			tune.CoresText(sum.saved), tune.CoresText(sum.cores), 100*sum.saved/max(sum.cores, sum.saved))
	}
	if sum.savedByRequests > 0 {
		add("Smaller CPU requests would free %s more.", tune.CoresText(sum.savedByRequests))
	}
	if sum.short > 0 {
		add("%s ran short for over 0.1%% of the time.", prose.Count(sum.short, "HPA"))
	}
	if sum.spent > 0 {
		add("The advice against that takes %s cores.", tune.CoresText(sum.spent))
	}
	if doubted := len(r.HPAs) - sum.good; doubted > 0 {
		add("The history is not enough to advise on %s.", prose.Count(doubted, "HPA"))
	}
	if r.Unfinished > 0 {
		add("This leaves out %s that the run did not reach.", prose.Count(r.Unfinished, "HPA"))
	}
	return lines
}

func trialText(r *tune.Result) string {
	if r.Load != 1 {
		return fmt.Sprintf("At %s times the load", prose.Decimal(r.Load, 2))
	}
	return "As tried"
}

// ordered puts first, in a trial, those that it would leave short.
func ordered(r *tune.Result) []*tune.Tuning {
	triedShort := func(t *tune.Tuning) float64 { return cmp.Or(t.Tried, &tune.Run{}).ShortMinutes }
	return slices.SortedStableFunc(slices.Values(r.HPAs), func(a, b *tune.Tuning) int {
		return cmp.Compare(triedShort(b), triedShort(a))
	})
}

// shortMeans defines a shortage, and says how fine the data behind it is.
func shortMeans(tunings ...*tune.Tuning) string {
	text := "Short means that each ready pod had more load than it is given: its CPU request, or else its present target " +
		"and the tolerance."
	var coarsest float64
	for _, t := range tunings {
		coarsest = max(coarsest, t.ResolutionSeconds)
	}
	if coarsest == 0 {
		return text
	}
	return fmt.Sprintf("%s The load was measured every %.0f seconds, so briefer peaks do not show.", text, coarsest)
}

func savingText(t *tune.Tuning) string {
	switch saved := t.SavedCores(); {
	case t.Advised == nil:
		return "-"
	case saved < 0:
		return "costs " + tune.CoresText(-saved)
	case t.Advised.CoreHours == 0: // its pods request no CPU
		return fmt.Sprintf("%.1f pods", (t.Replayed.PodHours-t.Advised.PodHours)/t.RecordedHours)
	default:
		return tune.CoresText(saved)
	}
}

// shortText claims no absence of shortage where the load is unknown.
func shortText(t *tune.Tuning, run *tune.Run) string {
	if run == nil || t.Trust == tune.None && run.ShortMinutes == 0 {
		return "?"
	}
	return tune.MinutesText(run.ShortMinutes)
}

func coresText(t *tune.Tuning, run *tune.Run) string {
	if run == nil || run.CPURequest == "" {
		return "?"
	}
	return tune.CoresText(t.Cores(run))
}

// briefAdvice fits the advice into a cell.
func briefAdvice(t *tune.Tuning) string {
	if t.Advice == nil {
		return "none: trust is " + string(t.Trust)
	}
	var changes []string
	if t.Advised != nil {
		for _, row := range settingRows([]*tune.Run{t.Replayed, t.Advised}) {
			if now, advised := row.Cells[0], row.Cells[1]; now != advised && row.brief != "" {
				changes = append(changes, fmt.Sprintf("%s %s→%s", row.brief, now, advised))
			}
		}
	}
	if t.Advice.Request != nil {
		changes = append(changes, fmt.Sprintf("request %s→%s", t.Replayed.CPURequest, t.Advice.Request.CPU))
	}
	return cmp.Or(strings.Join(changes, ", "), t.Advice.Brief)
}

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
				rows = append(rows, rowOf(title, "target", runs, func(run *tune.Run) string { return targetIn(run, title) }))
			}
		}
	}
	rows = append(rows,
		rowOf("Minimum", "min", runs, func(run *tune.Run) string { return fmt.Sprint(run.HPA.Min) }),
		rowOf("Maximum", "max", runs, func(run *tune.Run) string { return fmt.Sprint(run.HPA.Max) }))
	for _, r := range []row{
		rowOf("Scale-down window", "window", runs, func(run *tune.Run) string { return windowText(replicas.Down(run.HPA).Window) }),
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

func windowText(window time.Duration) string {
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
		rowOf("CPU request", "", runs, func(run *tune.Run) string { return cmp.Or(run.CPURequest, "none") }),
		rowOf("Most pods", "", runs, func(run *tune.Run) string { return fmt.Sprint(run.PeakReplicas) }),
		rowOf("Pod-hours", "", runs, func(run *tune.Run) string { return hoursText(run.PodHours) }),
		rowOf("Requested cores", "", runs, func(run *tune.Run) string { return coresText(t, run) }),
		rowOf("Short", "", runs, func(run *tune.Run) string { return shortText(t, run) }))
}

func hoursText(hours float64) string {
	if hours < 100 {
		return fmt.Sprintf("%.1f", hours)
	}
	return fmt.Sprintf("%.0f", hours)
}

// fitText says how far the replay is from the record.
func fitText(t *tune.Tuning) string {
	if t.Fit == nil {
		return ""
	}
	return fmt.Sprintf("A replay of the settings that it had is %.1f%% from the record in pod-hours, and %.1f%% from "+
		"moment to moment. A new pod takes %.0f seconds to be ready.", 100*math.Abs(t.Fit.Total), 100*t.Fit.EachStep, t.StartupSeconds)
}

// shortageText says when, how badly, and what held the count.
func shortageText(s replay.Shortage) string {
	causes := map[replay.Hold]string{
		replay.HeldByLag:     "The HPA had not asked for more yet.",
		replay.HeldByStartup: "More had been asked for, and were not ready yet.",
		replay.HeldByPolicy:  "A scale-up policy slowed the HPA down.",
		replay.HeldByWindow:  "The scale-up window made the HPA wait.",
		replay.HeldByMax:     "The HPA was at its maximum.",
		replay.HeldByQuota:   "A ResourceQuota had no room for more.",
	}
	return fmt.Sprintf("%s UTC, for %s: up to %.0f%% of the load that %s can take. %s",
		s.From.UTC().Format(tune.MomentLayout), tune.MinutesText(s.Minutes), 100*s.Peak,
		prose.Count(s.Ready, "ready pod"), causes[s.HeldBy])
}

// shortagesOf lists a run's worst, and counts the rest.
func shortagesOf(run *tune.Run) []string {
	if run == nil {
		return nil
	}
	var lines []string
	for _, s := range run.Shortages {
		lines = append(lines, shortageText(s))
	}
	if rest := run.ShortageCount - len(run.Shortages); rest > 0 {
		lines = append(lines, fmt.Sprintf("And %d lesser.", rest))
	}
	return lines
}

// notesOf leaves out the note that says why there is no advice, which stands in the advice's place.
func notesOf(t *tune.Tuning) []string {
	return slices.DeleteFunc(slices.Clone(t.Notes), func(note string) bool { return t.Advice != nil && note == t.Advice.Summary })
}

// tick is a round moment on a chart's time axis.
type tick struct {
	// Share is its place, from 0 at the left to 1 at the right.
	Share float64
	Label string
}

// ticks returns at most so many.
func ticks(from, to time.Time, most int) []tick {
	const day = 24 * time.Hour
	span, stride := to.Sub(from), 7*day
	for _, shorter := range []time.Duration{2 * day, day, 12 * time.Hour, 6 * time.Hour, 3 * time.Hour, time.Hour,
		30 * time.Minute, 10 * time.Minute, 5 * time.Minute} {
		if span <= shorter*time.Duration(most) {
			stride = shorter
		}
	}
	var all []tick
	for at := from.Add(stride - 1).Truncate(stride); at.Before(to); at = at.Add(stride) {
		layout := "15:04"
		if at.Equal(at.Truncate(day)) {
			layout = "Mon 2"
		}
		all = append(all, tick{float64(at.Sub(from)) / float64(span), at.UTC().Format(layout)})
	}
	return all
}
