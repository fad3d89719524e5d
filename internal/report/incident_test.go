package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
)

// failing returns n HPAs with one problem each. The first began at start, and each later one a step after.
// With no culprit, each has its own.
func failing(n int, r reason.Reason, culprit string, start, step time.Duration) []*Report {
	epoch := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	var reports []*Report
	for i := range n {
		since := epoch.Add(start + time.Duration(i)*step)
		problem := Problem{Reason: r, Severity: r.Spec().Severity, Culprit: culprit, Since: &since}
		if culprit == "" {
			problem.Culprit = fmt.Sprint(start, i)
		}
		reports = append(reports, &Report{Problems: []Problem{problem}})
	}
	return reports
}

func atSeverity(severity reason.Severity, reports []*Report) []*Report {
	for _, r := range reports {
		r.Problems[0].Severity = severity
	}
	return reports
}

func TestWidespreadIncidents(t *testing.T) {
	const notFound, apiDown = reason.MetricNotFound, reason.MetricsAPIUnavailable
	for name, c := range map[string]struct {
		waves [][]*Report
		want  string
	}{
		"nine":                        {[][]*Report{failing(9, apiDown, "api", 0, 0)}, ""},
		"a reason that no one shares": {[][]*Report{failing(12, reason.MissingRequests, "app", 0, 0)}, ""},
		"different culprits in one minute": {
			[][]*Report{failing(12, reason.ScalerFailing, "", 0, 5*time.Second)},
			"12 critical ScalerFailing",
		},
		"a later fault with the same reason": {
			[][]*Report{failing(12, notFound, "", 0, 0), failing(1, notFound, "", time.Hour, 0)},
			"12 critical MetricNotFound",
		},
		"a name that namespaces happen to share": {[][]*Report{failing(12, notFound, "rps", 0, IncidentGap)}, ""},
		"a fault that spreads": {
			[][]*Report{failing(10, reason.PodsUnschedulable, "", 0, IncidentGap-time.Second)},
			"10 critical PodsUnschedulable",
		},
		"one component, however late": {
			[][]*Report{failing(10, apiDown, "api", 0, time.Hour), failing(1, apiDown, "other", 90*time.Minute, 0)},
			"10 critical MetricsAPIUnavailable",
		},
		"two components that failed together": {
			[][]*Report{failing(5, apiDown, "api", 0, time.Hour), failing(5, apiDown, "other", 0, -time.Hour)},
			"10 critical MetricsAPIUnavailable",
		},
		"a stopped controller": {
			[][]*Report{
				failing(4, reason.NeverReconciled, "", 0, time.Hour),
				failing(6, reason.ControllerStalled, "", 0, 0),
			},
			"10 critical ControllerStalled",
		},
		"an ignored problem": {
			[][]*Report{failing(9, apiDown, "api", 0, 0), atSeverity(reason.Info, failing(1, apiDown, "api", 0, 0))},
			"",
		},
		"the worst first": {
			[][]*Report{
				atSeverity(reason.Warning, failing(20, notFound, "", 0, 0)),
				atSeverity(reason.Warning, failing(9, notFound, "", time.Hour, 0)),
				failing(1, notFound, "", time.Hour, 0),
			},
			"10 critical MetricNotFound, 20 warning MetricNotFound",
		},
	} {
		var got []string
		for _, incident := range WidespreadIncidents(slices.Concat(c.waves...)) {
			got = append(got, fmt.Sprintf("%d %s %s", len(incident.Findings), incident.Severity, incident.Reason))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
