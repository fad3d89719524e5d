package snapshot

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Scale is what a scale subresource answers.
type Scale struct {
	Spec, Status int32
	Selector     string
}

// SelectorUnknown stands for a selector that an operator will publish and a manifest cannot show.
const SelectorUnknown = "(unknown)"

// DefaultSurge is the maxSurge of a Deployment, and of an Argo Rollout, that sets none.
var DefaultSurge = intstr.FromString("25%")

// Workload is an object that an HPA may name or that owns pods.
type Workload struct {
	Namespace string
	Ref
	Owner    Ref
	Delivery *Delivery
	// Scale is set for the built-in scalable kinds. Others have a ScaleRead.
	Scale *Scale
	// Template lists the containers of the pod template. A ReplicaSet with an owner has none.
	Template []Container
	// Mounts is nil when the template names no claim.
	Mounts *Mounts
	// Writers names who, other than the HPA controller, owns the replica count.
	Writers []string
	// CreateFailure is the ReplicaFailure condition, while it is true.
	CreateFailure *Condition
	// Written is when its spec or status last changed, as far as managedFields tell.
	Created, Written Stamp
	// Ready is status.readyReplicas, for when the pods themselves cannot be read.
	Ready  int32
	Paused bool
	// OneByOne means that the next pod is created only once the last is ready.
	OneByOne bool
	// KeepsOldPods means that a change of the template leaves running pods as they are.
	KeepsOldPods bool
	// Recreates means that a change of the template stops every pod before a new one starts.
	Recreates bool
	// MaxSurge is how many extra pods a Deployment runs during a rolling update. It is nil for the default.
	MaxSurge *intstr.IntOrString
	// Retries is the value of RetryAnnotation.
	Retries int32
	// Partition is the ordinal below which a StatefulSet's pods keep their old template.
	Partition int32
	// MinReadySeconds is how long a pod has to be ready before the next may be created.
	MinReadySeconds int32

	// File is set by the file reader alone.
	File *WorkloadFile
}

// WorkloadFile says where a file wrote a workload.
type WorkloadFile struct {
	Start Position
	// PinnedReplicas is where a manifest sets the replica count. It is zero for a dump of a live object.
	PinnedReplicas Position
	// ReplicasIgnoredAt is the Argo CD Application that leaves that count out of its diff, and still applies it.
	ReplicasIgnoredAt Position
	// Containers is by container name, and may be incomplete.
	Containers map[string]Position
}

// TrimMetadata keeps what checks need of an object of any kind, such as a custom target or a DaemonSet.
func TrimMetadata(group, kind string, meta *metav1.ObjectMeta) *Workload {
	specWritten, statusWritten := writeTimes(meta)
	return &Workload{
		Namespace: intern(meta.Namespace),
		Ref:       Ref{group, kind, intern(meta.Name)},
		Owner:     ownerOf(meta),
		Delivery:  deliveryOf(meta),
		Writers:   replicaWriters(meta),
		Retries:   retriesOf(meta),
		Created:   stampOf(&meta.CreationTimestamp),
		Written:   max(specWritten, statusWritten),
	}
}

// SetTemplate keeps what checks need of a pod template. Call it before the workload is shared.
func (w *Workload) SetTemplate(spec *corev1.PodSpec) {
	w.Template, w.Mounts = countedContainers(spec), mountsOf(spec)
}

func selectorText(in *metav1.LabelSelector) string {
	if in == nil {
		return ""
	}
	if len(in.MatchExpressions) == 0 { // spares the validation that the server has done
		return labels.Set(in.MatchLabels).String()
	}
	return metav1.FormatLabelSelector(in)
}

func createFailure(status corev1.ConditionStatus, reason, message string, changed *metav1.Time) *Condition {
	if status != corev1.ConditionTrue || reason != "FailedCreate" {
		return nil
	}
	return &Condition{Status: status, Reason: reason, Message: clip(message), Changed: stampOf(changed)}
}

