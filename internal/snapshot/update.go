package snapshot

// Update is what only a watch can see: a change of an HPA's status, or
// another writer's change of its target's replica count.
type Update struct {
	HPA *HPA
	// Before and After are nil for another writer's change.
	Before, After *Status
	// Rivals names those writers.
	Rivals []string
}
