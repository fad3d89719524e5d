package diagnose

import (
	"cmp"
	"fmt"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/times"
)

func scaleUpdateRejected(v *facts) []finding {
	if !v.Status.Able.Failed(explain.FailedUpdateScale) {
		return nil
	}
	message := strings.TrimPrefix(v.Status.Able.Message, "the HPA controller was unable to update the target scale: ")
	rule := prose.Extract(explain.AdmissionRule, message)
	f := finding{
		reason: reason.ScaleUpdateRejected, scope: writingScale, culprit: cmp.Or(rule, v.HPA.Target.Name),
		message: fmt.Sprintf("The controller's writes to the scale of %s are refused: %s.",
			v.TargetName(), prose.Quoted(message)),
		fix: remedy.Advise("Exempt the HPA controller's writes to the scale subresource from %s, or lift it.",
			cmp.Or(rule, "whatever refuses them")),
	}
	switch {
	case prose.Mentions(message, "cannot update resource"):
		f.fix = remedy.Advise("Grant %s update on the scale subresource of %s.", rule, v.Target.Kind.Qualified())
	case prose.Mentions(message, "failed calling webhook"):
		f.fix = remedy.Advise("Repair the service behind webhook %s, or take the scale subresource out of "+
			"its rules.", rule)
	case prose.Mentions(message, "the object has been modified"):
		f.fix = remedy.Advise("Find what keeps writing to %s, since every update by the HPA loses to it.",
			v.TargetName())
	}
	// The condition turns true and false again in each sync, so only the event knows when this began.
	for _, event := range v.HPAEvents {
		if event.Reason == "FailedRescale" && v.Now.Sub(event.Last.Time()) < explain.LongestBackoff {
			f.Since = times.Earliest(f.Since, max(event.First, v.Status.LastScale).Time())
		}
	}
	return []finding{f}
}
