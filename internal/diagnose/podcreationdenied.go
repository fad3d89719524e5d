package diagnose

import (
	"cmp"
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func podCreationDenied(v *facts) []finding {
	refused, ok := v.Refusal()
	if !ok || v.MissingPods() == 0 || refused.ByQuota() {
		return nil
	}
	rule := prose.Extract(explain.AdmissionRule, refused.Message)
	f := refusalFinding(v, reason.PodCreationDenied, refused)
	f.culprit = cmp.Or(rule, v.HPA.Target.Name)
	f.message += fmt.Sprintf(" The API server refuses the rest: %s.", refused.Cause())
	f.fix = v.fix.OnTemplate(remedy.Advise("Exempt namespace %s from %s, or change the pod template of "+
		"%s to satisfy it.",
		v.HPA.Namespace, cmp.Or(rule, "the rule"), v.TargetName()))
	return []finding{f}
}

// refusalFinding starts a finding about pods that the API server does not let in.
func refusalFinding(v *facts, r reason.Reason, refused explain.Refusal) finding {
	return finding{
		reason: r, scope: creatingPods, needs: podsAndScale | snapshot.Events, Timing: Timing{Since: refused.Since},
		message: fmt.Sprintf("%s should have %s and has %d.", v.TargetName(), prose.Count(v.Wanted, "pod"),
			v.Created()),
	}
}
