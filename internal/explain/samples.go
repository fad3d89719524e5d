package explain

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// This file works out which samples the controller had, from those that hpa-doctor read at another moment.

// What is known of metrics-server.
const (
	// shortestWindow is how long a container must have run for its first sample.
	shortestWindow = 10 * time.Second
	// longestScrape is its default resolution. A longer window is no longer the time between two samples.
	longestScrape = time.Minute
	// kubeletLag is how old a figure may already be when it is scraped.
	kubeletLag = 15 * time.Second
)

func isRunning(pod *snapshot.Pod) bool {
	return pod.Phase == corev1.PodRunning && (pod.Ready || pod.Running != 0 || pod.Unready.Reason == "")
}

func runningSince(pod *snapshot.Pod) time.Time { return cmp.Or(pod.Running, pod.Started).Time() }

// sampling is how long a stretch of time the samples of a metric cover.
type sampling struct{ shortest, longest time.Duration }

var unknownSampling = sampling{shortestWindow, longestScrape}

// samplingOf goes by the samples at hand, whose windows vary as the scrapes do. They may be nil.
func samplingOf(samples *snapshot.Samples) sampling {
	if samples == nil || len(samples.Pods) == 0 {
		return unknownSampling
	}
	s := sampling{shortest: math.MaxInt64}
	for i := range samples.Pods {
		s = sampling{min(s.shortest, samples.Pods[i].Window), max(s.longest, samples.Pods[i].Window)}
	}
	return s
}

// samplesOfSync prefers the samples that were read right after the last sync to later ones.
func (v *View) samplesOfSync() *snapshot.Samples {
	if kept := v.Past.Samples; v.Samples != nil && kept != nil && !kept.At.Before(v.Decision.sync.to.Add(-stampError)) {
		return kept
	}
	return v.Samples
}

func (s sampling) scrape() time.Duration { return min(s.longest, longestScrape) }

// atWorst is the least that a scrape at that moment has of a running pod, and atBest the most.
func (s sampling) atWorst(pod *snapshot.Pod, taken time.Time) replicas.Sample {
	return replicas.Sample{Known: taken.Sub(runningSince(pod)) >= s.scrape(), From: taken.Add(-s.longest)}
}

func (s sampling) atBest(pod *snapshot.Pod, taken time.Time) replicas.Sample {
	known := taken.Sub(runningSince(pod)) >= min(shortestWindow, s.shortest)
	return replicas.Sample{Known: known, From: taken.Add(-s.shortest)}
}

// oldestAt is the oldest sample that the metrics API may still serve at a moment.
func (s sampling) oldestAt(pod *snapshot.Pod, at time.Time) replicas.Sample {
	return s.atWorst(pod, at.Add(-s.scrape()-kubeletLag))
}

// isSettling reports whether the class of a pod at the next sync may depend on the age of its sample.
func (v *View) isSettling(pod *snapshot.Pod) bool {
	changed := times.Latest(runningSince(pod), pod.ReadyChanged.Time())
	takes := 2*v.sampling.scrape() + kubeletLag + v.round()
	return pod.Phase == corev1.PodRunning && pod.DeleteBy == 0 && v.Now.Sub(changed) < takes
}

