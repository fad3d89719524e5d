package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Claim is a PersistentVolumeClaim that only one pod, or one node, can have. No other is kept.
type Claim struct {
	Key
	Mode corev1.PersistentVolumeAccessMode
}

// ClaimRef names a claim as an attachment's subject.
func ClaimRef(name string) Ref { return Ref{Kind: "PersistentVolumeClaim", Name: name} }

// Source implements Object.
func (*Claim) Source() Source { return Claims }

// Subject implements Attachment.
func (c *Claim) Subject() Ref { return ClaimRef(c.Name) }

func trimClaim(in *corev1.PersistentVolumeClaim) *Claim {
	// The volume that was bound may allow more than the claim asked for.
	modes := slices.Concat(in.Spec.AccessModes, in.Status.AccessModes)
	switch {
	case slices.Contains(in.Spec.AccessModes, corev1.ReadWriteOncePod):
		return &Claim{keyOf(&in.ObjectMeta), corev1.ReadWriteOncePod}
	case len(modes) == 0 || slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany):
		return nil
	}
	return &Claim{keyOf(&in.ObjectMeta), corev1.ReadWriteOnce}
}

// Mounts holds the claims that every pod of a workload mounts.
type Mounts struct {
	Claims []string
	// OneNode means that the template keeps all pods on one node.
	OneNode bool
}

// mountsOf returns nil for a template that names no claim.
func mountsOf(spec *corev1.PodSpec) *Mounts {
	var claims []string
	for i := range spec.Volumes {
		if claim := spec.Volumes[i].PersistentVolumeClaim; claim != nil {
			claims = append(claims, claim.ClaimName)
		}
	}
	if claims == nil {
		return nil
	}
	return &Mounts{Claims: claims, OneNode: staysOnOneNode(spec)}
}

func staysOnOneNode(spec *corev1.PodSpec) bool {
	if spec.NodeName != "" || spec.NodeSelector[corev1.LabelHostname] != "" {
		return true
	}
	if spec.Affinity == nil || spec.Affinity.PodAffinity == nil {
		return false
	}
	required := spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	return slices.ContainsFunc(required, func(term corev1.PodAffinityTerm) bool {
		return term.TopologyKey == corev1.LabelHostname
	})
}
