package diagnose

import (
	"fmt"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func scalerOperatorDown(v *facts) []finding {
	operator, external := v.Operator, v.scopeOf(isExternal)
	stranded := v.HPA.Missing || v.AtZero()
	// The HPA controller reads cpu and memory without KEDA.
	if !operator.Down || external == 0 && !stranded || v.IsManifest() {
		return nil
	}
	f := finding{
		reason: reason.ScalerOperatorDown, severity: byMetric, scope: waking | external,
		culprit: operator.String(), needs: snapshot.Pods,
		Timing: Timing{Since: max(operator.Since, v.HPA.Created).Time()},
	}
	state, look := "has no pod", remedy.Command{"describe", "deployment/" + operator.Name, "-n", operator.Namespace}
	if len(operator.Pods) > 0 {
		state = "has no ready pod: " + describeUnready(operator.Pods)
		look = remedy.Command{"describe", "pods", "--selector=app=" + operator.Name, "-n", operator.Namespace}
	}
	f.message = fmt.Sprintf("KEDA's operator %s %s. No trigger is read, "+
		"and the ScaledObject's conditions are left over.",
		operator, state)
	if stranded {
		f.severity, f.message = reason.Critical, f.message+" Nothing scales or wakes "+v.TargetName()+"."
	}
	f.fix = remedy.Advise("Get the pods of %s running and ready. Start with %s.", operator, v.fix.Mention(look))
	return []finding{f}
}
