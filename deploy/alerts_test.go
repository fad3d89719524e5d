package deploy_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

func shippedRules(t *testing.T) []byte {
	rules, err := os.ReadFile("alerts.yaml")
	testbed.Check(t, err)
	return rules
}

func TestAlertWording(t *testing.T) {
	run(t, "promtool", "test", "rules", "alerts_test.yaml")
}

const site = "http://localhost:19472"

// problemSeries is promtool's input for a fault that began in a minute, and shows for half an hour from minute 0.
func problemSeries(f fault, began int) object {
	return object{"series": sinceMetric + "{" + f.seriesLabels() + "}", "values": fmt.Sprintf("%dx30", began*60)}
}

func TestAWidespreadPageSpeaksOfItsOwnIncident(t *testing.T) {
	var inputs []object
	for i := range 10 {
		inputs = append(inputs, problemSeries(apiDown.nth(i).blaming([]string{"custom", "external"}[i/6]), 0))
	}
	for i := range 9 {
		inputs = append(inputs, problemSeries(apiDown.nth(10+i), -60))
	}
	spec := apiDown.reason.Spec()
	page := object{
		"exp_labels": object{
			"namespace": "hpa-doctor", "reason": spec.Reason, "severity": critical,
			"incident_id": "MetricsAPIUnavailable-0",
		},
		"exp_annotations": object{
			"summary": "One cause keeps many HPAs from scaling as they should.",
			"description": "10 HPAs have MetricsAPIUnavailable. " + spec.Meaning +
				"\nFix: " + spec.Remedy +
				"\nMost common culprit: custom (6 of them)" +
				"\nCheck: hpa-doctor check -A" +
				"\nRunbook: " + site + "/runbooks/MetricsAPIUnavailable",
			"runbook_url": site + "/runbooks/hpawidespreadproblem",
		},
	}
	promtoolTest(t, shippedRules(t), object{"interval": "1m", "input_series": inputs, "alert_rule_test": []object{
		{"alertname": "HPAWidespreadProblem", "eval_time": "4m"},
		{"alertname": "HPAWidespreadProblem", "eval_time": "5m", "exp_alerts": []object{page}},
	}})
}

func TestEveryReasonAlertsWithItsFix(t *testing.T) {
	var inputs []object
	expected := map[string][]object{}
	add := func(spec reason.Spec, severity reason.Severity, alert, state, summary string) {
		f := fault{hpa: string(severity), reason: spec.Reason}
		inputs = append(inputs, problemSeries(f.at(severity), 0))

		labels := object{"namespace": "shop", "horizontalpodautoscaler": f.hpa, "reason": f.reason}
		labels["severity"] = severity
		if spec.WaitsForPods && severity == critical {
			labels["waiting_for"] = "pods"
		}
		description := []string{
			fmt.Sprintf("HPA shop/%s is %s: %s. %s", f.hpa, state, spec.Reason, spec.Meaning),
			"Fix: " + spec.Remedy,
			"Check: hpa-doctor check " + f.hpa + " -n shop",
			"Runbook: " + site + "/runbooks/" + string(spec.Reason),
		}
		expected[alert] = append(expected[alert], object{"exp_labels": labels, "exp_annotations": object{
			"summary":     summary,
			"description": strings.Join(description, "\n"),
			"runbook_url": site + "/runbooks/" + strings.ToLower(alert),
			"status_url":  site + "/hpas/shop/" + f.hpa,
		}})
	}
	for _, spec := range reason.All() {
		if spec.ManifestsOnly {
			continue
		}
		if spec.Severity == critical {
			add(spec, critical, "HPABroken", "broken", "An HPA cannot add the capacity that load asks for.")
		}
		if spec.Severity == warning || spec.MayWarn {
			add(spec, warning, "HPAImpaired", "impaired", "An HPA works, but is impaired or at risk.")
		}
	}
	promtoolTest(t, shippedRules(t), object{"interval": "1m", "input_series": inputs, "alert_rule_test": []object{
		{"alertname": "HPABroken", "eval_time": "30m", "exp_alerts": expected["HPABroken"]},
		{"alertname": "HPAImpaired", "eval_time": "30m", "exp_alerts": expected["HPAImpaired"]},
	}})
}

