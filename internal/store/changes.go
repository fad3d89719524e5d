package store

import "hpa-doctor/internal/snapshot"

// Changes is what has happened since the last TakeChanges.
type Changes struct {
	// Everything means that the evidence of any HPA may have changed.
	Everything bool
	// HPAs lists those whose evidence has changed, or that are gone.
	HPAs map[snapshot.Key]struct{}
	// Updates holds, in order, what only a watch can see.
	Updates []snapshot.Update
}

type targetIn struct {
	ns     *namespace
	target snapshot.Ref
}

// TakeChanges returns and forgets the changes.
func (c *Cluster) TakeChanges() Changes {
	c.mu.Lock()
	defer c.mu.Unlock()
	for s := range c.touchedSelectors {
		c.touch(s.members...)
	}
	for touched := range c.touchedTargets {
		c.touch(touched.ns.byTarget[touched.target]...)
	}
	changes := c.changes
	c.forgetChanges()
	return changes
}

func (c *Cluster) forgetChanges() {
	c.changes = Changes{HPAs: map[snapshot.Key]struct{}{}}
	c.touchedSelectors, c.touchedTargets = map[*selector]struct{}{}, map[targetIn]struct{}{}
}

// touch marks HPAs to be diagnosed again.
func (c *Cluster) touch(autoscalers ...*autoscaler) {
	for _, a := range autoscalers {
		c.changes.HPAs[a.hpa.Key] = struct{}{}
	}
}
