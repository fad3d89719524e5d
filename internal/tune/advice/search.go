package advice

import (
	"math"
	"slices"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/replay"
)

// noMax stands in for the maximum while a higher one is sought.
const noMax = 100_000

// search is the work for one HPA.
type search struct {
	demand  *demand.Demand
	plan    replay.Plan
	rules   Rules
	present *snapshot.HPA
	// lead is the index of the metric whose target is varied.
	lead int
	// split is the first sync of the later days.
	split     int
	raisesMax bool
}

// cheapest returns the settings that cost least within the limits, on the load times a margin, or nil.
func (s *search) cheapest(margin float64, limits replay.Limits) *snapshot.HPA {
	// worthwhile is how much less another behavior must cost, since it is one more thing to understand.
	const worthwhile = 0.97
	plan := s.plan
	plan.Factor, plan.Cautious = margin, true
	targets, minimums := s.targets(), s.minimums(margin)
	var best choice
	for _, behavior := range s.behaviors() {
		if found := s.walk(plan, targets, minimums, behavior, limits); found.hpa != nil {
			best = found
			limits.PodSyncs = int(worthwhile * float64(best.podSyncs))
		}
	}
	if best.hpa == nil {
		return nil
	}
	return s.withLeastChange(best, plan, limits)
}

// choice is some settings, and what they cost.
type choice struct {
	hpa      *snapshot.HPA
	podSyncs int
}

// walk finds the cheapest target and minimum for one behavior.
//
// A higher minimum and a lower target both cost more and are short less. So it follows the edge
// between the settings that are short for too long and the others, and tries few of either.
func (s *search) walk(plan replay.Plan, targets []float64, minimums []int32, b *behavior, limits replay.Limits) choice {
	var best choice
	for t, m := len(targets)-1, len(minimums)-1; t >= 0 && m >= 0; {
		candidate := s.candidate(targets[t], minimums[m], b)
		score, within := replay.Measure(s.demand, plan.With(candidate), limits)
		switch {
		case within:
			best = choice{candidate, score.PodSyncs}
			limits.PodSyncs = score.PodSyncs - 1
			m--
		case score.ShortSyncs > limits.ShortSyncs:
			t--
		default: // it costs too much, and so does any lower target at this minimum
			m--
		}
	}
	return best
}

// withLeastChange keeps the present target where another gains next to nothing, as at a minimum that is never left.
func (s *search) withLeastChange(best choice, plan replay.Plan, limits replay.Limits) *snapshot.HPA {
	const nextToNothing = 1.02
	limits.PodSyncs = int(nextToNothing * float64(best.podSyncs))
	plainer := s.candidate(s.present.Metrics[s.lead].Target, best.hpa.Min, best.hpa.Behavior)
	if _, within := replay.Measure(s.demand, plan.With(plainer), limits); within {
		return plainer
	}
	return best.hpa
}

func (s *search) candidate(target float64, minimum int32, b *behavior) *snapshot.HPA {
	hpa := *s.present
	hpa.Min, hpa.Behavior, hpa.Metrics = minimum, b, slices.Clone(hpa.Metrics)
	hpa.Metrics[s.lead].Target = target
	if s.raisesMax {
		hpa.Max = max(hpa.Max, noMax)
	}
	return &hpa
}

// minimums rises from the floor to the count that would carry the highest load with no scaling at all.
func (s *search) minimums(margin float64) []int32 {
	const growth = 1.2
	if s.rules.KeepMin {
		return []int32{s.present.Min}
	}
	m := &s.present.Metrics[s.lead]
	_, peak, _ := s.demand.Of(m).Values.Range(s.demand.First, s.split)
	highest := int32(min(math.Ceil(margin*peak/s.plan.Capacity(m, s.plan.Last().Size)), noMax))
	if !s.raisesMax {
		highest = min(highest, s.present.Max)
	}
	highest = max(min(highest, s.plan.Ceiling), s.present.Min)
	minimums := []int32{s.present.Min, highest}
	for minimum := s.rules.Floor; minimum < highest; minimum = max(minimum+1, int32(growth*float64(minimum))) {
		minimums = append(minimums, minimum)
	}
	slices.Sort(minimums)
	return slices.Compact(minimums)
}
