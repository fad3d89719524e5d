package remedy

import (
	"hpa-doctor/internal/snapshot"
)

// WakeForKEDA takes the step from zero that KEDA owes. KEDA does not undo it, since it wants pods too.
func (p *Planner) WakeForKEDA() Fix {
	fix := Advise("Start %s yourself, and its HPA takes over. Then read the log of KEDA's operator for why it did not. "+
		"If zero is meant, set the annotation %s: \"0\" on ScaledObject %s.",
		p.TargetName(), snapshot.PausedReplicas, p.Scaler.Name)
	return p.Scale(fix, max(p.HPA.Min, 1))
}

// LetKEDAWrite has no command: what refuses KEDA would refuse it at every later step from zero.
func (p *Planner) LetKEDAWrite() Fix {
	return Advise("Find what refuses KEDA's write to the replicas of %s, such as a policy, a webhook or a missing "+
		"RBAC rule, and exempt KEDA's operator from it. Its log has the API server's answer.", p.TargetName())
}

// RestoreAbandoned starts a Deployment that Flagger or Argo Rollouts left at zero.
func (p *Planner) RestoreAbandoned() Fix {
	kind := "Rollout"
	if p.ParkedBy() == snapshot.Flagger {
		kind = "Canary"
	}
	fix := Advise("Start %s, or bring the %s back. Check that its Service selects its pods again. "+
		"If it is retired, delete this autoscaler.", p.TargetName(), kind)
	if s := p.Scaler; s != nil && s.Has(snapshot.PausedReplicas) {
		return fix.Run(p.liftPause())
	}
	return p.Scale(fix, max(p.HPA.Min, 1))
}

// UnpausePrimary edits an object that Flagger owns, which is safe here: it copies annotations only when it makes it.
func (p *Planner) UnpausePrimary() Fix {
	return Advise("Take the annotation off ScaledObject %s. Leave the one on the canary's ScaledObject, "+
		"which Flagger needs.", p.Scaler.Name).Run(p.liftPause())
}

// ApplyPause sets the count that KEDA should have set.
func (p *Planner) ApplyPause(replicas int32) Fix {
	return Advise("Decide which is right. To pause, scale %s to %d yourself. To scale on load again, "+
		"take the annotation %s off ScaledObject %s. The log of KEDA's operator may say why it stopped half-way.",
		p.TargetName(), replicas, snapshot.PausedReplicas, p.Scaler.Name)
}

func (p *Planner) liftPause() Command {
	return p.Kubectl("annotate", p.ScalerResource(), string(snapshot.PausedReplicas)+"-")
}
