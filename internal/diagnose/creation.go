package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// created counts the replicas that exist. It takes the target's word where the
// pods are not all at hand, or where a custom kind scales something other than pods.
func (v *facts) created() int32 {
	if v.Offline || !v.realPods || v.isCustom() && len(v.Pods) == 0 {
		return v.Target.Scale.Status
	}
	return v.live
}

// missingPods is how many replicas were asked for and not created.
func (v *facts) missingPods() int32 {
	if v.state != snapshot.TargetReadable || v.Offline && (!v.status.Written() || v.Target.Workload == nil || v.Target.Workload.Created == 0) {
		return 0
	}
	return max(0, v.wanted-v.created())
}

// lastProgress is when a pod of the target was last created, or is last due to make room for its successor.
func (v *facts) lastProgress() time.Time {
	var last snapshot.Stamp
	for _, pod := range v.Pods {
		if pod.Own && pod.Live() {
			last = max(last, pod.Created)
		} else if pod.Own && (v.waitsForReadiness() || v.live == 0) {
			last = max(last, pod.DeleteBy)
		}
	}
	return last.Time()
}

// refusal is the API server's last word on creating a pod.
type refusal struct {
	message string
	since   time.Time
}

// longestBackoff is a little more than a controller waits between two tries.
const longestBackoff = 20 * time.Minute

func (v *facts) refusal() (found refusal, ok bool) {
	for _, w := range v.Target.Makers {
		if failure := w.CreateFailure; failure != nil && (!ok || failure.Changed.Time().Before(found.since)) {
			found, ok = refusal{failure.Message, failure.Changed.Time()}, true
		}
	}
	if len(v.CreateEvents) == 0 {
		return found, ok
	}
	event := v.CreateEvents[0]
	if ok {
		// The condition keeps its first message, whatever refuses the pods now.
		if !event.Last.Time().Before(found.since) {
			found.message = event.Message
		}
		return found, true
	}
	// Other kinds have only the event, which counts if no pod has come since and its cause may still be there.
	if event.About.Kind == "ReplicaSet" || event.About.Kind == "ReplicationController" ||
		event.Last.Time().Before(v.lastProgress()) || v.Now.Sub(event.Last.Time()) > longestBackoff {
		return found, false
	}
	if name := extract(fullQuota, event.Message); name != "" && v.quotaHasRoom(name, event.Message) && event.Last < v.status.LastScale {
		return found, false
	}
	return refusal{event.Message, latest(event.First.Time(), v.lastProgress())}, true
}

var (
	fullQuota      = regexp.MustCompile(`exceeded quota: ([^,\s]+)`)
	demandingQuota = regexp.MustCompile(`failed quota: ([^:\s]+)`)
	requested      = regexp.MustCompile(`requested: (\S+), used`)
	admissionRule  = regexp.MustCompile(`ValidatingAdmissionPolicy '([^']+)'|webhook "([^"]+)"|(PodSecurity)|serviceaccount "([^"]+)" not found|User "([^"]+)" cannot`)
)

func podsRefused(v *facts) []finding {
	if v.missingPods() == 0 {
		return nil
	}
	refused, ok := v.refusal()
	if !ok {
		return nil
	}
	lead := fmt.Sprintf("%s should have %s and has %d.", v.targetName(), count(v.wanted, "pod"), v.created())
	f := finding{
		reason: reason.QuotaExceeded, scope: creatingPods, culprit: extract(fullQuota, refused.message),
		needs: snapshot.Pods | snapshot.Events | snapshot.TargetScale, Timing: Timing{Since: refused.since},
	}
	_, cause, _ := strings.Cut(refused.message, "forbidden: ") // what comes before names a new pod at each try
	cause = quoted(cmp.Or(cause, refused.message))
	switch demanding := extract(demandingQuota, refused.message); {
	case f.culprit != "" && v.quotaHasRoom(f.culprit, refused.message):
		f.message = fmt.Sprintf("%s ResourceQuota %s refused the rest. It has room now, and the controller is waiting out its back-off of up to 17 minutes.", lead, f.culprit)
		f.fix = advise("Wait, or touch the workload to make it try again.").run(v.retry(refused)...)
	case f.culprit != "":
		f.message = fmt.Sprintf("%s ResourceQuota %s refuses the rest: %s.", lead, f.culprit, cause)
		f.fix = v.quotaFix(f.culprit, refused)
	case demanding != "":
		f.culprit, f.message = demanding, fmt.Sprintf("%s ResourceQuota %s refuses pods that leave out what it counts: %s.", lead, demanding, cause)
		f.fix = v.onTarget(advise("Set those requests and limits in the pod template of %s, or add a LimitRange with defaults for them.", v.targetName()))
	default:
		rule := extract(admissionRule, refused.message)
		f.reason, f.culprit = reason.PodCreationDenied, cmp.Or(rule, v.HPA.Target.Name)
		f.message = fmt.Sprintf("%s The API server refuses the rest: %s.", lead, cause)
		f.fix = v.onTarget(advise("Change the pod template of %s so that %s admits it, or exempt namespace %s.", v.targetName(), cmp.Or(rule, "the rule"), v.HPA.Namespace))
	}
	return []finding{f}
}

