// Package snapshot holds Kubernetes objects, trimmed to what checks need, and
// the Evidence for one HPA. Everything here is immutable once it is made.
package snapshot

import (
	"cmp"
	"math"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Object is a trimmed object, or the answer to a probe.
type Object interface {
	// Source is where the object comes from, or 0 for a workload of a custom kind.
	Source() Source
}

// Attachment is an object that needs no index of its own: it joins the evidence of whatever it is about.
type Attachment interface {
	Object
	ObjectKey() Key
	// Subject is what it is about, or zero for its whole namespace.
	Subject() Ref
}

// Key names an object within its kind.
type Key struct{ Namespace, Name string }

func (k Key) String() string { return k.Namespace + "/" + k.Name }

// ObjectKey returns the key of the object that embeds it.
func (k Key) ObjectKey() Key { return k }

func keyOf(meta *metav1.ObjectMeta) Key { return Key{intern(meta.Namespace), meta.Name} }

// Position is a place in a file. It is zero for live objects.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Overlay is the folder of the kustomization whose build holds the object.
	Overlay string `json:"overlay,omitempty"`
	// Template is the chart's file that Helm rendered the object from.
	Template string `json:"template,omitempty"`
	// Release names what delivers the object. After a comma it may say where that is defined.
	Release string `json:"release,omitempty"`
}

// Ref names an object within its namespace.
type Ref struct{ Group, Kind, Name string }

func (r Ref) String() string { return r.Kind + " " + r.Name }

// Compare orders references by name first.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Name, other.Name), cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Group, other.Group))
}

// IsBuiltin reports whether the object is of one of the four kinds that Kubernetes itself scales.
func (r Ref) IsBuiltin() bool { return Kind{Group: r.Group, Kind: r.Kind}.IsBuiltin() }

// Canonical is the form under which a reference is indexed: a kind also maps in lower case.
func (r Ref) Canonical() Ref { return Ref{r.Group, lowerKind(r.Kind), r.Name} }

func lowerKind(kind string) string {
	switch kind { // spares an allocation on the hot path
	case "Deployment":
		return "deployment"
	case "ReplicaSet":
		return "replicaset"
	}
	return strings.ToLower(kind)
}

func refTo(apiVersion, kind, name string) Ref {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	if !hasGroup {
		group = ""
	}
	return Ref{intern(group), intern(kind), intern(name)}
}

// controllerOf returns the object's controller, else its first owner, else nil.
func controllerOf(meta *metav1.ObjectMeta) *metav1.OwnerReference {
	if len(meta.OwnerReferences) == 0 {
		return nil
	}
	return cmp.Or(metav1.GetControllerOfNoCopy(meta), &meta.OwnerReferences[0])
}

func ownerOf(meta *metav1.ObjectMeta) Ref {
	owner := controllerOf(meta)
	if owner == nil {
		return Ref{}
	}
	return refTo(owner.APIVersion, owner.Kind, owner.Name)
}

// Stamp is a time in Unix seconds, a sixth of a time.Time's size. Zero is unknown.
type Stamp uint32

// StampAt returns the stamp that is nearest to a time.
func StampAt(t time.Time) Stamp { return Stamp(max(0, min(t.Unix(), math.MaxUint32))) }

func stampOf(t *metav1.Time) Stamp {
	if t == nil {
		return 0
	}
	return StampAt(t.Time)
}

// Time converts the stamp; unknown becomes the zero time.
func (s Stamp) Time() time.Time {
	if s == 0 {
		return time.Time{}
	}
	return time.Unix(int64(s), 0)
}
