package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Quota is a ResourceQuota.
type Quota struct {
	Key
	// Used is nil in a manifest.
	Hard, Used corev1.ResourceList
	// Scoped means that it counts only some pods, such as those of one priority class.
	Scoped   bool
	Owner    Ref
	Delivery *Delivery
}

// Source implements Object.
func (*Quota) Source() Source { return Quotas }

// Subject implements Attachment.
func (*Quota) Subject() Ref { return Ref{} }

func trimQuota(in *corev1.ResourceQuota) *Quota {
	// These two scopes take in every replica that has a request.
	narrows := func(scope corev1.ResourceQuotaScope) bool {
		return scope != corev1.ResourceQuotaScopeNotTerminating && scope != corev1.ResourceQuotaScopeNotBestEffort
	}
	return &Quota{
		Key:      keyOf(&in.ObjectMeta),
		Hard:     in.Spec.Hard,
		Used:     in.Status.Used,
		Scoped:   in.Spec.ScopeSelector != nil || slices.ContainsFunc(in.Spec.Scopes, narrows),
		Owner:    ownerOf(&in.ObjectMeta),
		Delivery: deliveryOf(&in.ObjectMeta),
	}
}

// Charge returns what a quota counts for the pod. An amount that is not set counts as 0.
func (p *Pod) Charge() Requirements {
	if p.charge != nil {
		return *p.charge
	}
	return Total(p.Containers)
}

// Total sums the requests and limits of containers. An amount that is not set counts as 0.
func Total(containers []Container) Requirements {
	var total Requirements
	for _, c := range containers {
		total = total.combined(c.Requirements, sum)
	}
	return total
}

// unusualCharge returns nil unless an init container, pod-level resources or overhead change the containers' total.
func unusualCharge(spec *corev1.PodSpec, counted []Container) *Requirements {
	if len(spec.InitContainers) == 0 && spec.Resources == nil && spec.Overhead == nil {
		return nil
	}
	usual := Total(counted)
	charge := usual
	for i := range spec.InitContainers {
		charge = charge.combined(requirementsOf(&spec.InitContainers[i].Resources), larger)
	}
	if spec.Resources != nil {
		charge = charge.combined(requirementsOf(spec.Resources), larger)
	}
	overhead := amountsOf(spec.Overhead)
	charge = charge.combined(Requirements{overhead, overhead}, sum)
	if charge == usual {
		return nil
	}
	return new(charge)
}

func sum(a, b float64) float64    { return a + max(0, b) }
func larger(a, b float64) float64 { return max(a, b) }

func (r Requirements) combined(other Requirements, by func(a, b float64) float64) Requirements {
	return Requirements{
		Requests: Amounts{by(r.Requests.CPU, other.Requests.CPU), by(r.Requests.Memory, other.Requests.Memory)},
		Limits:   Amounts{by(r.Limits.CPU, other.Limits.CPU), by(r.Limits.Memory, other.Limits.Memory)},
	}
}
