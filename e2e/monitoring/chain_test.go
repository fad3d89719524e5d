package monitoring

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

// The grace period and the chart's rules, in seconds where they ship in minutes.
// wait is every `for`, and keep_firing_for.
const (
	shortGrace  = "--grace-period=3s"
	wait        = 8 * time.Second
	chainValues = `
teamLabel: team
prometheusRule:
  enabled: true
  keepFiringFor: 8s
  namespaces: {exclude: [test-.*]}
  alerts: {HPABroken: {for: 8s}, HPAImpaired: {for: 8s}, HPAWidespreadProblem: {for: 8s}, HPADoctorBlind: {for: 8s}}`
)

var (
	web     = workload{"shop", "web", 2, 1, 5}
	noLabel = []string{""}
)

// testChain follows incidents from the control plane through hpa-doctor, Prometheus and Alertmanager to a webhook.
func (r rig) testChain(t *testing.T) {
	ctx := t.Context()
	r.create(t, web)
	r.labelNamespace(t, web.namespace, "team: payments")
	for i := range 49 {
		r.create(t, workload{"fleet", fmt.Sprint("app-", i), 1, 1, 5})
	}
	r.createLastingFaults(t)

	account, err := r.ExporterAccount(ctx)
	testbed.Check(t, err)
	flags := []string{"--kubeconfig=" + account.Kubeconfig, shortGrace, "--probe-interval=2s", "--label-allowlist=team"}
	var replicas []*testbed.Exporter
	for range 2 {
		// These two end before the test does, which NewExporter would take for a crash.
		replica, err := testbed.StartExporter(t.TempDir(), r.binary, flags...)
		testbed.Check(t, err)
		t.Cleanup(replica.Kill)
		replicas = append(replicas, replica)
	}
	alertmanager, pages := r.startAlertmanager(t)
	const alertingConfig = "rule_files: [%q]\nalerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}"
	rules := r.rulesFile(t, chainValues)
	alerting := r.startPrometheus(t, usualLabels, fmt.Sprintf(alertingConfig, rules, alertmanager))
	alerting.scrape(t, noLabel, replicas...)
	global := r.startPrometheus(t, renamedLabels, "")
	global.scrape(t, []string{"eu", "us"}, replicas...)

	t.Log("an HPA breaks, and two replicas give its team one page")
	r.setResources(t, web, "{}")
	page := pages.next(t, "payments-on-call firing HPABroken shop web MissingRequests")
	requireText(t, page["summary"], "HPA shop/web cannot scale up: missing requests")
	requireText(t, page["description"], "Workload: Deployment web", "Look at: app", fix(reason.MissingRequests))
	r.followPage(t, page, replicas[0], "MissingRequests")

	t.Run("dashboards with no cluster label", func(t *testing.T) { r.testDashboards(t, alerting, nil) })
	t.Run("dashboards over two clusters, with other label names", func(t *testing.T) {
		r.testDashboards(t, global, []string{"eu", "us"})
	})

	t.Log("Prometheus restarts, and the alert fires again at once")
	if alerts := alerting.restart(t); len(alerts) != 1 || alerts[0].State != promv1.AlertStateFiring {
		t.Errorf("the first alerts after the restart: %v", alerts)
	}
	alerting.awaitScrapes(t, len(replicas))

	t.Log("the exporter is replaced, and nobody hears of it")
	for _, replica := range replicas {
		testbed.Check(t, replica.Stop())
	}
	successor := testbed.NewExporter(t, r.binary, flags...)
	alerting.scrape(t, noLabel, successor)
	testbed.Check(t, successor.AwaitReady(ctx))
	testbed.Consistently(t, wait+3*time.Second, pages.quiet)

	t.Log("the fix resolves the page")
	r.setResources(t, web, "{requests: {cpu: 100m}}")
	pages.next(t, "payments-on-call resolved HPABroken shop web MissingRequests")

	t.Log("the metrics API goes down under 50 HPAs, which is one page")
	testbed.Check(t, r.Metrics.SetState(ctx, testbed.Down, testbed.ResourceAPI))
	page = pages.next(t, "on-call firing HPAWidespreadProblem hpa-doctor MetricsAPIUnavailable")
	requireText(t, page["description"], "50 HPAs have one problem", "HPAs: fleet/app-0, ", "Look at: v1beta1.metrics.k8s.io")
	requireText(t, page["description"], fix(reason.MetricsAPIUnavailable))
	r.followPage(t, page, successor, "MetricsAPIUnavailable")
	testbed.Consistently(t, wait/2, pages.quiet)
	testbed.Check(t, r.Metrics.SetState(ctx, testbed.Serving, testbed.ResourceAPI))
	pages.next(t, "on-call resolved HPAWidespreadProblem hpa-doctor MetricsAPIUnavailable")

	alerts, err := alerting.Alerts(ctx)
	testbed.Check(t, err)
	if len(alerts.Alerts) > 0 {
		t.Errorf("alerts are pending or firing after the recovery: %v", alerts.Alerts)
	}
	testbed.Check(t, pages.quiet())

	t.Log("load outgrows an HPA's maximum, and the page has the numbers")
	r.Metrics.SetUsage("blog", testbed.Usage{CPU: 225})
	r.create(t, workload{"blog", "posts", 4, 1, 4})
	page = pages.next(t, "on-call firing HPABroken blog posts MaxedOut")
	requireText(t, page["description"], "Pods: needs 18, may run 4, has 4 ready.")
	r.followPage(t, page, successor, "MaxedOut")
}

// followPage does what its reader would: it opens each link, and pastes the command.
func (r rig) followPage(t *testing.T, annotations map[string]string, exporter *testbed.Exporter, cause string) {
	t.Helper()
	t.Logf("the page:\n%s\n%s", annotations["summary"], annotations["description"])
	text := fmt.Sprintln(annotations["description"], annotations["runbook_url"], annotations["status_url"])
	links := regexp.MustCompile(`http://localhost:19472(\S+)`).FindAllStringSubmatch(text, -1)
	if len(links) < 2 {
		t.Errorf("the page lacks its runbooks: %v", annotations)
	}
	for _, link := range links {
		status, _, err := exporter.Get(t.Context(), link[1])
		if status != http.StatusOK {
			t.Errorf("the page's link %s: status %d (%v)", link[0], status, err)
		}
	}
	command := regexp.MustCompile(`(?m)^Check: hpa-doctor (check .*)$`).FindStringSubmatch(annotations["description"])
	if command == nil {
		t.Fatal("the page has no command")
	}
	output, _ := r.Shell(t.Context(), fmt.Sprintf(`'%s' %s %s; echo "exit $?"`, r.binary, command[1], shortGrace))
	requireText(t, output, cause, "exit 1")
}

func fix(r reason.Reason) string { return "Fix: " + r.Spec().Remedy }

func requireText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}
