package web

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// incidentCard tells of a widespread incident, once, at the top of the fleet page.
type incidentCard struct {
	*report.Incident
	Status report.Status
	// Example is a problem with the most common culprit, which CulpritHPAs HPAs have. It is nil if no two share one.
	Example     *report.Problem
	CulpritHPAs int
}

func newIncidentCard(incident *report.Incident) *incidentCard {
	card := &incidentCard{Incident: incident, Status: report.StatusOf(incident.Severity)}
	culprits := map[string]int{}
	for _, finding := range incident.Findings {
		culprits[finding.Culprit]++
	}
	for _, finding := range incident.Findings {
		n := culprits[finding.Culprit]
		if n > max(1, card.CulpritHPAs) && finding.Culprit != "" {
			card.Example, card.CulpritHPAs = finding.Problem, n
		}
	}
	return card
}

// Ref names the incident in a link.
func (c *incidentCard) Ref() incidentRef { return incidentRef{c.Reason, c.Began.Unix()} }

// explains says whether the card gives the evidence for a problem's culprit. It may be called on nil.
func (c *incidentCard) explains(problem *report.Problem) bool {
	return c != nil && c.Example != nil && c.Example.Culprit == problem.Culprit
}

// incidentRef names an incident by its reason and by when it began, in Unix time.
type incidentRef struct {
	Reason reason.Reason
	began  int64
}

func (r incidentRef) String() string {
	if r.Reason == "" {
		return ""
	}
	return fmt.Sprintf("%s@%d", r.Reason, r.began)
}

func parseIncidentRef(text string) (incidentRef, error) {
	name, seconds, _ := strings.Cut(text, "@")
	spec, found := findReason(name)
	began, err := strconv.ParseInt(seconds, 10, 64)
	if !found || err != nil {
		return incidentRef{}, fmt.Errorf("incident %q is not a reason, an @ and a Unix time", text)
	}
	return incidentRef{spec.Reason, began}, nil
}

// incidents holds the widespread incidents of a fleet.
type incidents struct {
	cards []*incidentCard
	of    map[*report.Problem]*incidentCard
}

func incidentsOf(fleet *report.Fleet) incidents {
	all := incidents{of: map[*report.Problem]*incidentCard{}}
	for _, incident := range report.WidespreadIncidents(fleet.HPAs) {
		card := newIncidentCard(incident)
		all.cards = append(all.cards, card)
		for _, finding := range incident.Findings {
			all.of[finding.Problem] = card
		}
	}
	return all
}

// find takes the nearest beginning, since that moves as the first HPAs mend. It returns nil once the incident is over.
func (all incidents) find(ref incidentRef) *incidentCard {
	hasOtherReason := func(c *incidentCard) bool { return c.Reason != ref.Reason }
	candidates := slices.DeleteFunc(slices.Clone(all.cards), hasOtherReason)
	if len(candidates) == 0 {
		return nil
	}
	distance := func(c *incidentCard) time.Duration { return c.Began.Sub(time.Unix(ref.began, 0)).Abs() }
	return slices.MinFunc(candidates, func(a, b *incidentCard) int { return cmp.Compare(distance(a), distance(b)) })
}

// hits says whether an incident hits an HPA.
func (all incidents) hits(card *incidentCard, hpa *report.Report) bool {
	for i := range hpa.Problems {
		if card != nil && all.of[&hpa.Problems[i]] == card {
			return true
		}
	}
	return false
}

// leadProblem picks the problem for an HPA's row: among its worst, one of its own if it has any.
func (all incidents) leadProblem(hpa *report.Report) *report.Problem {
	for i := range hpa.Problems {
		problem := &hpa.Problems[i]
		if problem.Severity == hpa.Worst() && all.of[problem] == nil {
			return problem
		}
	}
	if len(hpa.Problems) == 0 {
		return nil
	}
	return &hpa.Problems[0]
}
