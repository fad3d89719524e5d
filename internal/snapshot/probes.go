package snapshot

import (
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// ScaleOutcome is how a read of a scale subresource ended.
type ScaleOutcome uint8

// The outcomes. ScaleUnread says nothing about the target: the read itself was forbidden or failed.
const (
	ScaleUnread ScaleOutcome = iota
	ScaleAnswered
	ScaleAbsent
	ScaleReplicasUnset
)

// ScaleRead is the last read of the scale of a target that is not watched.
type ScaleRead struct {
	Namespace string
	Target    Ref
	// At is zero for a scale that the file reader derived.
	At      time.Time
	Outcome ScaleOutcome
	Scale   Scale
	// Message is the server's error, which for ScaleReplicasUnset quotes the field's path.
	Message string
}

// ReadScale makes sense of the server's answer to a read of a scale subresource.
func ReadScale(namespace string, target Ref, at time.Time, scale *unstructured.Unstructured, err error) *ScaleRead {
	read := &ScaleRead{Namespace: namespace, Target: target, At: at}
	switch {
	case err == nil:
		spec, _, _ := unstructured.NestedInt64(scale.Object, "spec", "replicas") // zero is left out
		status, _, _ := unstructured.NestedInt64(scale.Object, "status", "replicas")
		selector, _, _ := unstructured.NestedString(scale.Object, "status", "selector")
		read.Outcome, read.Scale = ScaleAnswered, Scale{int32(spec), int32(status), selector}
	case apierrors.IsNotFound(err) && strings.Contains(err.Error(), `" not found`): // a bare 404 is about the kind
		read.Outcome = ScaleAbsent
	case strings.Contains(err.Error(), "spec replicas field"):
		read.Outcome, read.Message = ScaleReplicasUnset, clip(err.Error())
	}
	return read
}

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

// Probe says what has to be read, not watched, for one HPA.
type Probe struct {
	HPA    Key
	Target Ref
	// Kind is set when the target's scale has to be read.
	Kind *Kind
	// Selector is set when pod samples have to be read.
	Selector string
	// Suspect means that the HPA has a finding, or that its target changed since it was read.
	Suspect bool
}

// Probes lists what has to be read for each HPA.
func (c *Cluster) Probes() []Probe {
	c.mu.Lock()
	defer c.mu.Unlock()
	var probes []Probe
	for _, ns := range c.namespaces {
		for _, a := range ns.autoscalers {
			probe := Probe{HPA: a.hpa.Key, Target: a.hpa.Target, Suspect: a.suspect || a.outdated}
			if kind, ok := c.kinds.Find(a.hpa.Target.Group, a.hpa.Target.Kind); ok && kind.Scalable && !kind.ClusterScoped && !c.watches(ns, kind) {
				probe.Kind = new(kind)
			}
			if a.selector != nil && a.replicas > 0 && slices.ContainsFunc(a.hpa.Metrics, func(m Metric) bool { return m.FromSamples() }) {
				probe.Selector = a.selectorText
			}
			if probe.Kind != nil || probe.Selector != "" {
				probes = append(probes, probe)
			}
		}
	}
	return probes
}

// SetSuspect moves an HPA's probes to the front of the queue, or back.
func (c *Cluster) SetSuspect(key Key, suspect bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.autoscaler(key); a != nil {
		a.suspect = suspect
	}
}