func chartRules(t *testing.T, values string) []byte {
	rules, err := chart(t).Rules(values)
	testbed.Check(t, err)
	return rules
}

func TestValuesChooseWhichNamespacesAlert(t *testing.T) {
	rules := chartRules(t, `prometheusRule: {namespaces: {include: [shop, 'prod-\w+'], exclude: [prod-sandbox]}}`)
	play(t, rules, map[string]func(*timeline){
		"the others neither alert nor hide a fault among theirs": func(tl *timeline) {
			e := tl.process("", "a", always)
			for _, namespace := range []string{"test", "shop-test", "prod-sandbox"} {
				for i := range 10 {
					e.reports(fault{namespace: namespace, reason: reason.MetricNotFound}.nth(i), always)
				}
			}
			for _, namespace := range []string{"shop", "prod-eu"} {
				typo := fault{namespace: namespace, reason: reason.MetricNotFound}
				e.reports(typo, span{10, 40})
				tl.fires("HPABroken", critical, span{15, 45}, typo.labels())
			}
		},
	})
}

const renamedLabels = `
clusterLabel: k8s_cluster
namespaceLabel: exported_namespace
teamLabel: team
prometheusRule: {namespaces: {exclude: [test]}}`

func TestValuesNameTheLabels(t *testing.T) {
	renamed := func(incident func(*timeline)) func(*timeline) {
		return func(tl *timeline) {
			tl.clusterLabel, tl.overwritesNamespace = "k8s_cluster", true
			incident(tl)
		}
	}
	play(t, chartRules(t, renamedLabels), map[string]func(*timeline){
		"namespaces and clusters stay apart": renamed(func(tl *timeline) {
			eu, us := tl.process("eu", "a", always), tl.process("us", "a", always)
			blog := fault{namespace: "blog", reason: reason.MissingRequests}
			eu.reports(noRequests, span{10, 40})
			eu.reports(blog, span{20, 50})
			eu.set("hpa_doctor_info", blog.identity()+`, label_team="press"`, always, 1)
			eu.reports(fault{namespace: "test", reason: reason.MissingRequests}, always)
			us.reports(noRequests, span{30, 60})
			const inShop, inBlog = `exported_namespace="shop"`, `exported_namespace="blog"`
			tl.fires("HPABroken", critical, span{15, 45}, noRequests.labels(), inShop, `k8s_cluster="eu"`)
			tl.fires("HPABroken", critical, span{25, 55}, blog.labels(), inBlog, `k8s_cluster="eu", team="press"`)
			tl.fires("HPABroken", critical, span{35, 65}, noRequests.labels(), inShop, `k8s_cluster="us"`)
		}),
		"one cluster is dead, one blind, and one has an incident": renamed(func(tl *timeline) {
			tl.process("eu", "a", span{0, 20})
			tl.process("us", "a", always).source("pods", span{10, 40}, 0)
			for i := range 10 {
				everywhere := fault{namespace: fmt.Sprint("team-", i), reason: apiDown.reason}
				tl.process("ap", "a", always).reports(everywhere, span{10, 40})
			}
			tl.fires("HPADoctorAbsent", critical, span{36, end}, `k8s_cluster="eu"`)
			tl.fires("HPADoctorBlind", critical, span{25, 45}, `k8s_cluster="us", source="pods"`)
			tl.fires("HPAWidespreadProblem", critical, span{15, 45}, `k8s_cluster="ap"`, apiDown.incident(10))
		}),
	})
}

func TestAPageUnderRenamedLabelsHasTheRightCommand(t *testing.T) {
	const series = `hpa_doctor_problem_since_timestamp_seconds{k8s_cluster="eu", namespace="hpa-doctor", ` +
		`exported_namespace="blog", horizontalpodautoscaler="web", ` +
		`reason="MissingRequests", severity="critical", culprit="proxy"}`
	spec := reason.MissingRequests.Spec()
	page := object{
		"exp_labels": object{
			"k8s_cluster": "eu", "namespace": "blog", "exported_namespace": "blog", "horizontalpodautoscaler": "web",
			"reason": spec.Reason, "severity": critical,
		},
		"exp_annotations": object{
			"summary": "An HPA cannot add the capacity that load asks for.",
			"description": "HPA blog/web in cluster eu is broken: MissingRequests (culprit: proxy). " + spec.Meaning +
				"\nFix: " + spec.Remedy +
				"\nCheck: hpa-doctor check web -n blog" +
				"\nRunbook: " + site + "/runbooks/MissingRequests",
			"runbook_url": site + "/runbooks/hpabroken",
			"status_url":  site + "/hpas/blog/web",
		},
	}
	promtoolTest(t, chartRules(t, renamedLabels), object{
		"interval":        "1m",
		"input_series":    []object{{"series": series, "values": "0x5"}},
		"alert_rule_test": []object{{"alertname": "HPABroken", "eval_time": "5m", "exp_alerts": []object{page}}},
	})
}

