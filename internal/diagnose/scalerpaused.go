package diagnose

import (
	"fmt"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func scalerPaused(v *facts) []finding {
	if !v.ThroughScaler() {
		return nil
	}
	s := v.Scaler
	var found []finding
	for _, pause := range s.Pauses {
		f := finding{reason: reason.ScalerPaused, scope: anyMetric, culprit: s.Name, needs: snapshot.ScaledObjects}
		f.Since = v.HPA.SpecWritten.Time()
		holds := "keeps " + v.TargetName() + " at the count that it has, whatever the load"
		switch pause {
		case snapshot.PausedReplicas:
			holds = fmt.Sprintf("holds %s at %s replicas, whatever the load", v.TargetName(), s.PausedAt)
			if _, differs := unappliedPause(v); differs {
				holds = fmt.Sprintf("stops all scaling and asks for %s replicas", s.PausedAt)
			}
		case snapshot.PausedScaleOut:
			holds = "keeps " + v.TargetName() + " from scaling out"
		case snapshot.PausedScaleIn:
			holds, f.scope = "keeps "+v.TargetName()+" from scaling in", 0
		}
		if s.Stopped() && !v.IsManifest() {
			f.scope, f.ends = everything, true
		}
		f.message = fmt.Sprintf("ScaledObject %s has the annotation %s, which %s.", s.Name, pause, holds)
		f.fix = v.fix.Resume(pause)
		found = append(found, f)
	}
	return found
}
