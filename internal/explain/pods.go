package explain

import (
	"slices"
	"time"

	"hpa-doctor/internal/snapshot"
)

// PodsAreReplicas is false for a custom kind that counts replicas and selects no pods: it scales something else.
func (v *View) PodsAreReplicas() bool {
	return v.RealPods && (!v.IsCustom() || len(v.Pods) > 0 || v.Target.Scale.Status == 0)
}

// PodsChanged is when a selected pod last came, went or changed readiness, as far as those still here tell.
func (v *View) PodsChanged() time.Time {
	var last snapshot.Stamp
	for _, pod := range v.Pods {
		last = max(last, pod.Created, pod.ReadyChanged)
	}
	return last.Time()
}

// Created counts the replicas that exist. It takes the target's word where the
// pods are not all at hand, or where a custom kind scales something other than pods.
func (v *View) Created() int32 {
	if v.Offline || !v.RealPods || v.IsCustom() && len(v.Pods) == 0 {
		return v.Target.Scale.Status
	}
	return v.Live
}

// MissingPods is how many replicas were asked for and not created.
func (v *View) MissingPods() int32 {
	// In files, only a dump of a live target tells how many pods it has.
	dumped := v.Status.Written() && v.Target.Workload != nil && v.Target.Workload.Created != 0
	if v.TargetState != snapshot.TargetReadable || v.Offline && !dumped {
		return 0
	}
	return max(0, v.Wanted-v.Created())
}

// LastProgress is when a pod of the target was last created, or is last due to make room for its successor.
func (v *View) LastProgress() time.Time {
	var last snapshot.Stamp
	for _, pod := range v.Pods {
		if pod.Own && pod.Live() {
			last = max(last, pod.Created)
		} else if pod.Own && (v.WaitsForReadiness() || v.Live == 0) {
			last = max(last, pod.DeleteBy)
		}
	}
	return last.Time()
}

// WaitsForReadiness reports whether one unready pod may keep the next from being created.
func (v *View) WaitsForReadiness() bool {
	return v.IsCustom() || v.IsOrdered()
}

// IsOrdered reports whether the target creates a pod only once the last one is ready.
func (v *View) IsOrdered() bool {
	return slices.ContainsFunc(v.Target.Makers, func(w *snapshot.Workload) bool { return w.OneByOne })
}

// NextPod is what one more replica will be like, going by the newest one, or else by the target's template.
func (v *View) NextPod() *snapshot.PodTemplate {
	next := &snapshot.PodTemplate{}
	if w := v.Target.Workload; w != nil {
		next.Containers = w.Template
	}
	var newest snapshot.Stamp
	for _, pod := range v.Pods {
		if pod.Own && pod.Live() && pod.Created >= newest {
			next, newest = pod.PodTemplate, pod.Created
		}
	}
	return next
}
