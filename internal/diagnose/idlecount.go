package diagnose

import (
	"fmt"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// idleCountFight finds from the spec a fight that nobody need have watched: in
// manifests, and in a cluster while no trigger is active.
func idleCountFight(v *facts) []finding {
	s := v.Scaler
	if !v.ThroughScaler() || !s.IdleFightsHPA() || s.Stopped() || s.Has(snapshot.PausedScaleIn) {
		return nil
	}
	if !v.IsManifest() && (!s.Active.False() || !s.Ready.True() || v.HPA.Missing) {
		return nil
	}
	fix, _ := v.fix.RepairCounts()
	return []finding{{
		reason: reason.ReplicasOverwritten, scope: writingScale | creatingPods, culprit: s.Name, fix: fix,
		needs: snapshot.ScaledObjects,
		message: fmt.Sprintf("While no trigger is active, KEDA sets %s to its idleReplicaCount of %s, "+
			"and the HPA puts the minimum of %d back, over and over.",
			v.TargetName(), prose.Count(s.IdleReplicas.Value, "pod"), s.MinReplicas),
		Timing: Timing{Since: max(s.StatusWritten, v.HPA.SpecWritten).Time()},
	}}
}
