package report

import (
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
)

// EventKind says what an Event is about.
type EventKind string

// The kinds of event.
const (
	EventScaled  EventKind = "scaled"  // the HPA or another writer changed the count
	EventProblem EventKind = "problem" // a problem began that has since shown
	EventCleared EventKind = "cleared" // its cause went away
	EventChanged EventKind = "changed" // a bound, a target or another setting of the HPA was changed
	EventWarning EventKind = "warning" // the controller recorded a failure before the HPA was watched
)

// Event is one entry of an HPA's timeline.
type Event struct {
	At   time.Time `json:"at"`
	Kind EventKind `json:"kind"`
	// Text quotes the cluster, so a front end has to escape it.
	Text string `json:"text"`
	// From and To are known for an EventScaled that was watched.
	From optional.Value[int32] `json:"from,omitzero"`
	To   optional.Value[int32] `json:"to,omitzero"`
	// Reason and Severity are set for EventProblem and EventCleared.
	Reason   reason.Reason   `json:"reason,omitempty"`
	Severity reason.Severity `json:"severity,omitempty"`
	// Recalled means that it happened before the HPA was watched, and is known from the cluster's own records.
	Recalled bool `json:"recalled,omitempty"`
}
