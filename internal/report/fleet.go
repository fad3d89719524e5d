package report

import (
	"slices"
	"time"
)

// Fleet is the diagnosis of every HPA at one moment.
type Fleet struct {
	// HPAs is sorted ByName.
	HPAs []*Report
	// Ready is false until the first full diagnosis. HPAs is empty till then, which does not mean healthy.
	Ready bool
	// Stale is true while the cluster is out of reach and HPAs is the last known diagnosis.
	Stale bool
	// AsOf is the last moment at which the diagnosis was known to be current.
	AsOf time.Time
	// ClockOffset is the cluster's clock less this machine's. Every time in a fleet is the cluster's.
	ClockOffset time.Duration
	// Sources is sorted by name.
	Sources []Source
	// MetricsAPIs holds the metrics API groups that are registered or used.
	MetricsAPIs []MetricsAPI
}

// MetricsAPI is the state of one metrics API group.
type MetricsAPI struct {
	Group     string
	Available bool
}

// Find returns the report of one HPA, or nil.
func (f *Fleet) Find(namespace, name string) *Report {
	i, found := slices.BinarySearchFunc(f.HPAs, &Report{Namespace: namespace, Name: name}, ByName)
	if !found {
		return nil
	}
	return f.HPAs[i]
}
