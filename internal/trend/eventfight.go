package trend

import (
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// fightInEvents finds a fight that began before the watch. An HPA can step up to one size
// again and again only if something takes the count down in between, and its own steps have events too.
func fightInEvents(v *explain.View, watchedSince time.Time) *Run {
	for _, event := range v.RescaleEvents {
		step, ok := event.Rescale()
		if !ok || !event.First.Time().Before(watchedSince) {
			continue
		}
		reverts, sure := revertsBehind(event, step, v.RescaleEvents)
		if sure && reverts >= fightRules[0].turns && goesOn(v, event, step) {
			return &Run{
				Began: event.First.Time(), Turns: int(event.Count), From: step.Size, FromEvents: true,
				Rivals: presentRivals(v),
			}
		}
	}
	return nil
}

// revertsBehind counts the repeats of a step that the HPA's own steps back do not explain.
// Where those are many, events are being dropped, and the counts prove nothing.
func revertsBehind(event *snapshot.Event, step snapshot.RescaleEvent, all []*snapshot.Event) (reverts int, sure bool) {
	const few = 4
	stepsBack := 0
	for _, other := range all {
		back, ok := other.Rescale()
		if other.Last >= event.First && (!ok || back.Up != step.Up) {
			stepsBack += int(other.Count)
		}
	}
	return int(event.Count) - 1 - stepsBack, stepsBack <= few
}

// goesOn reports whether the repeats came at the pace of a fight, and the next is not overdue.
func goesOn(v *explain.View, event *snapshot.Event, step snapshot.RescaleEvent) bool {
	rule := fightRules[0]
	usualGap := event.Last.Time().Sub(event.First.Time()) / time.Duration(event.Count-1)
	longestGap := rule.within / time.Duration(rule.turns-1)
	if mayNap(v) { // after each nap the HPA steps up anew, and a nap takes a while
		longestGap = time.Minute
	}
	last := event.Last
	if v.Status.Desired == step.Size && !v.Status.LastScale.Time().After(last.Time().Add(longestThinning)) {
		last = max(last, v.Status.LastScale)
	}
	return usualGap <= longestGap && v.Now.Sub(last.Time()) <= missedTurns*max(usualGap, time.Second) && !v.AtZero()
}

// longestThinning is a little over the gap between two events of a source that has sent many.
const longestThinning = 6 * time.Minute

// mayNap reports whether KEDA may take the target to zero, which leaves no event on the HPA.
func mayNap(v *explain.View) bool {
	return v.HPA.OwnedByKEDA() && (v.Scaler == nil || v.Scaler.MaySleep())
}

// presentRivals is known only while the rival has had the last word.
func presentRivals(v *explain.View) []string {
	if v.Target.Workload == nil {
		return nil
	}
	return v.HPA.Rivals(v.Target.Workload)
}
