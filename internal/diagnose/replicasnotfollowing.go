package diagnose

import (
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

func replicasNotFollowing(v *facts) []finding {
	if v.MissingPods() == 0 || heldUpByPods(v) || nextPodDue(v).After(v.Now) {
		return nil
	}
	f := finding{
		reason: reason.ReplicasNotFollowing, scope: creatingPods, culprit: v.HPA.Target.Name, needs: podsAndScale,
		message: fmt.Sprintf("%s is set to %s and has %d, and nothing reports a failure to create the rest.",
			v.TargetName(), prose.Count(v.Wanted, "replica"), v.Created()),
		fix:    followingFix(v),
		Timing: Timing{NotBefore: times.Latest(v.LastProgress(), v.Status.LastScale.Time(), nextPodDue(v))},
	}
	if v.Status.Desired == v.Wanted && v.Status.LastScale != 0 {
		f.Since = f.NotBefore
	} else {
		f.ProbedAt = v.Target.ReadAt
	}
	return []finding{f}
}

// heldUpByPods reports whether the pods that were created explain why no more are there.
func heldUpByPods(v *facts) bool {
	if v.RealPods {
		return v.WaitsForReadiness() && v.Ready < v.Live || len(dyingPods(v)) > 0
	}
	w := v.Target.Workload
	return v.WaitsForReadiness() && !v.IsCustom() && w != nil && w.Ready < v.Created()
}

// nextPodDue is when the newest pod has been ready for minReadySeconds, which a StatefulSet waits out.
func nextPodDue(v *facts) time.Time {
	var wait int32
	for _, w := range v.Target.Makers {
		if w.OneByOne {
			wait = max(wait, w.MinReadySeconds)
		}
	}
	lastReady := v.PodsChanged()
	if w := v.Target.Workload; !v.RealPods && w != nil {
		lastReady = w.Written.Time()
	}
	if wait == 0 || lastReady.IsZero() {
		return time.Time{}
	}
	return lastReady.Add(time.Duration(wait) * time.Second)
}

func followingFix(v *facts) remedy.Fix {
	lingering := slices.IndexFunc(v.Pods, func(p snapshot.SelectedPod) bool {
		return p.Own && p.DeleteBy != 0 && p.DeleteBy.Time().Before(v.Now)
	})
	switch w := v.Target.Workload; {
	case lingering >= 0 && v.WaitsForReadiness():
		return remedy.Advise("Pod %s is overdue to be deleted and holds up its successor: "+
			"look at its finalizers and its node.",
			v.Pods[lingering].Name)
	case w != nil && w.Paused && v.Created() == 0:
		fix := remedy.Advise("%s is paused, and makes no first ReplicaSet until it is resumed.", v.TargetName())
		return v.fix.OnTarget(fix, v.fix.Kubectl("rollout", "resume", v.fix.TargetResource()))
	case v.IsCustom():
		return remedy.Advise("Check that the operator for %s runs, watches namespace %s and acts on the replicas "+
			"field, and read its log.",
			v.Target.Kind.Qualified(), v.HPA.Namespace)
	}
	return remedy.Advise("Check that %s runs its %s controller. %s shows its events.",
		controllerName, v.Target.Kind.Kind, v.fix.Mention(v.fix.Kubectl("describe", v.fix.TargetResource())))
}
