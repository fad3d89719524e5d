package snapshot

import (
	"iter"
	"slices"
	"strings"
	"time"
)

// Usage is what the pods' usage has shown over time. The history fills it in.
type Usage struct {
	// Saturated is sorted by pod.
	Saturated []Saturation
	Memory    MemoryTrend
	// Feedback is nil unless a rollout is under way and has raised the count.
	Feedback *Feedback
}

// Saturation is a container that has been at its CPU limit in every sample of late.
type Saturation struct {
	// Container is "" for the limit of the pod as a whole.
	Pod, Container string
	// Used and Limit are in thousandths, as of the latest sample.
	Used, Limit float64
	Samples     int
	// Confirmed is when there were enough samples to call it lasting. It is zero only while all
	// the samples on record show it, and are too few.
	Confirmed time.Time
}

// MemoryEffect is what added pods were seen to do to the memory of each pod.
type MemoryEffect uint8

// The effects.
const (
	MemoryUnknown MemoryEffect = iota
	MemoryLowered
	MemoryUnchanged
)

// MemoryTrend is the outcome of the HPA's latest scale-up for its memory metric.
type MemoryTrend struct {
	Effect MemoryEffect
	// Baseline is set for MemoryUnchanged.
	Baseline
}

// Baseline is where a metric stood when the HPA began to add pods.
type Baseline struct {
	Metric   *Metric
	Value    float64
	Replicas int32
}

// Feedback is a rise of the count during a rollout, with no metric above its target.
type Feedback struct {
	Baseline
	// FirstStep is the count that the HPA went to from the baseline.
	FirstStep int32
	// Adoptions is how often the HPA has left the baseline for the number of pods that exist.
	// It is 0 for a metric that is multiplied by the pods, whose value has then stayed level.
	Adoptions int
	// Gradual means that a step was too small for its relief to show, had the pods shared a growing load.
	Gradual bool
}

// warmUp is how long a pod may take to start and to get its share of the load. The controller allows as much.
const warmUp = 5 * time.Minute

// ReadySamples yields the target's ready pods that have a sample from after they became ready, by name.
func (e *Evidence) ReadySamples() iter.Seq2[SelectedPod, *PodSample] { return e.samplesAfter(0) }

// SettledSamples is ReadySamples without the pods that may still be warming up.
func (e *Evidence) SettledSamples() iter.Seq2[SelectedPod, *PodSample] { return e.samplesAfter(warmUp) }

func (e *Evidence) samplesAfter(readyFor time.Duration) iter.Seq2[SelectedPod, *PodSample] {
	return func(yield func(SelectedPod, *PodSample) bool) {
		if e.Samples == nil {
			return
		}
		for _, pod := range e.Pods {
			if !pod.Own || !pod.Ready || !pod.Live() {
				continue
			}
			sample := e.Samples.Of(pod.Name)
			if sample == nil || sample.Taken.Time().Sub(pod.ReadyChanged.Time()) < readyFor {
				continue
			}
			if !yield(pod, sample) {
				return
			}
		}
	}
}

// Measures reports whether the metric is that resource, of the pods or of one container.
func (m *Metric) Measures(resource string) bool { return m.FromSamples() && m.Name == resource }

// SaturatedIn returns the saturated containers of one pod.
func (u *Usage) SaturatedIn(pod string) []Saturation {
	byPod := func(s Saturation, name string) int { return strings.Compare(s.Pod, name) }
	first, _ := slices.BinarySearchFunc(u.Saturated, pod, byPod)
	end := first
	for end < len(u.Saturated) && u.Saturated[end].Pod == pod {
		end++
	}
	return u.Saturated[first:end]
}
