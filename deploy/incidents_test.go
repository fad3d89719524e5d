package deploy_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// A problem that shows in minutes 10 to 40 fires at 15, after `for`, and until 45, through keep_firing_for.

const critical, warning = reason.Critical, reason.Warning

var (
	noRequests   = fault{reason: reason.MissingRequests, culprit: "proxy"}
	apiDown      = fault{reason: reason.MetricsAPIUnavailable, culprit: "v1beta1.metrics.k8s.io"}
	stalled      = fault{reason: reason.ControllerStalled}
	unreconciled = fault{reason: reason.NeverReconciled}
)

func TestOneHPAPagesOnce(t *testing.T) {
	play(t, shippedRules(t), map[string]func(*timeline){
		"a short fault and a deliberate state are quiet": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reports(noRequests, span{10, 14})
			e.reports(noRequests.nth(1).at(reason.Info), always)
			e.reports(noRequests.nth(2).at(warning), span{10, 39})
		},
		"pods get longer to arrive": func(tl *timeline) {
			e, noNodes := tl.process("", "a", always), fault{reason: reason.PodsUnschedulable}
			e.reports(noNodes.nth(1), span{10, 24})
			e.reports(noNodes, span{10, 40})
			tl.fires("HPABroken", critical, span{25, 45}, noNodes.labels(), `waiting_for="pods"`)
		},
		"the wait starts when the problem shows, after its grace period": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reportsSince(noRequests, 8, span{10, 40})
			for i := range 10 {
				e.reportsSince(apiDown.nth(i), 8, span{10, 14})
			}
			tl.fires("HPABroken", critical, span{15, 45}, noRequests.labels())
		},
		"at its maximum for three minutes, then on its quota for six": func(tl *timeline) {
			e, maxedOut, quota := tl.process("", "a", always), fault{reason: reason.MaxedOut}, fault{reason: reason.QuotaExceeded}
			e.reports(maxedOut, span{10, 12})
			e.reports(quota, span{13, 18})
			tl.fires("HPABroken", critical, span{15, 23}, quota.labels())
			// On this HPA the second problem's grace period lies between the two.
			e.reportsSince(maxedOut.nth(1), 8, span{10, 11})
			e.reportsSince(quota.nth(1), 11, span{13, 17})
			tl.fires("HPABroken", critical, span{15, 21}, quota.nth(1).labels())
		},
		"pods wait for nodes, and then for readiness": func(tl *timeline) {
			e, unready := tl.process("", "a", always), fault{reason: reason.NoReadyPods}
			e.reports(fault{reason: reason.PodsUnschedulable}, span{10, 19})
			e.reports(unready, span{20, 29})
			tl.fires("HPABroken", critical, span{25, 34}, unready.labels(), `waiting_for="pods"`)
		},
		"short faults with calm between them are quiet, also after a page": func(tl *timeline) {
			e, noNodes := tl.process("", "a", always), fault{reason: reason.PodsUnschedulable}.nth(1)
			e.reports(fault{reason: reason.QuotaExceeded}, span{10, 10})
			e.reports(noRequests, span{15, 16})
			e.reports(noNodes, span{10, 30})
			e.reports(noNodes, span{38, 50})
			tl.fires("HPABroken", critical, span{25, 35}, noNodes.labels(), `waiting_for="pods"`)
		},
		"MaxedOut grows from a warning into a page, and later is critical for a moment": func(tl *timeline) {
			e, maxedOut := tl.process("", "a", always), fault{reason: reason.MaxedOut}
			e.reportsSince(maxedOut.at(warning), 0, span{0, 39})
			e.reportsSince(maxedOut, 0, span{40, 59})
			e.reportsSince(maxedOut.at(warning), 0, span{60, 74})
			e.reportsSince(maxedOut, 0, span{75, 77})
			tl.fires("HPAImpaired", warning, span{30, 49}, maxedOut.labels())
			tl.fires("HPABroken", critical, span{45, 64}, maxedOut.labels())
		},
		"the culprit changes": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reports(noRequests, span{10, 12})
			e.reports(noRequests.blaming("sidecar"), span{13, 25})
			e.reports(noRequests, span{26, 40})
			tl.fires("HPABroken", critical, span{15, 45}, noRequests.labels())
		},
		"a storage with no staleness markers holds the old culprit beside the new": func(tl *timeline) {
			e := tl.process("", "a", always)
			faults := []fault{noRequests}
			for i := range 10 {
				faults = append(faults, apiDown.nth(i))
			}
			for _, f := range faults {
				e.reports(f, span{10, 40})
				e.set(sinceMetric, f.labels()+`, severity="critical", culprit="earlier"`, span{10, 20}, 600)
			}
			tl.fires("HPABroken", critical, span{15, 45}, noRequests.labels())
			tl.fires("HPAWidespreadProblem", critical, span{15, 45}, tl.incidentOf(apiDown.nth(1)))
		},
		"replicas disagree on severity, culprit and start": func(tl *timeline) {
			tl.process("", "a", always).reports(noRequests, span{10, 70})
			tl.process("", "b", always).reports(noRequests.blaming("sidecar"), span{11, 69})
			tl.process("", "c", always).reports(noRequests.at(warning), span{10, 70})
			tl.fires("HPABroken", critical, span{15, 75}, noRequests.labels())
		},
		"the severity dips while it fires": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reports(noRequests, span{10, 19})
			for minute := 20; minute < 80; minute += 4 {
				e.reports(noRequests.at(warning), span{minute, minute + 1})
				e.reports(noRequests, span{minute + 2, minute + 3})
			}
			tl.fires("HPABroken", critical, span{15, 84}, noRequests.labels())
		},
		"the severity swings too fast to page, and still warns": func(tl *timeline) {
			e := tl.process("", "a", always)
			for minute := 10; minute < 70; minute += 4 {
				e.reports(noRequests.at(warning), span{minute, minute + 1})
				e.reports(noRequests, span{minute + 2, minute + 3})
			}
			tl.fires("HPAImpaired", warning, span{40, 74}, noRequests.labels())
		},
		"clusters stay apart, and only a labelled HPA has a team": func(tl *timeline) {
			for _, instance := range []string{"a", "b"} {
				e := tl.process("eu", instance, always)
				e.reports(noRequests, span{10, 40})
				e.set("hpa_doctor_info", noRequests.identity()+`, label_team="payments"`, always, 1)
			}
			tl.process("us", "a", always).reports(noRequests, span{20, 50})
			tl.fires("HPABroken", critical, span{15, 45}, noRequests.labels(), `cluster="eu", team="payments"`)
			tl.fires("HPABroken", critical, span{25, 55}, noRequests.labels(), `cluster="us"`)
		},
		"deleting the last HPA resolves": func(tl *timeline) {
			tl.process("", "a", always).reports(fault{reason: reason.TargetNotFound, deleted: true}, span{10, 40})
			tl.fires("HPABroken", critical, span{15, 45}, fault{reason: reason.TargetNotFound}.labels())
		},
	})
}

