package report

import (
	"slices"

	"hpa-doctor/internal/reason"
)

// Status is the one word for an HPA's state, on every front end. Lower is worse.
type Status int

// The statuses, worst first.
const (
	StatusBroken Status = iota
	StatusImpaired
	StatusUnchecked
	StatusPending
	StatusInfo
	StatusHealthy
	// NumStatuses is how many there are.
	NumStatuses
)

var statusNames = [NumStatuses]struct{ key, label, meaning string }{
	StatusBroken:    {"broken", "Broken", "Cannot add the pods that the load needs"},
	StatusImpaired:  {"impaired", "Impaired", "Scales, but badly or with a risk"},
	StatusUnchecked: {"unchecked", "Unchecked", "No problem found, but some checks could not run"},
	StatusPending:   {"pending", "Pending", "Has a problem that is too new to count"},
	StatusInfo:      {"info", "Info", "In a deliberate state, which never alerts"},
	StatusHealthy:   {"healthy", "Healthy", "Every check ran and found nothing"},
}

// Key is the status in URLs and CSS.
func (s Status) Key() string { return statusNames[s].key }

// Label is the status for people.
func (s Status) Label() string { return statusNames[s].label }

// Meaning explains the label.
func (s Status) Meaning() string { return statusNames[s].meaning }

// StatusOf returns what a problem of that severity makes of an HPA.
func StatusOf(severity reason.Severity) Status {
	switch severity {
	case reason.Critical:
		return StatusBroken
	case reason.Warning:
		return StatusImpaired
	}
	return StatusInfo
}

// Status sums up a report.
func (r *Report) Status() Status {
	mayAlert := func(p Problem) bool { return p.Severity != reason.Info }
	switch {
	case slices.ContainsFunc(r.Problems, mayAlert):
		return StatusOf(r.Worst())
	case len(r.Unchecked) > 0 || r.Incomplete():
		return StatusUnchecked
	case slices.ContainsFunc(r.Pending, mayAlert):
		return StatusPending
	case len(r.Problems) > 0:
		return StatusInfo
	case len(r.Pending) > 0:
		return StatusPending
	}
	return StatusHealthy
}

// Incomplete reports whether a problem says that some checks did not run.
func (r *Report) Incomplete() bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Reason.Spec().Incomplete })
}

// Counts holds how many HPAs have each status.
type Counts [NumStatuses]int

// Count counts reports by status.
func Count(reports []*Report) Counts {
	var counts Counts
	for _, r := range reports {
		counts[r.Status()]++
	}
	return counts
}

// Total is how many HPAs there are.
func (c Counts) Total() int {
	total := 0
	for _, n := range c {
		total += n
	}
	return total
}
