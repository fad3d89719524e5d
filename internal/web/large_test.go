package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"hpa-doctor/collector"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// largeFleet has 15,000 HPAs in 1,500 namespaces, a third of them under one shared cause.
var largeFleet = sync.OnceValue(func() *report.Fleet {
	return fleetOf(slices.Concat(
		manyHPAs(5000, "hit", reason.MetricsAPIUnavailable), manyHPAs(9999, "fine"),
		[]*report.Report{hpaWith("zoo", "last", reason.QuotaExceeded)},
	)...)
})

func TestLargeFleetMakesASmallPage(t *testing.T) {
	response := get(Handler(optionsFor(largeFleet())), "/")
	if size := response.Body.Len(); size > 150<<10 {
		t.Errorf("the page has %d bytes", size)
	}
	page := parse(t, response, 200)
	wantText(t, page.text("main"),
		"5,001 of 15,000 HPAs are broken", "5,000 HPAs have MetricsAPIUnavailable", "1–100 of 15,000")
	if names := page.listed(); len(names) != rowsPerPage || names[0] != "last" {
		t.Errorf("%d rows, led by %s", len(names), names[0])
	}
	names := open(t, largeFleet(), "/?q=app-09998", 200).listed()
	if !slices.Equal(names, []string{"app-09998"}) {
		t.Errorf("the search found %v", names)
	}
}

// An open page asks again every five seconds, and its garbage would be collected at a scrape's expense.
func TestPageOfALargeFleetMakesLittleGarbage(t *testing.T) {
	const limit = 4 << 20
	fleet := largeFleet()
	for _, f := range []filter{{Page: 1}, {Page: 1, Search: "app deployment"}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		viewFleet(fleet, f)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > limit {
			t.Errorf("%+v allocates %d bytes", f, allocated)
		}
	}
}

func download(b *testing.B, server *httptest.Server, target string) (size int64) {
	response, err := server.Client().Get(server.URL + target)
	if err != nil || response.StatusCode != http.StatusOK {
		b.Error(response, err)
		return 0
	}
	defer response.Body.Close()
	size, _ = io.Copy(io.Discard, response.Body)
	return size
}

func BenchmarkLargeFleet(b *testing.B) {
	server := httptest.NewServer(Handler(optionsFor(largeFleet())))
	defer server.Close()
	targets := map[string]string{"page": "/", "search": "/?q=evidence+app", "list": "/api/v1/hpas"}
	for name, target := range targets {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.ReportMetric(float64(download(b, server, target)), "body-bytes")
			}
		})
	}
}

func BenchmarkScrapeBesideOpenPages(b *testing.B) {
	const refreshInterval = 5 * time.Second // as in live.js
	options := optionsFor(largeFleet())
	metrics, err := collector.New(options.Fleet, nil)
	if err != nil {
		b.Fatal(err)
	}
	options.Metrics = metrics.Handler(prometheus.NewRegistry())
	server := httptest.NewServer(Handler(options))
	defer server.Close()
	download(b, server, "/metrics")
	for name, pages := range map[string]int{"none": 0, "ten": 10} {
		b.Run(name, func(b *testing.B) {
			var browsers sync.WaitGroup
			done := make(chan struct{})
			for i := range pages {
				browsers.Go(func() {
					firstPause := refreshInterval * time.Duration(i) / time.Duration(pages)
					for pause := firstPause; ; pause = refreshInterval {
						select {
						case <-done:
							return
						case <-time.After(pause):
							download(b, server, "/?q=app")
						}
					}
				})
			}
			for b.Loop() {
				download(b, server, "/metrics")
			}
			close(done)
			browsers.Wait()
		})
	}
}
