package testbed

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// Usage is what a namespace's running containers use. The zero value is 50m of CPU and 64Mi each.
type Usage struct {
	// CPU is each container's millicores.
	CPU int64
	// Load, in place of CPU, is millicores shared among the namespace's running pods, so that scaling relieves it.
	Load int64
	// PodCPU, in place of both, is the millicores of the first pods by name.
	PodCPU []int64
	// ContainerCPU, in place of all three, is the millicores of the containers that it names.
	ContainerCPU map[string]int64
	// Memory is each container's bytes. Heap is bytes on top of that, shared like Load.
	Memory, Heap int64

	// NoSamples leaves the namespace's pods out of the resource metrics API, and Unsampled only so many.
	NoSamples bool
	Unsampled int
	// PodTotal adds a container with no name to each sample, which repeats the first one's use.
	PodTotal bool
	// Sandbox adds the pause container to each sample.
	Sandbox bool
	// Warmup is how long a new pod has no sample.
	Warmup time.Duration
	// SampleAge dates the samples back.
	SampleAge time.Duration
}

// runningPods is sorted by name.
func (m *Metrics) runningPods(namespace string) []*corev1.Pod {
	running := slices.DeleteFunc(m.cluster.Kubelet.Pods(namespace), func(pod *corev1.Pod) bool {
		state := StateOf(pod)
		return state != Ready && state != Unready
	})
	slices.SortFunc(running, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return running
}

func (m *Metrics) sampleRunningPods(namespace string, selector labels.Selector) []metricsv1beta1.PodMetrics {
	byNamespace := map[string][]*corev1.Pod{}
	for _, pod := range m.runningPods(namespace) {
		byNamespace[pod.Namespace] = append(byNamespace[pod.Namespace], pod)
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var samples []metricsv1beta1.PodMetrics
	for namespace, pods := range byNamespace {
		usage := m.usage[namespace]
		for i, pod := range pods {
			unsampled := usage.NoSamples || i < usage.Unsampled || time.Since(pod.Status.StartTime.Time) < usage.Warmup
			if !unsampled && selector.Matches(labels.Set(pod.Labels)) {
				samples = append(samples, usage.sample(pod, i, int64(len(pods))))
			}
		}
	}
	return samples
}

// sample measures the pod at an index among so many.
func (u Usage) sample(pod *corev1.Pod, index int, pods int64) metricsv1beta1.PodMetrics {
	millicores := cmp.Or(u.Load/pods, u.CPU, 50)
	if index < len(u.PodCPU) {
		millicores = u.PodCPU[index]
	}
	bytes := cmp.Or(u.Memory, 64<<20) + u.Heap/pods

	sample := metricsv1beta1.PodMetrics{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels},
		Timestamp:  metav1.NewTime(time.Now().Add(-u.SampleAge)),
		// The controller distrusts a new pod's CPU for one window, so a short one keeps tests quick.
		Window: metav1.Duration{Duration: time.Second},
	}
	add := func(container string, millicores, bytes int64) {
		used := corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(millicores, resource.DecimalSI),
			corev1.ResourceMemory: *resource.NewQuantity(bytes, resource.BinarySI),
		}
		sample.Containers = append(sample.Containers, metricsv1beta1.ContainerMetrics{Name: container, Usage: used})
	}
	hasExited := func(container corev1.Container) bool { return container.RestartPolicy == nil }
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), hasExited)
	for _, container := range slices.Concat(sidecars, pod.Spec.Containers) {
		add(container.Name, cmp.Or(u.ContainerCPU[container.Name], millicores), bytes)
	}
	if u.PodTotal {
		add("", millicores, bytes)
	}
	if u.Sandbox {
		add("POD", 1, 1<<20)
	}
	return sample
}
