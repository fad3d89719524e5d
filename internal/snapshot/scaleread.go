package snapshot

import (
	"strings"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// ScaleOutcome is how a read of a scale subresource ended.
type ScaleOutcome uint8

// The outcomes. ScaleUnread says nothing about the target: the read itself was forbidden or failed.
const (
	ScaleUnread ScaleOutcome = iota
	ScaleAnswered
	ScaleAbsent
	ScaleReplicasUnset
)

// ScaleRead is the last read of the scale of a target that is not watched.
type ScaleRead struct {
	Namespace string
	Target    Ref
	// At is zero for a scale that the file reader derived.
	At      time.Time
	Outcome ScaleOutcome
	Scale   Scale
	// Message is the server's error, which for ScaleReplicasUnset quotes the field's path.
	Message string
}

// TrimScale makes sense of the server's answer to a read of a scale subresource.
func TrimScale(namespace string, target Ref, at time.Time, scale *autoscalingv1.Scale, err error) *ScaleRead {
	read := &ScaleRead{Namespace: namespace, Target: target, At: at}
	switch {
	case err == nil:
		read.Outcome = ScaleAnswered
		read.Scale = Scale{Spec: scale.Spec.Replicas, Status: scale.Status.Replicas, Selector: scale.Status.Selector}
	case apierrors.IsNotFound(err) && strings.Contains(err.Error(), `" not found`): // a bare 404 is about the kind
		read.Outcome = ScaleAbsent
	case strings.Contains(err.Error(), "spec replicas field"):
		read.Outcome, read.Message = ScaleReplicasUnset, clip(err.Error())
	}
	return read
}

// Source implements Object.
func (*ScaleRead) Source() Source { return TargetScale }
