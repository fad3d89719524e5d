package remedy

import (
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// RepairCounts is the fix for a ScaledObject whose replica counts KEDA refuses, or that set KEDA
// against its own HPA. It returns false where they are sound. Which count was meant is
// not known, so there is no command.
func (p *Planner) RepairCounts() (Fix, bool) {
	s := p.Scaler
	if s == nil {
		return Fix{}, false
	}
	var fix Fix
	switch most, idle := s.HPA().Max, s.IdleReplicas; {
	case most <= 0:
		fix = Advise("maxReplicaCount of ScaledObject %s is %d, and KEDA takes nothing below 1: set it back. "+
			"To stop %s, give the ScaledObject the annotation %s: \"0\" instead.",
			s.Name, most, p.TargetName(), snapshot.PausedReplicas)
	case s.MinReplicas > most:
		fix = Advise("minReplicaCount of ScaledObject %s is %d, above its maxReplicaCount of %d. "+
			"Raise maxReplicaCount to %d or more, or lower minReplicaCount.", s.Name, s.MinReplicas, most, s.MinReplicas)
	case idle.Known && idle.Value >= s.MinReplicas:
		fix = Advise("idleReplicaCount of ScaledObject %s is %d, and has to be below its minReplicaCount of %d. "+
			"Remove idleReplicaCount.", s.Name, idle.Value, s.MinReplicas)
	case idle.Value > 0:
		fix = Advise("Remove idleReplicaCount from ScaledObject %s, since only 0 works there. "+
			"To run %s when idle, lower minReplicaCount to that.", s.Name, prose.Count(idle.Value, "pod"))
	default:
		return Fix{}, false
	}
	return p.OnScaler(fix), true
}

// RepairScaler is the fix for a ScaledObject that KEDA reports as failing.
func (p *Planner) RepairScaler() Fix {
	if p.Scaler.CountsAreRefused() {
		fix, _ := p.RepairCounts()
		return fix
	}
	return p.OnScaler(Advise("Repair what KEDA names: the settings or credentials of a trigger of ScaledObject %s, "+
		"or its source. %s shows its events.", p.Scaler.Name, p.Mention(p.Kubectl("describe", p.ScalerResource()))))
}