func TestRestartsDoNotPageAgain(t *testing.T) {
	play(t, shippedRules(t), map[string]func(*timeline){
		"the new process waits out its grace period": func(tl *timeline) {
			tl.process("", "old", span{0, 30}).reports(noRequests, span{10, end})
			tl.process("", "new", span{30, end}).reports(noRequests, span{34, 60})
			tl.fires("HPABroken", critical, span{15, 65}, noRequests.labels())
		},
		"the exporter is away for half an hour": func(tl *timeline) {
			tl.process("", "old", span{0, 30}).reports(noRequests, span{10, end})
			tl.process("", "new", span{60, end}).reports(noRequests, span{63, 80})
			tl.fires("HPABroken", critical, span{15, 85}, noRequests.labels())
			tl.fires("HPADoctorAbsent", critical, span{46, 59})
		},
		"it restarts while the API server is out of reach": func(tl *timeline) {
			tl.process("", "old", span{0, 30}).reports(noRequests, span{10, end})
			e := tl.process("", "new", span{31, end})
			e.source(hpaSource, span{31, 43}, 0)
			e.reports(fault{reason: reason.MissingRequests, deleted: true}, span{46, 60})
			tl.fires("HPABroken", critical, span{15, 65}, noRequests.labels())
		},
		"one shard is away, and the other's alert still resolves": func(tl *timeline) {
			tl.shard("", "a", always, 0, 2).reports(noRequests.nth(1), span{10, 40})
			tl.shard("", "old", span{0, 30}, 1, 2).reports(noRequests, span{10, end})
			tl.shard("", "new", span{60, end}, 1, 2).reports(noRequests, span{63, 80})
			tl.fires("HPABroken", critical, span{15, 45}, noRequests.nth(1).labels())
			tl.fires("HPABroken", critical, span{15, 85}, noRequests.labels())
			tl.fires("HPADoctorAbsent", critical, span{46, 59})
		},
		"a fight ends as the exporter is replaced, and resolves as any other": func(tl *timeline) {
			fight := fault{reason: reason.ReplicasOverwritten}
			tl.process("", "old", span{0, 30}).reports(fight, span{10, end})
			tl.process("", "new", span{31, end}).set("hpa_doctor_broken", fight.identity(), always, 0)
			tl.fires("HPABroken", critical, span{15, 35}, fight.labels())
		},
		"a fight goes on, and the new process finds it in the events": func(tl *timeline) {
			fight := fault{reason: reason.ReplicasOverwritten}
			tl.process("", "old", span{0, 30}).reports(fight, span{10, end})
			tl.process("", "new", span{31, end}).reportsSince(fight, 12, span{32, 54})
			tl.fires("HPABroken", critical, span{15, 59}, fight.labels())
		},
		"a new process overstates an old warning for a moment": func(tl *timeline) {
			tl.process("", "old", span{0, 20}).reports(noRequests.at(warning), span{0, 20})
			e := tl.process("", "new", span{20, end})
			e.reportsSince(noRequests, 0, span{20, 20})
			e.reportsSince(noRequests.at(warning), 0, span{21, 25})
		},
		"the team stays on the alert while the exporter is away": func(tl *timeline) {
			for _, e := range []exporter{tl.process("", "old", span{0, 30}), tl.process("", "new", span{44, end})} {
				e.reports(noRequests, span{10, 60})
				e.set("hpa_doctor_info", noRequests.identity()+`, label_team="payments"`, always, 1)
			}
			tl.fires("HPABroken", critical, span{15, 65}, noRequests.labels(), `team="payments"`)
		},
		"a problem that had ended stays so while the exporter is away": func(tl *timeline) {
			e := tl.process("", "old", span{0, 50})
			e.reports(noRequests, span{10, 40})
			for i := range 10 {
				e.reports(apiDown.nth(i), span{10, 40})
			}
			tl.fires("HPABroken", critical, span{15, 45}, noRequests.labels())
			tl.fires("HPAWidespreadProblem", critical, span{15, 45}, tl.incidentOf(apiDown.nth(1)))
			tl.fires("HPADoctorAbsent", critical, span{66, end})
		},
		"an incident outlasts the only exporter, whose successor sees it bit by bit": func(tl *timeline) {
			old, successor := tl.process("", "old", span{0, 30}), tl.process("", "new", span{60, end})
			for i := range 12 {
				old.reports(apiDown.nth(i), span{10, end})
				successor.reportsSince(apiDown.nth(i), 10, span{60 + i/4, 80})
			}
			tl.fires("HPAWidespreadProblem", critical, span{15, 85}, tl.incidentOf(apiDown.nth(1)))
			tl.fires("HPADoctorAbsent", critical, span{46, 59})
		},
		"a new Prometheus with no history fires at once": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reports(noRequests, span{10, 80})
			e.reports(noRequests.nth(1), span{48, 80})
			for i := range 10 {
				e.reports(apiDown.nth(i), span{10, 80})
			}
			e.lose("", span{0, 49})
			tl.fires("HPADoctorAbsent", critical, span{15, 49})
			tl.fires("HPABroken", critical, span{50, 85}, noRequests.labels())
			tl.fires("HPABroken", critical, span{53, 85}, noRequests.nth(1).labels())
			tl.fires("HPAWidespreadProblem", critical, span{50, 85}, tl.incidentOf(apiDown.nth(1)))
		},
		"a cluster that is gone for good lets go of its HPAs' alerts": func(tl *timeline) {
			tl.process("eu", "a", span{0, 20}).reports(noRequests, span{10, end})
			tl.process("us", "a", always)
			tl.fires("HPADoctorAbsent", critical, span{36, end}, `cluster="eu"`)
			tl.fires("HPABroken", critical, span{15, 85}, noRequests.labels(), `cluster="eu"`)
		},
	})
}

