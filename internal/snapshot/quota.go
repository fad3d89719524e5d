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
	Owner      Ref
	Delivery   *Delivery
	scopes     []quotaScope
}

type quotaScope = corev1.ScopedResourceSelectorRequirement

// Source implements Object.
func (*Quota) Source() Source { return Quotas }

// Subject implements Attachment.
func (*Quota) Subject() Ref { return Ref{} }

func trimQuota(in *corev1.ResourceQuota) *Quota {
	quota := &Quota{
		Key:      keyOf(&in.ObjectMeta),
		Hard:     in.Spec.Hard,
		Used:     in.Status.Used,
		Owner:    ownerOf(&in.ObjectMeta),
		Delivery: deliveryOf(&in.ObjectMeta),
	}
	for _, name := range in.Spec.Scopes {
		quota.scopes = append(quota.scopes, quotaScope{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	if in.Spec.ScopeSelector != nil {
		quota.scopes = append(quota.scopes, in.Spec.ScopeSelector.MatchExpressions...)
	}
	return quota
}

// Counts reports whether a replica surely lies in all the quota's scopes.
func (q *Quota) Counts(pod *PodTemplate) bool {
	return !slices.ContainsFunc(q.scopes, func(scope quotaScope) bool { return !pod.liesIn(scope) })
}

func (t *PodTemplate) liesIn(scope quotaScope) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeNotTerminating: // a replica may have no deadline
		return true
	case corev1.ResourceQuotaScopeBestEffort:
		return t.isBestEffort()
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !t.isBestEffort()
	case corev1.ResourceQuotaScopePriorityClass:
		matches := t.priorityClass != "" && (len(scope.Values) == 0 || slices.Contains(scope.Values, t.priorityClass))
		negated := scope.Operator == corev1.ScopeSelectorOpNotIn || scope.Operator == corev1.ScopeSelectorOpDoesNotExist
		return matches != negated
	}
	return false
}

func (t *PodTemplate) isBestEffort() bool {
	charge := t.Charge()
	asksFor := func(name corev1.ResourceName) bool { return new(charge[name]).Sign() > 0 }
	return !slices.ContainsFunc([]corev1.ResourceName{CPU, Memory, "limits.cpu", "limits.memory"}, asksFor)
}
