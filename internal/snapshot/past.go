package snapshot

import "time"

// Past is what only memory can tell. The history fills it in.
type Past struct {
	// StatusChanged is when the status was last seen to change.
	StatusChanged time.Time
	// Fight and Flap are nil unless one is going on.
	Fight, Flap *Episode
	// Proposals holds when the metrics last asked for each of the recent counts, oldest first.
	Proposals []PastProposal
	// Rescales holds the HPA's own steps that its policies may still count, all of them from RescalesSince on.
	Rescales      []Rescale
	RescalesSince time.Time
	// Draining lists, by index, the metrics that are a backlog which keeps falling.
	Draining []int
	// MayYetDrain means that it takes more syncs to tell whether the others do.
	MayYetDrain bool

	Controller ControllerActivity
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

// ControllerActivity is what the statuses of all HPAs together show of the controller.
type ControllerActivity struct {
	HPAs int
	// LastWrite is when it last wrote any status.
	LastWrite time.Time
	// LastQuickRound is when it last came back to an HPA well within the grace period.
	LastQuickRound time.Time
	// SlowRound is how long a round has been seen to take, or zero if that is within the grace period.
	SlowRound time.Duration
	// TimedOut is the group of a metrics API whose calls have timed out since the last quick round, or "".
	TimedOut string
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