func trimDeployment(in *appsv1.Deployment) *Workload {
	w := TrimMetadata("apps", "Deployment", &in.ObjectMeta)
	w.Scale = &Scale{ptr.Deref(in.Spec.Replicas, 1), in.Status.Replicas, selectorText(in.Spec.Selector)}
	w.Ready = in.Status.ReadyReplicas
	w.SetTemplate(&in.Spec.Template.Spec)
	w.Paused = in.Spec.Paused
	w.Recreates = in.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
	if rolling := in.Spec.Strategy.RollingUpdate; rolling != nil && !ptr.Equal(rolling.MaxSurge, &DefaultSurge) {
		w.MaxSurge = rolling.MaxSurge
	}
	for _, c := range in.Status.Conditions {
		// A paused Deployment no longer keeps its copy of the condition up to date.
		if c.Type == appsv1.DeploymentReplicaFailure && !w.Paused {
			w.CreateFailure = createFailure(c.Status, c.Reason, c.Message, &c.LastTransitionTime)
		}
	}
	return w
}

func trimReplicaSet(in *appsv1.ReplicaSet) *Workload {
	w := TrimMetadata("apps", "ReplicaSet", &in.ObjectMeta)
	w.Scale = &Scale{ptr.Deref(in.Spec.Replicas, 1), in.Status.Replicas, selectorText(in.Spec.Selector)}
	w.Ready = in.Status.ReadyReplicas
	w.KeepsOldPods = true
	if w.Owner == (Ref{}) {
		w.SetTemplate(&in.Spec.Template.Spec)
	} else {
		w.Mounts = mountsOf(&in.Spec.Template.Spec)
	}
	for _, c := range in.Status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure {
			w.CreateFailure = createFailure(c.Status, c.Reason, c.Message, &c.LastTransitionTime)
		}
	}
	return w
}

// IsOldRevision reports whether an object is a ReplicaSet that its Deployment keeps only for a rollback.
// Most ReplicaSets are, and none of them can matter to an HPA that works.
func IsOldRevision(object Object) bool {
	w, ok := object.(*Workload)
	isRevision := ok && w.Kind == "ReplicaSet" && w.Owner.Kind == "Deployment"
	return isRevision && w.Scale != nil && w.Scale.Spec == 0 && w.Scale.Status == 0
}

func trimStatefulSet(in *appsv1.StatefulSet) *Workload {
	w := TrimMetadata("apps", "StatefulSet", &in.ObjectMeta)
	w.Scale = &Scale{ptr.Deref(in.Spec.Replicas, 1), in.Status.Replicas, selectorText(in.Spec.Selector)}
	w.Ready = in.Status.ReadyReplicas
	spec := in.Spec.Template.Spec
	// A claim template gives each pod its own claim, in place of any volume of that name.
	spec.Volumes = slices.DeleteFunc(slices.Clone(spec.Volumes), func(volume corev1.Volume) bool {
		return slices.ContainsFunc(in.Spec.VolumeClaimTemplates, func(own corev1.PersistentVolumeClaim) bool {
			return own.Name == volume.Name
		})
	})
	w.SetTemplate(&spec)
	w.MinReadySeconds = in.Spec.MinReadySeconds
	if rolling := in.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		w.Partition = ptr.Deref(rolling.Partition, 0)
	}
	w.OneByOne = in.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	w.KeepsOldPods = in.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType
	return w
}

func trimReplicationController(in *corev1.ReplicationController) *Workload {
	w := TrimMetadata("", "ReplicationController", &in.ObjectMeta)
	template := cmp.Or(in.Spec.Template, &corev1.PodTemplateSpec{})
	selector := in.Spec.Selector
	if len(selector) == 0 {
		selector = template.Labels
	}
	w.Scale = &Scale{ptr.Deref(in.Spec.Replicas, 1), in.Status.Replicas, labels.Set(selector).String()}
	w.Ready = in.Status.ReadyReplicas
	w.SetTemplate(&template.Spec)
	w.KeepsOldPods = true
	for _, c := range in.Status.Conditions {
		if c.Type == corev1.ReplicationControllerReplicaFailure {
			w.CreateFailure = createFailure(c.Status, c.Reason, c.Message, &c.LastTransitionTime)
		}
	}
	return w
}

// Source implements Object.
func (w *Workload) Source() Source { return Kind{Group: w.Group, Kind: w.Kind}.Source() }
