package admission

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Key is how one object names another. It has no API group: a wrong one still tells what belongs together.
type Key struct{ Namespace, Kind, Name string }

func keyOf(namespace, kind, name string) Key { return Key{namespace, strings.ToLower(kind), name} }

// Object is what is kept of one, sound or not.
type Object struct {
	Key
	Ref    snapshot.Ref
	Source *source.Source
	At     report.Position
	Dump   bool
	Newest snapshot.Stamp // the latest moment at which it is known to have changed
	Target Key            // what an autoscaler scales, or where a Rollout has its template
	Serves Key            // what a supporting object bears on: a namespace, a kind, a claim or a workload
	claims []Key          // that a workload mounts

	// The errors and notes are told only if the object bears on an autoscaler.
	Errors, Notes []report.Remark
	// A fragment lacks what any whole object of its kind has, as a patch does.
	Rejected, Fragment bool

	// trimmed goes into a store as it is. The rest is each for some kinds only.
	trimmed    snapshot.Object
	Autoscaler *snapshot.HPAFile
	workload   *workload
	Limits     []corev1.LimitRangeItem
	definition *definition
	sample     *metricsv1beta1.PodMetrics
}

func (o *Object) Scales() bool { return o.Autoscaler != nil }

// MakesPods leaves out the custom objects that only might.
func (o *Object) MakesPods() bool { return o.workload != nil && (o.At.Line > 0 || o.Target.Name != "") }

func (o *Object) DiffersFrom(other *Object) bool {
	return o.MakesPods() && other.MakesPods() && o.workload.digest != other.workload.digest
}

func MayScale(text []byte) bool {
	return document.Contains(text, "scaleTargetRef") || document.Contains(text, hpaKind) || document.Contains(text, "ScaledObject")
}

// IsWorkload takes in the custom objects that only might make pods.
func (o *Object) IsWorkload() bool { return o.workload != nil }
