// Package admission plays the API server's part: it decodes, validates, converts and applies defaults.
// What is wrong with an autoscaler that a cluster would take is for the checks to say, as it is for a live one.
package admission

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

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
	// At is set for autoscalers and for what makes pods.
	At snapshot.Position
	// Dump means a copy of a live object, as opposed to a manifest.
	Dump bool
	// Newest is the latest moment at which it is known to have changed.
	Newest snapshot.Stamp
	// NamespaceAssumed means that it names none.
	NamespaceAssumed bool
	// Target is what an autoscaler scales, or where a Rollout has its template.
	Target Key
	// Serves is what a supporting object bears on: a namespace, a kind, a claim or a workload.
	Serves Key

	// Errors and Notes are told only if the object bears on an autoscaler.
	Errors, Notes []report.Remark
	// Rejected means that a cluster would refuse it.
	Rejected bool
	// Fragment means that it lacks what any whole object of its kind has, as a patch does.
	Fragment bool
	// UnknownVariable is one that is left in a field that is read, such as ${MAX}.
	UnknownVariable string

	// ReplicasLeftAlone means that whatever delivers a workload does not apply its replica count again.
	ReplicasLeftAlone bool
	// ReplicasIgnoredAt is the Application that leaves the count out of its diff, and still applies it.
	ReplicasIgnoredAt snapshot.Position

	// The rest is each for some kinds only.
	Autoscaler *snapshot.HPAFile
	Limits     []corev1.LimitRangeItem
	// Fields and Locate are set for ConfigMaps and custom kinds.
	Fields map[string]any
	Locate func(path string) snapshot.Position
	// Kept is the whole object, if its origin asks for that.
	Kept *unstructured.Unstructured

	trimmed    snapshot.Object // goes into a store as it is
	workload   *workload
	claims     []Key // that a workload mounts
	definition *definition
	sample     *metricsv1beta1.PodMetrics
	digest     [sha256.Size]byte // equal for workloads and autoscalers that say the same
}

// Scales reports whether it is an autoscaler.
func (o *Object) Scales() bool { return o.Autoscaler != nil }

// IsWorkload takes in the custom objects that only might make pods.
func (o *Object) IsWorkload() bool { return o.workload != nil }

// MakesPods leaves out the custom objects that only might.
func (o *Object) MakesPods() bool { return o.IsWorkload() && (o.At.Line > 0 || o.Target.Name != "") }

// DiffersFrom reports whether two definitions of a workload, or of an autoscaler, have different specs.
func (o *Object) DiffersFrom(other *Object) bool {
	alike := o.MakesPods() && other.MakesPods() || o.Scales() && other.Scales()
	return alike && o.digest != other.digest
}

func digestOf(spec any) [sha256.Size]byte {
	text, _ := json.Marshal(spec) // it came from JSON
	return sha256.Sum256(text)
}

// Delivers reports whether it tells Flux or Argo CD to apply something.
func (o *Object) Delivers() bool {
	return !o.Dump && o.Fields != nil && isDeliverer(o.Ref.Group, o.Ref.Kind)
}

// MisspeltDeliverer returns the kind of Flux's or Argo CD's for which the object's own is a slip, or "".
func (o *Object) MisspeltDeliverer() string {
	if isDeliverer(o.Ref.Group, o.Ref.Kind) {
		return ""
	}
	return Nearest(norm.NFKC.String(o.Ref.Kind), deliverers[o.Ref.Group])
}

// deliverers has the kinds of each API group.
var deliverers = map[string][]string{
	"kustomize.toolkit.fluxcd.io": {"Kustomization"},
	"helm.toolkit.fluxcd.io":      {"HelmRelease"},
	"argoproj.io":                 {"Application", "ApplicationSet"},
}

func isDeliverer(group, kind string) bool { return slices.Contains(deliverers[group], kind) }
