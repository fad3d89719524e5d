package diagnose

import (
	"fmt"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// whyAwake says why KEDA should be running pods, or returns "" if it need not.
func whyAwake(s *snapshot.ScaledObject) string {
	switch {
	case s.Stopped() || s.Has(snapshot.PausedScaleOut):
		return ""
	case s.Active.True():
		return "a trigger of ScaledObject " + s.Name + " is active"
	case !s.MaySleep():
		return fmt.Sprintf("ScaledObject %s has a minReplicaCount of %d", s.Name, s.MinReplicas)
	}
	return ""
}

// kedaDoesNotWake finds a target that KEDA leaves at zero against its own rules, with every condition healthy.
func kedaDoesNotWake(v *facts) []finding {
	if !v.ThroughScaler() || v.IsManifest() || !v.AtZero() {
		return nil
	}
	why := whyAwake(v.Scaler)
	if why == "" {
		return nil
	}
	f := stuckAtZero(v, waking, fmt.Sprintf("%s is at zero replicas, though %s.", v.TargetName(), why))
	f.needs |= snapshot.ScaledObjects
	f.fix = v.fix.WakeForKEDA()
	if refused := recentFailures(v, "KEDAScaleTargetActivationFailed"); refused.count > 0 {
		f.message += " KEDA says: " + prose.Quoted(refused.message) + "."
		f.fix, f.Since = v.fix.LetKEDAWrite(), refused.since.Time()
	}
	return []finding{f}
}

// leftAtZero finds a Deployment that a Canary or a Rollout parked, and did not restore when it was deleted.
func leftAtZero(v *facts) []finding {
	if !v.Target.Abandoned {
		return nil
	}
	gone := fmt.Sprintf("Argo Rollouts took %s to zero, and no Rollout runs its pods any more.", v.TargetName())
	if v.ParkedBy() == snapshot.Flagger {
		gone = fmt.Sprintf("Flagger took %s to zero, and its copy %s is gone, as when the Canary is deleted.",
			v.TargetName(), v.HPA.Target.Name+snapshot.PrimarySuffix)
	}
	f := stuckAtZero(v, pausing, gone+" Nothing serves, and an HPA does not start a workload that is at zero.")
	f.needs |= snapshot.Pods | snapshot.Deployments | snapshot.ReplicaSets
	f.fix = v.fix.RestoreAbandoned()
	return []finding{f}
}

// primaryBornPaused finds the pause of a parked canary on the copy that should serve. Flagger leaves it there.
func primaryBornPaused(v *facts) []finding {
	if !v.ThroughScaler() || v.IsManifest() || !v.AtZero() {
		return nil
	}
	s := v.Scaler
	isPrimary := s.Owner.Kind == "Canary" && strings.HasSuffix(v.HPA.Target.Name, snapshot.PrimarySuffix)
	if !isPrimary || s.PausedAt != "0" || v.ParkedBy() != snapshot.Flagger {
		return nil
	}
	f := stuckAtZero(v, pausing, fmt.Sprintf("%s should serve the traffic, and is at zero replicas: "+
		"Flagger copied the annotation %s from its parked canary to ScaledObject %s.",
		v.TargetName(), snapshot.PausedReplicas, s.Name))
	f.needs |= snapshot.ScaledObjects
	f.fix, f.Since = v.fix.UnpausePrimary(), s.PausedSince.Time()
	return []finding{f}
}

// stuckAtZero fills in what the findings have in common. step is the one that does not happen.
func stuckAtZero(v *facts, step scope, message string) finding {
	timing := targetTiming(v, v.Status.Active, explain.ScalingDisabled)
	timing.ProbedAt = v.Target.ReadAt
	return finding{
		reason: reason.TargetStuckAtZero, scope: step | selectingPods, culprit: v.HPA.Target.Name,
		needs: snapshot.TargetScale, message: message, Timing: timing,
	}
}
