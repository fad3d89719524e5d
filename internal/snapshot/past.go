package snapshot

import "time"

// Past is what only memory can tell. The history fills it in.
type Past struct {
	// StatusChanged is when the status was last seen to change.
	StatusChanged time.Time
	// Fight and Flap are nil unless one is going on.
	Fight, Flap *Episode
}

// Episode is a run of reverts by a rival, or of the HPA's own reversals.
type Episode struct {
	Began time.Time
	Turns int
	// From and To are the counts of the latest turn.
	From, To int32
	// Rivals is sorted, and empty when the target's managers cannot be read.
	Rivals []string
}

// Step is a change of an HPA's status, or another writer's change of its target's replica count.
type Step struct {
	HPA           *HPA
	Before, After *Status
	Rivals        []string
}
