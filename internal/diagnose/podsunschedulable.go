package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func podsUnschedulable(v *facts) []finding {
	_, unplaced := unreadyPods(v)
	if len(unplaced) == 0 {
		return nil
	}
	oldest := slices.MinFunc(unplaced, func(a, b *snapshot.Pod) int { return cmp.Compare(a.Created, b.Created) })
	f := finding{reason: reason.PodsUnschedulable, scope: schedulingPods, culprit: v.HPA.Target.Name,
		needs: podsAndScale}
	f.Timing = Timing{Since: oldest.Created.Time(), NotBefore: oldest.Created.Time()}
	cause := prose.Quoted(oldest.Unready.Unschedulable)
	switch gates := oldest.Unready.Gates; {
	case len(gates) > 0:
		cause = "they wait behind the scheduling gate " + prose.List(gates)
		f.cause.Key = "gate " + prose.List(gates)
		f.fix = remedy.Advise("Find why the controller behind %s does not lift it, such as a queue with no quota "+
			"left. More nodes would not help.", prose.List(gates))
	case prose.Mentions(cause, "PersistentVolumeClaim", "persistentvolumeclaim") &&
		!prose.Mentions(cause, "Insufficient"):
		f.cause.Key = "volumes"
		f.fix = remedy.Advise("Repair the claim that the scheduler names. More nodes would not help.")
	default:
		f.fix = remedy.Advise("Add nodes that fit, or find why the node autoscaler does not. "+
			"Otherwise relax the requests, affinity or tolerations of %s.", v.TargetName())
	}
	f.message = fmt.Sprintf("%s should have %s, and %d cannot be scheduled: %s.",
		v.TargetName(), prose.Count(v.Wanted, "pod"), len(unplaced), cause)
	return []finding{f}
}
