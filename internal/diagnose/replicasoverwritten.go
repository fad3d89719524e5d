package diagnose

import (
	"fmt"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
)

func replicasOverwritten(v *facts) []finding {
	fight := v.trend.Fight
	if fight == nil {
		return nil
	}
	rival, culprit := "Something else", v.HPA.Target.Name
	if len(fight.Rivals) > 0 {
		rival, culprit = "The program "+prose.List(fight.Rivals), fight.Rivals[0]
	}
	message := fmt.Sprintf("%s has undone the HPA's count for %s %d times, last from %d back to %d.",
		rival, v.TargetName(), fight.Turns, fight.From, fight.To)
	if fight.FromEvents {
		message = fmt.Sprintf("%s keeps undoing the HPA's count for %s: the HPA's events show %d rescales to %d.",
			rival, v.TargetName(), fight.Turns, fight.From)
	}
	return []finding{{
		reason: reason.ReplicasOverwritten, scope: writingScale | creatingPods, culprit: culprit,
		message: message, fix: v.fix.StopRivals(fight.Rivals), Timing: Timing{Since: fight.Began, Witnessed: true},
	}}
}