// podNeeds reads from a quota's refusal what one pod asks of the resources that ran out.
func podNeeds(message string) corev1.ResourceList {
	needs := corev1.ResourceList{}
	for pair := range strings.SplitSeq(extract(requested, message), ",") {
		name, text, _ := strings.Cut(pair, "=")
		if quantity, err := resource.ParseQuantity(text); err == nil {
			needs[corev1.ResourceName(name)] = quantity
		}
	}
	return needs
}

func (v *facts) quotaHasRoom(name, message string) bool {
	quota, needs := v.quota(name), podNeeds(message)
	if quota == nil {
		return v.Unread&snapshot.Quotas == 0 && !v.Offline
	}
	for resourceName, need := range needs {
		need.Add(quota.Used[resourceName])
		if hard, limited := quota.Hard[resourceName]; limited && need.Cmp(hard) > 0 {
			return false
		}
	}
	return len(needs) > 0
}

// quotaFix makes room for maxReplicas: an exact fit would stop the next scale-up, and any rollout.
func (v *facts) quotaFix(name string, refused refusal) fix {
	missing := max(v.missingPods(), v.HPA.Max-v.created())
	quota, needs := v.quota(name), podNeeds(refused.message)
	if quota == nil || len(needs) == 0 {
		return advise("Raise ResourceQuota %s by what %s need, which reaches maxReplicas, or free some of it.", name, count(missing, "more pod"))
	}
	hard := object{}
	var figures []string
	for _, resourceName := range slices.Sorted(maps.Keys(needs)) {
		total := needs[resourceName]
		total.Mul(int64(missing))
		total.Add(quota.Used[resourceName])
		hard[string(resourceName)], figures = total.String(), append(figures, fmt.Sprintf("%s=%s", resourceName, total.String()))
	}
	return advise("Raise ResourceQuota %s to %s, which holds all %d replicas of maxReplicas, or free some of it. Then have the workload try again.", name, list(figures), v.HPA.Max).
		run(v.patch("resourcequota/"+name, "merge", object{"spec": object{"hard": hard}})).run(v.retry(refused)...).
		deliveredBy(quota.Delivery, "ResourceQuota "+name)
}

// retry cuts a controller's back-off short: any change to the workload makes it sync at once.
func (v *facts) retry(refused refusal) []kubectl {
	if v.isCustom() {
		return nil
	}
	return []kubectl{v.kubectl("annotate", "--overwrite", v.targetResource(), fmt.Sprintf("hpa-doctor/retry=%d-%d", refused.since.Unix(), v.created()))}
}

// heldUpByPods reports whether the pods that were created explain why no more are there.
func (v *facts) heldUpByPods() bool {
	if v.realPods {
		return v.waitsForReadiness() && v.ready < v.live || len(v.dyingPods()) > 0
	}
	return v.waitsForReadiness() && !v.isCustom() && v.Target.Workload != nil && v.Target.Workload.Ready < v.created()
}

func replicasNotFollowing(v *facts) []finding {
	if v.missingPods() == 0 || v.heldUpByPods() {
		return nil
	}
	f := finding{
		reason: reason.ReplicasNotFollowing, scope: creatingPods, culprit: v.HPA.Target.Name, needs: snapshot.Pods | snapshot.TargetScale,
		message: fmt.Sprintf("%s is set to %s and has %d, and nothing reports a failure to create the rest.", v.targetName(), count(v.wanted, "replica"), v.created()),
		fix:     advise("Check that %s runs its %s controller. %s shows its events.", controllerName, v.Target.Kind.Kind, v.mention(v.kubectl("describe", v.targetResource()))),
		Timing:  Timing{NotBefore: latest(v.lastProgress(), v.status.LastScale.Time())},
	}
	if v.isCustom() {
		f.fix = advise("Check that the operator for %s runs, watches namespace %s and acts on the replicas field, and read its log.", v.Target.Kind.Qualified(), v.HPA.Namespace)
	}
	if w := v.Target.Workload; w != nil && w.Paused && v.created() == 0 {
		f.fix = v.onTarget(advise("%s is paused, and makes no first ReplicaSet until it is resumed.", v.targetName()), v.kubectl("rollout", "resume", v.targetResource()))
	}
	if i := slices.IndexFunc(v.Pods, func(p snapshot.SelectedPod) bool { return p.Own && p.DeleteBy != 0 && p.DeleteBy.Time().Before(v.Now) }); i >= 0 && v.waitsForReadiness() {
		f.fix = advise("Pod %s is overdue to be deleted and holds up its successor: look at its finalizers and its node.", v.Pods[i].Name)
	}
	if v.status.Desired == v.wanted && v.status.LastScale != 0 {
		f.Since = latest(v.status.LastScale.Time(), v.lastProgress())
	} else {
		f.ProbedAt = v.Target.ReadAt
	}
	return []finding{f}
}

func (v *facts) quota(name string) *snapshot.Quota {
	for _, quota := range snapshot.All[*snapshot.Quota](v.Evidence) {
		if quota.Name == name {
			return quota
		}
	}
	return nil
}
