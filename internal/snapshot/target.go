package snapshot

import (
	"slices"
	"time"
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
	// Makers are the workloads that create the target's pods, the target among them.
	Makers []*Workload
	// Others lists, for a target that is not there, the workloads that are.
	Others []Other
	// ScalableKinds lists, for a kind that is not served, those that are and can scale.
	ScalableKinds []Kind
}

// Other is a workload that a broken reference may have meant.
type Other struct {
	Kind Kind
	Name string
	// Taken means that another HPA names it.
	Taken bool
}

// resolve follows an HPA's reference as far as the scale.
func (c *Cluster) resolve(ns *namespace, a *autoscaler) Target {
	ref := a.hpa.Target
	kind, served := c.kinds.Find(ref.Group, ref.Kind)
	target := Target{Kind: kind, Workload: ns.workloads[ref.id()]}
	switch read := a.scaleRead; {
	case !served:
		if c.kinds.SurelyLacks(ref.Group) && (c.Offline || c.unread[""]&Discovery == 0) {
			target.State = TargetKindUnknown
		}
	case !kind.Scalable || kind.ClusterScoped:
		target.State = TargetNotScalable
	case c.watches(ns, kind) && target.Workload == nil:
		target.State = TargetAbsent
	case c.watches(ns, kind) && target.Workload.Scale != nil:
		target.State, target.Scale = TargetReadable, *target.Workload.Scale
	case read != nil:
		states := [...]TargetState{ScaleAnswered: TargetReadable, ScaleAbsent: TargetAbsent, ScaleReplicasUnset: TargetReplicasUnset}
		target.State, target.Scale, target.ReadAt, target.Message = states[read.Outcome], read.Scale, read.At, read.Message
	case c.Offline && target.Workload == nil:
		target.State = TargetAbsent
	}
	return target
}

// others lists the top-level workloads of a namespace.
func (c *Cluster) others(ns *namespace) []Other {
	if ns.others != nil {
		return ns.others
	}
	others := []Other{}
	add := func(ref Ref) {
		if kind, ok := c.kinds.Find(ref.Group, ref.Kind); ok && kind.Kind != "Service" {
			others = append(others, Other{Kind: kind, Name: ref.Name, Taken: len(ns.byTarget[ref.id()]) > 0})
		}
	}
	// An owner may be of a kind that is not watched, such as a DaemonSet or a Rollout.
	unwatched := map[Ref]bool{}
	addOwner := func(owner Ref) {
		if owner != (Ref{}) && workloadSource(Kind{Group: owner.Group, Kind: owner.Kind}) == 0 && ns.workloads[owner.id()] == nil && !unwatched[owner] {
			unwatched[owner] = true
			add(owner)
		}
	}
	for _, w := range ns.workloads {
		if addOwner(w.Owner); w.Kind != "ReplicaSet" || w.Owner == (Ref{}) {
			add(w.Ref)
		}
	}
	for _, pods := range ns.pods.groups {
		if pods[0].Live() {
			addOwner(pods[0].Owner)
		}
	}
	slices.SortFunc(others, func(a, b Other) int {
		return Ref{a.Kind.Group, a.Kind.Kind, a.Name}.Compare(Ref{b.Kind.Group, b.Kind.Kind, b.Name})
	})
	ns.others = others
	return others
}
