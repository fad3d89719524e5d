package snapshot

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"hpa-doctor/internal/optional"
)

// TargetState is what is known of an HPA's target.
type TargetState uint8

// The states, in the order in which the controller meets them.
const (
	// TargetUnread means that hpa-doctor could not tell, which is neither a fault nor health.
	TargetUnread TargetState = iota
	TargetKindUnknown
	TargetNotScalable
	TargetAbsent
	TargetReplicasUnset
	TargetReadable
)

// Target is what an HPA's scaleTargetRef leads to.
type Target struct {
	State TargetState
	// Kind is zero unless it is served.
	Kind Kind
	// Scale is zero unless the state is TargetReadable.
	Scale Scale
	// Selects means that the scale has a selector that parses.
	Selects bool
	// ReadAt is when the scale was probed. It is zero for a watched target, which is always current.
	ReadAt time.Time
	// Message is the server's error for TargetReplicasUnset.
	Message string
	// Workload is the object itself. It is nil for a custom kind that may not be listed.
	Workload *Workload
	// OwnerKind is the kind of the workload's owner. It is zero unless it is served.
	OwnerKind Kind
	// Makers are the workloads that create the target's pods, the target among them.
	Makers []*Workload
	// Abandoned means that Flagger or Argo Rollouts took it to zero, and what served in its place is known to be gone.
	Abandoned bool
	// Others lists the namespace's workloads by name, for a target that is not there or has several HPAs.
	Others []Other
	// Candidates are, for a target that is not there, the workloads that have its name, the HPA's, or one near it.
	Candidates []Other
	// NamesakesIn lists a few other namespaces in which a workload of its kind and name has no HPA.
	NamesakesIn []string
	// ScalableKinds lists, for a kind that is not served, those that are and can scale.
	ScalableKinds []Kind
}

// Other is a workload that a broken reference may have meant.
type Other struct {
	Kind Kind
	Name string
	// Replicas is its replica count, where that is watched.
	Replicas optional.Value[int32]
	// Taken means that another HPA names it.
	Taken bool
}

// Ref names the workload.
func (o Other) Ref() Ref { return Ref{o.Kind.Group, o.Kind.Kind, o.Name} }

// Mounts returns the claims that all the target's pods mount.
func (t *Target) Mounts() Mounts {
	source := t.Workload
	// A custom kind's template shows only in the one workload that it makes.
	if source == nil || source.Template == nil {
		made := slices.DeleteFunc(slices.Clone(t.Makers), func(w *Workload) bool { return w == t.Workload })
		if len(made) != 1 {
			return Mounts{}
		}
		source = made[0]
	}
	return ptr.Deref(source.Mounts, Mounts{})
}
