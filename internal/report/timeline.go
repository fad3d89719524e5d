package report

import (
	"time"

	"hpa-doctor/internal/reason"
)

// EventKind says what an Event is about.
type EventKind string

// The kinds of event.
const (
	EventScaled  EventKind = "scaled"  // the HPA or another writer changed the count
	EventProblem EventKind = "problem" // a problem began that has since shown
	EventCleared EventKind = "cleared" // its cause went away
)

// Event is one entry of an HPA's timeline.
type Event struct {
	At   time.Time `json:"at"`
	Kind EventKind `json:"kind"`
	// Text quotes the cluster, so a front end has to escape it.
	Text string `json:"text"`
	// From and To are known for EventScaled.
	From Optional[int32] `json:"from,omitzero"`
	To   Optional[int32] `json:"to,omitzero"`
	// Reason and Severity are set for the other kinds.
	Reason   reason.Reason   `json:"reason,omitempty"`
	Severity reason.Severity `json:"severity,omitempty"`
}
