package remedy

import (
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// OnTemplate is a fix that changes the target's pod template. There is a command only where a rolling update follows.
func (p *Planner) OnTemplate(f Fix, commands ...Command) Fix {
	switch w := p.Target.Workload; {
	case p.IsManifest():
	case w != nil && w.Recreates:
		f = f.and("Its strategy is Recreate, so the change stops every pod before a new one starts: choose the time.")
		commands = nil
	case w != nil && (w.KeepsOldPods || w.Paused):
		f = f.and("It does not replace its pods by itself, so then delete the old ones, a few at a time.")
		commands = nil
	case w != nil && w.Partition > 0:
		f = f.and("The change restarts its pods, but for those below its partition of %d: lower that too.", w.Partition)
		commands = nil
	default:
		f = f.and("The change restarts its pods.")
	}
	return p.OnTarget(f, commands...)
}

// isShort reports whether the target serves with fewer pods than it needs, and cannot get more just now.
// A rolling update would then take pods away that nothing replaces.
func (p *Planner) isShort() bool {
	if p.IsManifest() || p.Ready == 0 {
		return false
	}
	_, refused := p.Refusal()
	findsNoNode := func(pod snapshot.SelectedPod) bool {
		return pod.Own && pod.Live() && pod.Unready != nil && pod.Unready.Unschedulable != ""
	}
	needsMore := func(m explain.Metric) bool { return m.Demand() > p.HPA.Max && !p.SuspectsSetting(&m) }
	return refused && p.MissingPods() > 0 || slices.ContainsFunc(p.Pods, findsNoNode) ||
		slices.ContainsFunc(p.Metrics, needsMore)
}
