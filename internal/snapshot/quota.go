package snapshot

import (
	corev1 "k8s.io/api/core/v1"
)

// Quota is a ResourceQuota.
type Quota struct {
	Key
	Hard, Used corev1.ResourceList
	Delivery   *Delivery
}

func trimQuota(in *corev1.ResourceQuota) *Quota {
	return &Quota{Key: keyOf(&in.ObjectMeta), Hard: in.Spec.Hard, Used: in.Status.Used, Delivery: deliveryOf(&in.ObjectMeta)}
}

// Subject implements Attachment.
func (*Quota) Subject() Ref { return Ref{} }

// Source implements Object.
func (*Quota) Source() Source { return Quotas }
