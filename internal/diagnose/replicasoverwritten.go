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
	rival, culprit := "Another writer", v.HPA.Target.Name
	if len(fight.Rivals) > 0 {
		rival, culprit = "Field manager "+prose.List(fight.Rivals), fight.Rivals[0]
	}
	return []finding{{
		reason: reason.ReplicasOverwritten, scope: writingScale | creatingPods, culprit: culprit,
		fix: v.fix.StopRivals(fight.Rivals),
		message: fmt.Sprintf("%s has undone the HPA's count for %s %d times, last from %d back to %d.",
			rival, v.TargetName(), fight.Turns, fight.From, fight.To),
		Timing: Timing{Since: fight.Began, Witnessed: true},
	}}
}
