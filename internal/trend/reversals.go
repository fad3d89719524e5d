package trend

import (
	"cmp"
	"time"

	"hpa-doctor/internal/snapshot"
)

// Run is a series of reverts by a rival, or of the HPA's own reversals.
type Run struct {
	Began time.Time
	Turns int
	// From and To are the counts of the latest turn.
	From, To int32
	// Rivals is sorted, and empty when the target's managers cannot be read.
	Rivals []string
}

// reversals finds fights and flapping. The status of a rescale holds the count that the controller
// found and the one that it wrote, so a fight shows for every kind of target, watched or not.
type reversals struct {
	// set is the count that the HPA last wrote, and direction the sign of that step.
	set, direction int32
	rivals         []string
	fight, flap    *run
}

// start takes the count from a status that was written before the watch began.
func (r *reversals) start(status *snapshot.Status) {
	if status.Able.True() && status.LastScale != 0 {
		r.set = status.Desired
	}
}

func (r *reversals) forgetCount() { r.set, r.direction = 0, 0 }

func (r *reversals) record(update snapshot.Update, grace time.Duration, now time.Time) {
	found, wrote := update.After.Current, update.After.Desired
	if found == 0 || !update.Before.Written() { // whoever parks, wakes or pauses the target is not fighting the HPA
		r.forgetCount()
	}
	if found == 0 || !update.Rescales() {
		return
	}
	direction := int32(cmp.Compare(wrote, found))
	displaced := r.set != 0 && found != r.set
	switch {
	case displaced && direction == int32(cmp.Compare(r.set, found)):
		r.fight = r.fight.extended(fightRules, grace, now, r.set, found)
		r.fight.Rivals = r.rivals
	case !displaced && direction == -r.direction:
		r.flap = r.flap.extended(flapRules, grace, now, found, wrote)
	}
	r.set, r.direction = wrote, direction
}

// rule says how many turns, within how many grace periods, make a fight or a flap.
type rule struct{ turns, gracePeriods int }

var (
	fightRules = []rule{{turns: 3, gracePeriods: 15}}
	// Two surges of load make four reversals, so a slow swing has to last for three whole cycles.
	flapRules = []rule{{turns: 4, gracePeriods: 3}, {turns: 7, gracePeriods: 10}}
)

func (r rule) isMetBy(turns []time.Time, grace time.Duration) bool {
	const leastGrace = time.Second // so that a grace period of 0 still sees runs
	window := time.Duration(r.gracePeriods) * max(grace, leastGrace)
	return len(turns) >= r.turns && turns[len(turns)-1].Sub(turns[len(turns)-r.turns]) <= window
}

const (
	keptTurns = 7
	// missedTurns is how many of its usual turns a run may miss before it is over.
	missedTurns = 3
)

// run is a series of turns: a rival's reverts, or the HPA's own reversals.
type run struct {
	Run
	recent []time.Time
	// established is set once a rule is met, and holds while the turns keep coming.
	established bool
}

// extended adds a turn. It may be called on nil.
func (r *run) extended(rules []rule, grace time.Duration, now time.Time, from, to int32) *run {
	if r == nil {
		r = &run{}
	}
	r.established = r.ongoing(now) != nil
	r.recent = append(newest(r.recent, keptTurns-1), now)
	r.Turns, r.From, r.To = r.Turns+1, from, to
	for _, rule := range rules {
		if !r.established && rule.isMetBy(r.recent, grace) {
			r.recent = newest(r.recent, rule.turns)
			r.Began, r.Turns, r.established = r.recent[0], rule.turns, true
		}
	}
	return r
}

// ongoing returns the run if it is established and not over. It may be called on nil.
func (r *run) ongoing(now time.Time) *Run {
	if r == nil || !r.established {
		return nil
	}
	last := r.recent[len(r.recent)-1]
	usualGap := last.Sub(r.recent[0]) / time.Duration(len(r.recent)-1)
	if now.Sub(last) > missedTurns*max(usualGap, time.Second) {
		return nil
	}
	return new(r.Run)
}
