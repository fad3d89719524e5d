package replay

import (
	"cmp"
	"slices"
	"time"
)

// Hold is what kept the ready pods from being enough.
type Hold uint8

// The holds.
const (
	// HeldByLag means that the HPA had not asked for more pods yet.
	HeldByLag Hold = iota
	HeldByStartup
	HeldByPolicy
	HeldByWindow
	HeldByMax
	HeldByQuota
	holds
)

// MarshalText uses the names of a decision's heldBy, where it has one.
func (h Hold) MarshalText() ([]byte, error) {
	names := [holds]string{"Load", "PodsNotReady", "ScaleUpPolicy", "ScaleUpWindow", "MaxReplicas", "PodsNotCreated"}
	return []byte(names[h]), nil
}

func (h Hold) isBehavior() bool { return h == HeldByPolicy || h == HeldByWindow }

// Shortage is a stretch of time in which the ready pods had more load than they are given.
type Shortage struct {
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Minutes float64   `json:"minutes"`
	// Peak is the most load on each pod, over what it is given. Replicas and Ready are the counts at that moment.
	Peak     float64 `json:"peak"`
	Replicas int32   `json:"replicas"`
	Ready    int32   `json:"ready"`
	// HeldBy is what held the count for most of it.
	HeldBy Hold `json:"heldBy"`

	syncsHeld [holds]int
	// unserved is the load above what the pods are given, summed in pods and syncs.
	unserved float64
}

// Shortages returns those of the period, the worst first. Those that are only minutes apart count as one.
func (t *Trace) Shortages() []Shortage {
	const pause = 3 * time.Minute
	var all []Shortage
	syncs := t.demand.Syncs
	for sync := range t.Counts() {
		if !t.IsShort(sync) {
			continue
		}
		if len(all) == 0 || syncs.Time(sync).Sub(all[len(all)-1].To) > pause {
			all = append(all, Shortage{From: syncs.Time(sync)})
		}
		s, m := &all[len(all)-1], t.moments[sync]
		s.To = syncs.Time(sync + 1)
		s.Minutes += syncs.Step.Minutes()
		s.unserved += float64(m.strain-1) * float64(max(1, m.ready))
		s.syncsHeld[m.hold]++
		if s.syncsHeld[m.hold] >= s.syncsHeld[s.HeldBy] {
			s.HeldBy = m.hold
		}
		if float64(m.strain) > s.Peak {
			s.Peak, s.Replicas, s.Ready = float64(m.strain), m.replicas, m.ready
		}
	}
	slices.SortStableFunc(all, func(a, b Shortage) int { return cmp.Compare(b.unserved, a.unserved) })
	return all
}

// ShortSyncsHeldBy counts the syncs of the period at which one thing held a shortage.
func (t *Trace) ShortSyncsHeldBy(hold Hold) (syncs int) {
	for sync := range t.Counts() {
		if t.IsShort(sync) && t.moments[sync].hold == hold {
			syncs++
		}
	}
	return syncs
}
