package tune

import (
	"maps"
	"math"
	"slices"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
)

// todaysSize goes by a running pod. A template lacks injected sidecars, so there the history's last word counts.
func (s *study) todaysSize() replay.Size {
	size := s.subject.Size(s.wanted.Resources())
	for resource, requests := range s.record.Requests {
		if _, last, found := requests.Extent(); found && (!s.subject.RealPods || size.Requests[resource] == 0) {
			size.Requests[resource] = keepIfNear(size.Requests[resource], math.Round(requests.Or(last, 0)))
		}
	}
	return size
}

// keepIfNear keeps a value where another differs from it by no more than a record's precision.
func keepIfNear(value, other float64) float64 {
	const precision = 1e-4
	if math.Abs(other-value) <= precision*value {
		return value
	}
	return other
}

// phases returns the bounds, targets and requests as Prometheus saw them change, and after the end those of today.
// No series holds windows or policies, so those are always today's.
func (s *study) phases(today replay.Size) []replay.Phase {
	r, hpa := s.record, s.subject.HPA
	targets := make([]record.Series, len(hpa.Metrics))
	for i := range hpa.Metrics {
		targets[i] = record.Find(r.Targets, &hpa.Metrics[i], hpa.Metrics[i].Goal)
	}
	// Before its first sample a setting is taken to have had that value, and in a gap to keep its last.
	at := func(series record.Series, step int, last float64) float64 {
		if step == 0 {
			step, _, _ = series.Extent()
		}
		return keepIfNear(last, math.Round(series.Or(step, last)))
	}
	var phases []replay.Phase
	now := replay.Phase{HPA: new(*hpa), Size: today}
	now.HPA.Metrics, now.Size.Requests = slices.Clone(hpa.Metrics), maps.Clone(today.Requests)
	for step := range r.Coarse.Len {
		now.HPA.Min = int32(at(r.Min, step, float64(now.HPA.Min)))
		now.HPA.Max = int32(at(r.Max, step, float64(now.HPA.Max)))
		for i := range targets {
			now.HPA.Metrics[i].Target = at(targets[i], step, now.HPA.Metrics[i].Target)
		}
		for resource, request := range now.Size.Requests {
			now.Size.Requests[resource] = at(r.Requests[resource], step, request)
		}
		if step > 0 && samePhase(now, phases[len(phases)-1]) {
			continue
		}
		kept := replay.Phase{HPA: new(*now.HPA), Size: now.Size}
		kept.HPA.Metrics, kept.Size.Requests = slices.Clone(now.HPA.Metrics), maps.Clone(now.Size.Requests)
		if step > 0 {
			kept.From = s.demand.Syncs.Index(r.Coarse.Time(step).Add(-(r.Coarse.Step + r.StateScrape) / 2))
		}
		phases = append(phases, kept)
	}
	return append(phases, replay.Phase{From: s.demand.Syncs.Len, HPA: hpa, Size: today})
}

func samePhase(a, b replay.Phase) bool {
	return sameVisibleSettings(a.HPA, b.HPA) && maps.Equal(a.Size.Requests, b.Size.Requests)
}

func sameVisibleSettings(a, b *snapshot.HPA) bool {
	return a.Min == b.Min && a.Max == b.Max && slices.Equal(a.Metrics, b.Metrics)
}

// changes counts the recorded phases that differ from the one before, and returns the sync of the last of them.
func (s *study) changes(same func(a, b replay.Phase) bool) (count, last int) {
	phases := s.recorded.Phases
	for i := 1; i < len(phases); i++ {
		if phases[i].From > s.demand.First && !same(phases[i-1], phases[i]) {
			count, last = count+1, phases[i].From
		}
	}
	return count, last
}
