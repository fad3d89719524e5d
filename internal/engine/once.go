package engine

import (
	"slices"
	"time"

	"hpa-doctor/internal/diagnose"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/store"
)

// Once diagnoses a cluster that was read from files. Nothing more will be seen
// of it, so every finding shows, whatever its age.
func Once(cluster *store.Cluster, now time.Time, options Options) *report.Fleet {
	fleet := &report.Fleet{Ready: true, AsOf: now, HPAs: []*report.Report{}}
	for _, hpa := range cluster.HPAs() {
		evidence := cluster.Evidence(hpa.Key)
		evidence.Now, evidence.Grace = now, options.Grace
		d := diagnose.Diagnose(evidence, options.KubectlFlags)
		r := d.Report
		r.Labels, r.Problems = allowedLabels(evidence, options.Labels), []report.Problem{}
		for _, f := range d.Findings {
			if !f.Timing.Since.IsZero() {
				f.Since = new(f.Timing.Since.UTC())
			}
			r.Problems = append(r.Problems, f.Problem)
		}
		if len(d.Panics) > 0 && options.Logger != nil {
			options.Logger.Error("A check panicked. This is a bug in hpa-doctor.", "hpa", hpa.String(), "panic", d.Panics[0])
		}
		report.SortProblems(r.Problems)
		fleet.HPAs = append(fleet.HPAs, &r)
	}
	slices.SortFunc(fleet.HPAs, report.ByName)
	return fleet
}
