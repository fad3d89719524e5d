package snapshot

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"
)

// charged is what quotas count of one resource for a whole pod, in thousandths.
type charged struct {
	name           corev1.ResourceName
	request, limit float64
}

// Charge returns what one pod adds to a quota, under each name that a quota may limit.
func (t *PodTemplate) Charge() corev1.ResourceList {
	one := *resource.NewQuantity(1, resource.DecimalSI)
	charge := corev1.ResourceList{corev1.ResourcePods: one, "count/pods": one}
	resources := t.charge
	if resources == nil {
		resources = chargeOf(t.Containers)
	}
	for _, r := range resources {
		charge["requests."+r.name] = r.quantity(r.request)
		if !r.isExtended() {
			charge[r.name], charge["limits."+r.name] = r.quantity(r.request), r.quantity(r.limit)
		}
	}
	return charge
}

// isExtended is true of such as nvidia.com/gpu, of which a quota limits only the requests.
func (r charged) isExtended() bool { return strings.Contains(string(r.name), "/") }

func (r charged) quantity(thousandths float64) resource.Quantity {
	if r.name == CPU || r.isExtended() {
		return *resource.NewMilliQuantity(int64(thousandths), resource.DecimalSI)
	}
	return *resource.NewQuantity(int64(thousandths/1000), resource.BinarySI)
}

func chargeOf(containers []Container) []charged {
	cpu, memory := charged{name: CPU}, charged{name: Memory}
	for _, c := range containers {
		cpu.request += max(0, c.Requests.CPU)
		cpu.limit += max(0, c.Limits.CPU)
		memory.request += max(0, c.Requests.Memory)
		memory.limit += max(0, c.Limits.Memory)
	}
	return []charged{cpu, memory}
}

// unusualCharge returns nil for most pods, whose charge is the sum of their containers' CPU and memory.
func unusualCharge(pod *corev1.Pod) (charge []charged) {
	spec := &pod.Spec
	hasOnlyContainers := len(spec.InitContainers) == 0 && spec.Resources == nil && spec.Overhead == nil
	if hasOnlyContainers && !slices.ContainsFunc(spec.Containers, asksForMore) {
		return nil
	}
	requests := podresource.PodRequests(pod, podresource.PodResourcesOptions{})
	limits := podresource.PodLimits(pod, podresource.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(requests)) { // the API server makes a request of each lone limit
		request, limit := thousandths(new(requests[name])), thousandths(new(limits[name]))
		charge = append(charge, charged{intern(name), request.Value, limit.Value})
	}
	return charge
}

func asksForMore(c corev1.Container) bool {
	for name := range c.Resources.Requests {
		if name != CPU && name != Memory {
			return true
		}
	}
	return false
}
