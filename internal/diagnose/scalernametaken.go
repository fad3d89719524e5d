package diagnose

import (
	"fmt"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

// scalerNameTaken finds a ScaledObject that asks for the HPA name of another autoscaler.
func scalerNameTaken(v *facts) []finding {
	s, rival := v.Scaler, v.NameTakenBy
	if s == nil || rival == nil || s.Stopped() {
		return nil
	}
	f := finding{reason: reason.ScalerFailing, scope: everything, culprit: s.Name, needs: snapshot.ScaledObjects}
	f.Since = max(v.HPA.SpecWritten, v.HPA.Created, rival.Created).Time()
	sameTarget := rival.Target.Canonical() == v.HPA.Target.Canonical()
	rename := remedy.Advise("Give ScaledObject %s an HPA name of its own, in "+
		"spec.advanced.horizontalPodAutoscalerConfig.name.", s.Name)
	switch {
	case rival.OwnedByKEDA() && sameTarget:
		f.severity = reason.Warning
		f.message = fmt.Sprintf("ScaledObjects %s and %s both ask for an HPA named %s, for %s. "+
			"Only the triggers of one count at a time.", s.Name, rival.Owner.Name, rival.Name, v.TargetName())
		f.fix = remedy.Advise("Put all the triggers in one of the two ScaledObjects, and delete the other.")
	case rival.OwnedByKEDA():
		f.message = fmt.Sprintf("ScaledObjects %s and %s both ask for an HPA named %s. It can scale only "+
			"one of %s and %s.",
			s.Name, rival.Owner.Name, rival.Name, v.TargetName(), rival.Target)
		f.fix = v.fix.OnScaler(rename)
	case sameTarget:
		f.severity = reason.Warning
		f.message = fmt.Sprintf("ScaledObject %s is to take over HPA %s, and KEDA has not done so. "+
			"That HPA still scales %s, on its own metrics and not on the triggers.", s.Name, rival.Name, v.TargetName())
		f.fix = remedy.Advise("Keep HPA %s for now. Look in the status of ScaledObject %s, and in the log of "+
			"KEDA's operator, for what holds it up.", rival.Name, s.Name)
	default:
		f.message = fmt.Sprintf("ScaledObject %s asks for an HPA named %s, and another HPA has that name and scales "+
			"%s. So %s has no HPA, and KEDA may overwrite the other.", s.Name, rival.Name, rival.Target, v.TargetName())
		f.fix = v.fix.OnScaler(rename)
	}
	if s.Ready.False() && s.Ready.Message != "" {
		f.message += " KEDA says: " + prose.Quoted(s.Ready.Message) + "."
	}
	return []finding{f}
}