func TestAnExporterThatHalfWorksLosesNoPage(t *testing.T) {
	// restarts replaces the process every six minutes from minute 36, and each is scraped once.
	restarts := func(tl *timeline, instance func(minute int) string) (processes []exporter) {
		for minute := 36; minute <= end; minute += 6 {
			processes = append(processes, tl.process("", instance(minute), span{minute, minute}))
		}
		return processes
	}
	samePod := func(int) string { return "a" }
	play(t, shippedRules(t), map[string]func(*timeline){
		"it crash-loops while loading": func(tl *timeline) {
			tl.process("", "a", span{0, 30}).reports(noRequests, span{10, end})
			for _, e := range restarts(tl, samePod) {
				e.source("pods", always, 0)
			}
			tl.fires("HPABroken", critical, span{15, end}, noRequests.labels())
			tl.fires("HPADoctorAbsent", critical, span{52, end})
		},
		"it crash-loops with every source read, before its first diagnosis": func(tl *timeline) {
			tl.process("", "a", span{0, 30}).reports(noRequests, span{10, end})
			restarts(tl, samePod)
			tl.fires("HPABroken", critical, span{15, end}, noRequests.labels())
			tl.fires("HPADoctorAbsent", critical, span{52, end})
		},
		"each pod is evicted while loading": func(tl *timeline) {
			tl.process("", "a", span{0, 30}).reports(noRequests, span{10, end})
			for _, e := range restarts(tl, strconv.Itoa) {
				e.source("pods", always, 0)
			}
			tl.fires("HPABroken", critical, span{15, end}, noRequests.labels())
			tl.fires("HPADoctorBlind", critical, span{51, end}, `source="pods"`)
		},
		"one replica crash-loops beside one that works": func(tl *timeline) {
			tl.process("", "b", always).reports(fault{reason: reason.MissingRequests, deleted: true}, span{10, 60})
			for _, e := range restarts(tl, samePod) {
				e.source("pods", always, 0)
			}
			tl.fires("HPABroken", critical, span{15, 65}, noRequests.labels())
		},
		"three quick restarts and then peace": func(tl *timeline) {
			for _, life := range []span{{0, 30}, {32, 32}, {34, 34}, {36, end}} {
				tl.process("", "a", life)
			}
		},
		"it takes ten minutes to list the pods": func(tl *timeline) {
			tl.process("", "old", span{0, 30}).reports(noRequests, span{10, end})
			e := tl.process("", "new", span{31, end})
			e.reports(noRequests, span{43, 60})
			e.loads(span{31, 40})
			tl.fires("HPABroken", critical, span{15, 65}, noRequests.labels())
		},
		"one shard takes ten minutes, and the other's alert still resolves": func(tl *timeline) {
			tl.shard("", "a", always, 0, 2).reports(noRequests.nth(1), span{10, 33})
			tl.shard("", "old", span{0, 30}, 1, 2).reports(noRequests, span{10, end})
			e := tl.shard("", "new", span{31, end}, 1, 2)
			e.reports(noRequests, span{43, 60})
			e.loads(span{31, 40})
			tl.fires("HPABroken", critical, span{15, 38}, noRequests.nth(1).labels())
			tl.fires("HPABroken", critical, span{15, 65}, noRequests.labels())
		},
		"it is blind, and one scrape in ten fails": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reports(noRequests, span{0, 70})
			e.source(hpaSource, span{10, 70}, 0)
			e.failScrapes(span{15, end}, 10)
			// The scrape of minute 75 fails, when the exporter's word is not yet trusted again.
			tl.fires("HPABroken", critical, span{5, 80}, noRequests.labels())
			tl.fires("HPADoctorBlind", critical, span{25, 75}, `source="`+hpaSource+`"`)
		},
		"one shard is blind, and one of its scrapes in ten fails": func(tl *timeline) {
			tl.shard("", "a", always, 0, 2).source("pods", always, 1)
			e := tl.shard("", "b", always, 1, 2)
			e.source("pods", always, 1)
			e.source("pods", span{10, 70}, 0)
			e.failScrapes(span{15, end}, 10)
			tl.fires("HPADoctorBlind", critical, span{25, 75}, `source="pods"`)
		},
		"it dies while loading, which is one page": func(tl *timeline) {
			tl.process("", "a", span{0, 2}).source("pods", always, 0)
			tl.fires("HPADoctorAbsent", critical, span{18, end})
		},
	})
}

