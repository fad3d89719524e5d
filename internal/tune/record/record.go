// Package record is what Prometheus remembers of one HPA, with duplicates merged and nothing yet inferred.
// Amounts are in thousandths and utilizations in percent, as in package snapshot.
package record

import (
	"errors"
	"regexp"
	"slices"
	"time"

	"hpa-doctor/internal/snapshot"
)

// ErrTooLarge is in an error that is about the size of some records, so that others may still be read.
var ErrTooLarge = errors.New("too large to read")

// SettledAge is the age from which a pod is taken to have finished starting.
const SettledAge = 5 * time.Minute

// Record is the history of one HPA and its pods.
type Record struct {
	// Fine is the grid of what changes with the load, and Coarse that of the settings.
	Fine, Coarse Grid
	// StateScrape is the time between two samples of kube-state-metrics, and UsageScrape that of cAdvisor.
	StateScrape, UsageScrape time.Duration

	// Replicas is the count that the HPA set, and Current the one that it had found. They are on the fine grid.
	Replicas, Current, Ready Series
	// Usage is from cAdvisor, and Status from the HPA's own status. They are on the fine grid.
	Usage  map[Resource]*Usage
	Status map[Metric]Series

	// The settings are on the coarse grid. A request is that of one pod.
	Min, Max Series
	Targets  map[Metric]Series
	Requests map[Resource]Series
	// LimitUse is the share of its CPU limit that a pod's most confined container used, on the coarse grid.
	LimitUse Series
	// Startup is the usual time from a pod's creation to its readiness, by the pods' own timestamps, or 0.
	Startup time.Duration

	// Notes say how the record was read. Faults say why it cannot be relied on.
	Notes, Faults []string
}

// UsageWindow is how far back a rate looks for its two samples. It allows for one that is late.
func (r *Record) UsageWindow() time.Duration { return max(r.UsageScrape*5/2, time.Minute) }

// Resource is the CPU or the memory of whole pods, or of one of their containers.
type Resource struct{ Name, Container string }

// PodCPU is the CPU of whole pods.
var PodCPU = Resource{Name: snapshot.CPU}

// ResourceOf returns what a resource metric measures.
func ResourceOf(m *snapshot.Metric) Resource { return Resource{m.Name, m.Container} }

// Usage is what the pods used of a resource. Settled pods are ready, as far as is known, and of SettledAge or older.
type Usage struct{ Settled, Others Pods }

// Pods is a total, and how many pods were measured for it.
type Pods struct{ Total, Count Series }

// Add counts more pods in at one step of a grid.
func (p *Pods) Add(grid Grid, step int, total, count float64) {
	if p.Total == nil {
		p.Total, p.Count = Unknown(grid.Len), Unknown(grid.Len)
	}
	p.Total[step], p.Count[step] = float32(p.Total.Or(step, 0)+total), float32(p.Count.Or(step, 0)+count)
}

// Mean returns the amount for each pod.
func (p *Pods) Mean() Series {
	mean := slices.Clone(p.Total)
	for i := range mean {
		mean[i] /= p.Count[i]
	}
	return mean
}

// Metric is as much as kube-state-metrics says of which metric a value belongs to.
type Metric struct {
	Name, Container string
	Goal            snapshot.Goal
}

// kedaTrigger is the start of the name that KEDA gives a trigger's metric. A ScaledObject does not tell the rest.
var kedaTrigger = regexp.MustCompile(`^s\d+-`)

// SameName reports whether two names mean one metric of an HPA.
func SameName(a, b string) bool {
	trigger := kedaTrigger.FindString(a)
	return a == b || trigger != "" && trigger == kedaTrigger.FindString(b)
}

// Find returns a metric's series for one kind of target, or nil.
// It joins those from before and after kube-state-metrics began to name the container.
func Find(all map[Metric]Series, m *snapshot.Metric, goal snapshot.Goal) Series {
	var joined Series
	for key, series := range all {
		if key.Goal != goal || !SameName(key.Name, m.Name) || key.Container != m.Container && key.Container != "" {
			continue
		}
		if joined == nil {
			joined = Unknown(len(series))
		}
		for i := range series {
			if value, known := series.At(i); known {
				joined[i] = float32(max(value, joined.Or(i, value)))
			}
		}
	}
	return joined
}

// Wanted says whose record to read.
type Wanted struct {
	HPA snapshot.Key
	// Owners are the workloads that make its pods. The first is its target.
	Owners  []snapshot.Ref
	Metrics []snapshot.Metric
}

// Resources returns what the metrics measure, and always the pods' CPU, in which cost is counted.
func (w Wanted) Resources() []Resource {
	resources := []Resource{PodCPU}
	for i := range w.Metrics {
		m := &w.Metrics[i]
		isKnown := m.Measures(snapshot.CPU) || m.Measures(snapshot.Memory)
		if isKnown && !slices.Contains(resources, ResourceOf(m)) {
			resources = append(resources, ResourceOf(m))
		}
	}
	return resources
}
