package collector

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"hpa-doctor/internal/report"
)

const (
	// maxScrapes bounds the memory that scrapes hold, which is about a megabyte each with gzip.
	maxScrapes = 16
	// A client that takes no data for this long gives up its turn.
	stallTimeout  = 5 * time.Second
	scrapeTimeout = time.Minute
	renderEvery   = 2 * time.Second
)

// Handler serves the collector's metrics, and those of own, in the text format.
// It gives what promhttp would for a registry that held the collector, at a fraction of the cost.
func (c *Collector) Handler(own prometheus.Gatherer) http.Handler {
	inFlight := make(chan struct{}, maxScrapes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case inFlight <- struct{}{}:
			defer func() { <-inFlight }()
		case <-r.Context().Done():
			return
		case <-time.After(stallTimeout + time.Second):
			http.Error(w, "too many scrapes at once", http.StatusServiceUnavailable)
			return
		}
		fleet := c.fleet()
		rest, err := c.otherSeries(fleet, own)
		if err != nil { // the rules could not trust a page that lacks the exporter's own state
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		rendered, err := c.page.refresh(fleet.HPAs)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		text := c.page.body(rendered, fleet.Stale, rest)
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		var out io.Writer = &deadlineWriter{w, time.Now().Add(scrapeTimeout)}
		if acceptsGzip(r) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // the level is valid
			defer zipped.Close()
			out = zipped
		} else { // a client reads a page of known length much faster than one in chunks
			w.Header().Set("Content-Length", strconv.Itoa(text.size()))
		}
		text.writeTo(out)
	})
}

// RenderAhead renders changed reports until the context ends. A scrape then finds little left to
// do, and the reports that were replaced need not stay in memory until it comes.
func (c *Collector) RenderAhead(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renderEvery):
			_, _ = c.page.refresh(c.fleet().HPAs) // the next scrape reports any error
		}
	}
}

// otherSeries renders the series that are not an HPA's.
func (c *Collector) otherSeries(fleet *report.Fleet, own prometheus.Gatherer) ([]byte, error) {
	cluster := prometheus.NewRegistry()
	cluster.MustRegister(clusterSeries{c, fleet})
	families, err := prometheus.Gatherers{cluster, own}.Gather()
	if err != nil {
		return nil, fmt.Errorf("gathering metrics: %w", err)
	}
	var text bytes.Buffer
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			return nil, fmt.Errorf("writing %s: %w", family.GetName(), err)
		}
	}
	return text.Bytes(), nil
}

func acceptsGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		coding, weight, _ := strings.Cut(strings.ReplaceAll(offer, " ", ""), ";q=")
		if coding == "gzip" {
			return weight == "" || strings.Trim(weight, "0.") != ""
		}
	}
	return false
}

// deadlineWriter gives each write a deadline of its own.
type deadlineWriter struct {
	http.ResponseWriter
	latest time.Time
}

func (w *deadlineWriter) Write(data []byte) (int, error) {
	deadline := time.Now().Add(stallTimeout)
	if deadline.After(w.latest) {
		deadline = w.latest
	}
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(deadline) // not every writer has deadlines
	return w.ResponseWriter.Write(data)
}

// clusterSeries collects the few series that are not an HPA's.
type clusterSeries struct {
	collector *Collector
	fleet     *report.Fleet
}

func (clusterSeries) Describe(chan<- *prometheus.Desc) {}

func (s clusterSeries) Collect(metrics chan<- prometheus.Metric) {
	s.collector.collectCluster(s.fleet, func(m prometheus.Metric) { metrics <- m })
}
