package snapshot

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Event is a Warning event. It explains a failure that a status shows, and never proves one.
type Event struct {
	Key
	// About has no group, which events often leave out.
	About           Ref
	AboutUID        string
	Reason, Message string
	First, Last     Stamp
}

// trimEvent drops every event that no check reads.
func trimEvent(in *corev1.Event) *Event {
	about := in.InvolvedObject
	wanted := about.Kind == "HorizontalPodAutoscaler" || about.Kind == "ScaledObject" || in.Reason == "FailedCreate"
	if in.Type != corev1.EventTypeWarning || !wanted {
		return nil
	}
	event := &Event{
		Key: keyOf(&in.ObjectMeta), About: refTo("", about.Kind, about.Name), AboutUID: string(about.UID),
		Reason: intern(in.Reason), Message: clip(in.Message),
	}
	observed := stampOf(&metav1.Time{Time: in.EventTime.Time})
	event.First = cmp.Or(stampOf(&in.FirstTimestamp), observed, stampOf(&in.CreationTimestamp))
	event.Last = max(event.First, stampOf(&in.LastTimestamp))
	if in.Series != nil {
		event.Last = max(event.Last, stampOf(&metav1.Time{Time: in.Series.LastObservedTime.Time}))
	}
	return event
}

// Source implements Object.
func (*Event) Source() Source { return Events }
