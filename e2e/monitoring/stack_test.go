package monitoring

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/testbed"
)

// labelNames are what a Prometheus calls the cluster and an HPA's namespace.
type labelNames struct{ cluster, namespace string }

var (
	usualLabels = labelNames{"cluster", "namespace"}
	// renamedLabels are those of a Prometheus that overwrites namespace.
	renamedLabels = labelNames{"k8s_cluster", "exported_namespace"}
)

// prometheus is a running Prometheus that scrapes and evaluates every second.
type prometheus struct {
	promv1.API
	dir    string
	labels labelNames
	// start runs the program on the same storage and address.
	start   func() *testbed.Process
	process *testbed.Process
}

// startPrometheus takes more lines of configuration.
func (r rig) startPrometheus(t *testing.T, labels labelNames, more string) prometheus {
	dir, address := t.TempDir(), freeAddress(t)
	honorLabels := labels.namespace == "namespace"
	config := writeFile(t, dir, "prometheus.yaml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
scrape_configs: [{job_name: hpa-doctor, honor_labels: %t, file_sd_configs: [{files: [targets.json]}]}]
%s`, honorLabels, more))
	start := func() *testbed.Process {
		return spawn(t, r.prometheus,
			"--config.file="+config, "--storage.tsdb.path="+dir+"/data", "--web.listen-address="+address)
	}
	client, err := api.NewClient(api.Config{Address: "http://" + address})
	testbed.Check(t, err)
	return prometheus{promv1.NewAPI(client), dir, labels, start, start()}
}

// restart stops Prometheus, starts it again, and returns the first alerts that it has.
func (p *prometheus) restart(t *testing.T) (alerts []promv1.Alert) {
	testbed.Check(t, p.process.Terminate(waitLimit))
	p.process = p.start()
	testbed.Eventually(t, waitLimit, func() error {
		result, err := p.Alerts(t.Context())
		if alerts = result.Alerts; err == nil && len(alerts) == 0 {
			return errors.New("no alert since the restart")
		}
		return err
	})
	return alerts
}

// awaitScrapes waits for new samples of so many exporters. Prometheus marks as ended only the series
// that it has scraped since it started, and would take the others for present for five more minutes.
func (p prometheus) awaitScrapes(t *testing.T, exporters int) {
	query := fmt.Sprintf("timestamp(hpa_doctor_build_info) > %d", time.Now().Unix()+1)
	testbed.Eventually(t, waitLimit, func() error {
		result, _, _, err := p.Query(t.Context(), query, time.Now())
		if fresh, _ := result.(model.Vector); err == nil && len(fresh) != exporters {
			return fmt.Errorf("%d exporters are scraped, want %d", len(fresh), exporters)
		}
		return err
	})
}

// scrape sets the targets: every exporter once for each cluster. An empty cluster is no label.
func (p prometheus) scrape(t *testing.T, clusters []string, exporters ...*testbed.Exporter) {
	var groups []map[string]any
	for _, cluster := range clusters {
		// A ServiceMonitor's targets have a namespace too, which must not be taken for the HPA's.
		labels := map[string]string{"namespace": "hpa-doctor", p.labels.cluster: cluster}
		for _, exporter := range exporters {
			groups = append(groups, map[string]any{"targets": []string{exporter.Address}, "labels": labels})
		}
	}
	text, err := json.Marshal(groups)
	testbed.Check(t, err)
	writeFile(t, p.dir, "targets.json", string(text))
}

// render returns one of the chart's templates, for the namespace hpa-doctor.
func (r rig) render(t *testing.T, template, values string) string {
	return r.runHelm(t, values, "template", chartDir, "-n=hpa-doctor", "--values=-", "--show-only=templates/"+template)
}

// rulesFile renders the chart's rules into a file.
func (r rig) rulesFile(t *testing.T, values string) string {
	var rule struct{ Spec json.RawMessage }
	testbed.Check(t, yaml.Unmarshal([]byte(r.render(t, "prometheusrule.yaml", values)), &rule))
	return writeFile(t, t.TempDir(), "rules.yaml", string(rule.Spec))
}

// notification is what Alertmanager posts to a webhook.
type notification struct {
	Receiver, Status string
	Alerts           []struct{ Labels, Annotations map[string]string }
}

// String has one line for each alert.
func (n notification) String() string {
	var lines []string
	for _, alert := range n.Alerts {
		words := []string{n.Receiver, n.Status}
		for _, label := range []string{"alertname", "namespace", "horizontalpodautoscaler", "reason", "source"} {
			words = append(words, alert.Labels[label])
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return strings.Join(lines, "\n")
}

// pager is the webhook behind every receiver.
type pager struct {
	mutex    sync.Mutex
	received []notification
	expected int
}

func (p *pager) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var n notification
	if err := json.NewDecoder(request.Body).Decode(&n); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.received = append(p.received, n)
}

func (p *pager) unread() []notification {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.received[p.expected:])
}

// next waits for the next notification, which must be the one described, and returns its annotations.
func (p *pager) next(t *testing.T, want string) map[string]string {
	t.Helper()
	testbed.Eventually(t, waitLimit, func() error {
		if len(p.unread()) == 0 {
			return fmt.Errorf("no notification: want %s", want)
		}
		return nil
	})
	got := p.unread()[0]
	if got.String() != want {
		t.Fatalf("notification:\n%s\nwant:\n%s", got, want)
	}
	p.expected++
	return got.Alerts[0].Annotations
}

func (p *pager) quiet() error {
	if unread := p.unread(); len(unread) > 0 {
		return fmt.Errorf("unwanted notifications: %v", unread)
	}
	return nil
}

// startAlertmanager runs the shipped configuration, with its waits cut short and its webhooks on a pager.
func (r rig) startAlertmanager(t *testing.T) (address string, _ *pager) {
	pages := &pager{}
	webhook := httptest.NewServer(pages)
	t.Cleanup(webhook.Close)
	config := readFile(t, deployDir+"/alertmanager.yaml")
	for shipped, here := range map[string]string{
		"http://localhost:5001": webhook.URL,
		"group_wait: 30s":       "group_wait: 1s",
		"group_interval: 5m":    "group_interval: 1s",
	} {
		if !strings.Contains(config, shipped) {
			t.Fatalf("alertmanager.yaml no longer has %q", shipped)
		}
		config = strings.ReplaceAll(config, shipped, here)
	}
	dir, address := t.TempDir(), freeAddress(t)
	path := writeFile(t, dir, "alertmanager.yaml", config)
	spawn(t, r.alertmanager, "--config.file="+path, "--storage.path="+dir,
		"--web.listen-address="+address, "--cluster.listen-address=")
	return address, pages
}
