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
			incident := tl.incidentOf(fault{namespace: "team-0", reason: apiDown.reason})
			tl.fires("HPADoctorAbsent", critical, span{36, end}, `k8s_cluster="eu"`)
			tl.fires("HPADoctorBlind", critical, span{25, 45}, `k8s_cluster="us", source="pods"`)
			tl.fires("HPAWidespreadProblem", critical, span{15, 45}, `k8s_cluster="ap"`, incident)
		}),
	})
}

// Mimir refuses a group of more than 20 rules, and other rulers do not run a group in order against one storage.
// Google's operator scopes every selector to its cluster, and refuses rules that match on that label themselves.
func TestAnyRulerCanRunTheRules(t *testing.T) {
	var file struct {
		Groups []struct {
			Rules []struct {
				Record, Alert, Expr string
				Annotations         map[string]string
			}
		}
	}
	testbed.Check(t, yaml.Unmarshal(shippedRules(t), &file))
	if len(file.Groups) != 1 || len(file.Groups[0].Rules) == 0 || len(file.Groups[0].Rules) > 12 {
		t.Fatalf("want one group of at most 12 rules, got %.200v", file.Groups)
	}
	ruleOutput, clusterMatcher := regexp.MustCompile(`ALERTS|hpa_doctor:`), regexp.MustCompile(`\bcluster[=!]`)
	for _, rule := range file.Groups[0].Rules {
		if rule.Record != "" || ruleOutput.MatchString(fmt.Sprint(rule.Expr, rule.Annotations)) {
			t.Errorf("%s%s records a series, or reads a rule's output", rule.Record, rule.Alert)
		}
		if clusterMatcher.MatchString(rule.Expr) {
			t.Errorf("a selector of %s matches on the cluster", rule.Alert)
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
			// That it is over is believed once the pods have been read for five minutes.
			tl.fires("HPAWidespreadProblem", "major", span{12, 45}, tl.incidentOf(apiDown.nth(1)), `env="prod"`)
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
