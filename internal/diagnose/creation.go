package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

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
	// In files, only a dump of a live target tells how many pods it has.
	dumped := v.status.Written() && v.Target.Workload != nil && v.Target.Workload.Created != 0
	if v.state != snapshot.TargetReadable || v.Offline && !dumped {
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
	name := extract(fullQuota, event.Message)
	if name != "" && (v.quotaHasRoom(name, event.Message) || v.quotaIsAbsent(name)) && event.Last < v.status.LastScale {
		return found, false
	}
	return refusal{event.Message, latest(event.First.Time(), v.lastProgress())}, true
}

var (
	fullQuota      = regexp.MustCompile(`exceeded quota: ([^,\s]+)`)
	demandingQuota = regexp.MustCompile(`failed quota: ([^:\s]+)`)
	admissionRule  = regexp.MustCompile(`ValidatingAdmissionPolicy '([^']+)'|webhook "([^"]+)"|(PodSecurity)` +
		`|serviceaccount "([^"]+)" not found|User "([^"]+)" cannot`)
)

func podsRefused(v *facts) []finding {
	if v.missingPods() == 0 {
		return nil
	}
	refused, ok := v.refusal()
	if !ok {
		return nil
	}
	f := finding{
		reason: reason.QuotaExceeded, scope: creatingPods, culprit: extract(fullQuota, refused.message),
		needs: podsAndScale | snapshot.Events, Timing: Timing{Since: refused.since},
	}
	_, cause, _ := strings.Cut(refused.message, "forbidden: ") // what comes before names a new pod at each try
	cause = quoted(cmp.Or(cause, refused.message))
	switch demanding := extract(demandingQuota, refused.message); {
	case f.culprit != "" && v.quotaIsAbsent(f.culprit):
		f.message = fmt.Sprintf("Quota %s refuses the rest: %s. The namespace has no ResourceQuota of that name.",
			f.culprit, cause)
		f.fix = advise("If %s spans namespaces, as a ClusterResourceQuota does, "+
			"have it raised or free some of it in any of them. "+
			"If it has just been deleted, the controller tries again within 17 minutes.", f.culprit)
	case f.culprit != "" && v.quotaHasRoom(f.culprit, refused.message):
		f.message = fmt.Sprintf("ResourceQuota %s refused the rest. It has room now, "+
			"and the controller is waiting out its back-off of up to 17 minutes.", f.culprit)
		f.fix = advise("Wait, or touch the workload to make it try again.").run(v.retry(refused)...)
	case f.culprit != "":
		f.message = fmt.Sprintf("ResourceQuota %s refuses the rest: %s.", f.culprit, cause)
		f.fix = v.quotaFix(f.culprit, refused)
	case demanding != "":
		f.culprit = demanding
		f.message = fmt.Sprintf("ResourceQuota %s refuses pods that leave out what it counts: %s.", demanding, cause)
		f.fix = v.onTemplate(advise("Add a LimitRange with defaults for those requests and limits, "+
			"or set them in the pod template of %s.", v.targetName()))
	default:
		rule := extract(admissionRule, refused.message)
		f.reason, f.culprit = reason.PodCreationDenied, cmp.Or(rule, v.HPA.Target.Name)
		f.message = fmt.Sprintf("The API server refuses the rest: %s.", cause)
		f.fix = v.onTemplate(advise("Exempt namespace %s from %s, or change the pod template of %s to satisfy it.",
			v.HPA.Namespace, cmp.Or(rule, "the rule"), v.targetName()))
	}
	f.message = fmt.Sprintf("%s should have %s and has %d. %s",
		v.targetName(), count(v.wanted, "pod"), v.created(), f.message)
	return []finding{f}
}

// retry cuts a controller's back-off short: any change to the workload makes it sync at once.
func (v *facts) retry(refused refusal) []kubectl {
	if v.isCustom() {
		return nil
	}
	mark := fmt.Sprintf("hpa-doctor/retry=%d-%d", refused.since.Unix(), v.created())
	return []kubectl{v.kubectl("annotate", "--overwrite", v.targetResource(), mark)}
}

// heldUpByPods reports whether the pods that were created explain why no more are there.
func (v *facts) heldUpByPods() bool {
	if v.realPods {
		return v.waitsForReadiness() && v.ready < v.live || len(v.dyingPods()) > 0
	}
	w := v.Target.Workload
	return v.waitsForReadiness() && !v.isCustom() && w != nil && w.Ready < v.created()
}

// nextPodDue is when the newest pod has been ready for minReadySeconds, which a StatefulSet waits out.
func (v *facts) nextPodDue() time.Time {
	var wait int32
	for _, w := range v.Target.Makers {
		if w.OneByOne {
			wait = max(wait, w.MinReadySeconds)
		}
	}
	lastReady := v.podsChanged()
	if w := v.Target.Workload; !v.realPods && w != nil {
		lastReady = w.Written.Time()
	}
	if wait == 0 || lastReady.IsZero() {
		return time.Time{}
	}
	return lastReady.Add(time.Duration(wait) * time.Second)
}

func replicasNotFollowing(v *facts) []finding {
	if v.missingPods() == 0 || v.heldUpByPods() || v.nextPodDue().After(v.Now) {
		return nil
	}
	f := finding{
		reason: reason.ReplicasNotFollowing, scope: creatingPods, culprit: v.HPA.Target.Name, needs: podsAndScale,
		message: fmt.Sprintf("%s is set to %s and has %d, and nothing reports a failure to create the rest.",
			v.targetName(), count(v.wanted, "replica"), v.created()),
		fix:    v.followingFix(),
		Timing: Timing{NotBefore: latest(v.lastProgress(), v.status.LastScale.Time(), v.nextPodDue())},
	}
	if v.status.Desired == v.wanted && v.status.LastScale != 0 {
		f.Since = f.NotBefore
	} else {
		f.ProbedAt = v.Target.ReadAt
	}
	return []finding{f}
}

func (v *facts) followingFix() fix {
	lingering := slices.IndexFunc(v.Pods, func(p snapshot.SelectedPod) bool {
		return p.Own && p.DeleteBy != 0 && p.DeleteBy.Time().Before(v.Now)
	})
	switch w := v.Target.Workload; {
	case lingering >= 0 && v.waitsForReadiness():
		return advise("Pod %s is overdue to be deleted and holds up its successor: "+
			"look at its finalizers and its node.",
			v.Pods[lingering].Name)
	case w != nil && w.Paused && v.created() == 0:
		remedy := advise("%s is paused, and makes no first ReplicaSet until it is resumed.", v.targetName())
		return v.onTarget(remedy, v.kubectl("rollout", "resume", v.targetResource()))
	case v.isCustom():
		return advise("Check that the operator for %s runs, watches namespace %s and acts on the replicas field, "+
			"and read its log.",
			v.Target.Kind.Qualified(), v.HPA.Namespace)
	}
	return advise("Check that %s runs its %s controller. %s shows its events.",
		controllerName, v.Target.Kind.Kind, v.mention(v.kubectl("describe", v.targetResource())))
}
