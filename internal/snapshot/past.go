package snapshot

import "time"

// Past is what the controller remembers of an HPA, as far as watching it can tell.
type Past struct {
	// StatusChanged is when the status was last seen to change.
	StatusChanged time.Time
	// Proposals holds when the metrics last asked for each of the recent counts, oldest first.
	Proposals []PastProposal
	// Rescales holds the HPA's own steps that its policies may still count, all of them from RescalesSince on.
	Rescales      []Rescale
	RescalesSince time.Time
}

// PastProposal is a count that the metrics asked for.
type PastProposal struct {
	Replicas int32
	// Ended is zero while they still do.
	Ended Stamp
}

// Rescale is one step by the HPA itself.
type Rescale struct {
	At time.Time
	// Change is negative for a step down.
	Change int32
}
