package manifest

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/snapshot"
)

// podPlan is the part of a pod template that an HPA depends on.
type podPlan struct {
	labels map[string]string
	spec   corev1.PodSpec
	// fleeting means a test or hook whose pod an ordinary release does not leave behind.
	fleeting bool
}

func planPods(meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec) *podPlan {
	essentials := func(containers []corev1.Container) []corev1.Container {
		kept := make([]corev1.Container, len(containers))
		for i, c := range containers {
			kept[i] = corev1.Container{Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy}
		}
		return kept
	}
	spec, says := &template.Spec, func(annotation, word string) bool { return strings.Contains(meta.Annotations[annotation], word) }
	return &podPlan{
		labels: template.Labels,
		spec:   corev1.PodSpec{Containers: essentials(spec.Containers), InitContainers: essentials(spec.InitContainers), Resources: spec.Resources, Overhead: spec.Overhead},
		fleeting: says("helm.sh/hook", "test") || says("helm.sh/hook", "delete") || says("helm.sh/hook-delete-policy", "hook-succeeded") ||
			says("argocd.argoproj.io/hook-delete-policy", "HookSucceeded"),
	}
}

// predictPod returns the pod that the API server would store for a workload.
func (o *object) predictPod(limits []corev1.LimitRangeItem) *snapshot.Pod {
	in := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace, Name: o.Name, Labels: o.pods.labels}, Spec: *o.pods.spec.DeepCopy()}
	admit(&in.Spec, limits)
	pod := snapshot.TrimPod(in)
	pod.Predicted, pod.Phase, pod.Ready, pod.Unready = true, corev1.PodRunning, true, nil
	if o.Ref != (snapshot.Ref{Kind: "Pod", Name: o.Name}) {
		// No real pod can have this name, and workloads of two kinds may share theirs.
		pod.Name, pod.Owner, pod.Generated = strings.ToLower(o.Kind)+"/"+o.Name, o.Ref, true
	}
	return pod
}

// admit applies the API server's defaults, in its order: the pod's own first, then the LimitRanges'.
func admit(spec *corev1.PodSpec, limits []corev1.LimitRangeItem) {
	eachContainer("", spec, func(_ string, c *corev1.Container) { fillGaps(&c.Resources.Requests, c.Resources.Limits) })
	defaultPodLevel(spec)
	for _, item := range limits {
		if item.Type == corev1.LimitTypeContainer {
			eachContainer("", spec, func(_ string, c *corev1.Container) {
				// A LimitRange has defaults of its own: max is the default limit, and that, or else min, the default request.
				fillGaps(&c.Resources.Limits, item.Default, item.Max)
				fillGaps(&c.Resources.Requests, item.DefaultRequest, item.Default, item.Max, item.Min)
			})
		}
	}
	defaultPodLevel(spec) // the server defaults the pod once more as it stores it
}

func defaultPodLevel(spec *corev1.PodSpec) {
	if level := spec.Resources; level != nil && len(level.Limits) > 0 {
		fillGaps(&level.Requests, containerRequests(spec), level.Limits)
	}
}

// fillGaps gives each resource that a list lacks the first value that the sources have.
func fillGaps(list *corev1.ResourceList, sources ...corev1.ResourceList) {
	filled := corev1.ResourceList{}
	for _, source := range slices.Backward(sources) {
		maps.Copy(filled, source)
	}
	maps.Copy(filled, *list)
	*list = filled
}

// containerRequests is the most that a pod's containers ask for at any one time.
func containerRequests(spec *corev1.PodSpec) corev1.ResourceList {
	sum := func(a, b corev1.ResourceList) corev1.ResourceList {
		total := corev1.ResourceList{}
		maps.Copy(total, a)
		for name, amount := range b {
			grown := total[name].DeepCopy()
			grown.Add(amount)
			total[name] = grown
		}
		return total
	}
	var running corev1.ResourceList
	var moments []corev1.ResourceList
	for _, c := range spec.InitContainers {
		if with := sum(running, c.Resources.Requests); c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			running = with
		} else {
			moments = append(moments, with)
		}
	}
	for _, c := range spec.Containers {
		running = sum(running, c.Resources.Requests)
	}
	peak := corev1.ResourceList{}
	for _, moment := range append(moments, running) {
		for name, amount := range moment {
			if highest, ok := peak[name]; !ok || amount.Cmp(highest) > 0 {
				peak[name] = amount
			}
		}
	}
	return peak
}