// sampleBounds returns the oldest and the newest sample that the controller may have had of a pod.
func (s *scene) sampleBounds(m *Metric, pod *snapshot.Pod) (oldest, newest replicas.Sample) {
	samples, sampling := s.samples, unknownSampling
	if m.FromSamples() {
		sampling = s.view.sampling
	}
	if isRunning(pod) {
		oldest, newest = sampling.oldestAt(pod, s.when.from), sampling.atBest(pod, s.when.to)
	}
	if !m.FromSamples() || samples == nil || !samples.At.After(pod.Created.Time().Add(stampError)) {
		return oldest, newest
	}
	read := replicas.SampleOf(samples, pod, m.Metric)
	unchanged := samples.At.After(pod.ReadyChanged.Time().Add(stampError))
	switch {
	case !isRunning(pod) && unchanged:
		return read, read
	case !isRunning(pod), !read.Known && s.view.isGone(pod): // a pod takes its sample with it
		return oldest, newest
	case !read.Known && (readSince(s.samples, s.when) || unchanged && sampling.oldestAt(pod, samples.At).Known):
		return read, read
	case !read.Known:
		return read, newest
	case !readSince(s.samples, s.when):
		oldest = replicas.Sample{Known: true, From: times.Latest(oldest.From, read.From)}
		return oldest, replicas.Sample{Known: true, From: times.Latest(newest.From, read.From)}
	}
	newest = replicas.Sample{Known: true, From: times.Earliest(newest.From, read.From)}
	// Soon after the sync, the controller's sample is this one or the one before, which ended where this began.
	if sampling.longest <= 2*longestScrape && samples.At.Sub(s.when.to) < sampling.longest {
		previous := sampling.atWorst(pod, read.From)
		oldest = replicas.Sample{Known: oldest.Known || previous.Known, From: times.Latest(oldest.From, previous.From)}
		if samples.Of(pod.Name).Taken.Time().After(s.when.to) {
			newest = sampling.atBest(pod, read.From)
		}
	}
	return oldest, newest
}

func (v *View) findPod(name string) (*snapshot.Pod, bool) {
	byName := func(pod snapshot.SelectedPod, name string) int { return strings.Compare(pod.Name, name) }
	if i, found := slices.BinarySearchFunc(v.Pods, name, byName); found {
		return v.Pods[i].Pod, true
	}
	return nil, false
}

func (v *View) isGone(pod *snapshot.Pod) bool {
	now, found := v.findPod(pod.Name)
	return !found || now.DeleteBy != 0
}

// readSince reports whether samples, which may be nil, were read with a sync or after it.
func readSince(samples *snapshot.Samples, sync span) bool {
	return samples != nil && !samples.At.Before(sync.to.Add(-2*stampError))
}

// hasControllersSamples reports whether the samples were there to be read at the sync, and give the status's values.
func (s *scene) hasControllersSamples() bool {
	isLater := func(sample snapshot.PodSample) bool { return sample.Taken.Time().After(s.when.to) }
	lostSample := func(pod *snapshot.Pod) bool {
		return isRunning(pod) && pod.DeleteBy == 0 && s.samples.Of(pod.Name) == nil && s.view.isGone(pod)
	}
	if !readSince(s.samples, s.when) || slices.ContainsFunc(s.samples.Pods, isLater) ||
		slices.ContainsFunc(s.pods, lostSample) {
		return false
	}
	for i := range s.view.Metrics {
		m := &s.view.Metrics[i]
		if !m.FromSamples() || !m.Value.Known {
			continue
		}
		load := s.observe(m)
		average := math.Trunc(load.Total / float64(load.Ready.Pods))
		sameAverage := m.Goal != snapshot.Utilization || !m.average.Known || average == m.average.Value
		if load.Ready.Pods == 0 || load.Value(m.Metric, s.scale) != m.Value.Value || !sameAverage {
			return false
		}
	}
	return true
}

func (s *scene) observe(m *Metric) replicas.Load {
	pods := make([]snapshot.SelectedPod, len(s.pods))
	for i, pod := range s.pods {
		pods[i].Pod = pod
	}
	load := observe(s.flags, s.when.to, m.Metric, pods, s.samples)
	strays, usage := s.strays(m)
	if load.Strays = strays; m.Goal != snapshot.Utilization {
		load.Total += usage
	}
	return load
}

// strays counts and sums the samples that a metrics API still served for pods that were gone.
func (s *scene) strays(m *Metric) (count int32, usage float64) {
	if !m.FromSamples() || !readSince(s.samples, s.when) || s.view.Offline {
		return 0, 0
	}
	byName := func(pod *snapshot.Pod, name string) int { return strings.Compare(pod.Name, name) }
	for i := range s.samples.Pods {
		sample := &s.samples.Pods[i]
		_, wasThere := slices.BinarySearchFunc(s.pods, sample.Pod, byName)
		value, known := sample.Usage(m.Name, m.Container)
		if _, isThere := s.view.findPod(sample.Pod); known && !wasThere && !isThere {
			count, usage = count+1, usage+value
		}
	}
	return count, usage
}
