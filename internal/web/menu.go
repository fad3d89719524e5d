package web

import (
	"maps"
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// maxNamespaceOptions keeps the page small. Above it, the namespace is typed.
const maxNamespaceOptions = 300

// facets counts what each value of each control would list, with the other controls as they are.
type facets struct {
	namespaces map[string]int
	reasons    map[reason.Reason]int
	holds      map[report.Hold]int
	statuses   report.Counts
}

func newFacets() *facets {
	return &facets{namespaces: map[string]int{}, reasons: map[reason.Reason]int{}, holds: map[report.Hold]int{}}
}

func (f *facets) add(hpa *report.Report, status report.Status, hiding controls) {
	if hiding.atMost(byNamespace) {
		f.namespaces[hpa.Namespace]++
	}
	if hiding.atMost(byReason) {
		for i := range hpa.Problems {
			f.reasons[hpa.Problems[i].Reason]++
		}
	}
	if hiding.atMost(byHold) && hpa.Decision != nil {
		f.holds[hpa.Decision.HeldBy]++
	}
	if hiding.atMost(byStatus) {
		f.statuses[status]++
	}
}

// menu is one drop-down list of the fleet page.
type menu struct {
	// Parameter is its name in the query string.
	Parameter, Label string
	// Any is the text of the option that narrows nothing.
	Any     string
	Chosen  string
	Options []option
	// Typed means that there are too many options to list.
	Typed bool
}

type option struct {
	Value, Label string
	HPAs         int
}

func (f *facets) menus(chosen filter) []menu {
	namespaces := menu{Parameter: "namespace", Label: "Namespace", Any: "All namespaces", Chosen: chosen.Namespace}
	namespaces.Typed = len(f.namespaces) > maxNamespaceOptions
	if !namespaces.Typed {
		namespaces.Options = optionsOf(f.namespaces, chosen.Namespace)
	}
	reasons := menu{Parameter: "reason", Label: "Reason", Any: "All reasons", Chosen: string(chosen.Reason)}
	reasons.Options = optionsOf(f.reasons, chosen.Reason)
	holds := menu{Parameter: "heldBy", Label: "Why this count", Any: "Any replica count", Chosen: string(chosen.HeldBy)}
	holds.Options = optionsOf(f.holds, chosen.HeldBy)
	for i, o := range holds.Options {
		holds.Options[i].Label = prose.Capitalized(report.Hold(o.Value).Meaning())
	}
	return []menu{namespaces, reasons, holds}
}

// optionsOf also offers a chosen value that no HPA has any more, so that the form stays true to the address.
func optionsOf[T ~string](counts map[T]int, chosen T) []option {
	values := slices.Collect(maps.Keys(counts))
	if chosen != "" && counts[chosen] == 0 {
		values = append(values, chosen)
	}
	slices.Sort(values)
	options := make([]option, len(values))
	for i, value := range values {
		options[i] = option{string(value), string(value), counts[value]}
	}
	return options
}

// tab narrows the list to one status.
type tab struct {
	Status report.Status
	HPAs   int
}

func (f *facets) tabs(chosen filter) []tab {
	always := []report.Status{report.StatusBroken, report.StatusImpaired, report.StatusHealthy}
	var tabs []tab
	for status := range report.NumStatuses {
		n := f.statuses[status]
		if n > 0 || slices.Contains(always, status) || status.Key() == chosen.Status {
			tabs = append(tabs, tab{status, n})
		}
	}
	return tabs
}
