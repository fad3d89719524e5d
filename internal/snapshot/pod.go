package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// The resources that the resource metrics API serves.
const (
	CPU    = "cpu"
	Memory = "memory"
)

// Unset marks an amount that is not given. An explicit zero is something else.
const Unset = -1

// Amounts holds CPU and memory in thousandths, or Unset.
type Amounts struct{ CPU, Memory float64 }

// Of returns the amount of a resource, and whether it is set.
func (a Amounts) Of(resource string) (float64, bool) {
	switch {
	case resource == CPU && a.CPU != Unset:
		return a.CPU, true
	case resource == Memory && a.Memory != Unset:
		return a.Memory, true
	}
	return 0, false
}

func amountsOf(list corev1.ResourceList) Amounts {
	amount := func(name corev1.ResourceName) float64 {
		if quantity, ok := list[name]; ok {
			return max(0, thousandths(&quantity).Value)
		}
		return Unset
	}
	return Amounts{amount(corev1.ResourceCPU), amount(corev1.ResourceMemory)}
}

// Requirements are the requests and limits of a container or of a whole pod.
type Requirements struct{ Requests, Limits Amounts }

func requirementsOf(in *corev1.ResourceRequirements) Requirements {
	return Requirements{amountsOf(in.Requests), amountsOf(in.Limits)}
}

// Container is a container that the HPA counts: an ordinary one or a native sidecar.
type Container struct {
	Name    string
	Sidecar bool
	Requirements
}

// PodLevel holds spec.resources, and the overhead that is added to them.
type PodLevel struct {
	Requirements
	Overhead Amounts
}

// PodTemplate is what the pods of one revision have in common. The store keeps one copy for them all.
type PodTemplate struct {
	Labels     Labels
	Owner      Ref
	Containers []Container
	Level      *PodLevel
	// charge is nil unless a quota counts something other than the containers' total.
	charge        []charged
	priorityClass string
}

// Equal reports whether one copy can stand for both.
func (t *PodTemplate) Equal(o *PodTemplate) bool {
	sameResources := slices.Equal(t.Containers, o.Containers) && ptr.Equal(t.Level, o.Level)
	sameToQuotas := slices.Equal(t.charge, o.charge) && t.priorityClass == o.priorityClass
	return t.Labels == o.Labels && t.Owner == o.Owner && sameResources && sameToQuotas
}

// Pod is a pod, without its environment, images, commands or volumes.
type Pod struct {
	Key
	*PodTemplate
	Phase corev1.PodPhase
	Node  string
	// Unready is nil for a pod that is ready.
	Unready *Unready

	Created, Started, Scheduled, ReadyChanged Stamp

	// Running is since when all its containers have run, or zero.
	Running Stamp
	// DeleteBy is when a pod that is being deleted has to be gone.
	DeleteBy Stamp

	Ready bool
	// Debugged means that it has an ephemeral container, which the samples may count.
	Debugged bool
	// Generated means that the name was made from a prefix and will not recur.
	Generated bool
	// Predicted marks a pod that the file reader derived from a template. It has no status.
	Predicted bool
}

// Live reports whether the pod is or may become a replica. Pending pods are live.
func (p *Pod) Live() bool {
	return p.DeleteBy == 0 && p.Phase != corev1.PodFailed && p.Phase != corev1.PodSucceeded
}

// Container finds a counted container by name.
func (p *Pod) Container(name string) *Container {
	for i := range p.Containers {
		if p.Containers[i].Name == name {
			return &p.Containers[i]
		}
	}
	return nil
}

// TrimPod keeps what checks need of a pod.
func TrimPod(in *corev1.Pod) *Pod {
	pod := &Pod{
		Key:         keyOf(&in.ObjectMeta),
		PodTemplate: templateOf(in),
		Phase:       intern(in.Status.Phase),
		Node:        intern(in.Spec.NodeName),
		Created:     stampOf(&in.CreationTimestamp),
		Started:     stampOf(in.Status.StartTime),
		Running:     runningSince(in.Status.ContainerStatuses),
		DeleteBy:    stampOf(in.DeletionTimestamp),
		Generated:   in.GenerateName != "",
		Debugged:    len(in.Spec.EphemeralContainers) > 0,
	}
	for _, c := range in.Status.Conditions {
		switch {
		case c.Type == corev1.PodReady:
			pod.Ready, pod.ReadyChanged = c.Status == corev1.ConditionTrue, stampOf(&c.LastTransitionTime)
		case c.Type == corev1.PodScheduled && c.Status == corev1.ConditionTrue:
			pod.Scheduled = stampOf(&c.LastTransitionTime)
		}
	}
	if !pod.Ready {
		pod.Unready = whyUnready(in)
	}
	return pod
}

func runningSince(containers []corev1.ContainerStatus) (since Stamp) {
	for i := range containers {
		running := containers[i].State.Running
		if running == nil {
			return 0
		}
		since = max(since, stampOf(&running.StartedAt))
	}
	return since
}

func templateOf(in *corev1.Pod) *PodTemplate {
	t := &PodTemplate{Labels: PackLabels(in.Labels), Owner: ownerOf(&in.ObjectMeta)}
	t.Containers = countedContainers(&in.Spec)
	t.charge, t.priorityClass = unusualCharge(in), intern(in.Spec.PriorityClassName)
	if in.Spec.Resources != nil {
		t.Level = &PodLevel{requirementsOf(in.Spec.Resources), amountsOf(in.Spec.Overhead)}
	}
	return t
}

func countedContainers(spec *corev1.PodSpec) []Container {
	containers := make([]Container, 0, len(spec.Containers))
	for i := range spec.Containers {
		c := &spec.Containers[i]
		containers = append(containers, Container{Name: intern(c.Name), Requirements: requirementsOf(&c.Resources)})
	}
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		if ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			sidecar := Container{Name: intern(c.Name), Sidecar: true, Requirements: requirementsOf(&c.Resources)}
			containers = append(containers, sidecar)
		}
	}
	return containers
}

// SelectedPod is a pod that the target's selector matches, whoever owns it.
type SelectedPod struct {
	*Pod
	// Workload is the outermost owner known, and zero for a bare pod.
	Workload Ref
	// Own means that the pod is one of the target's replicas.
	Own bool
	// File is where a file wrote the pod's owner, if one did.
	File *WorkloadFile
}

// Source implements Object.
func (*Pod) Source() Source { return Pods }
