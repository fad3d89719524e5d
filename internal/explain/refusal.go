package explain

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/times"
)

// Refusal is the API server's last word on creating a pod.
type Refusal struct {
	Message string
	Since   time.Time
}

// ByQuota reports whether a quota is full, or demands what the pod leaves out.
func (r Refusal) ByQuota() bool {
	return FullQuota.MatchString(r.Message) || DemandingQuota.MatchString(r.Message)
}

// Cause quotes the message, less its start, which names a new pod at each try.
func (r Refusal) Cause() string {
	_, cause, _ := strings.Cut(r.Message, "forbidden: ")
	return prose.Quoted(cmp.Or(cause, r.Message))
}

// LongestBackoff is a little more than a controller waits between two tries.
const LongestBackoff = 20 * time.Minute

// Refusal returns why the target's pods are not created, if something says so.
func (v *View) Refusal() (found Refusal, ok bool) {
	for _, w := range v.Target.Makers {
		if failure := w.CreateFailure; failure != nil && (!ok || failure.Changed.Time().Before(found.Since)) {
			found, ok = Refusal{failure.Message, failure.Changed.Time()}, true
		}
	}
	if len(v.CreateEvents) == 0 {
		return found, ok
	}
	event := v.CreateEvents[0]
	if ok {
		// The condition keeps its first message, whatever refuses the pods now.
		if !event.Last.Time().Before(found.Since) {
			found.Message = event.Message
		}
		return found, true
	}
	// Other kinds have only the event, which counts if no pod has come since and its cause may still be there.
	if event.About.Kind == "ReplicaSet" || event.About.Kind == "ReplicationController" ||
		event.Last.Time().Before(v.LastProgress()) || v.Now.Sub(event.Last.Time()) > LongestBackoff {
		return found, false
	}
	name := prose.Extract(FullQuota, event.Message)
	if name != "" && (v.QuotaHasRoom(name, event.Message) || v.QuotaIsAbsent(name)) && event.Last < v.Status.LastScale {
		return found, false
	}
	return Refusal{event.Message, times.Latest(event.First.Time(), v.LastProgress())}, true
}

// These find, in a refusal's message, the name of what refused.
var (
	FullQuota      = regexp.MustCompile(`exceeded quota: ([^,\s]+)`)
	DemandingQuota = regexp.MustCompile(`failed quota: ([^:\s]+)`)
	AdmissionRule  = regexp.MustCompile(`ValidatingAdmissionPolicy '([^']+)'|webhook "([^"]+)"|(PodSecurity)` +
		`|serviceaccount "([^"]+)" not found|User "([^"]+)" cannot`)
)
