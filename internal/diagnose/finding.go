package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// scope is the set of things that a finding is about. One finding supersedes
// another only where their scopes meet: a dead external API excuses no missing CPU sample.
type scope uint64

const (
	readingScale scope = 1 << iota
	selectingPods
	writingScale
	creatingPods
	schedulingPods
	// waking is KEDA's step from zero. A sleeping target hides every problem but one that stands in its way.
	waking
	// pausing is the pause itself. A pause hides everything else, but not that it has gone wrong.
	pausing
	firstMetric

	everything = ^pausing
	anyMetric  = everything &^ (firstMetric - 1)
)

// metricScope is the scope of spec.metrics[i]. Metrics past the last bit share it.
func metricScope(i int) scope { return firstMetric << min(i, 56) }

// podsAndScale is what a finding about the target's pods needs.
const podsAndScale = snapshot.Pods | snapshot.TargetScale

// byMetric is the severity of a metric's failure: critical unless another metric works.
const byMetric reason.Severity = "metric"

// finding is what a check says of one offender.
type finding struct {
	reason reason.Reason
	// severity is the reason's own when empty.
	severity reason.Severity
	scope    scope
	culprit  string
	cause    report.Cause
	message  string
	fix      remedy.Fix
	position snapshot.Position
	needs    snapshot.Source
	// ends gives this one finding the trait Ends.
	ends bool
	Timing
}

// resolve drops symptoms, and merges what is left into one Finding for each reason.
func resolve(v *facts, found []finding) (findings []Candidate, symptoms []Symptom) {
	if len(found) == 0 {
		return nil, nil
	}
	metricSeverity := reason.Critical
	if anotherMetricWorks(v, found) {
		metricSeverity = reason.Warning
	}
	// Hundreds of offenders of one kind supersede nothing that the first does not.
	firsts := slices.CompactFunc(slices.Clone(found), func(a, b finding) bool {
		return a.reason == b.reason && a.severity == b.severity && a.scope == b.scope && a.ends == b.ends
	})
	var causes []finding
	for _, f := range found {
		if cause, isSymptom := causeOf(f, firsts); isSymptom {
			symptoms = append(symptoms, Symptom{f.reason, cause})
			continue
		}
		f.severity = cmp.Or(f.severity, f.reason.Spec().Severity)
		if f.severity == byMetric {
			f.severity = metricSeverity
		}
		causes = append(causes, f)
	}
	slices.SortStableFunc(causes, func(a, b finding) int {
		worseFirst := b.severity.Rank() - a.severity.Rank()
		return cmp.Or(a.reason.Position()-b.reason.Position(), worseFirst, strings.Compare(a.culprit, b.culprit))
	})
	for len(causes) > 0 {
		same := 1
		for same < len(causes) && causes[same].reason == causes[0].reason {
			same++
		}
		findings, causes = append(findings, merge(v, causes[:same])), causes[same:]
	}
	return findings, symptoms
}

func anotherMetricWorks(v *facts, found []finding) bool {
	var broken scope
	for _, f := range found {
		if f.severity == byMetric || f.reason == reason.NoReadyPods {
			broken |= f.scope
		}
	}
	return slices.ContainsFunc(v.Metrics, func(m explain.Metric) bool {
		return !m.Failing && broken&metricScope(m.Index) == 0 && !v.RestsWithoutPods(&m)
	})
}

// causeOf finds what f is a symptom of. A symptom still supersedes its own symptoms.
func causeOf(f finding, found []finding) (reason.Reason, bool) {
	spec := f.reason.Spec()
	for _, other := range found {
		cause := other.reason.Spec()
		if cause.MayInform && other.severity == reason.Info {
			continue
		}
		supersedes := slices.Contains(cause.Supersedes, f.reason) && other.scope&f.scope != 0
		stops := (cause.Ends || other.ends) && cause.Precedes(spec) && f.scope&^other.scope == 0
		if supersedes || stops {
			return other.reason, true
		}
	}
	return "", false
}

// merge joins the findings of one reason, which come worst first and then by culprit.
func merge(v *facts, same []finding) Candidate {
	first := same[0]
	merged := Candidate{Timing: first.Timing, Problem: report.Problem{
		Reason: first.reason, Severity: first.severity, Culprit: first.culprit, Cause: first.cause,
		Position: cmp.Or(first.position, v.hpaPosition()),
	}}
	var messages, advice, commands []string
	told := same[:min(len(same), prose.MostNamed)]
	for _, f := range told {
		messages, advice = appendNew(messages, f.message), appendNew(advice, f.fix.Advice)
		for _, c := range f.fix.Commands {
			commands = appendNew(commands, c.Line(v.fix.KubectlFlags))
		}
	}
	if untold := len(same) - len(told); untold > 0 {
		messages, commands = append(messages, fmt.Sprintf("There are %d more like these.", untold)), nil
	}
	if slices.ContainsFunc(same, func(f finding) bool { return len(f.fix.Commands) == 0 }) {
		commands = nil // they would not be the whole fix
	}
	for _, f := range same {
		merged.Needs |= f.needs
		merged.Timing = Timing{
			Witnessed:  f.Witnessed,
			AwaitsSync: merged.Timing.AwaitsSync && f.AwaitsSync,
			Since:      times.Earliest(merged.Timing.Since, f.Since),
			NotBefore:  slices.MinFunc([]time.Time{merged.Timing.NotBefore, f.NotBefore}, time.Time.Compare),
			ProbedAt:   slices.MinFunc([]time.Time{merged.Timing.ProbedAt, f.ProbedAt}, time.Time.Compare),
		}
	}
	for _, f := range told {
		advice = appendNew(advice, f.fix.Lasting)
	}
	merged.Message, merged.Fix = strings.Join(messages, " "), strings.Join(advice, " ")
	if len(commands) > 0 && !v.IsManifest() { // a manifest is mended in its file
		merged.Command = strings.Join(commands, " && ")
		merged.Fix += "\n" + merged.Command
	}
	if v.ignores(first.reason) {
		merged.Severity = reason.Info
	}
	return merged
}

func appendNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
