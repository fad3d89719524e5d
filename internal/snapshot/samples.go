package snapshot

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/optional"
)

// Samples is the last read of the resource metrics of one HPA's pods.
type Samples struct {
	HPA Key
	// Selector is the one that picked the pods. Samples for another do not count.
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
	SortSamples(samples.Pods)
	return samples
}

// SortSamples sorts by pod name.
func SortSamples(samples []PodSample) {
	slices.SortFunc(samples, func(a, b PodSample) int { return strings.Compare(a.Pod, b.Pod) })
}

// rawPodMetrics is the part of a PodMetrics that is kept. Its labels and maps would take most of the decoding.
type rawPodMetrics struct {
	Metadata struct {
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
	} `json:"metadata"`
	Timestamp  time.Time   `json:"timestamp"`
	Window     rawDuration `json:"window"`
	Containers []struct {
		Name  string `json:"name"`
		Usage struct {
			CPU    rawAmount `json:"cpu"`
			Memory rawAmount `json:"memory"`
		} `json:"usage"`
	} `json:"containers"`
}

// rawAmount and rawDuration decode with less garbage than a *resource.Quantity and a metav1.Duration.
type (
	rawAmount   optional.Value[float64]
	rawDuration time.Duration
)

func (a *rawAmount) UnmarshalJSON(text []byte) error {
	var quantity resource.Quantity
	err := quantity.UnmarshalJSON(text)
	*a = rawAmount(thousandths(&quantity))
	return err
}

func (a rawAmount) orUnset() float64 {
	if !a.Known {
		return Unset
	}
	return max(0, a.Value)
}

func (d *rawDuration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = rawDuration(parsed)
	return err
}

func (in *rawPodMetrics) trim() PodSample {
	sample := PodSample{Pod: in.Metadata.Name, Taken: StampAt(in.Timestamp), Window: time.Duration(in.Window)}
	sample.Containers = make([]ContainerSample, len(in.Containers))
	for i, c := range in.Containers {
		sample.Containers[i] = ContainerSample{intern(c.Name), Amounts{c.Usage.CPU.orUnset(), c.Usage.Memory.orUnset()}}
	}
	return sample
}

// DecodeSamples trims a PodMetricsList in JSON pod by pod, so that a large one is never
// held whole. It returns each namespace's samples, sorted by pod name.
func DecodeSamples(list io.Reader) (map[string][]PodSample, error) {
	decoded := struct {
		Items samplesByNamespace `json:"items"`
	}{samplesByNamespace{}}
	if err := json.UnmarshalRead(list, &decoded); err != nil {
		return nil, fmt.Errorf("cannot decode the pod samples: %w", err)
	}
	for _, samples := range decoded.Items {
		SortSamples(samples)
	}
	return decoded.Items, nil
}

type samplesByNamespace map[string][]PodSample

// UnmarshalJSONFrom decodes a list's items one at a time.
func (s samplesByNamespace) UnmarshalJSONFrom(items *jsontext.Decoder) error {
	if items.PeekKind() != '[' { // an empty list may have null
		return json.UnmarshalDecode(items, new([]rawPodMetrics))
	}
	if _, err := items.ReadToken(); err != nil {
		return err
	}
	var item rawPodMetrics
	for items.PeekKind() != ']' {
		item = rawPodMetrics{Containers: item.Containers[:0]}
		if err := json.UnmarshalDecode(items, &item); err != nil {
			return err
		}
		s[item.Metadata.Namespace] = append(s[item.Metadata.Namespace], item.trim())
	}
	_, err := items.ReadToken()
	return err
}

// Of returns a pod's sample, or nil.
func (s *Samples) Of(pod string) *PodSample {
	byName := func(p PodSample, name string) int { return strings.Compare(p.Pod, name) }
	i, found := slices.BinarySearchFunc(s.Pods, pod, byName)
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
