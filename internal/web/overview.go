package web

import (
	"cmp"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

const (
	// widespreadFrom is the default threshold of the HPAWidespreadProblem alert.
	widespreadFrom = 10
	// maxNamespaceChoices keeps the page small. Above it, the namespace is typed.
	maxNamespaceChoices = 300
)

// overview sums up the whole fleet, whatever the filter.
type overview struct {
	Total  int
	counts report.Counts
	// Reasons counts the HPAs that show each reason, in the catalogue's order.
	Reasons    []reasonCount
	Namespaces []string
	Widespread []widespread
}

type reasonCount struct {
	Reason reason.Reason
	HPAs   int
}

// widespread is one shared cause that hits many HPAs.
type widespread struct {
	reason.Spec
	Status report.Status
	HPAs   int
	// Example is a problem with the most common culprit, which CulpritHPAs HPAs have. It is nil if no two share one.
	Example     *report.Problem
	CulpritHPAs int
}

func overviewOf(fleet *report.Fleet) *overview {
	o := &overview{Total: len(fleet.HPAs), counts: report.Count(fleet.HPAs)}
	hits := map[reason.Reason][]*report.Problem{}
	for i, hpa := range fleet.HPAs {
		if i == 0 || fleet.HPAs[i-1].Namespace != hpa.Namespace {
			o.Namespaces = append(o.Namespaces, hpa.Namespace)
		}
		for j, problem := range hpa.Problems {
			hits[problem.Reason] = append(hits[problem.Reason], &hpa.Problems[j])
		}
	}
	if len(o.Namespaces) > maxNamespaceChoices {
		o.Namespaces = nil
	}
	for _, spec := range reason.All() {
		problems := hits[spec.Reason]
		if len(problems) > 0 {
			o.Reasons = append(o.Reasons, reasonCount{spec.Reason, len(problems)})
		}
		problems = slices.DeleteFunc(problems, func(p *report.Problem) bool { return p.Severity == reason.Info })
		if spec.Shared && len(problems) >= widespreadFrom {
			o.Widespread = append(o.Widespread, widespreadOf(spec, problems))
		}
	}
	slices.SortStableFunc(o.Widespread, func(a, b widespread) int { return cmp.Or(int(a.Status-b.Status), b.HPAs-a.HPAs) })
	return o
}

func widespreadOf(spec reason.Spec, problems []*report.Problem) widespread {
	w := widespread{Spec: spec, Status: report.StatusImpaired, HPAs: len(problems)}
	culprits := map[string]int{}
	for _, problem := range problems {
		w.Status = min(w.Status, report.StatusOf(problem.Severity))
		culprits[problem.Culprit]++
	}
	for _, problem := range problems {
		if n := culprits[problem.Culprit]; n > max(1, w.CulpritHPAs) && problem.Culprit != "" {
			w.Example, w.CulpritHPAs = problem, n
		}
	}
	return w
}

// isWidespread says whether the top of the page already tells of a problem.
func (o *overview) isWidespread(problem *report.Problem) bool {
	return problem.Severity != reason.Info &&
		slices.ContainsFunc(o.Widespread, func(w widespread) bool { return w.Reason == problem.Reason })
}

// isExemplified says whether the top of the page also gives the evidence for a problem's culprit.
func (o *overview) isExemplified(problem *report.Problem) bool {
	return slices.ContainsFunc(o.Widespread, func(w widespread) bool {
		return w.Reason == problem.Reason && w.Example != nil && w.Example.Culprit == problem.Culprit
	})
}

// leadProblem picks the problem for an HPA's row: among its worst, one of its own if it has any.
func (o *overview) leadProblem(hpa *report.Report) *report.Problem {
	for i := range hpa.Problems {
		if problem := &hpa.Problems[i]; problem.Severity == hpa.Worst() && !o.isWidespread(problem) {
			return problem
		}
	}
	if len(hpa.Problems) == 0 {
		return nil
	}
	return &hpa.Problems[0]
}

// headline says how the fleet is. It claims health only for a current and complete diagnosis.
func (o *overview) headline(stale, blind bool) string {
	among := " of " + counted(o.Total, "HPA", "HPAs")
	verb := func(n int) string {
		switch {
		case stale && n == 1:
			return " was "
		case stale:
			return " were "
		case n == 1:
			return " is "
		default:
			return " are "
		}
	}
	switch {
	case o.counts[report.StatusBroken] > 0:
		return number(o.counts[report.StatusBroken]) + among + verb(o.counts[report.StatusBroken]) + "broken"
	case o.counts[report.StatusImpaired] > 0:
		return number(o.counts[report.StatusImpaired]) + among + verb(o.counts[report.StatusImpaired]) + "impaired"
	case stale:
		return "No problem showed when the cluster was last seen"
	case o.Total == 0 && blind:
		return "No HPA found in what could be read"
	case o.Total == 0:
		return "No HPA found"
	case blind || o.counts[report.StatusUnchecked] > 0:
		return "No problem found in what could be checked"
	case o.counts[report.StatusPending] > 0:
		return "No confirmed problem"
	case o.counts[report.StatusInfo] > 0:
		return "No HPA is broken or impaired"
	case o.Total == 1:
		return "The one HPA is healthy"
	default:
		return "All " + number(o.Total) + " HPAs are healthy"
	}
}

// segment is one status's stretch of the bar under the headline, in percent.
type segment struct {
	Status       report.Status
	Start, Width float64
}

// Bar divides the fleet by status. Each status has some width, so one HPA in thousands still shows.
func (o *overview) Bar() []segment {
	var bar []segment
	sum := 0.0
	for s, n := range o.counts {
		if n > 0 {
			width := max(float64(n), float64(o.Total)/100)
			bar = append(bar, segment{report.Status(s), sum, width})
			sum += width
		}
	}
	for i := range bar {
		bar[i].Start *= 100 / sum
		bar[i].Width *= 100 / sum
	}
	return bar
}
