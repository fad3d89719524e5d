package diagnose

import (
	"fmt"

	"hpa-doctor/internal/reason"
)

func flapping(v *facts) []finding {
	flap := v.trend.Flap
	if flap == nil {
		return nil
	}
	return []finding{{
		reason: reason.Flapping, scope: writingScale, culprit: v.HPA.Name,
		message: fmt.Sprintf("The HPA has reversed direction %d times in a row, last from %d to %d replicas.",
			flap.Turns, flap.From, flap.To),
		fix:    v.fix.DampFlapping(),
		Timing: Timing{Since: flap.Began, Witnessed: true},
	}}
}
