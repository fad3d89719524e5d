// Package collector turns reports into constant metrics. A scrape makes no API
// call and runs no check.
package collector

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/safetext"
)

// Collector is a prometheus.Collector of the diagnoses.
type Collector struct {
	fleet                func() *report.Fleet
	page                 *page
	apiAvailable, source *prometheus.Desc
}

var notInLabelName = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// New returns a collector of whatever fleet returns. The Kubernetes labels in allowlist go on hpa_doctor_info.
func New(fleet func() *report.Fleet, allowlist []string) (*Collector, error) {
	infoLabels := []string{"target_kind", "target_name", "owner_kind"}
	for i, key := range allowlist {
		name := "label_" + notInLabelName.ReplaceAllString(key, "_")
		if clash := slices.Index(infoLabels, name); clash >= 0 {
			earlier := allowlist[i-len(infoLabels)+clash]
			return nil, fmt.Errorf("%q and %q would both become the label %s: keep one", earlier, key, name)
		}
		infoLabels = append(infoLabels, name)
	}
	return &Collector{
		fleet: fleet,
		page:  &page{families: families(infoLabels, allowlist)},
		apiAvailable: prometheus.NewDesc("hpa_doctor_metrics_api_available",
			"Whether a metrics API that is registered or used is available.", []string{"api_group"}, nil),
		source: prometheus.NewDesc("hpa_doctor_source_up",
			"0 while a watch or probe is forbidden, failing or cut off.", []string{"source"}, nil),
	}, nil
}

// Describe implements prometheus.Collector.
func (c *Collector) Describe(descs chan<- *prometheus.Desc) {
	for _, f := range c.page.families {
		descs <- f.desc
	}
	descs <- c.apiAvailable
	descs <- c.source
}

// Collect implements prometheus.Collector.
func (c *Collector) Collect(metrics chan<- prometheus.Metric) {
	fleet := c.fleet()
	send := func(m prometheus.Metric) { metrics <- m }
	for _, r := range subjects(fleet.HPAs) {
		for _, f := range c.page.families {
			if f.held || !fleet.Stale {
				f.collect(r, send)
			}
		}
	}
	c.collectCluster(fleet, send)
}

func (c *Collector) collectCluster(fleet *report.Fleet, send func(prometheus.Metric)) {
	for _, api := range fleet.MetricsAPIs {
		if !fleet.Stale {
			send(gauge(c.apiAvailable, oneIf(api.Available), api.Group))
		}
	}
	for _, source := range fleet.Sources {
		send(gauge(c.source, oneIf(source.Up), source.Name))
	}
}

// gauge makes each label one bounded line of valid UTF-8, so it cannot fail.
func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	for i, label := range labels {
		labels[i] = safetext.Line(label, safetext.MaxName)
	}
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}
