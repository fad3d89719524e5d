package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
)

const notFound, apiDown = reason.MetricNotFound, reason.MetricsAPIUnavailable

// failing returns n HPAs with one problem each. The first began at start, and each later one a step after.
// With no culprit, each has its own.
func failing(n int, r reason.Reason, culprit string, start, step time.Duration) []*Report {
	epoch := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	var reports []*Report
	for i := range n {
		since, name := epoch.Add(start+time.Duration(i)*step), fmt.Sprint(r, culprit, start, "-", i)
		problem := Problem{Reason: r, Severity: r.Spec().Severity, Culprit: culprit, Since: &since}
		if culprit == "" {
			problem.Culprit = name
		}
		reports = append(reports, &Report{Name: name, Problems: []Problem{problem}})
	}
	return reports
}

func atSeverity(severity reason.Severity, reports []*Report) []*Report {
	for _, r := range reports {
		r.Problems[0].Severity = severity
	}
	return reports
}

func causedBy(cause Cause, reports []*Report) []*Report {
	for _, r := range reports {
		r.Problems[0].Cause = cause
	}
	return reports
}

func TestWidespreadIncidents(t *testing.T) {
	adapter, deadServer := Cause{Key: "monitoring/adapter"}, Cause{Key: "redis:6379", Certain: true}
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
		"different causes in one minute": {
			[][]*Report{
				causedBy(Cause{Key: "no queue name given"}, failing(7, reason.ScalerFailing, "", 0, 0)),
				causedBy(Cause{Key: "bearer token is required"}, failing(6, reason.ScalerFailing, "", 0, 0)),
			},
			"",
		},
		"one dead server, however late": {
			[][]*Report{causedBy(deadServer, failing(10, reason.ScalerFailing, "", 0, time.Hour))},
			"10 critical ScalerFailing",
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
			[][]*Report{failing(10, apiDown, "api", 0, time.Hour), failing(1, apiDown, "other", 0, 0)},
			"10 critical MetricsAPIUnavailable",
		},
		"two APIs of one adapter": {
			[][]*Report{
				causedBy(adapter, failing(5, apiDown, "custom", 0, time.Hour)),
				causedBy(adapter, failing(5, apiDown, "external", 0, -time.Hour)),
			},
			"10 critical MetricsAPIUnavailable",
		},
		"a stopped controller": {
			[][]*Report{
				failing(6, reason.NeverReconciled, "", 0, time.Hour),
				failing(4, reason.ControllerStalled, "", 0, 0),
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
				failing(1, notFound, "", time.Hour+time.Second, 0),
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

// idsOf gives the incident of each HPA, as a process that sees only these would export it.
func idsOf(reports ...[]*Report) map[string]string {
	ids := map[string]string{}
	for _, incident := range Incidents(slices.Concat(reports...)) {
		for _, f := range incident.Findings {
			ids[f.HPA.Name] = incident.ID
		}
	}
	return ids
}

func TestEveryProcessGivesAnIncidentTheSameID(t *testing.T) {
	for _, spec := range reason.All() {
		if !spec.Shared {
			continue
		}
		// The outage straddles the full hour, where any rounded time changes.
		outage := failing(12, spec.Reason, "part", -time.Minute, 10*time.Second)
		want := idsOf(outage)[outage[0].Name]
		for process, sees := range map[string][]*Report{
			"a shard with the first to fail":    outage[:4],
			"a shard with the last":             outage[9:],
			"a successor that dates them later": failing(12, spec.Reason, "part", 3*time.Hour, 0),
		} {
			ids := slices.Compact(slices.Sorted(maps.Values(idsOf(sees))))
			if !slices.Equal(ids, []string{want}) {
				t.Errorf("%s: %s gives %q, want %q", spec.Reason, process, ids, want)
			}
		}
	}
}

func TestAnIncidentKeepsItsIDBesideOtherFaults(t *testing.T) {
	outage := failing(12, notFound, "", 0, time.Second)
	want := idsOf(outage)[outage[0].Name]
	for name, others := range map[string][]*Report{
		"an older pair":        failing(2, notFound, "", -time.Hour, 0),
		"a later typo":         failing(1, notFound, "", time.Hour, 0),
		"a larger, later wave": failing(30, notFound, "", time.Hour, 0),
	} {
		ids := idsOf(outage, others)
		if ids[outage[0].Name] != want || ids[others[0].Name] == want {
			t.Errorf("beside %s, which has %s, %s became %s", name, ids[others[0].Name], want, ids[outage[0].Name])
		}
	}
	typo := failing(1, notFound, "", time.Hour, 0)
	if idsOf(typo)[typo[0].Name] == want {
		t.Error("a lone fault in another shard joins the incident")
	}
}
