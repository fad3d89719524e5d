package diagnose

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// measure fills in the figures. Those that depend on what the checks found are worked out here.
func measure(v *facts, found []finding, r *report.Report) {
	unusable := slices.ContainsFunc(found, func(f finding) bool { return f.reason.Spec().BreaksScale })
	v.Measure(r, unusable)
	r.MissingRequests = countMissingRequests(v, found)
}

// countMissingRequests counts a pod once for each container and resource, however many metrics need it.
// It is the figure of one reason, and absent without that.
func countMissingRequests(v *facts, found []finding) (counts []report.MissingRequest) {
	if !slices.ContainsFunc(found, func(f finding) bool { return f.reason == reason.MissingRequests }) {
		return nil
	}
	lacking := map[report.MissingRequest]sets.Set[string]{}
	for i := range v.Metrics {
		for _, s := range findShortfalls(v, &v.Metrics[i]) {
			request := report.MissingRequest{Container: s.container, Resource: v.Metrics[i].Name}
			if lacking[request] == nil {
				lacking[request], counts = sets.New[string](), append(counts, request)
			}
			for _, pod := range s.pods {
				lacking[request].Insert(pod.Name)
			}
		}
	}
	for i, request := range counts {
		counts[i].Pods = lacking[request].Len()
	}
	return counts
}
