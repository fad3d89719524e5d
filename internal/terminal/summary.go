package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// caveats says what could not be seen, so that silence is not taken for health.
func (t *text) caveats() {
	if line := t.unchecked(); line != "" {
		t.paragraph(span{yellow, "Not checked: "}, line)
	}
	if n := len(t.JustScaled); n > 0 {
		who := nameOf(t.JustScaled[0])
		if n > 1 {
			who += fmt.Sprintf(" and %d more", n-1)
		}
		advice := "To rule out a fight over the count, or flapping, add --observe 1m."
		t.paragraph(span{faint, "Just scaled: "}, who+". "+advice)
	}
}

// unchecked says in one line what the check could not look at, or returns "".
func (r *Result) unchecked() string {
	if r.Input != nil {
		return r.uncheckedKinds()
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
			parts = append(parts, fmt.Sprintf("%s (not read for %s)", name, count(needed[name], "HPA")))
		}
	}
	if len(parts) == 0 || len(r.HPAs) == 0 {
		return ""
	}
	return strings.Join(parts, "; ") + ". A problem that only these would show is missed."
}

// uncheckedKinds names the kinds of the targets that the files do not show in full.
func (r *Result) uncheckedKinds() string {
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
var statusWords = [report.NumStatuses]span{
	report.StatusBroken:    {red, "broken"},
	report.StatusImpaired:  {yellow, "impaired"},
	report.StatusUnchecked: {plain, "with no problem in what could be checked"},
	report.StatusPending:   {yellow, "too young to tell"},
	report.StatusInfo:      {plain, "with info only"},
	report.StatusHealthy:   {green, "healthy"},
}

func (t *text) summary() {
	inputErrors := len(t.InputErrors())
	opening := count(len(t.HPAs), "HPA") + " in " + t.Scope
	switch {
	case len(t.HPAs) > 0:
	case inputErrors > 0:
		opening = "No HPA could be checked"
	default:
		opening = "No HPA in " + t.Scope
	}
	words := statusWords
	if t.Input != nil {
		words[report.StatusHealthy].text = "with no problem that files can show"
	}
	spans, separator := []span{{text: opening}}, ": "
	for status, n := range report.Count(t.HPAs) {
		if n > 0 {
			part := span{words[status].style, fmt.Sprintf("%d %s", n, words[status].text)}
			spans = append(spans, span{text: separator}, part)
			separator = ", "
		}
	}
	if inputErrors > 0 {
		spans = append(spans, span{text: "; "}, span{red, count(inputErrors, "error") + " in the input"})
	}
	t.line(append(spans, span{text: "."})...)
}
