package snapshot

import (
	"math/bits"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hpa-doctor/internal/reason"
)

// Source is a set of the things that hpa-doctor reads.
type Source uint32

// The sources. Each has its row below, in this order.
const (
	HPAs Source = 1 << iota
	Pods
	Deployments
	ReplicaSets
	StatefulSets
	ReplicationControllers
	Namespaces
	Events
	Quotas
	APIServices
	ScaledObjects
	VPAs
	Claims
	PodSamples
	Discovery
	// TargetScale stands for whichever source tells one HPA's scale.
	TargetScale
)

// Need says how hpa-doctor does without a resource.
type Need uint8

// The needs.
const (
	// Required is down whenever it cannot be read.
	Required Need = iota
	// Addon is watched for as long as its CRD exists, at the version that discovery prefers.
	Addon
	// Optional may be forbidden, which is no fault: an install that was upgraded may lack its RBAC rule.
	Optional
	// Probed cannot be watched.
	Probed
)

// Resource declares one source. The watches, the source names, Trim and the recorder all derive from it.
type Resource struct {
	Source Source
	Kind   Kind
	Need   Need
	// Slices are watched in place of the whole resource, if there are any.
	Slices []Slice
	// Stages are those whose checks read it.
	Stages []reason.Stage
	// Always means that every HPA's diagnosis is incomplete without it.
	Always bool
	Trim   TrimFunc
}

// Slice is the part of a resource that a field selector picks.
type Slice struct {
	Fields string
	// With is the add-on without which the slice is not watched, or 0.
	With Source
}

// Without its target, an HPA's pods and its count are unknown too.
var targetStages = []reason.Stage{reason.Target, reason.Pods, reason.Decision, reason.NewPods}

var resources = [...]Resource{
	{
		Source: HPAs, Trim: trimming(TrimHPA), Always: true, Stages: reason.Chain(),
		Kind: namespaced("autoscaling", "v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
	},
	{
		Source: Pods, Trim: trimming(TrimPod), Always: true, Stages: []reason.Stage{reason.Pods, reason.NewPods},
		Kind: namespaced("", "v1", "Pod", "pods"),
	},
	{
		Source: Deployments, Trim: trimming(trimDeployment), Stages: targetStages,
		Kind: scalable("apps", "Deployment", "deployments"),
	},
	{
		Source: ReplicaSets, Trim: trimming(trimReplicaSet), Stages: []reason.Stage{reason.Pods, reason.NewPods},
		Kind: scalable("apps", "ReplicaSet", "replicasets"),
	},
	{
		Source: StatefulSets, Trim: trimming(trimStatefulSet), Stages: targetStages,
		Kind: scalable("apps", "StatefulSet", "statefulsets"),
	},
	{
		Source: ReplicationControllers, Trim: trimming(trimReplicationController), Stages: targetStages,
		Kind: scalable("", "ReplicationController", "replicationcontrollers"),
	},
	{
		Source: Namespaces, Trim: trimming(trimNamespace),
		Kind: clusterScoped("", "Namespace", "namespaces"),
	},
	{
		Source: Events, Trim: trimming(trimEvent), Always: true, Stages: []reason.Stage{reason.Metrics, reason.NewPods},
		Kind: namespaced("", "v1", "Event", "events"),
		// A field selector has no "or", and all events would be far too many.
		Slices: []Slice{
			{Fields: "involvedObject.kind=HorizontalPodAutoscaler"}, // its failures, and its rescales
			{Fields: "type=Warning,reason=FailedCreate,involvedObject.kind!=HorizontalPodAutoscaler"},
			{Fields: "type=Warning,involvedObject.kind=ScaledObject", With: ScaledObjects},
		},
	},
	{
		Source: Quotas, Trim: trimming(trimQuota), Always: true, Stages: []reason.Stage{reason.NewPods},
		Kind: namespaced("", "v1", "ResourceQuota", "resourcequotas"),
	},
	{
		Source: APIServices, Trim: trimming(trimAPIService), Stages: []reason.Stage{reason.Metrics},
		Kind: clusterScoped("apiregistration.k8s.io", "APIService", "apiservices"),
	},
	{
		Source: ScaledObjects, Need: Addon, Trim: trimming(trimScaledObject), Stages: []reason.Stage{reason.Metrics},
		Kind: namespaced(KEDAGroup, "v1alpha1", "ScaledObject", "scaledobjects"),
	},
	{
		Source: VPAs, Need: Addon, Trim: trimming(trimVPA), Always: true, Stages: []reason.Stage{reason.Decision},
		Kind: namespaced(VPAGroup, "v1", "VerticalPodAutoscaler", "verticalpodautoscalers"),
	},
	{
		Source: Claims, Need: Optional, Trim: trimming(trimClaim), Stages: []reason.Stage{reason.NewPods},
		Kind: namespaced("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims"),
	},
	{
		Source: PodSamples, Need: Probed, Stages: []reason.Stage{reason.Controller, reason.Metrics},
		Kind: namespaced("metrics.k8s.io", "v1beta1", "PodMetrics", "pods"),
	},
	{Source: Discovery, Need: Probed, Stages: targetStages, Kind: Kind{Resource: "discovery"}},
	{Source: TargetScale, Need: Probed, Stages: targetStages, Kind: Kind{Resource: "scale"}},
}

func namespaced(group, version, kind, resource string) Kind {
	return Kind{Group: group, Version: version, Kind: kind, Resource: resource}
}

func scalable(group, kind, resource string) Kind {
	return Kind{Group: group, Version: "v1", Kind: kind, Resource: resource, Scalable: true}
}

func clusterScoped(group, kind, resource string) Kind {
	return Kind{Group: group, Version: "v1", Kind: kind, Resource: resource, ClusterScoped: true}
}

// Resources lists the resources that are watched.
func Resources() []Resource {
	return slices.DeleteFunc(slices.Clone(resources[:]), func(r Resource) bool { return r.Need == Probed })
}

// Resource returns the row of a single source.
func (s Source) Resource() *Resource { return &resources[bits.TrailingZeros32(uint32(s))] }

// Name returns the resource.group of a single source.
func (s Source) Name() string { return s.Resource().Kind.Qualified() }

// Names returns the name of each source in the set.
func (s Source) Names() []string {
	var names []string
	for ; s != 0; s &= s - 1 {
		names = append(names, s.Name())
	}
	return names
}

// StagesNeeding returns the stages whose checks read a source. A name that has no row is a custom target's kind.
func StagesNeeding(source string) []reason.Stage {
	for i := range resources {
		if resources[i].Kind.Qualified() == source {
			return resources[i].Stages
		}
	}
	return targetStages
}

// AlwaysUsed returns the sources that every HPA's diagnosis reads.
func AlwaysUsed() Source {
	var used Source
	for i := range resources {
		if resources[i].Always {
			used |= resources[i].Source
		}
	}
	return used
}

var workloadSources = func() map[schema.GroupKind]Source {
	sources := map[schema.GroupKind]Source{}
	for _, r := range resources {
		if r.Kind.Scalable {
			sources[schema.GroupKind{Group: r.Kind.Group, Kind: r.Kind.Kind}] = r.Source
		}
	}
	return sources
}()
