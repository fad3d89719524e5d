package collector

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	dto "github.com/prometheus/client_model/go"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

var update = flag.Bool("update", false, "rewrite testdata/scrape.txt")

// diagnosed returns a fleet with a healthy HPA, a broken one, and one whose names need escaping.
func diagnosed() *report.Fleet {
	healthy, broken, odd := fixture.New("shop", "web"), fixture.New("shop", "cart"), fixture.New("lab", "odd")
	healthy.HPA.Labels = map[string]string{"app.kubernetes.io/part-of": "store"}
	healthy.Add(`{apiVersion: v1, kind: Namespace,
		metadata: {name: shop, labels: {app.kubernetes.io/part-of: retail}}}`)
	broken.Now, odd.Now = fixture.Epoch.Add(-10*time.Minute), fixture.Epoch.Add(-10*time.Minute)
	broken.PodSpec(`containers: [{name: app}]`)
	broken.Fails("FailedGetResourceMetric", "failed to get cpu utilization: missing request for cpu")
	odd.Metrics(fixture.QueueTarget, fixture.QueueTarget)
	odd.HPA.Spec.ScaleTargetRef.Name = "a\"b\\c\n\xff"
	odd.Condition("AbleToScale", false, "FailedGetScale", "not found")
	cluster := store.New()
	for _, s := range []*fixture.Service{healthy, broken, odd} {
		delete(s.APIs, "custom.metrics.k8s.io")
		s.Load(cluster)
	}
	doctor := engine.New(cluster, engine.Options{Grace: 2 * time.Minute, Labels: allowlist})
	sources := []snapshot.SourceStatus{{Name: "events"}, {Name: "pods", Up: true}}
	doctor.Step(snapshot.SyncStatus{Current: true, AsOf: fixture.Epoch, Sources: sources})
	return doctor.Fleet()
}

// withoutMetric is the report of an HPA with a shared reason. It sorts after those of diagnosed.
func withoutMetric(name string) *report.Report {
	problem := report.Problem{Reason: reason.MetricNotFound, Severity: reason.Critical, Since: &fixture.Epoch}
	return &report.Report{Namespace: "zoo", Name: name, Problems: []report.Problem{problem}}
}

var allowlist = []string{"app.kubernetes.io/part-of"}

func collectorOf(t testing.TB, fleet *report.Fleet) *Collector {
	c, err := New(func() *report.Fleet { return fleet }, allowlist)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func scrape(handler http.Handler, encoding string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodGet, "/metrics", nil), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", encoding)
	handler.ServeHTTP(answer, request)
	return answer
}

// familyNames lists the metrics in a scrape, without their prefix.
func familyNames(t *testing.T, fleet *report.Fleet) (names []string) {
	page := scrape(collectorOf(t, fleet).Handler(prometheus.NewRegistry()), "").Body.String()
	for _, match := range regexp.MustCompile(`# TYPE hpa_doctor_(\S+)`).FindAllStringSubmatch(page, -1) {
		names = append(names, match[1])
	}
	return names
}

func TestGoldenScrape(t *testing.T) {
	got := scrape(collectorOf(t, diagnosed()).Handler(prometheus.NewRegistry()), "").Body.Bytes()
	if *update {
		if err := os.WriteFile("testdata/scrape.txt", got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile("testdata/scrape.txt")
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		t.Errorf("the scrape differs (run with -update if that is meant): %v\n%s", err, diff)
	}
	if problems, err := promlint.New(bytes.NewReader(got)).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("promlint: %v %v", problems, err)
	}
	if n := bytes.Count(got, []byte(`horizontalpodautoscaler="web"`)); n > 12 {
		t.Errorf("a healthy HPA with one metric has %d series", n)
	}
}

func TestEveryMetricIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/metrics.md")
	if err != nil {
		t.Fatal(err)
	}
	fleet := diagnosed()
	fleet.HPAs = append(fleet.HPAs, withoutMetric("first"))
	for _, name := range familyNames(t, fleet) {
		if !bytes.Contains(page, []byte("`hpa_doctor_"+name+"`")) {
			t.Errorf("docs/metrics.md lacks %s", name)
		}
	}
}

// The handler keeps rendered lines, so it is held against the library through a series of changes.
func TestHandlerServesWhatARegistryWould(t *testing.T) {
	fleet := diagnosed()
	c, registry := collectorOf(t, fleet), prometheus.NewPedanticRegistry()
	registry.MustRegister(c)
	ours, theirs := c.Handler(prometheus.NewRegistry()), promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	sorted := func(page string) []string { return slices.Sorted(strings.Lines(page)) }
	for i, change := range []func(){
		func() {},
		func() { fleet.HPAs[1] = new(*fleet.HPAs[1]); fleet.HPAs[1].Replicas.Max = 99 },
		func() { fleet.HPAs[1] = new(*fleet.HPAs[1]); fleet.HPAs[1].Target.Name = "other" },
		func() { fleet.HPAs[1] = new(*fleet.HPAs[1]); fleet.HPAs[1].Problems = nil },
		// The first one's report stays the same when the second makes its fault part of a burst.
		func() { fleet.HPAs = append(fleet.HPAs, withoutMetric("first")) },
		func() { fleet.HPAs = append(fleet.HPAs, withoutMetric("second")) },
		func() { fleet.HPAs = fleet.HPAs[1:] },
		func() { fleet.HPAs = append([]*report.Report{{Namespace: "a", Name: "first"}}, fleet.HPAs...) },
		func() { fleet.Stale = true },
	} {
		change()
		want, got := scrape(theirs, "").Body.String(), scrape(ours, "").Body.String()
		if diff := cmp.Diff(sorted(want), sorted(got)); diff != "" {
			t.Errorf("after change %d:\n%s", i, diff)
		}
	}
}

