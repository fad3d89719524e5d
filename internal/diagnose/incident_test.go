package diagnose

import (
	"fmt"
	"slices"
	"testing"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/report"
)

func TestOneIncidentTakesOneCause(t *testing.T) {
	keda := func(message string) func(service, int) {
		return func(s service, i int) {
			const notReady = `{type: Ready, status: "False", reason: ScaledObjectCheckFailed, message: %q}`
			scaledObject{conditions: fmt.Sprintf(notReady, fmt.Sprintf(message, i))}.lacksHPA(s)
		}
	}
	adapter := func(answer string) func(service, int) {
		return func(s service, i int) {
			s.Metrics(fixture.QueueTarget)
			s.Fails("FailedGetExternalMetric", fmt.Sprintf("unable to get external metric %s/queue/nil: "+
				"unable to fetch metrics from external metrics API: "+answer, s.HPA.Namespace, i))
		}
	}
	// Each fault hits three HPAs at the same moment.
	faults := []func(service, int){
		keda("no queue name given for trigger %d"),
		keda("trigger %d: bearer token=<empty> is required when bearer auth is enabled"),
		keda(`Get "http://prometheus:9090/%d": dial tcp 10.0.0.7:9090: connect: connection refused`),
		keda(`Get "http://thanos:9090/%d": dial tcp 10.0.0.8:9090: connect: connection refused`),
		adapter("Internal error occurred: query %d does not parse"),
		adapter("Internal error occurred: the key has expired (request %d)"),
	}
	var reports []*report.Report
	for kind, breaks := range faults {
		for i := range 3 {
			s := fixture.New(fmt.Sprint("team-", kind, "-", i), "web")
			breaks(s, i)
			diagnosis := examine(s)
			r := &report.Report{Namespace: s.HPA.Namespace, Name: s.HPA.Name}
			for _, candidate := range diagnosis.Candidates {
				r.Problems = append(r.Problems, candidate.Problem)
			}
			reports = append(reports, r)
		}
	}
	var sizes []int
	for _, incident := range report.Incidents(reports) {
		sizes = append(sizes, len(incident.Findings))
	}
	if want := slices.Repeat([]int{3}, len(faults)); !slices.Equal(sizes, want) {
		t.Errorf("got incidents of %v HPAs, want %v", sizes, want)
	}
}
