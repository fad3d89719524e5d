// Package advice searches for the cheapest settings that are short no longer than the present ones. It is pure.
package advice

import (
	"math"
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/replay"
)

const (
	// LeastHistory is how much known load advice needs.
	LeastHistory = 3 * 24 * time.Hour
	// LeastSaving is the share of the pod-hours below which a change is not worth making.
	LeastSaving = 0.1
	// The share of the time for which advice may be short is that of the present settings, within these bounds.
	leastAllowed, mostAllowed = 0.001, 0.01
	// earlierShare is the part of the history on which settings are chosen. The rest has to confirm them.
	earlierShare = 0.7
	// roomToGrow is what a raised maximum leaves above the highest count of the replay.
	roomToGrow = 1.5
)

// margins multiply the load on which settings are chosen. The first leaves a little room for the next week.
// Each further one is tried when the later days do not confirm the choice.
var margins = [...]float64{1.02, 1.2, 1.5}

// Rules are what the advice has to respect.
type Rules struct {
	// Floor is the lowest minimum.
	Floor int32
	// KeepMin is for a workload that goes to zero, which another minimum would stop it from doing.
	// KeepMax means that the maximum is a cap that someone meant.
	KeepMin, KeepMax bool
	// MaxShort is the share of the time for which the advice may be short, if the user says.
	MaxShort optional.Value[float64]
}

// Verdict says whether there is advice, and why.
type Verdict uint8

// The verdicts.
const (
	// Saves costs at least LeastSaving less.
	Saves Verdict = iota
	// Relieves mends settings that were short for too long, or that their maximum held back, and may cost more.
	Relieves
	NearlyCheapest
	TooLittleHistory
	// NoLoadToShare means that no metric falls as pods are added, so nothing says how few pods are enough.
	NoLoadToShare
	// Unconfirmed means that no settings were found that do well enough on both the earlier and the later days.
	Unconfirmed
)

// Advice is the outcome of a search.
type Advice struct {
	Verdict Verdict
	// HPA has the advised settings. It is nil unless the verdict is Saves or Relieves.
	HPA *snapshot.HPA
	// Allowed is the share of the time for which it may be short.
	Allowed float64
}

// Search advises on the plan's last phase, which holds today's settings.
func Search(d *demand.Demand, plan replay.Plan, rules Rules) Advice {
	plan.Phases = []replay.Phase{plan.Last()}
	s := &search{demand: d, plan: plan, rules: rules, present: plan.Last().HPA}
	s.lead = Lead(d, plan)
	trace := replay.Play(d, plan)
	present, _ := replay.Measure(d, plan, replay.Until(d.Syncs.Len))
	// The lead-in may be missing, which takes a little off a period of just three days.
	if trace.Totals().Known < LeastHistory-demand.LeadIn {
		return Advice{Verdict: TooLittleHistory}
	}
	if s.lead < 0 || present.Syncs == 0 {
		return Advice{Verdict: NoLoadToShare}
	}
	s.split = splitOf(trace, present.Syncs)
	advice := Advice{Allowed: s.allowedAfter(present)}
	heldBack := trace.ShortSyncsHeldBy(replay.HeldByMax)
	s.raisesMax = heldBack > 0 && !rules.KeepMax
	needsRelief := shareShort(present) > advice.Allowed ||
		s.raisesMax && float64(heldBack) > leastAllowed*float64(present.Syncs) && !rules.MaxShort.Known

	found, score := s.confirmed(present, needsRelief)
	switch {
	case found != nil && needsRelief:
		advice.Verdict, advice.HPA = Relieves, found
	case found != nil && float64(score.PodSyncs) <= (1-LeastSaving)*float64(present.PodSyncs):
		advice.Verdict, advice.HPA = Saves, found
	case needsRelief:
		advice.Verdict = Unconfirmed
	default:
		advice.Verdict = NearlyCheapest
	}
	return advice
}

// splitOf returns the first sync of the later days.
func splitOf(trace *replay.Trace, syncs int) int {
	remaining := int(earlierShare * float64(syncs))
	for sync, count := range trace.Counts() {
		if count > 0 {
			remaining--
		}
		if remaining < 0 {
			return sync
		}
	}
	return 0
}

func shareShort(score replay.Score) float64 {
	return float64(score.ShortSyncs) / float64(max(1, score.Syncs))
}

func (s *search) allowedAfter(present replay.Score) float64 {
	if s.rules.MaxShort.Known {
		return s.rules.MaxShort.Value
	}
	return max(leastAllowed, min(shareShort(present), mostAllowed))
}

// confirmed chooses on the earlier days, and returns the choice with its score if the later days bear it out.
func (s *search) confirmed(present replay.Score, needsRelief bool) (*snapshot.HPA, replay.Score) {
	const laterSlack = 2 // the later days are few, so one burst more or less weighs heavily
	whole, earlier := replay.Until(s.demand.Syncs.Len), replay.Until(s.split)
	presentEarlier, _ := replay.Measure(s.demand, s.plan, earlier)
	allowed := s.allowedAfter(present)
	allowedLater := laterSlack * max(allowed, s.allowedAfter(after(present, presentEarlier)))

	limits := earlier
	limits.ShortSyncs = int(min(allowed, s.allowedAfter(presentEarlier)) * float64(presentEarlier.Syncs))
	for _, margin := range margins {
		if !needsRelief { // what costs more than the present settings is of no use
			limits.PodSyncs = int(margin * float64(presentEarlier.PodSyncs))
		}
		hpa := s.cheapest(margin, limits)
		if hpa == nil {
			break
		}
		plan := s.plan.With(hpa)
		score, _ := replay.Measure(s.demand, plan, whole)
		scoreEarlier, _ := replay.Measure(s.demand, plan, earlier)
		if shareShort(score) <= allowed && shareShort(after(score, scoreEarlier)) <= allowedLater {
			if s.raisesMax {
				roomy := min(math.Ceil(roomToGrow*float64(score.Peak)), noMax)
				hpa.Max = max(s.present.Max, hpa.Min, int32(roomy))
			}
			return hpa, score
		}
		limits.ShortSyncs /= 2
	}
	return nil, replay.Score{}
}

// after is the part of a score that came after an earlier one of the same replay.
func after(whole, earlier replay.Score) replay.Score {
	return replay.Score{Syncs: whole.Syncs - earlier.Syncs, ShortSyncs: whole.ShortSyncs - earlier.ShortSyncs}
}
