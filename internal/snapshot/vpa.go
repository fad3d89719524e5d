package snapshot

import (
	"cmp"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// VPAGroup is the API group of the VerticalPodAutoscaler.
const VPAGroup = "autoscaling.k8s.io"

// VPA is a VerticalPodAutoscaler.
type VPA struct {
	Key
	Target      Ref
	Mode        string
	Policies    []VPAPolicy
	Owner       Ref
	Delivery    *Delivery
	SpecWritten Stamp
	// Position is set by the file reader alone.
	Position Position
}

// VPAPolicy is one entry of resourcePolicy.containerPolicies.
type VPAPolicy struct {
	Container string `json:"containerName"`
	Mode      string `json:"mode"`
	// Resources is nil for the default, which is CPU and memory.
	Resources *[]string `json:"controlledResources"`
}

// Rewrites reports whether the VPA changes a container's request for a resource.
func (v *VPA) Rewrites(container, resource string) bool {
	var policy VPAPolicy
	for _, p := range v.Policies {
		if p.Container == container || p.Container == "*" && policy.Container != container {
			policy = p
		}
	}
	controlled := policy.Resources == nil || slices.Contains(*policy.Resources, resource)
	return v.Mode != "Off" && policy.Mode != "Off" && controlled
}

type rawVPA struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		TargetRef    autoscalingv2.CrossVersionObjectReference `json:"targetRef"`
		UpdatePolicy struct {
			UpdateMode string `json:"updateMode"`
		} `json:"updatePolicy"`
		ResourcePolicy struct {
			ContainerPolicies []VPAPolicy `json:"containerPolicies"`
		} `json:"resourcePolicy"`
	} `json:"spec"`
}

func trimVPA(in *rawVPA) *VPA {
	ref := in.Spec.TargetRef
	vpa := &VPA{
		Key:      keyOf(&in.Metadata),
		Target:   refTo(ref.APIVersion, ref.Kind, ref.Name),
		Mode:     cmp.Or(in.Spec.UpdatePolicy.UpdateMode, "Recreate"),
		Policies: in.Spec.ResourcePolicy.ContainerPolicies,
		Owner:    ownerOf(&in.Metadata),
		Delivery: deliveryOf(&in.Metadata),
	}
	// The VPA knows these by their kind alone.
	if slices.Contains([]string{"Deployment", "ReplicaSet", "StatefulSet"}, ref.Kind) {
		vpa.Target.Group = "apps"
	}
	vpa.SpecWritten, _ = writeTimes(&in.Metadata)
	return vpa
}

// Source implements Object.
func (*VPA) Source() Source { return VPAs }

// Subject implements Attachment.
func (v *VPA) Subject() Ref { return v.Target }
