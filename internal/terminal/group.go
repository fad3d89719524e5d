package terminal

import (
	"cmp"
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// finding is one problem of one HPA.
type finding struct {
	hpa *report.Report
	*report.Problem
}

// group is findings that are told as one, worst first. The first speaks for all.
type group []finding

func findingsOf(hpas []*report.Report, problemsOf func(*report.Report) []report.Problem) []finding {
	var all []finding
	for _, hpa := range hpas {
		problems := problemsOf(hpa)
		for i := range problems {
			all = append(all, finding{hpa, &problems[i]})
		}
	}
	slices.SortStableFunc(all, func(a, b finding) int { return b.Severity.Rank() - a.Severity.Rank() })
	return all
}

// groupsOf tells each widespread incident once, and also a shared cause whose culprit and fix are the same.
// The worst come first, and among them those that hit the most HPAs.
func groupsOf(findings []finding, incidents []*report.Incident) []group {
	type cause struct {
		incident     *report.Incident
		reason       reason.Reason
		culprit, fix string
		info         bool
	}
	incidentOf := map[*report.Problem]*report.Incident{}
	for _, incident := range incidents {
		for _, f := range incident.Findings {
			incidentOf[f.Problem] = incident
		}
	}
	groups := groupBy(findings, func(f finding) (cause, bool) {
		if incident := incidentOf[f.Problem]; incident != nil {
			return cause{incident: incident}, true
		}
		same := cause{reason: f.Reason, culprit: f.Culprit, fix: f.Fix, info: f.Severity == reason.Info}
		return same, f.Reason.Spec().Shared
	})
	for _, g := range groups {
		if incident := incidentOf[g[0].Problem]; incident != nil {
			g.leadWith(incident.Reason)
		}
	}
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(b[0].Severity.Rank()-a[0].Severity.Rank(), len(b)-len(a))
	})
	return groups
}

// groupBy keeps the order. A finding whose key does not count stays alone.
func groupBy[K comparable](findings []finding, keyOf func(finding) (key K, counts bool)) []group {
	var groups []group
	index := map[K]int{}
	for _, f := range findings {
		key, counts := keyOf(f)
		if i, seen := index[key]; seen && counts {
			groups[i] = append(groups[i], f)
			continue
		}
		if counts {
			index[key] = len(groups)
		}
		groups = append(groups, group{f})
	}
	return groups
}

func byReason(findings []finding) []group {
	return groupBy(findings, func(f finding) (reason.Reason, bool) { return f.Reason, true })
}

// leadWith lets the first finding with that reason speak for the group.
func (g group) leadWith(r reason.Reason) {
	i := slices.IndexFunc(g, func(f finding) bool { return f.Reason == r })
	g[0], g[i] = g[i], g[0]
}

// subject names the HPA, or counts them.
func (g group) subject() string {
	if len(g) == 1 {
		return nameOf(g[0].hpa)
	}
	return prose.Count(len(g), "HPA")
}

// varies reports whether the findings differ in one respect.
func (g group) varies(respect func(finding) string) bool {
	return slices.ContainsFunc(g, func(f finding) bool { return respect(f) != respect(g[0]) })
}
