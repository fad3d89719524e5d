package web

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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

// explains says whether the card gives the evidence for a problem's culprit. It may be called on nil.
func (c *incidentCard) explains(problem *report.Problem) bool {
	return c != nil && c.Example != nil && c.Example.Culprit == problem.Culprit
}

// incidentRef names an incident in an address: by its id, or as REASON@TIME by the Unix time at which it began.
type incidentRef struct {
	// Text is as written, and empty where no incident is named.
	Text string
	// Reason is empty for a stopped controller, whose incident has several.
	Reason reason.Reason
	began  int64
}

var incidentSyntax = regexp.MustCompile(`^(?:controller|(\w+)(?:-[0-9a-f]+|@(\d{1,12})))$`)

func parseIncidentRef(text string) (incidentRef, error) {
	if parts := incidentSyntax.FindStringSubmatch(text); parts != nil {
		spec, found := findReason(parts[1])
		began, _ := strconv.ParseInt(parts[2], 10, 64) // zero for an id
		if found || parts[1] == "" {
			return incidentRef{text, spec.Reason, began}, nil
		}
	}
	return incidentRef{}, fmt.Errorf("incident %q is neither an incident's id nor a reason, an @ and a Unix time", text)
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

// find returns nil once the incident is over. By time it takes the nearest beginning, which moves as HPAs mend.
func (all incidents) find(ref incidentRef) *incidentCard {
	isAnother := func(c *incidentCard) bool { return c.ID != ref.Text && (ref.began == 0 || c.Reason != ref.Reason) }
	candidates := slices.DeleteFunc(slices.Clone(all.cards), isAnother)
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