func TestAWidespreadAlertStandsForOneIncident(t *testing.T) {
	const gap = int(report.IncidentGap / time.Minute)
	noMetric := fault{namespace: "test", reason: reason.MetricNotFound}
	production := fault{reason: reason.MetricNotFound, culprit: "orders"}
	// twelve gives as many HPAs a fault, each with a culprit of its own.
	twelve := func(e exporter, f fault, when span) {
		for i := range 12 {
			e.reports(f.nth(i).blaming(fmt.Sprint("culprit-", i)), when)
		}
	}
	play(t, shippedRules(t), map[string]func(*timeline){
		"a later fault with the same reason pages its own team": func(tl *timeline) {
			e := tl.process("", "a", always)
			twelve(e, noMetric, always)
			e.reports(production, span{60, 80})
			e.set("hpa_doctor_info", production.identity()+`, label_team="payments"`, always, 1)
			tl.fires("HPAWidespreadProblem", critical, span{5, end}, tl.incidentOf(noMetric.nth(1)))
			tl.fires("HPABroken", critical, span{65, 85}, production.labels(), `team="payments"`)
		},
		"a name that repeats in another namespace is no shared cause": func(tl *timeline) {
			e := tl.process("", "a", always)
			twelve(e, noMetric, always)
			e.reports(production.blaming("culprit-3"), span{60, 80})
			tl.fires("HPAWidespreadProblem", critical, span{5, end}, tl.incidentOf(noMetric.nth(1)))
			tl.fires("HPABroken", critical, span{65, 85}, production.labels())
		},
		"an earlier fault keeps its own alert, and lends the incident no severity": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reports(production, span{0, 80})
			twelve(e, noMetric.at(warning), span{30, 60})
			tl.fires("HPABroken", critical, span{5, 85}, production.labels())
			tl.fires("HPAWidespreadProblem", warning, span{35, 65}, tl.incidentOf(noMetric.nth(1)))
		},
		"a second incident with the same reason is a second page": func(tl *timeline) {
			e := tl.process("", "a", always)
			twelve(e, noMetric, always)
			twelve(e, production, span{60, 80})
			tl.fires("HPAWidespreadProblem", critical, span{5, end}, tl.incidentOf(noMetric.nth(1)))
			tl.fires("HPAWidespreadProblem", critical, span{65, 85}, tl.incidentOf(production.nth(1)))
		},
		"faults that the status page tells apart stay apart": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range report.WidespreadFrom {
				e.reports(noMetric.nth(i), span{gap * i, 80})
				tl.fires("HPABroken", critical, span{gap*i + 5, 85}, noMetric.nth(i).labels())
			}
		},
		"faults that it only just joins are one incident": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range report.WidespreadFrom - 1 {
				e.reports(noMetric.nth(i), span{10, 80})
			}
			e.reports(noMetric, span{10 + gap - 1, 80})
			tl.fires("HPAWidespreadProblem", critical, span{15 + gap - 1, 85}, tl.incidentOf(noMetric.nth(1)))
		},
		"a restart merges none, as the objects tell the problems' ages": func(tl *timeline) {
			for _, e := range []exporter{tl.process("", "old", span{0, 50}), tl.process("", "new", span{51, end})} {
				for i := range 12 {
					e.reportsSince(noMetric.nth(i), 0, always)
				}
				e.reportsSince(production, 30, span{30, 80})
				e.reports(production.nth(1), span{53, 80})
			}
			tl.fires("HPAWidespreadProblem", critical, span{5, end}, tl.incidentOf(noMetric.nth(1)))
			tl.fires("HPABroken", critical, span{35, 85}, production.labels())
			tl.fires("HPABroken", critical, span{58, 85}, production.nth(1).labels())
		},
		"ScaledObjects with unrelated errors page one by one": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 13 {
				failing := fault{reason: reason.ScalerFailing}.nth(i)
				failing.cause = report.CauseOfError([]string{"no queue name given", "bearer token is required"}[i%2])
				e.reports(failing, span{10, 40})
				tl.fires("HPABroken", critical, span{15, 45}, failing.labels())
			}
		},
		"two shards first see one dead source on either side of a full five minutes": func(tl *timeline) {
			for i := range 12 {
				tl.shard("", strconv.Itoa(i%2), always, i%2, 2).reports(noMetric.nth(i), span{14 + i%2, 40})
			}
			tl.fires("HPAWidespreadProblem", critical, span{20, 45}, tl.incidentOf(noMetric.nth(1)))
		},
		"a relapse within keep_firing_for is the same incident": func(tl *timeline) {
			e := tl.process("", "a", always)
			twelve(e, noMetric, span{10, 40})
			twelve(e, noMetric, span{46, 60})
			tl.fires("HPAWidespreadProblem", critical, span{15, 65}, tl.incidentOf(noMetric.nth(1)))
		},
		"one dead source fails ScaledObjects over three minutes, some onto their fallback": func(tl *timeline) {
			e, failing := tl.process("", "a", always), fault{reason: reason.ScalerFailing}
			for i := range 12 {
				severity := []reason.Severity{critical, warning}[i%2]
				e.reports(failing.nth(i).blaming(fmt.Sprint("worker-", i)).at(severity), span{14 + i/4, 60})
			}
			tl.fires("HPAWidespreadProblem", critical, span{21, 65}, tl.incidentOf(failing.nth(1)))
		},
		"a dead KEDA operator is one page, for ScaledObjects made later too": func(tl *timeline) {
			e, dead := tl.process("", "a", always), fault{reason: reason.ScalerOperatorDown, culprit: "keda-operator"}
			for i := range 12 {
				e.reports(dead.nth(i), span{10, 70})
			}
			e.reports(dead, span{40, 70})
			tl.fires("HPAWidespreadProblem", critical, span{15, 75}, tl.incidentOf(dead.nth(1)))
		},
		"one adapter takes two APIs with it, and a third API fails later": func(tl *timeline) {
			e, adapterDown := tl.process("", "a", always), apiDown
			adapterDown.cause.Key = "monitoring/adapter"
			for i := range 12 {
				e.reports(adapterDown.nth(i).blaming([]string{"custom", "external"}[i%2]), span{10, 70})
			}
			e.reports(apiDown, span{40, 70})
			tl.fires("HPAWidespreadProblem", critical, span{15, 75}, tl.incidentOf(apiDown.nth(1)))
			tl.fires("HPABroken", critical, span{45, 75}, apiDown.labels())
		},
		"a slow controller that then stops pages": func(tl *timeline) {
			e, slow := tl.process("", "a", always), fault{reason: reason.ControllerSlow, severity: warning}
			twelve(e, slow, span{10, 40})
			twelve(e, stalled, span{41, 70})
			tl.fires("HPAWidespreadProblem", warning, span{15, 45}, tl.incidentOf(slow.nth(1)))
			tl.fires("HPAWidespreadProblem", critical, span{46, 75}, tl.incidentOf(stalled.nth(1)))
		},
		"the rules meet old problems for the first time": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 12 {
				e.reportsSince(apiDown.nth(i), 6*i, span{80, end})
				e.reportsSince(noMetric.nth(i), 20, span{80, end})
			}
			e.reportsSince(production, 60, span{80, end})
			tl.fires("HPAWidespreadProblem", critical, span{85, end}, tl.incidentOf(apiDown.nth(1)))
			tl.fires("HPAWidespreadProblem", critical, span{85, end}, tl.incidentOf(noMetric.nth(1)))
			tl.fires("HPABroken", critical, span{85, end}, production.labels())
		},
	})
}

