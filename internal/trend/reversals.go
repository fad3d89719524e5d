package trend

import (
	"cmp"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// Run is a series of reverts by a rival, or of the HPA's own reversals.
type Run struct {
	Began time.Time
	Turns int
	// FromEvents marks a fight that the watch did not see. Its Turns are rescales to From, and To is unknown.
	FromEvents bool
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
	// sawZero means that the target has been parked while the watch ran.
	sawZero bool
}

// start takes the count from a status that was written before the watch began.
func (r *reversals) start(status *snapshot.Status) {
	if status.Able.True() && status.LastScale != 0 {
		r.set = status.Desired
	}
}

func (r *reversals) forgetCount() { r.set, r.direction = 0, 0 }

func (r *reversals) record(update snapshot.Update, now time.Time) {
	found, wrote := update.After.Current, update.After.Desired
	r.sawZero = r.sawZero || found == 0
	if found == 0 || !update.Before.Written() { // whoever parks, wakes or pauses the target is not fighting the HPA
		r.forgetCount()
	}
	if found == 0 || !explain.Rescales(update) {
		return
	}
	direction := int32(cmp.Compare(wrote, found))
	displaced := r.set != 0 && found != r.set
	switch {
	case displaced && direction == int32(cmp.Compare(r.set, found)):
		r.fight = r.fight.extended(fightRules, now, r.set, found)
		r.fight.Rivals = r.rivals
	case !displaced && direction == -r.direction:
		r.flap = r.flap.extended(flapRules, now, found, wrote)
	}
	r.set, r.direction = wrote, direction
}

// rule says how many turns, within what time, make a fight or a flap.
type rule struct {
	turns  int
	within time.Duration
	// swing is the least ratio between the counts at one turn and the next. Slow, small swings are ordinary.
	swing float64
}

var (
	fightRules = []rule{{turns: 3, within: 30 * time.Minute}}
	// Two surges of load make four reversals, so a slower swing has to last for three whole cycles, or six.
	// A surge twice an hour meets none of these.
	flapRules = []rule{
		{turns: 4, within: 6 * time.Minute},
		{turns: 7, within: 20 * time.Minute},
		{turns: 7, within: 30 * time.Minute, swing: 2},
		{turns: 13, within: 105 * time.Minute, swing: 3},
	}
)

// turn is a revert or a reversal, and the count that it started from.
type turn struct {
	at   time.Time
	from int32
}

func (r rule) isMetBy(turns []turn) bool {
	if len(turns) < r.turns {
		return false
	}
	turns = newest(turns, r.turns)
	for i := 1; i < len(turns); i++ {
		low, high := min(turns[i-1].from, turns[i].from), max(turns[i-1].from, turns[i].from)
		if r.swing > 0 && (float64(high) < r.swing*float64(low) || high-low < 2) {
			return false
		}
	}
	return turns[len(turns)-1].at.Sub(turns[0].at) <= r.within
}

const (
	keptTurns = 13
	// pacingTurns is how many of the latest turns give their usual gap.
	pacingTurns = 7
	// missedTurns is how many of its usual turns a run may miss before it is over.
	missedTurns = 3
)

// run is a series of turns: a rival's reverts, or the HPA's own reversals.
type run struct {
	Run
	recent []turn
	// established is set once a rule is met, and holds while the turns keep coming.
	established bool
}

// extended adds a turn. It may be called on nil.
func (r *run) extended(rules []rule, now time.Time, from, to int32) *run {
	if r == nil {
		r = &run{}
	}
	r.established = r.ongoing(now) != nil
	r.recent = append(newest(r.recent, keptTurns-1), turn{now, from})
	r.Turns, r.From, r.To = r.Turns+1, from, to
	for _, rule := range rules {
		if !r.established && rule.isMetBy(r.recent) {
			r.recent = newest(r.recent, rule.turns)
			r.Began, r.Turns, r.established = r.recent[0].at, rule.turns, true
		}
	}
	return r
}

// ongoing returns the run if it is established and not over. It may be called on nil.
func (r *run) ongoing(now time.Time) *Run {
	if r == nil || !r.established {
		return nil
	}
	latest := newest(r.recent, pacingTurns)
	last := latest[len(latest)-1].at
	usualGap := last.Sub(latest[0].at) / time.Duration(len(latest)-1)
	if now.Sub(last) > missedTurns*max(usualGap, time.Second) {
		return nil
	}
	return new(r.Run)
}
