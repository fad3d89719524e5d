package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"hpa-doctor/internal/reason"
)

// The alert rules tell incidents apart by the same two numbers.
const (
	// WidespreadFrom is how many HPAs make an incident widespread.
	WidespreadFrom = 10
	// IncidentGap is the pause after which the same reason is a new incident.
	IncidentGap = 5 * time.Minute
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

// Incident is one cause that hits many HPAs.
type Incident struct {
	// Reason is the most common one among the findings, and Severity the worst.
	Reason   reason.Reason
	Severity reason.Severity
	Began    time.Time
	// Findings is sorted ByName.
	Findings []Finding
}

// WidespreadIncidents returns the incidents that hit WidespreadFrom HPAs or more, the worst and largest first.
// Problems of one shared reason are an incident when they began together, or blame the same part of the cluster.
func WidespreadIncidents(reports []*Report) []*Incident {
	byReason := map[reason.Reason][]Finding{}
	var controllerDown []Finding
	for _, r := range reports {
		for i := range r.Problems {
			finding := Finding{r, &r.Problems[i]}
			spec := finding.Reason.Spec()
			switch {
			case !spec.Shared || finding.Severity == reason.Info:
			case spec.Stage == reason.Controller && spec.Severity == reason.Critical:
				// A stopped controller gives old and new HPAs different reasons.
				controllerDown = append(controllerDown, finding)
			default:
				byReason[spec.Reason] = append(byReason[spec.Reason], finding)
			}
		}
	}
	groups := [][]Finding{controllerDown}
	for _, shared := range slices.Sorted(maps.Keys(byReason)) {
		groups = append(groups, splitByCause(byReason[shared])...)
	}
	var incidents []*Incident
	for _, findings := range groups {
		if len(findings) >= WidespreadFrom {
			incidents = append(incidents, newIncident(findings))
		}
	}
	slices.SortStableFunc(incidents, func(a, b *Incident) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), len(b.Findings)-len(a.Findings))
	})
	return incidents
}

// splitByCause divides the findings of one reason into incidents, and keeps their order.
func splitByCause(findings []Finding) [][]Finding {
	starts := burstStarts(findings)
	burstOf := func(f Finding) int {
		i, isStart := slices.BinarySearchFunc(starts, f.began(), time.Time.Compare)
		if isStart {
			return i
		}
		return i - 1
	}
	incidents := newDisjointSets(len(starts))
	if findings[0].Reason.Spec().SharedCulprit {
		lastBurst := map[string]int{}
		for _, f := range findings {
			if other, seen := lastBurst[f.Culprit]; seen {
				incidents.join(burstOf(f), other)
			}
			lastBurst[f.Culprit] = burstOf(f)
		}
	}
	groups := make([][]Finding, len(starts))
	for _, f := range findings {
		i := incidents.find(burstOf(f))
		groups[i] = append(groups[i], f)
	}
	return groups
}

// burstStarts returns, in order, each time at which a finding began after a pause of IncidentGap.
func burstStarts(findings []Finding) []time.Time {
	times := make([]time.Time, len(findings))
	for i, f := range findings {
		times[i] = f.began()
	}
	slices.SortFunc(times, time.Time.Compare)
	var starts []time.Time
	for i, began := range times {
		if i == 0 || began.Sub(times[i-1]) >= IncidentGap {
			starts = append(starts, began)
		}
	}
	return starts
}

// disjointSets holds for each index another of its set, or itself if it stands for the set.
type disjointSets []int

func newDisjointSets(n int) disjointSets {
	sets := make(disjointSets, n)
	for i := range sets {
		sets[i] = i
	}
	return sets
}

func (s disjointSets) find(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s disjointSets) join(a, b int) { s[s.find(a)] = s.find(b) }

func newIncident(findings []Finding) *Incident {
	incident := &Incident{Findings: findings, Began: findings[0].began()}
	counts := map[reason.Reason]int{}
	for _, f := range findings {
		counts[f.Reason]++
		if counts[f.Reason] > counts[incident.Reason] {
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