// Google's operator scopes every selector to its cluster, and refuses rules that match on that label themselves.
func TestNoSelectorMatchesOnTheCluster(t *testing.T) {
	var file struct {
		Groups []struct{ Rules []struct{ Expr string } }
	}
	testbed.Check(t, yaml.Unmarshal(shippedRules(t), &file))
	matcher := regexp.MustCompile(`\bcluster[=!]`)
	for _, rule := range file.Groups[0].Rules {
		if matcher.MatchString(rule.Expr) {
			t.Errorf("a selector matches on the cluster:\n%s", rule.Expr)
		}
	}
}

func TestValuesOverrideEachAlert(t *testing.T) {
	play(t, chartRules(t, `
teamLabel: example.com/owning-team
prometheusRule:
  keepFiringFor: 0s
  alertLabels: {env: prod}
  alerts:
    HPABroken: {severity: page, for: 1m, labels: {env: live}}
    HPAImpaired: {enabled: false}
    HPAWidespreadProblem: {severity: major, for: 2m, threshold: 3}
    HPADoctorAbsent: {severity: minor, for: 3m}
    HPADoctorBlind: {severity: minor, for: 4m}`), map[string]func(*timeline){
		"all at once": func(tl *timeline) {
			e := tl.process("", "a", span{0, 80})
			e.reports(noRequests, span{10, 40})
			e.set("hpa_doctor_info", noRequests.identity()+`, label_example_com_owning_team="payments"`, always, 1)
			e.reports(noRequests.nth(1).at(warning), always)
			for i := range 3 {
				e.reports(apiDown.nth(i), span{10, 40})
			}
			e.source("pods", span{10, 40}, 0)
			tl.fires("HPABroken", "page", span{11, 40}, noRequests.labels(), `env="live", team="payments"`)
			tl.fires("HPAWidespreadProblem", "major", span{12, 40}, apiDown.incident(10), `env="prod"`)
			tl.fires("HPADoctorBlind", "minor", span{14, 40}, `source="pods", env="prod"`)
			tl.fires("HPADoctorAbsent", "minor", span{84, end}, `env="prod"`)
		},
	})
}

func TestValuesTurnAlertsOff(t *testing.T) {
	rules := chartRules(t, `
prometheusRule:
  alerts:
    HPAWidespreadProblem: {enabled: false}
    HPADoctorAbsent: {enabled: false}
    HPADoctorBlind: {enabled: false}`)
	play(t, rules, map[string]func(*timeline){
		"without the widespread alert each HPA has its own": func(tl *timeline) {
			e := tl.process("", "a", span{0, 60})
			e.source("pods", always, 0)
			for i := range 10 {
				e.reports(apiDown.nth(i), span{10, 40})
				tl.fires("HPABroken", critical, span{15, 45}, apiDown.nth(i).labels())
			}
		},
	})
}

func TestAlertmanagerRoutes(t *testing.T) {
	run(t, "amtool", "check-config", "alertmanager.yaml")
	for labels, receiver := range map[string]string{
		"alertname=HPABroken severity=critical team=payments":  "payments-on-call",
		"alertname=HPABroken severity=critical team=search":    "on-call",
		"alertname=HPAWidespreadProblem severity=critical":     "on-call",
		"alertname=HPAImpaired severity=warning team=payments": "tickets",
	} {
		command := "config routes test --config.file=alertmanager.yaml --verify.receivers=" + receiver + " " + labels
		run(t, "amtool", strings.Fields(command)...)
	}
}
