package snapshot

import (
	"slices"
	"strings"
	"time"

	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// Samples is the last read of the resource metrics of one HPA's pods.
type Samples struct {
	HPA Key
	// Selector is the one that was asked for. Samples for another do not count.
	Selector string
	At       time.Time
	// Pods is sorted by name.
	Pods []PodSample
}

// PodSample is one pod's usage.
type PodSample struct {
	Pod        string
	Taken      Stamp
	Window     time.Duration
	Containers []ContainerSample
}

// ContainerSample is one container's usage.
type ContainerSample struct {
	Name  string
	Usage Amounts
}

// TrimSamples keeps what checks need of an answer of the resource metrics API.
func TrimSamples(hpa Key, selector string, at time.Time, list *metricsv1beta1.PodMetricsList) *Samples {
	samples := &Samples{HPA: hpa, Selector: selector, At: at, Pods: make([]PodSample, len(list.Items))}
	for i := range list.Items {
		item := &list.Items[i]
		sample := PodSample{Pod: item.Name, Taken: stampOf(&item.Timestamp), Window: item.Window.Duration}
		sample.Containers = make([]ContainerSample, len(item.Containers))
		for j, c := range item.Containers {
			sample.Containers[j] = ContainerSample{intern(c.Name), amountsOf(c.Usage)}
		}
		samples.Pods[i] = sample
	}
	slices.SortFunc(samples.Pods, func(a, b PodSample) int { return strings.Compare(a.Pod, b.Pod) })
	return samples
}

// Of returns a pod's sample, or nil.
func (s *Samples) Of(pod string) *PodSample {
	i, found := slices.BinarySearchFunc(s.Pods, pod, func(p PodSample, name string) int { return strings.Compare(p.Pod, name) })
	if !found {
		return nil
	}
	return &s.Pods[i]
}

// Usage sums a resource over the pod, or over one container if it is named.
func (p *PodSample) Usage(resource, container string) (total float64, found bool) {
	for _, c := range p.Containers {
		if container != "" && c.Name != container {
			continue
		}
		usage, ok := c.Usage.Of(resource)
		if !ok {
			return 0, false
		}
		total, found = total+usage, true
	}
	return total, found
}

// Source implements Object.
func (*Samples) Source() Source { return PodSamples }
