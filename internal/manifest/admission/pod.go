package admission

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"

	"hpa-doctor/internal/snapshot"
)

// predictPod returns the pod that the API server would store for a workload.
func (w *workload) predictPod(limits []corev1.LimitRangeItem) *snapshot.Pod {
	in := &corev1.Pod{Spec: *w.template.Spec.DeepCopy()}
	in.Namespace, in.Name, in.Labels = w.Namespace, w.Name, w.template.Labels
	applyDefaults(in, limits)
	pod := snapshot.TrimPod(in)
	pod.Predicted, pod.Phase = true, corev1.PodRunning
	pod.Ready, pod.Unready = true, nil
	if w.Ref != (snapshot.Ref{Kind: "Pod", Name: w.Name}) {
		// No real pod can have this name, and workloads of two kinds may share theirs.
		pod.Name, pod.Owner, pod.Generated = strings.ToLower(w.Kind)+"/"+w.Name, w.Ref, true
	}
	return pod
}

// applyDefaults applies the API server's defaults, in its order: the pod's own, and then the LimitRanges'.
func applyDefaults(pod *corev1.Pod, limits []corev1.LimitRangeItem) {
	for _, items := range [][]corev1.LimitRangeItem{nil, limits} {
		eachContainer("", &pod.Spec, func(_ string, c *corev1.Container) {
			fillGaps(&c.Resources.Requests, c.Resources.Limits)
			for _, item := range items {
				// A LimitRange has defaults of its own: max for the limit, and that, or else min, for the request.
				fillGaps(&c.Resources.Limits, item.Default, item.Max)
				fillGaps(&c.Resources.Requests, item.DefaultRequest, item.Default, item.Max, item.Min)
			}
		})
		if level := pod.Spec.Resources; level != nil && len(level.Limits) > 0 {
			requested := resource.AggregateContainerRequests(pod, resource.PodResourcesOptions{})
			fillGaps(&level.Requests, requested, level.Limits)
		}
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