func TestWhileBlindOnlyTheDiagnosisHolds(t *testing.T) {
	fleet := diagnosed()
	fleet.Stale, fleet.HPAs = true, append(fleet.HPAs, withoutMetric("first"))
	want := []string{"broken", "problem", "problem_since_timestamp_seconds", "incident_member", "info", "source_up"}
	if got := familyNames(t, fleet); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFailingGathererFailsTheScrape(t *testing.T) {
	failing := prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return nil, errors.New("out of files") })
	answer := scrape(collectorOf(t, diagnosed()).Handler(failing), "gzip")
	if answer.Code != http.StatusInternalServerError || !strings.Contains(answer.Body.String(), "out of files") {
		t.Errorf("got status %d and %.200q", answer.Code, answer.Body)
	}
}

func TestLabelsAreOneBoundedLine(t *testing.T) {
	text := "web\nFix: forged\r\x1b[2J\x00\u2028\xff" + strings.Repeat("x", 5000)
	r := withoutMetric(text)
	r.Problems[0].Culprit, r.Target.Name, r.Metrics = text, text, []report.Metric{{Name: text}}
	r.Labels = map[string]string{allowlist[0]: text}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectorOf(t, &report.Fleet{HPAs: []*report.Report{r}, Sources: []snapshot.SourceStatus{{Name: text}}}))
	families, err := registry.Gather()
	if err != nil || len(families) == 0 {
		t.Fatalf("gathered %d families: %v", len(families), err)
	}
	for _, family := range families {
		for _, label := range family.GetMetric()[0].GetLabel() {
			if value := label.GetValue(); !safetext.Printable(value) || len(value) > safetext.MaxName {
				t.Errorf("%s has %s=%.60q, of %d bytes", family.GetName(), label.GetName(), value, len(value))
			}
		}
	}
}

func TestGzip(t *testing.T) {
	handler := collectorOf(t, diagnosed()).Handler(prometheus.NewRegistry())
	plain := scrape(handler, "gzip;q=0, identity").Body.String()
	zipped, err := gzip.NewReader(scrape(handler, "zstd, gzip;q=0.5").Body)
	if err != nil {
		t.Fatal(err)
	}
	if unzipped, err := io.ReadAll(zipped); err != nil || string(unzipped) != plain {
		t.Errorf("the compressed page differs: %v", err)
	}
}

func TestLabelsThatWouldCollideAreRefused(t *testing.T) {
	_, err := New(nil, []string{"team", "a.b", "a/b"})
	if err == nil || !strings.Contains(err.Error(), `"a.b" and "a/b"`) {
		t.Errorf("got %v", err)
	}
}

type discard struct{ http.ResponseWriter }

func (discard) Write(data []byte) (int, error) { return len(data), nil }

func BenchmarkScrape(b *testing.B) {
	fleet := diagnosed()
	model := *fleet.Find("shop", "web")
	fleet.HPAs = nil
	for i := range 3000 {
		model.Name = fmt.Sprintf("web-%04d", i)
		fleet.HPAs = append(fleet.HPAs, new(model))
	}
	c, registry := collectorOf(b, fleet), prometheus.NewRegistry()
	registry.MustRegister(c)
	var changed []*report.Report
	for _, r := range fleet.HPAs {
		next := *r
		next.Metrics = slices.Clone(r.Metrics)
		next.Metrics[0].Ratio.Value++
		changed = append(changed, &next)
	}
	for _, variant := range []struct {
		name, encoding string
		handler        http.Handler
		changes        bool
	}{
		{"handler", "", c.Handler(prometheus.NewRegistry()), false},
		{"handler with gzip", "gzip", c.Handler(prometheus.NewRegistry()), false},
		{"handler as every ratio changes", "", c.Handler(prometheus.NewRegistry()), true},
		{"plain registry", "", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), false},
	} {
		b.Run(variant.name, func(b *testing.B) {
			request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
			request.Header.Set("Accept-Encoding", variant.encoding)
			variant.handler.ServeHTTP(discard{httptest.NewRecorder()}, request)
			b.ReportAllocs()
			for b.Loop() {
				if variant.changes {
					fleet.HPAs, changed = changed, fleet.HPAs
				}
				variant.handler.ServeHTTP(discard{httptest.NewRecorder()}, request)
			}
		})
	}
}
