package report

import (
	"slices"
	"time"

	"hpa-doctor/internal/snapshot"
)

// Fleet is the diagnosis of every HPA at one moment.
type Fleet struct {
	// HPAs is sorted ByName.
	HPAs []*Report
	// Ready is false until the first full diagnosis. HPAs is empty till then, which does not mean healthy.
	Ready bool
	// Stale is true during a blind spell, when HPAs is the last known diagnosis.
	Stale bool
	// Stalled means that hpa-doctor's own loop has stopped, whatever the state of the cluster.
	Stalled bool
	// AsOf is the last moment at which the diagnosis was known to be current.
	AsOf time.Time
	// ClockOffset is the cluster's clock less this machine's. Every time in a fleet is the cluster's.
	ClockOffset time.Duration
	// Sources is sorted by name.
	Sources []snapshot.SourceStatus
	// MetricsAPIs holds the metrics API groups that are registered or used.
	MetricsAPIs []MetricsAPI
}

// MetricsAPI is the state of one metrics API group.
type MetricsAPI struct {
	Group     string
	Available bool
}

// AsStalled returns a stale copy in which every source is down, so that the alert on blindness fires.
func (f *Fleet) AsStalled() *Fleet {
	const cause = "hpa-doctor's diagnosis has stalled: restart it, and report this as a bug"
	stalled := *f
	stalled.Stalled, stalled.Stale = true, f.Ready
	stalled.Sources = make([]snapshot.SourceStatus, len(f.Sources))
	for i, source := range f.Sources {
		stalled.Sources[i] = snapshot.SourceStatus{Name: source.Name, Error: cause}
	}
	return &stalled
}

// Find returns the report of one HPA, or nil.
func (f *Fleet) Find(namespace, name string) *Report {
	i, found := slices.BinarySearchFunc(f.HPAs, &Report{Namespace: namespace, Name: name}, ByName)
	if !found {
		return nil
	}
	return f.HPAs[i]
}
