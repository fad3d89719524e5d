package replicas

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/snapshot"
)

// Class is what the controller makes of one pod for one metric.
type Class uint8

// The classes. All but Ignored name a Group of a Load.
const (
	Ready Class = iota
	Starting
	Missing
	// Ignored pods have failed or are being deleted.
	Ignored
)

// Sample is one pod's value of one metric.
type Sample struct {
	Known bool
	Value float64
	// From is the start of the stretch of time that it covers. Only CPU needs it.
	From time.Time
}

// SampleOf picks a pod's value of a resource metric out of an answer of the resource metrics API.
func SampleOf(samples *snapshot.Samples, pod *snapshot.Pod, m *snapshot.Metric) Sample {
	sample := samples.Of(pod.Name)
	if sample == nil {
		return Sample{}
	}
	value, known := sample.Usage(m.Name, m.Container)
	return Sample{known, value, sample.Taken.Time().Add(-sample.Window)}
}

// Observe sums whole pods into the load of a metric. For an Object or External metric it only counts
// the pods, and the caller sets Total.
func (f Flags) Observe(
	now time.Time, m *snapshot.Metric, pods []snapshot.SelectedPod, sampleOf func(*snapshot.Pod) Sample,
) Load {
	load := Load{Failed: m.PerPod() && len(pods) == 0}
	for _, pod := range pods {
		one, ok := f.Weigh(pod.Pod, m)
		if !ok {
			return Load{Failed: true}
		}
		var sample Sample
		if m.PerPod() {
			sample = sampleOf(pod.Pod)
		}
		class := f.Classify(now, m, pod.Pod, sample)
		if load.Add(class, one); class == Ready {
			load.Total += sample.Value
		}
	}
	return load
}

// Add enters pods of one class, without their usage.
func (l *Load) Add(class Class, pods Group) {
	switch class {
	case Ready:
		l.Ready = l.Ready.Plus(pods)
	case Starting:
		l.Starting = l.Starting.Plus(pods)
	case Missing:
		l.Missing = l.Missing.Plus(pods)
	case Ignored:
	}
}

// Weigh returns one pod as a group, or false if it lacks a request that the metric needs. That fails
// the metric whatever the pod's class.
func (f Flags) Weigh(pod *snapshot.Pod, m *snapshot.Metric) (Group, bool) {
	if m.Goal != snapshot.Utilization {
		return Group{Pods: 1}, true
	}
	request, ok := Request(pod, m, f.HonoursPodLevel())
	return Group{1, request}, ok
}

// HonoursPodLevel reports whether the controller divides by a pod's own requests, where it has them.
func (f Flags) HonoursPodLevel() bool { return f.since(34) }

// Classify says how a pod enters a metric at a moment.
func (f Flags) Classify(now time.Time, m *snapshot.Metric, pod *snapshot.Pod, sample Sample) Class {
	switch {
	case !m.PerPod() && pod.Phase == corev1.PodRunning && pod.Ready: // even while it is being deleted
		return Ready
	case !m.PerPod() && pod.Live():
		return Starting
	case !m.PerPod() || pod.DeleteBy != 0 || pod.Phase == corev1.PodFailed:
		return Ignored
	case pod.Phase == corev1.PodPending:
		return Starting
	case !sample.Known:
		return Missing
	case m.Measures(snapshot.CPU) && f.distrustsCPU(now, pod, sample):
		return Starting
	}
	return Ready
}

// distrustsCPU reports whether the controller takes a pod's usage for that of its start.
func (f Flags) distrustsCPU(now time.Time, pod *snapshot.Pod, sample Sample) bool {
	started, changed := pod.Started.Time(), pod.ReadyChanged.Time()
	switch {
	case started.IsZero() || changed.IsZero():
		return true
	case now.Sub(started) < f.CPUInitialization:
		return !pod.Ready || sample.From.Before(changed)
	}
	return f.NeverReady(pod)
}

// NeverReady reports whether an unready pod has been so since its start, by the controller's rule.
func (f Flags) NeverReady(pod *snapshot.Pod) bool {
	settled := pod.Started.Time().Add(f.ReadinessDelay)
	return !pod.Ready && (pod.Started == 0 || pod.ReadyChanged.Time().Before(settled))
}
