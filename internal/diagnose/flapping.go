package diagnose

import (
	"fmt"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
)

func flapping(v *facts) []finding {
	flap := v.trend.Flap
	if flap == nil {
		return nil
	}
	// The window has to outlast the dips, and cannot pass an hour.
	window := int32(900)
	if b := v.HPA.Behavior; b != nil && b.ScaleDown != nil && b.ScaleDown.StabilizationWindowSeconds != nil {
		window = min(3600, max(window, 2**b.ScaleDown.StabilizationWindowSeconds))
	}
	fix := remedy.Advise("Set behavior.scaleDown.stabilizationWindowSeconds to %d, or smooth the metric. "+
		"CPU that new pods burn at start-up is a common cause.", window)
	return []finding{{
		reason: reason.Flapping, scope: writingScale, culprit: v.HPA.Name,
		message: fmt.Sprintf("The HPA has reversed direction %d times in a row, last from %d to %d replicas.",
			flap.Turns, flap.From, flap.To),
		fix:    v.fix.SetBehavior(fix, remedy.Object{"scaleDown": remedy.Object{"stabilizationWindowSeconds": window}}),
		Timing: Timing{Since: flap.Began, Witnessed: true},
	}}
}
