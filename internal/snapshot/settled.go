package snapshot

import (
	"iter"
	"time"
)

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
