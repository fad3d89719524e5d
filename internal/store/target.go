package store

import (
	"slices"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/snapshot"
)

var stateAfter = [...]snapshot.TargetState{
	snapshot.ScaleAnswered:      snapshot.TargetReadable,
	snapshot.ScaleAbsent:        snapshot.TargetAbsent,
	snapshot.ScaleReplicasUnset: snapshot.TargetReplicasUnset,
}

// resolve follows an HPA's reference as far as the scale.
func (c *Cluster) resolve(ns *namespace, a *autoscaler) snapshot.Target {
	ref := a.hpa.Target
	kind, served := c.kinds.Find(ref.Group, ref.Kind)
	target := snapshot.Target{Kind: kind, Workload: ns.workloads[ref.Canonical()]}
	if w := target.Workload; w != nil && w.Owner != (snapshot.Ref{}) {
		target.OwnerKind, _ = c.kinds.Find(w.Owner.Group, w.Owner.Kind)
	}
	switch read := a.scaleRead; {
	case !served:
		if c.kinds.SurelyLacks(ref.Group) && (c.Offline || c.unread[""]&snapshot.Discovery == 0) {
			target.State = snapshot.TargetKindUnknown
		}
	case !kind.Scalable || kind.ClusterScoped:
		target.State = snapshot.TargetNotScalable
	case c.watches(ns, kind) && target.Workload == nil:
		target.State = snapshot.TargetAbsent
	case c.watches(ns, kind) && target.Workload.Scale != nil:
		target.State, target.Scale = snapshot.TargetReadable, *target.Workload.Scale
	case read != nil:
		target.State, target.Scale = stateAfter[read.Outcome], read.Scale
		target.ReadAt, target.Message = read.At, read.Message
	case c.Offline && target.Workload == nil:
		target.State = snapshot.TargetAbsent
	}
	return target
}

// others lists the top-level workloads of a namespace.
func (c *Cluster) others(ns *namespace) []snapshot.Other {
	if ns.others != nil {
		return ns.others
	}
	others := []snapshot.Other{}
	add := func(ref snapshot.Ref) {
		kind, served := c.kinds.Find(ref.Group, ref.Kind)
		if !served || kind.Kind == "Service" {
			return
		}
		other := snapshot.Other{Kind: kind, Name: ref.Name, Taken: len(ns.byTarget[ref.Canonical()]) > 0}
		if w := ns.workloads[ref.Canonical()]; w != nil && w.Scale != nil {
			other.Replicas = optional.Some(w.Scale.Spec)
		}
		others = append(others, other)
	}
	// An owner may be of a kind that is not watched, such as a DaemonSet or a Rollout.
	unwatched := map[snapshot.Ref]bool{}
	addOwner := func(owner snapshot.Ref) {
		listed := unwatched[owner] || ns.workloads[owner.Canonical()] != nil
		if owner != (snapshot.Ref{}) && !owner.IsBuiltin() && !listed {
			unwatched[owner] = true
			add(owner)
		}
	}
	for _, w := range ns.workloads {
		addOwner(w.Owner)
		if w.Kind != "ReplicaSet" || w.Owner == (snapshot.Ref{}) {
			add(w.Ref)
		}
	}
	for _, pods := range ns.pods.groups {
		if pods[0].Live() {
			addOwner(pods[0].Owner)
		}
	}
	slices.SortFunc(others, func(a, b snapshot.Other) int {
		return a.Ref().Compare(b.Ref())
	})
	ns.others, ns.nameIndex = others, nil
	return others
}
