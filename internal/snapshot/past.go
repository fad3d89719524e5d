package snapshot

import "time"

// Past is what the controller remembers of an HPA, as far as watching it can tell.
type Past struct {
	// StatusChanged is when the status was last seen to change.
	StatusChanged time.Time
	// Round is the time between two syncs, or zero if that has not been seen.
	Round time.Duration
	// PodSets holds the states of the pods from the last sync until now, oldest first.
	PodSets []PodSet
	// Samples are those that the last decision went by, while pods are starting. Later ones may tell less of its sync.
	Samples *Samples
	// Proposals holds when the metrics last asked for each of the recent counts, oldest first,
	// and all of them from ProposalsSince on.
	Proposals      []PastProposal
	ProposalsSince time.Time
	// Rescales holds the HPA's own steps that its policies may still count, all of them from RescalesSince on.
	Rescales      []Rescale
	RescalesSince time.Time
}

// PodSet is a target's scale and the pods that it selects, from when a watch first saw them so.
type PodSet struct {
	Seen  time.Time
	Scale Scale
	Pods  []*Pod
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
