package report

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"hpa-doctor/internal/reason"
)

const (
	// WidespreadFrom is how many HPAs make an incident widespread. It is also the alert's default threshold.
	WidespreadFrom = 10
	// IncidentGap is the pause after which a cause that merely looks the same is a new incident.
	IncidentGap = 5 * time.Minute
	// controllerIncident is the id of a stopped controller, which gives old and new HPAs different reasons.
	controllerIncident = "controller"
)

// Finding is one problem of one HPA.
type Finding struct {
	HPA *Report
	*Problem
}

// began is zero for a prediction.
func (f Finding) began() time.Time {
	if f.Since == nil {
		return time.Time{}
	}
	return *f.Since
}

// Incident is one cause and the problems that it gives. The status page, check and the alerts all go by it.
type Incident struct {
	// ID is made from the cause, so replicas, shards and a restarted exporter arrive at the same one.
	ID     string
	Reason reason.Reason
	// Severity is the worst among the findings.
	Severity reason.Severity
	Began    time.Time
	// Findings is in the order of the reports.
	Findings []Finding
}

// Incidents puts each warning and critical problem with a shared reason into one incident, sorted by ID.
func Incidents(reports []*Report) []*Incident {
	bySuspect := map[suspect][]Finding{}
	for _, r := range reports {
		for i := range r.Problems {
			finding := Finding{r, &r.Problems[i]}
			if finding.Severity != reason.Info && finding.Reason.Spec().Shared {
				s := suspectOf(finding.Problem)
				bySuspect[s] = append(bySuspect[s], finding)
			}
		}
	}
	byID := map[string]*Incident{}
	for s, findings := range bySuspect {
		for id, members := range s.divide(findings) {
			byID[id] = newIncident(id, members)
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *Incident) int { return cmp.Compare(a.ID, b.ID) })
}

// WidespreadIncidents returns the incidents that hit WidespreadFrom HPAs or more, the worst and largest first.
func WidespreadIncidents(reports []*Report) []*Incident {
	incidents := slices.DeleteFunc(Incidents(reports), func(i *Incident) bool { return len(i.Findings) < WidespreadFrom })
	slices.SortStableFunc(incidents, func(a, b *Incident) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), len(b.Findings)-len(a.Findings))
	})
	return incidents
}

// suspect is what the problems of one incident have in common.
type suspect struct {
	// reason is empty for a stopped controller.
	reason reason.Reason
	Cause
}

func suspectOf(p *Problem) suspect {
	spec := p.Reason.Spec()
	switch {
	case spec.Stage == reason.Controller && spec.Severity == reason.Critical:
		return suspect{Cause: Cause{Certain: true}}
	case spec.Stage == reason.Controller:
		return suspect{p.Reason, Cause{Certain: true}}
	case spec.SharedCulprit:
		return suspect{p.Reason, Cause{Key: cmp.Or(p.Cause.Key, p.Culprit), Certain: true}}
	}
	return suspect{p.Reason, p.Cause}
}

// id holds a hash, since a cause is free text and an id is a label.
func (s suspect) id(more ...string) string {
	if s.reason == "" {
		return controllerIncident
	}
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q %t %q", s.Key, s.Certain, more)
	return fmt.Sprintf("%s-%012x", s.reason, hash.Sum64()>>16)
}

// divide gives a suspect's findings their incidents' ids. An uncertain cause is one incident for each burst.
// No two processes see quite the same times, so the main burst has none in its id.
func (s suspect) divide(findings []Finding) map[string][]Finding {
	if s.Certain {
		return map[string][]Finding{s.id(): findings}
	}
	bursts := splitIntoBursts(findings)
	main, byID := mainBurst(bursts), map[string][]Finding{}
	for i, burst := range bursts {
		switch first := slices.MinFunc(burst, byBeginning); {
		case len(burst) == 1: // a lone fault must not join the main burst of another shard
			byID[s.id(first.HPA.Namespace, first.HPA.Name)] = burst
		case i == main:
			byID[s.id()] = burst
		default:
			byID[fmt.Sprint(s.id(), "-", first.began().Truncate(IncidentGap).Unix())] = burst
		}
	}
	return byID
}

func byBeginning(a, b Finding) int { return a.began().Compare(b.began()) }

// splitIntoBursts starts a new burst after each pause of IncidentGap. The oldest comes first, and each keeps its order.
func splitIntoBursts(findings []Finding) [][]Finding {
	sorted := slices.SortedFunc(slices.Values(findings), byBeginning)
	burstOf, last := make(map[*Problem]int, len(findings)), 0
	for i, f := range sorted {
		if i > 0 && f.began().Sub(sorted[i-1].began()) >= IncidentGap {
			last++
		}
		burstOf[f.Problem] = last
	}
	bursts := make([][]Finding, last+1)
	for _, f := range findings {
		i := burstOf[f.Problem]
		bursts[i] = append(bursts[i], f)
	}
	return bursts
}

// mainBurst is the oldest widespread one, which may be alerting already, or else the largest.
func mainBurst(bursts [][]Finding) int {
	largest := 0
	for i, burst := range bursts {
		if len(burst) >= WidespreadFrom {
			return i
		}
		if len(burst) > len(bursts[largest]) {
			largest = i
		}
	}
	return largest
}

func newIncident(id string, findings []Finding) *Incident {
	incident := &Incident{ID: id, Reason: findings[0].Reason, Began: findings[0].began(), Findings: findings}
	for _, f := range findings {
		if f.Reason == reason.ControllerStalled { // it once ran, so "never" would mislead
			incident.Reason = f.Reason
		}
		if f.Severity.Rank() > incident.Severity.Rank() {
			incident.Severity = f.Severity
		}
		if f.began().Before(incident.Began) {
			incident.Began = f.began()
		}
	}
	return incident
}
