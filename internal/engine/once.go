package engine

import (
	"slices"
	"time"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/store"
)

// Once diagnoses a cluster that was read from files. Nothing more will be seen
// of it, so every finding shows, whatever its age.
func Once(cluster *store.Cluster, now time.Time, options Options) *report.Fleet {
	options.OneShot = false // there is no watch to cut short
	e := New(cluster, options)
	fleet := &report.Fleet{Ready: true, AsOf: now, HPAs: []*report.Report{}}
	for _, hpa := range cluster.HPAs() {
		d := e.diagnose(e.stateOf(hpa, now), cluster.Evidence(hpa.Key), now)
		r := new(d.Report)
		r.Problems = []report.Problem{}
		for _, f := range d.Candidates {
			if !f.Timing.Since.IsZero() {
				f.Since = new(f.Timing.Since.UTC())
			}
			r.Problems = append(r.Problems, f.Problem)
		}
		report.SortProblems(r.Problems)
		r.Sanitize()
		fleet.HPAs = append(fleet.HPAs, r)
	}
	slices.SortFunc(fleet.HPAs, report.ByName)
	return fleet
}
