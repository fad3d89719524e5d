package snapshot

import (
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

// ReadScale makes sense of the server's answer to a read of a scale subresource.
func ReadScale(namespace string, target Ref, at time.Time, scale *unstructured.Unstructured, err error) *ScaleRead {
	read := &ScaleRead{Namespace: namespace, Target: target, At: at}
	switch {
	case err == nil:
		spec, _, _ := unstructured.NestedInt64(scale.Object, "spec", "replicas") // zero is left out
		status, _, _ := unstructured.NestedInt64(scale.Object, "status", "replicas")
		selector, _, _ := unstructured.NestedString(scale.Object, "status", "selector")
		read.Outcome, read.Scale = ScaleAnswered, Scale{int32(spec), int32(status), selector}
	case apierrors.IsNotFound(err) && strings.Contains(err.Error(), `" not found`): // a bare 404 is about the kind
		read.Outcome = ScaleAbsent
	case strings.Contains(err.Error(), "spec replicas field"):
		read.Outcome, read.Message = ScaleReplicasUnset, clip(err.Error())
	}
	return read
}

// Source implements Object.
func (*ScaleRead) Source() Source { return TargetScale }
