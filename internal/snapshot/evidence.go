package snapshot

import (
	"time"
)

// Evidence is all that checks may know about one HPA.
type Evidence struct {
	// Now is the moment up to which the evidence is current.
	Now time.Time
	// Grace is the grace period. It may say when a problem shows, and never what counts as one.
	Grace time.Duration
	// Offline means that the evidence comes from files: what is not here is unknown, not absent.
	Offline bool
	// Minor is the server's minor release, or 0 when unknown.
	Minor int
	// Unread holds the sources that matter to this HPA and could not be read.
	Unread Source

	HPA       *HPA
	Namespace *Namespace
	Target    Target
	// Pods is sorted by name. It means nothing unless PodsKnown.
	Pods    []SelectedPod
	Samples *Samples
	APIs    [len(APIs)]APIState

	// Duplicates name the same target. Overlaps select one of the same pods. Both are sorted by name.
	Duplicates, Overlaps []*HPA
	// Accused lists the other HPAs that still exist among those that the controller's complaint names.
	Accused []*HPA
	// Operator and Scaler are set only for KEDA's HPAs.
	Operator KEDAOperator
	Scaler   *ScaledObject
	// NameTakenBy is the HPA, made or only asked for, that has the name which Scaler wants for its own.
	NameTakenBy *HPA
	// Attached holds what is about the namespace, the target or its volumes. All picks out one kind.
	Attached []Attachment

	// The events are sorted newest first.
	// RescaleEvents are the HPA's own steps, and the others are warnings.
	HPAEvents, RescaleEvents, CreateEvents, ScalerEvents []*Event

	Past Past
}

// PodsKnown reports whether Pods is what the selector really matches. In files it may be a part or a prediction.
func (e *Evidence) PodsKnown() bool {
	return e.Target.Selects && e.Unread&Pods == 0 && (!e.Offline || len(e.Pods) > 0)
}

// Since reports whether the server is of the given minor release or later. An unknown one counts as recent.
func (e *Evidence) Since(minor int) bool { return e.Minor == 0 || e.Minor >= minor }

// All returns the evidence's attachments of one kind, sorted by name.
func All[T Attachment](e *Evidence) []T {
	var all []T
	for _, attachment := range e.Attached {
		if wanted, ok := attachment.(T); ok {
			all = append(all, wanted)
		}
	}
	return all
}
