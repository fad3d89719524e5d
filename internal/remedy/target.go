package remedy

import (
	"fmt"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// Retarget points the HPA at another workload. That hands it the workload's count at
// once, so there is a command only for a sure match whose count is within the bounds.
func (p *Planner) Retarget(other snapshot.Other, sure bool) Fix {
	ref := describeReference(other)
	replicas := other.Replicas
	switch {
	case !sure:
		return p.OnHPA(Advise("If that is the workload meant, set %s. Otherwise create %s, or delete this autoscaler.",
			ref, p.TargetName()))
	case p.IsManifest():
	case !replicas.Known:
		return p.OnHPA(Advise("Check that %d to %d replicas suit %s, then set %s.",
			p.HPA.Min, p.HPA.Max, other.Ref(), ref))
	case replicas.Value < p.HPA.Min || replicas.Value > p.HPA.Max:
		return p.OnHPA(Advise("%s has %s, outside the bounds of %d to %d. Review those first, then set %s.",
			other.Ref(), prose.Count(replicas.Value, "replica"), p.HPA.Min, p.HPA.Max, ref))
	}
	return p.setTarget(Advise("Set %s.", ref), other.Kind, other.Name)
}

func describeReference(other snapshot.Other) string {
	return fmt.Sprintf("scaleTargetRef to apiVersion %s, kind %s, name %s",
		other.Kind.APIVersion(), other.Kind.Kind, other.Name)
}

// MoveToTarget is for an autoscaler whose target has namesakes in other namespaces.
// It has no command, as no object's namespace can be patched.
func (p *Planner) MoveToTarget(namespaces []string) Fix {
	meant, where := "that is", "namespace "+namespaces[0]
	if len(namespaces) > 1 {
		meant, where = "one of those is", "its namespace"
	}
	return p.OnHPA(Advise("An autoscaler reaches only its own namespace. If %s the workload meant, "+
		"move the autoscaler to %s: give both the same metadata.namespace in their chart or manifests.",
		meant, where))
}