func TestASharedCausePagesOnce(t *testing.T) {
	play(t, shippedRules(t), map[string]func(*timeline){
		"HPAs fall and recover minutes apart, and one has a fault of its own": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 20 {
				e.reports(apiDown.nth(i), span{10 + i/3, 40 + i/2})
			}
			e.reports(noRequests.nth(3), span{20, 30})
			tl.fires("HPAWidespreadProblem", critical, span{18, 50}, tl.incidentOf(apiDown.nth(1)))
			tl.fires("HPABroken", critical, span{25, 35}, noRequests.nth(3).labels())
		},
		"an HPA that stays broken afterwards gets its own alert": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 12 {
				e.reports(apiDown.nth(i), span{10, 40})
			}
			e.reports(apiDown, span{10, 70})
			tl.fires("HPAWidespreadProblem", critical, span{15, 45}, tl.incidentOf(apiDown.nth(1)))
			tl.fires("HPABroken", critical, span{51, 75}, apiDown.labels())
		},
		"shards add up, and a restart changes nothing": func(tl *timeline) {
			shards := []exporter{tl.shard("", "a", always, 0, 2), tl.shard("", "old", span{0, 25}, 1, 2)}
			successor := tl.shard("", "new", span{35, end}, 1, 2)
			for i := range 10 {
				shards[i%2].reports(apiDown.nth(i), span{10, 60})
				if i%2 == 1 {
					successor.reports(apiDown.nth(i), span{38, 60})
				}
			}
			tl.fires("HPAWidespreadProblem", critical, span{15, 65}, tl.incidentOf(apiDown.nth(1)))
		},
		"a stopped controller is one alert, though new HPAs come to outnumber the stalled": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 8 {
				e.reports(stalled.nth(i), span{10, 70})
			}
			for i := range 15 {
				e.reports(unreconciled.nth(100+i), span{10 + 2*i, 70})
			}
			tl.fires("HPAWidespreadProblem", critical, span{17, 75}, tl.incidentOf(stalled.nth(1)))
		},
		"a controller that never ran keeps its own reason": func(tl *timeline) {
			for i := range 10 {
				tl.process("", "a", always).reports(unreconciled.nth(i), span{10, 70})
			}
			tl.fires("HPAWidespreadProblem", critical, span{15, 75}, tl.incidentOf(unreconciled.nth(1)))
		},
		"replicas and clusters do not add up": func(tl *timeline) {
			for i := range 5 {
				tl.process("eu", "a", always).reports(apiDown.nth(i), span{10, 40})
				tl.process("eu", "b", always).reports(apiDown.nth(i), span{10, 40})
				tl.process("us", "a", always).reports(apiDown.nth(i), span{10, 40})
				tl.fires("HPABroken", critical, span{15, 45}, apiDown.nth(i).labels(), `cluster="eu"`)
				tl.fires("HPABroken", critical, span{15, 45}, apiDown.nth(i).labels(), `cluster="us"`)
			}
		},
		"many faults with no shared cause stay apart": func(tl *timeline) {
			for i := range 12 {
				tl.process("", "a", always).reports(noRequests.nth(i), span{10, 40})
				tl.fires("HPABroken", critical, span{15, 45}, noRequests.nth(i).labels())
			}
		},
		"warnings alone do not page": func(tl *timeline) {
			for i := range 12 {
				tl.process("", "a", always).reports(apiDown.nth(i).at(warning), span{10, 70})
			}
			tl.fires("HPAWidespreadProblem", warning, span{15, 75}, tl.incidentOf(apiDown.nth(1)))
		},
		"one critical HPA, which comes late and leaves early, makes it one critical alert": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 12 {
				e.reports(apiDown.nth(i).at(warning), span{10, 70})
			}
			e.reports(apiDown, span{12, 30})
			tl.fires("HPAWidespreadProblem", critical, span{17, 75}, tl.incidentOf(apiDown.nth(1)))
		},
		"a blip leaves an old alert alone": func(tl *timeline) {
			e := tl.process("", "a", always)
			e.reports(apiDown, span{0, 70})
			for i := range 12 {
				e.reports(apiDown.nth(i), span{30, 34})
			}
			tl.fires("HPABroken", critical, span{5, 75}, apiDown.labels())
		},
		"a scrape fails before the incident is old enough": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 12 {
				e.reports(apiDown.nth(i), span{10 + i/3, 40})
			}
			e.failScrapes(span{17, 17}, 1)
			tl.fires("HPAWidespreadProblem", critical, span{18, 45}, tl.incidentOf(apiDown.nth(1)))
		},
		"a count that hovers at the threshold silences nobody": func(tl *timeline) {
			e := tl.process("", "a", always)
			for i := range 9 {
				e.reports(apiDown.nth(i), span{10, 70})
				tl.fires("HPABroken", critical, span{25, 75}, apiDown.nth(i).labels())
			}
			for minute := 10; minute < 70; minute += 4 {
				e.reports(apiDown, span{minute, minute + 1})
			}
		},
	})
}

