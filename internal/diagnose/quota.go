package diagnose

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/snapshot"
)

// noMaximum is the least that is taken for "as many as needed". Knative writes the largest int32.
const noMaximum = 10_000

func (v *facts) quotas() []*snapshot.Quota { return snapshot.All[*snapshot.Quota](v.Evidence) }

func (v *facts) quota(name string) *snapshot.Quota {
	for _, quota := range v.quotas() {
		if quota.Name == name {
			return quota
		}
	}
	return nil
}

func (v *facts) quotaIsAbsent(name string) bool {
	return !v.Offline && v.Unread&snapshot.Quotas == 0 && v.quota(name) == nil
}

// nextPod is what one more replica will be like, going by the newest one, or else by the target's template.
func (v *facts) nextPod() *snapshot.PodTemplate {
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

var requested = regexp.MustCompile(`requested: (\S+), used`)

// refusedCharge reads from a quota's refusal what one pod asks of the resources that ran out.
func refusedCharge(message string) corev1.ResourceList {
	charge := corev1.ResourceList{}
	for pair := range strings.SplitSeq(extract(requested, message), ",") {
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

func (v *facts) quotaHasRoom(name, message string) bool {
	quota, charge := v.quota(name), refusedCharge(message)
	if quota == nil || len(charge) == 0 {
		return false
	}
	pods, _ := room(quota, v.chargeWith(charge))
	return pods > 0
}

// chargeWith adds what a refusal names, which is exact even when no pod exists.
func (v *facts) chargeWith(refused corev1.ResourceList) corev1.ResourceList {
	charge := v.nextPod().Charge()
	maps.Copy(charge, refused)
	return charge
}

// quotaFix makes room for the maximum: an exact fit would stop the next scale-up, and any rollout.
func (v *facts) quotaFix(name string, refused refusal) fix {
	goal, goalText := max(v.HPA.Max, v.wanted), "which is "+v.maxField()
	if v.HPA.Max >= noMaximum {
		goal, goalText = 2*v.wanted, "twice the replicas wanted now, since the HPA has no real maximum"
	}
	more, named := goal-v.created(), refusedCharge(refused.message)
	if v.quota(name) == nil || len(named) == 0 {
		return advise("Raise ResourceQuota %s by what %s need, or free some of it. That makes %d, %s.",
			name, count(more, "more pod"), goal, goalText)
	}
	var raises []string
	var remedy fix
	kept := false
	pod, charge := v.nextPod(), v.chargeWith(named)
	for _, quota := range v.quotas() {
		hard := raisedFor(quota, charge, more)
		if len(hard) == 0 || quota.Name != name && !quota.Counts(pod) {
			continue
		}
		raises = append(raises, fmt.Sprintf("ResourceQuota %s to %s", quota.Name, describeLimits(hard)))
		patch := v.patch("resourcequota/"+quota.Name, "merge", object{"spec": object{"hard": hard}})
		remedy = remedy.on("ResourceQuota "+quota.Name, quota.Owner, quota.Delivery, patch)
		kept = kept || isKept(quota.Owner, quota.Delivery)
	}
	remedy.advice = fmt.Sprintf("Raise %s, or free some. That holds %d pods, %s. Then have the workload try again.",
		strings.Join(raises, ", and "), goal, goalText)
	if kept {
		remedy.commands = nil // half of the change would gain nothing
		return remedy
	}
	return remedy.run(v.retry(refused)...)
}

// raisedFor returns the limits of a quota that are too low for so many more pods, at what would hold them.
func raisedFor(quota *snapshot.Quota, charge corev1.ResourceList, pods int32) corev1.ResourceList {
	raised := corev1.ResourceList{}
	for name, hard := range quota.Hard {
		total := charge[name].DeepCopy()
		if total.Sign() <= 0 {
			continue
		}
		total.Mul(int64(pods))
		total.Add(quota.Used[name])
		if total.Cmp(hard) > 0 {
			raised[name] = total
		}
	}
	return raised
}

func describeLimits(limits corev1.ResourceList) string {
	var figures []string
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		quantity := limits[name]
		figures = append(figures, fmt.Sprintf("%s=%s", name, quantity.String()))
	}
	return list(figures)
}
