package deploy_test

import (
	"fmt"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

const site = "http://localhost:19472"

func TestAlertWording(t *testing.T) {
	run(t, "promtool", "test", "rules", "alerts_test.yaml")
}

// page is an alert with its words, as promtool expects it.
type page struct {
	Labels      object `json:"exp_labels"`
	Annotations object `json:"exp_annotations"`
}

// requirePages compares all that one alert has firing in a minute.
func (tl *timeline) requirePages(t *testing.T, rules []byte, alert string, minute int, pages ...page) {
	t.Helper()
	promtoolTest(t, rules, object{"interval": "1m", "input_series": tl.inputs(), "alert_rule_test": []object{
		{"alertname": alert, "eval_time": fmt.Sprintf("%dm", minute), "exp_alerts": pages},
	}})
}

// pageOn is the HPABroken of a fault in the namespace shop. The lines go between its fix and its command.
func pageOn(f fault, inWords string, lines ...string) page {
	spec, subject := f.reason.Spec(), "HPA shop/"+f.hpa+" cannot scale up"
	return page{
		Labels: object{"namespace": "shop", "horizontalpodautoscaler": f.hpa, "reason": f.reason, "severity": critical},
		Annotations: object{
			"summary": subject + ": " + inWords,
			"description": strings.Join(slices.Concat(
				[]string{subject + ". " + spec.Meaning, "Fix: " + spec.Remedy},
				lines,
				[]string{"Check: hpa-doctor check " + f.hpa + " -n shop", "Runbook: " + site + "/runbooks/" + string(f.reason)},
			), "\n"),
			"runbook_url": site + "/runbooks/hpabroken",
			"status_url":  site + "/hpas/shop/" + f.hpa,
		},
	}
}

// replace changes some text in every annotation.
func (p page) replace(old, replacement string) {
	for name, text := range p.Annotations {
		p.Annotations[name] = strings.ReplaceAll(fmt.Sprint(text), old, replacement)
	}
}

// inWords gives "metrics API unavailable" for MetricsAPIUnavailable.
func inWords(r reason.Reason) string {
	words := regexp.MustCompile(`API|HPA|VPA|[A-Z][a-z]+`).FindAllString(string(r), -1)
	for i, word := range words {
		if word != strings.ToUpper(word) {
			words[i] = strings.ToLower(word)
		}
	}
	return strings.Join(words, " ")
}

func TestEveryReasonAlertsWithItsFix(t *testing.T) {
	broken, impaired := newTimeline(), newTimeline()
	var pages, tickets []page
	for _, spec := range reason.All() {
		if spec.ManifestsOnly {
			continue
		}
		f := fault{hpa: "web", reason: spec.Reason}
		if spec.Severity == critical {
			broken.process("", "a", always).reportsSince(f, -60, always)
			page := pageOn(f, inWords(spec.Reason))
			if spec.WaitsForPods {
				page.Labels["waiting_for"] = "pods"
			}
			pages = append(pages, page)
		}
		if spec.Severity == warning || spec.MayWarn {
			impaired.process("", "a", always).reports(f.at(warning), always)
			ticket := pageOn(f, inWords(spec.Reason))
			ticket.Labels["severity"] = warning
			ticket.replace("web cannot scale up", "web is impaired")
			ticket.replace("hpabroken", "hpaimpaired")
			tickets = append(tickets, ticket)
		}
	}
	broken.requirePages(t, shippedRules(t), "HPABroken", 0, pages...)
	atOnce := chartRules(t, "prometheusRule: {alerts: {HPAImpaired: {for: 0s}}}")
	impaired.requirePages(t, atOnce, "HPAImpaired", 0, tickets...)
}

func TestAPageCountsThePodsThatAreShort(t *testing.T) {
	tl := newTimeline()
	var pages []page
	for i, c := range []struct {
		reason                            reason.Reason
		proposed, maximum, current, ready int
		lines                             []string
	}{
		{reason.MaxedOut, 18, 4, 4, 4, []string{"Pods: needs 18, may run 4, has 4 ready."}},
		{reason.QuotaExceeded, 18, 30, 4, 3, []string{"Pods: needs 18, may run 4, has 3 ready."}},
		{reason.ScaleUpdateRejected, 18, 30, 2, 2, []string{"Pods: needs 18, has 2 ready."}},
		{reason.DuplicateHPA, 4, 30, 4, 4, nil},
	} {
		f := fault{reason: c.reason}.nth(i)
		for _, replica := range []string{"a", "b"} {
			e := tl.process("", replica, always)
			e.reports(f, always)
			e.set("hpa_doctor_proposed_replicas", f.identity()+`, held_by="Load"`, always, c.proposed)
			e.set("hpa_doctor_max_replicas", f.identity(), always, c.maximum)
			e.set("hpa_doctor_current_replicas", f.identity(), always, c.current)
			e.set("hpa_doctor_ready_replicas", f.identity(), always, c.ready)
		}
		pages = append(pages, pageOn(f, inWords(c.reason), c.lines...))
	}
	tl.requirePages(t, shippedRules(t), "HPABroken", 5, pages...)
}

func TestAPageKeepsItsNamesWhileTheExporterIsAway(t *testing.T) {
	tl := newTimeline()
	e := tl.process("", "a", span{0, 10})
	proxy, missing := noRequests.nth(1), fault{reason: reason.TargetNotFound, culprit: "shop-web"}.nth(2)
	for _, f := range []fault{proxy, missing} {
		e.reports(f, always)
		e.set("hpa_doctor_info", f.identity()+`, target_kind="Deployment", target_name="shop-web"`, always, 1)
	}
	tl.requirePages(t, shippedRules(t), "HPABroken", 20,
		pageOn(proxy, "missing requests", "Workload: Deployment shop-web", "Look at: proxy"),
		pageOn(missing, "target not found", "Workload: Deployment shop-web"))
}

// A ScaledObject may give its HPA any name.
func TestAnHPAsNameStaysText(t *testing.T) {
	tl := newTimeline()
	var pages []page
	for name, quoted := range map[string]string{
		"web;touch x;#":       `'web;touch x;#'`,
		"it's $(date) `date`": `'it'\''s $(date) ` + "`date`'",
		"--all-namespaces":    `'--all-namespaces'`,
		`a/../b?c+"{{ . }}"\`: `'a/../b?c+"{{ . }}"\'`,
	} {
		word, err := exec.Command("sh", "-c", "printf %s "+quoted).Output()
		testbed.Check(t, err)
		if string(word) != name {
			t.Errorf("a shell reads %s as %q", quoted, word)
		}
		f := fault{hpa: name, reason: reason.ScalerFailing, culprit: "mail"}
		tl.process("", "a", always).reports(f, always)
		page := pageOn(f, "scaler failing", "Look at: mail")
		page.replace("check "+name+" -n shop", "check -n shop -- "+quoted)
		page.Annotations["status_url"] = site + "/hpas/shop/" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
		pages = append(pages, page)
	}
	tl.requirePages(t, shippedRules(t), "HPABroken", 5, pages...)
}

func TestAPageUnderRenamedLabelsHasTheRightCommand(t *testing.T) {
	tl, f := newTimeline(), noRequests.nth(1)
	tl.clusterLabel, tl.overwritesNamespace = "k8s_cluster", true
	tl.process("eu", "a", always).reports(f, always)
	tl.process("us", "a", always).reports(f.blaming("another"), span{4, end})
	page := pageOn(f, "missing requests", "Look at: proxy")
	page.Labels["k8s_cluster"], page.Labels["exported_namespace"] = "eu", "shop"
	page.replace("web-1 cannot", "web-1 in cluster eu cannot")
	tl.requirePages(t, chartRules(t, renamedLabels), "HPABroken", 5, page)
}

func TestAWidespreadPageNamesItsOwnHPAs(t *testing.T) {
	for culprits, lookAt := range map[int]string{1: "\nLook at: queue-0", 10: ""} {
		tl, f := newTimeline(), fault{reason: reason.MetricNotFound}
		e := tl.process("", "a", always)
		for i := range 10 {
			e.reports(f.nth(i).blaming(fmt.Sprint("queue-", i%culprits)), always)
		}
		e.reportsSince(fault{hpa: "an-older-fault", reason: f.reason}, -60, always)
		e.reports(fault{namespace: "test", hpa: "an-excluded-one", reason: f.reason}, always)
		spec := f.reason.Spec()
		id := regexp.MustCompile(`incident_id="(.*)"`).FindStringSubmatch(tl.incidentOf(f.nth(1)))[1]
		rules := chartRules(t, "prometheusRule: {namespaces: {exclude: [test]}}")
		tl.requirePages(t, rules, "HPAWidespreadProblem", 5, page{
			Labels: object{"namespace": "hpa-doctor", "reason": spec.Reason, "severity": critical, "incident_id": id},
			Annotations: object{
				"summary": "10 HPAs have one problem: metric not found",
				"description": "10 HPAs have one problem. " + spec.Meaning +
					"\nFix: " + spec.Remedy +
					"\nHPAs: shop/web-0, shop/web-1, shop/web-2, shop/web-3, shop/web-4 and more" + lookAt +
					"\nCheck: hpa-doctor check -A" +
					"\nRunbook: " + site + "/runbooks/MetricNotFound",
				"runbook_url": site + "/runbooks/hpawidespreadproblem",
				"status_url":  site + "/?incident=" + id,
			},
		})
	}
}
