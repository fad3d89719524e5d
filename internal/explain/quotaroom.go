package explain

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"hpa-doctor/internal/snapshot"
)

// ChargeWith returns what a refused pod adds to a quota. A refusal is exact, and names only the resources that
// ran out. The rest come from the newest pod and the template: a blocked rollout may have no pod of the new size.
func (v *View) ChargeWith(refused corev1.ResourceList) corev1.ResourceList {
	pod := v.NextPod()
	charge := pod.Charge()
	if w := v.Target.Workload; w != nil {
		before := (&snapshot.PodTemplate{Containers: pod.Containers}).Charge()
		after := (&snapshot.PodTemplate{Containers: resized(pod.Containers, w.Template)}).Charge()
		for name, total := range after {
			total.Sub(before[name])
			total.Add(charge[name])
			charge[name] = total
		}
	}
	maps.Copy(charge, refused)
	return charge
}

// resized returns a pod's containers with a template's amounts. What admission adds to pods alone stays.
func resized(running, template []snapshot.Container) []snapshot.Container {
	containers := slices.Clone(running)
	for _, written := range template {
		i := slices.IndexFunc(containers, func(c snapshot.Container) bool { return c.Name == written.Name })
		if i < 0 {
			i, containers = len(containers), append(containers, written)
		}
		c := &containers[i]
		c.Limits = firstSet(written.Limits, c.Limits)
		c.Requests = firstSet(firstSet(written.Requests, written.Limits), c.Requests) // a lone limit is the request too
	}
	return containers
}

func firstSet(first, second snapshot.Amounts) snapshot.Amounts {
	if first.CPU == snapshot.Unset {
		first.CPU = second.CPU
	}
	if first.Memory == snapshot.Unset {
		first.Memory = second.Memory
	}
	return first
}

// Surge returns how many pods a rolling update of the target runs beyond a replica count.
func (v *View) Surge(replicas int32) int32 {
	var maxSurge *intstr.IntOrString
	for _, w := range v.Target.Makers {
		switch {
		case w.Kind == "Deployment" && w.Recreates:
			return 0
		case w.Kind == "Deployment":
			maxSurge = cmp.Or(w.MaxSurge, &snapshot.DefaultSurge)
		case w.Kind == "ReplicaSet" && v.IsCustom(): // as under an Argo Rollout, whose own setting is not read
			maxSurge = cmp.Or(maxSurge, &snapshot.DefaultSurge)
		}
	}
	surge, _ := intstr.GetScaledValueFromIntOrPercent(maxSurge, int(replicas), true) // 0 for none
	return int32(max(0, min(surge, int(replicas), math.MaxInt32-int(replicas))))
}

// LimitsFor returns the limits of a quota that are too low for the target to have so many pods
// of one charge, at what would hold them. Old pods that are larger set the size, since they may be the last to go.
func (v *View) LimitsFor(quota *snapshot.Quota, charge corev1.ResourceList, pods int32) corev1.ResourceList {
	running := v.runningCharges(quota)
	raised := corev1.ResourceList{}
	for name, hard := range quota.Hard {
		total, byOthers := charge[name].DeepCopy(), quota.Used[name].DeepCopy()
		if total.Sign() <= 0 {
			continue
		}
		for _, pod := range running {
			byOthers.Sub(pod[name])
			if total.Cmp(pod[name]) < 0 {
				total = pod[name].DeepCopy()
			}
		}
		total.Mul(int64(pods))
		if byOthers.Sign() > 0 {
			total.Add(byOthers)
		}
		if total.Cmp(hard) > 0 {
			raised[name] = total
		}
	}
	return raised
}

// runningCharges returns what each of the target's pods is known to take of a quota.
func (v *View) runningCharges(quota *snapshot.Quota) (charges []corev1.ResourceList) {
	if quota.Used == nil {
		return nil
	}
	known := map[*snapshot.PodTemplate]corev1.ResourceList{}
	for _, pod := range v.Pods {
		if !pod.Own || !pod.Live() || pod.Predicted || !quota.Counts(pod.PodTemplate) {
			continue
		}
		if known[pod.PodTemplate] == nil {
			known[pod.PodTemplate] = pod.Charge()
		}
		charges = append(charges, known[pod.PodTemplate])
	}
	return charges
}
