package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// caveats says what could not be seen, so that silence is not taken for health.
func (t *text) caveats() {
	if line := unchecked(t.Outcome); line != "" {
		t.Paragraph(Span{Yellow, "Not checked: "}, line)
	}
	if n := len(t.JustScaled); n > 0 {
		who := nameOf(t.JustScaled[0])
		if n > 1 {
			who += fmt.Sprintf(" and %d more", n-1)
		}
		advice := "To see whether the count is being reset, or keeps swinging, add --observe 1m."
		t.Paragraph(Span{Faint, "Just scaled: "}, who+". "+advice)
	}
}

// unchecked says in one line what the check could not look at, or returns "".
func unchecked(r *report.Outcome) string {
	if r.FromFiles {
		return uncheckedKinds(r)
	}
	needed := map[string]int{}
	for _, hpa := range r.HPAs {
		for _, name := range hpa.Unchecked {
			needed[name]++
		}
	}
	var forbidden, parts []string
	for _, source := range r.Unread {
		delete(needed, source.Name)
		if source.Forbidden {
			forbidden = append(forbidden, source.Name)
		} else {
			parts = append(parts, fmt.Sprintf("%s (%s)", source.Name, strings.TrimSuffix(source.Error, ".")))
		}
	}
	if len(forbidden) > 0 {
		parts = slices.Insert(parts, 0, strings.Join(forbidden, ", ")+" (you may not read them)")
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		// The source of a custom target's scale has the kind's name.
		if name != snapshot.TargetScale.Name() || len(r.Unread) == 0 {
			parts = append(parts, fmt.Sprintf("%s (not read for %s)", name, prose.Count(needed[name], "HPA")))
		}
	}
	switch {
	case len(parts) == 0:
		return ""
	case len(r.HPAs) == 0:
		return strings.Join(parts, "; ") + "."
	}
	return strings.Join(parts, "; ") + ". A problem that only these would show is missed."
}

// uncheckedKinds names the kinds of the targets that the files do not show in full.
func uncheckedKinds(r *report.Outcome) string {
	kinds := map[string]bool{}
	for _, hpa := range r.HPAs {
		if len(hpa.Unchecked) > 0 && hpa.Worst() != reason.Critical {
			kinds[hpa.Target.Kind] = true
		}
	}
	if len(kinds) == 0 {
		return ""
	}
	return "the scale and pods of " + strings.Join(slices.Sorted(maps.Keys(kinds)), ", ") + " targets."
}

// statusWords says how the summary counts each status.
var statusWords = [report.NumStatuses]Span{
	report.StatusBroken:    {Red, "broken"},
	report.StatusImpaired:  {Yellow, "impaired"},
	report.StatusUnchecked: {Plain, "with no problem in what could be checked"},
	report.StatusPending:   {Yellow, "too young to tell"},
	report.StatusInfo:      {Plain, "with info only"},
	report.StatusHealthy:   {Green, "healthy"},
}

// summary is the last line. It counts all that was looked at, and all that was not.
func (t *text) summary() {
	spans := []Span{{text: t.opening()}}
	separator := ": "
	for _, part := range t.statusCounts() {
		spans = append(spans, Span{text: separator}, part)
		separator = ", "
	}
	if n := len(t.Ignored); n > 0 {
		spans = append(spans, Span{text: "; " + prose.Count(n, "problem") + " ignored"})
	}
	if len(t.Skipped) > 0 {
		spans = append(spans, Span{text: "; "}, Span{Yellow, countByKind(t.Skipped) + " not checked"})
	}
	if n := len(t.Errors); n > 0 {
		spans = append(spans, Span{text: "; "}, Span{Red, prose.Count(n, "error") + " in the input"})
	}
	t.Line(append(spans, Span{text: "."})...)
}

// opening says that there is no HPA only where nothing was left out.
func (t *text) opening() string {
	switch {
	case len(t.HPAs) > 0:
		return prose.Count(len(t.HPAs), "HPA") + " in " + t.Scope
	case len(t.Errors) > 0:
		return "No HPA could be checked"
	case len(t.Skipped)+len(t.Unread) > 0:
		return "No HPA was checked in " + t.Scope
	}
	return "No HPA in " + t.Scope
}

func (t *text) statusCounts() []Span {
	words := statusWords
	if t.FromFiles {
		words[report.StatusHealthy].text = "with no problem that files can show"
	}
	counts, accepted := report.Count(t.HPAs), t.healthyButForIgnored()
	counts[report.StatusHealthy] -= accepted
	var parts []Span
	for status, n := range counts {
		if n > 0 {
			parts = append(parts, words[status].In(fmt.Sprintf("%d %s", n, words[status].text)))
		}
	}
	if accepted > 0 {
		parts = append(parts, Plain.In(fmt.Sprintf("%d with only ignored problems", accepted)))
	}
	return parts
}

func (t *text) healthyButForIgnored() int {
	hasIgnored := map[snapshot.Key]bool{}
	for _, ignored := range t.Ignored {
		hasIgnored[snapshot.Key{Namespace: ignored.Namespace, Name: ignored.Name}] = true
	}
	n := 0
	for _, hpa := range t.HPAs {
		if hasIgnored[snapshot.Key{Namespace: hpa.Namespace, Name: hpa.Name}] && hpa.Status() == report.StatusHealthy {
			n++
		}
	}
	return n
}

// countByKind is such as "2 HelmReleases and 1 chart".
func countByKind(skipped []report.Skipped) string {
	counts := map[string]int{}
	for _, s := range skipped {
		counts[s.Kind]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, prose.Count(counts[kind], kind))
	}
	return prose.List(parts)
}