func TestBlindnessIsOneAlert(t *testing.T) {
	const samples = "pods.metrics.k8s.io"
	metricsAPI := func(e exporter, available int) {
		e.source(samples, span{10, 60}, 0)
		e.set("hpa_doctor_metrics_api_available", `api_group="metrics.k8s.io"`, span{10, 60}, available)
	}
	play(t, shippedRules(t), map[string]func(*timeline){
		"the API server is out of reach": func(tl *timeline) {
			for _, instance := range []string{"a", "b"} {
				e := tl.process("", instance, always)
				e.source(hpaSource, span{12, 58}, 0)
				for _, source := range []string{"pods", "events", "deployments.apps", "discovery", samples} {
					e.source(source, span{10, 60}, 0)
				}
			}
			tl.fires("HPADoctorBlind", critical, span{27, 63}, `source="`+hpaSource+`"`)
		},
		"one shard lacks a permission": func(tl *timeline) {
			tl.shard("", "a", always, 0, 2).source("events", always, 1)
			tl.shard("", "b", always, 1, 2).source("events", span{10, 60}, 0)
			tl.fires("HPADoctorBlind", warning, span{25, 65}, `source="events"`)
		},
		"an alert on the metrics API already says why": func(tl *timeline) {
			e := tl.process("", "a", always)
			metricsAPI(e, 0)
			e.reports(apiDown.at(warning), span{12, 60})
			tl.fires("HPAImpaired", warning, span{42, 65}, apiDown.labels())
		},
		"no alert says why": func(tl *timeline) {
			metricsAPI(tl.process("", "a", always), 0)
			tl.fires("HPADoctorBlind", warning, span{25, 65}, `source="`+samples+`"`)
		},
		"the alert is about another metrics API": func(tl *timeline) {
			e := tl.process("", "a", always)
			metricsAPI(e, 1)
			e.reports(apiDown, span{10, 60})
			tl.fires("HPABroken", critical, span{15, 65}, apiDown.labels())
			tl.fires("HPADoctorBlind", warning, span{25, 65}, `source="`+samples+`"`)
		},
		"the only exporter goes, and it had a cluster label": func(tl *timeline) {
			tl.process("eu", "a", span{0, 20})
			tl.fires("HPADoctorAbsent", critical, span{36, end}, `cluster="eu"`)
		},
		"a cluster label is added to the scrape": func(tl *timeline) {
			tl.process("", "a", span{0, 20})
			tl.process("eu", "a", span{21, end})
		},
		"no exporter was ever scraped": func(tl *timeline) {
			tl.fires("HPADoctorAbsent", critical, span{15, end})
		},
	})
}
