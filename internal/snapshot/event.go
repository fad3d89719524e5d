package snapshot

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Event is a Warning event, or an HPA's record of a rescale. Events outlast a repair, and thin out during a fault.
type Event struct {
	Key
	// About has no group, which events often leave out.
	About           Ref
	AboutUID        string
	Reason, Message string
	First, Last     Stamp
	// Count is how often it has happened.
	Count int32
	// OpenSeries means that its source counts repeats, and reports them only every half hour.
	OpenSeries bool
}

// SuccessfulRescale is the reason of the event that the controller writes for each step.
const SuccessfulRescale = "SuccessfulRescale"

// RescaleEvent is what such an event says.
type RescaleEvent struct {
	Size int32
	Up   bool
	// Why is in the controller's words.
	Why string
}

var rescaleMessage = regexp.MustCompile(`^New size: (\d{1,9}); reason: (.*)$`)

// Rescale reads a SuccessfulRescale event. It fails for one that merges several messages.
func (e *Event) Rescale() (RescaleEvent, bool) {
	parts := rescaleMessage.FindStringSubmatch(e.Message)
	if parts == nil {
		return RescaleEvent{}, false
	}
	size, _ := strconv.ParseInt(parts[1], 10, 32) // nine digits always fit
	why := parts[2]
	up := strings.Contains(why, "above target") || strings.Contains(why, "below Spec.MinReplicas")
	return RescaleEvent{Size: int32(size), Up: up, Why: why}, true
}

// trimEvent drops every event that no check reads.
func trimEvent(in *corev1.Event) *Event {
	about := in.InvolvedObject
	aboutHPA := about.Kind == "HorizontalPodAutoscaler"
	mayExplain := aboutHPA || about.Kind == "ScaledObject" || in.Reason == "FailedCreate"
	warns := in.Type == corev1.EventTypeWarning && mayExplain
	rescales := aboutHPA && in.Reason == SuccessfulRescale
	if !warns && !rescales {
		return nil
	}
	event := &Event{
		Key: keyOf(&in.ObjectMeta), About: refTo("", about.Kind, about.Name), AboutUID: string(about.UID),
		Reason: intern(in.Reason), Message: clip(in.Message), Count: max(1, in.Count),
	}
	observed := stampOf(&metav1.Time{Time: in.EventTime.Time})
	event.First = cmp.Or(stampOf(&in.FirstTimestamp), observed, stampOf(&in.CreationTimestamp))
	event.Last = max(event.First, stampOf(&in.LastTimestamp))
	if in.Series != nil {
		event.Last = max(event.Last, stampOf(&metav1.Time{Time: in.Series.LastObservedTime.Time}))
		event.Count, event.OpenSeries = max(event.Count, in.Series.Count), isOpenSeries(in, event.Last)
	}
	return event
}

// isOpenSeries goes by how a series is written: at its second event, every half hour, and six minutes after its last.
// A series of two may as well have ended, since that last write would change nothing.
func isOpenSeries(in *corev1.Event, last Stamp) bool {
	written, _ := writeTimes(&in.ObjectMeta)
	return in.Series.Count > 2 && written.Time().Sub(last.Time()) < 5*time.Minute
}

// Source implements Object.
func (*Event) Source() Source { return Events }
