package explain

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// Quotas returns the namespace's ResourceQuotas, sorted by name.
func (v *View) Quotas() []*snapshot.Quota { return snapshot.All[*snapshot.Quota](v.Evidence) }

// Quota returns the ResourceQuota of a name, or nil.
func (v *View) Quota(name string) *snapshot.Quota {
	for _, quota := range v.Quotas() {
		if quota.Name == name {
			return quota
		}
	}
	return nil
}

// QuotaIsAbsent reports whether the namespace is known to have no ResourceQuota of a name.
func (v *View) QuotaIsAbsent(name string) bool {
	return !v.Offline && v.Unread&snapshot.Quotas == 0 && v.Quota(name) == nil
}

var requested = regexp.MustCompile(`requested: (\S+), used`)

// RefusedCharge reads from a quota's refusal what one pod asks of the resources that ran out.
func RefusedCharge(message string) corev1.ResourceList {
	charge := corev1.ResourceList{}
	for pair := range strings.SplitSeq(prose.Extract(requested, message), ",") {
		name, text, _ := strings.Cut(pair, "=")
		if quantity, err := resource.ParseQuantity(text); err == nil {
			charge[corev1.ResourceName(name)] = quantity
		}
	}
	return charge
}

// room returns how many more pods a quota holds, and the resource that runs out first.
func room(quota *snapshot.Quota, charge corev1.ResourceList) (pods int32, limit corev1.ResourceName) {
	const roundingSlack = 1e-9
	pods = math.MaxInt32
	for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
		each, free := charge[name], quota.Hard[name].DeepCopy()
		if each.Sign() <= 0 {
			continue
		}
		free.Sub(quota.Used[name])
		fit := max(0, math.Floor(free.AsApproximateFloat64()/each.AsApproximateFloat64()+roundingSlack))
		if fit < float64(pods) {
			pods, limit = int32(fit), name
		}
	}
	return pods, limit
}

// QuotaHasRoom reports whether a quota now holds the pod that it refused with a message.
func (v *View) QuotaHasRoom(name, message string) bool {
	quota, charge := v.Quota(name), RefusedCharge(message)
	if quota == nil || len(charge) == 0 {
		return false
	}
	pods, _ := room(quota, v.ChargeWith(charge))
	return pods > 0
}

// quotaCeiling is the count at which a quota stops the target.
type quotaCeiling struct {
	Quota    *snapshot.Quota
	Limit    corev1.ResourceName
	Replicas int32
}

// lowestCeiling returns nil when no quota bounds the target's pods.
func (v *View) lowestCeiling() (lowest *quotaCeiling) {
	quotas := v.Quotas()
	if len(quotas) == 0 || v.TargetState != snapshot.TargetReadable || v.IsCustom() && len(v.Pods) == 0 {
		return nil
	}
	pod, charged := v.NextPod(), v.chargedPods()
	charge := pod.Charge()
	for _, quota := range quotas {
		replicas, limit := room(quota, charge)
		if quota.Used != nil {
			replicas += min(charged, math.MaxInt32-replicas)
		}
		if limit != "" && quota.Counts(pod) && (lowest == nil || replicas < lowest.Replicas) {
			lowest = &quotaCeiling{quota, limit, replicas}
		}
	}
	return lowest
}

// IsBelow reports whether the quota holds fewer replicas than that. It may be called on nil.
func (c *quotaCeiling) IsBelow(replicas int32) bool { return c != nil && c.Replicas < replicas }

// chargedPods counts the target's pods that a quota counts, which takes in those that are shutting down.
func (v *View) chargedPods() int32 {
	charged := v.Created()
	for _, pod := range v.Pods {
		if pod.Own && pod.Phase == corev1.PodRunning && pod.DeleteBy.Time().After(v.Now) {
			charged++
		}
	}
	return charged
}

// Reachable is the lesser of the maximum and what the namespace's quotas hold.
func (v *View) Reachable() (int32, bool) {
	if v.QuotaCeiling.IsBelow(v.HPA.Max) {
		return v.QuotaCeiling.Replicas, true
	}
	return v.HPA.Max, v.Unread&snapshot.Quotas == 0 && v.TargetState == snapshot.TargetReadable
}
