package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/tune"
	"hpa-doctor/internal/tune/replay"
)

// This file has the words that the terminal and the page share.

func periodText(r *tune.Result, scope string) string {
	return fmt.Sprintf("%s in %s, from %s to %s UTC. History: %s.", prose.Count(len(r.HPAs), "HPA"), scope,
		r.From.Format(tune.MomentLayout), r.To.Format(tune.MomentLayout), r.Source)
}

// totals sums up a fleet. Cores are means of the requested cores.
type totals struct {
	cores, saved, spent, savedByRequests float64
	shortMinutes                         float64
	short, shortIsKnown, good            int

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
		sum.cores += t.Cores(t.Ran)
		sum.shortMinutes += t.ShortMinutes()
		sum.saved += max(0, t.SavedCores())
		sum.spent += max(0, -t.SavedCores())
		if t.ShortIsKnown {
			sum.shortIsKnown++
		}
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
			sum.triedCores += t.Cores(t.Tried)
			sum.triedShortMinutes += t.Tried.ShortMinutes
		}
		if isShort(t, t.Tried) {
			sum.triedShort++
		}
	}
	return sum
}

func (sum totals) shortText() string {
	if sum.shortIsKnown == 0 {
		return "?"
	}
	return tune.MinutesText(sum.shortMinutes)
}

func (sum totals) coresText() string {
	if sum.cores == 0 {
		return "?"
	}
	return tune.CoresText(sum.cores)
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
		add("Ending the shortages takes %s more cores.", tune.CoresText(sum.spent))
	}
	if doubted := len(r.HPAs) - sum.good; doubted > 0 {
		add("The history of %s is missing or in doubt.", prose.Count(doubted, "HPA"))
	}
	if r.Unfinished > 0 {
		lines = append(lines, unfinishedText(r))
	}
	return lines
}

func unfinishedText(r *tune.Result) string {
	return fmt.Sprintf("This leaves out %s that the run did not reach.", prose.Count(r.Unfinished, "HPA"))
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

const coresMean = "Cores are those that the pods request, on average."

// shortMeans defines a shortage, and says how fine the data behind it is.
func shortMeans(tunings ...*tune.Tuning) string {
	text := "Short means that the ready pods had more load than they are sized for: more CPU than they request, " +
		"or more of another metric than today's target tolerates."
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
	if run == nil || !t.ShortIsKnown {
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
		return map[tune.Trust]string{tune.Poor: "none: the replay is in doubt", tune.None: "none: no data"}[t.Trust]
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

// fitText says how far the replay is from the record.
func fitText(t *tune.Tuning) string {
	if t.Fit == nil {
		return ""
	}
	return fmt.Sprintf("As a test, the settings that it had were replayed. That differs from what really ran by "+
		"%.1f%% in pod-hours, and by %.1f%% from moment to moment. Replays give a pod %.0f seconds to start.",
		100*math.Abs(t.Fit.Total), 100*t.Fit.EachStep, t.StartupSeconds)
}

// shortageText says when, how badly, and what held the count.
func shortageText(s replay.Shortage) string {
	causes := map[replay.Hold]string{
		replay.HeldByLag:     "The HPA had not asked for more yet.",
		replay.HeldByStartup: "The HPA had asked for more, which were not ready.",
		replay.HeldByPolicy:  "A scale-up policy slowed the HPA down.",
		replay.HeldByWindow:  "The scale-up window made the HPA wait.",
		replay.HeldByMax:     "The HPA was at its maximum.",
		replay.HeldByQuota:   "A ResourceQuota had no room for more.",
	}
	if s.Replicas > s.Ready {
		causes[replay.HeldByStartup] = fmt.Sprintf("The HPA had asked for %d, and the rest were not ready.", s.Replicas)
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
		lines = append(lines, fmt.Sprintf("And %s.", prose.Count(rest, "milder one")))
	}
	return lines
}

// notesOf leaves out the note that says why there is no advice, which stands in the advice's place.
func notesOf(t *tune.Tuning) []string {
	isSummary := func(note string) bool { return t.Advice != nil && note == t.Advice.Summary }
	return slices.DeleteFunc(slices.Clone(t.Notes), isSummary)
}
