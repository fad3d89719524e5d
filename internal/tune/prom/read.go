package prom

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

const day = 24 * time.Hour

// Reader reads the records of one period.
type Reader struct {
	Server *Server
	// Matchers are added to every selector.
	Matchers []string
	// Asked, if set, is told of each query, from several goroutines.
	Asked func()
}

// batch is the reading of some HPAs of one namespace. Its queries are for all of them at once.
type batch struct {
	session
	scope
	wanted  []record.Wanted
	records []*record.Record
	// byHPA leads from a name to its index in wanted and records.
	byHPA        map[string]int
	fine, coarse record.Grid
	// replicaSets leads from a ReplicaSet's name to its owner.
	replicaSets map[string]snapshot.Ref
}

// Read returns a record for each of some HPAs of one namespace. It makes one query at a time.
func (r *Reader) Read(ctx context.Context, wanted []record.Wanted, from, to time.Time) ([]*record.Record, error) {
	b := &batch{session: session{ctx: ctx, server: r.Server, asked: r.Asked}, wanted: wanted, byHPA: map[string]int{}}
	if b.asked == nil {
		b.asked = func() {}
	}
	var owners []string
	for i, w := range wanted {
		b.byHPA[w.HPA.Name], b.records = i, append(b.records, &record.Record{})
		for _, owner := range w.Owners {
			owners = append(owners, owner.Name)
		}
	}
	b.common = append([]string{fmt.Sprintf("namespace=%q", wanted[0].HPA.Namespace)}, r.Matchers...)
	b.prefixes, b.coarse = prefixesOf(owners), record.NewGrid(from, to, coarseStep(to.Sub(from)))

	first, last, err := b.survey()
	if err != nil {
		return nil, err
	}
	if !first.IsZero() {
		b.measureScrapes(first, last, to)
		b.readOwners()
		b.readCounts()
		b.readUsage()
		b.readStatus()
		b.readSettings()
	}
	if b.err != nil {
		return nil, fmt.Errorf("Prometheus %w", b.err) //nolint:staticcheck // it is a name
	}
	for _, rec := range b.records {
		if len(b.warnings) > 0 {
			rec.Faults = append(rec.Faults,
				fmt.Sprintf("Prometheus warned that its answer may be partial: %s.", b.warnings[0]))
		}
	}
	return b.records, nil
}

// coarseStep gives about 2000 steps at most.
func coarseStep(span time.Duration) time.Duration {
	const mostSteps = 2100
	for _, seconds := range [...]int{15, 30, 60, 120, 300, 600} {
		if step := time.Duration(seconds) * time.Second; span/step <= mostSteps {
			return step
		}
	}
	return 30 * time.Minute
}

// fineStep follows the scrapes, within what a period can afford.
func fineStep(span, scrape time.Duration) time.Duration {
	step := scrape.Truncate(replicas.SyncPeriod)
	switch {
	case span <= day/2:
		return replicas.SyncPeriod
	case span <= 15*day:
		return max(step, 30*time.Second)
	}
	return max(step, time.Minute)
}

func (b *batch) hpaNames(include func(i int) bool) []string {
	var names []string
	for i, w := range b.wanted {
		if include == nil || include(i) {
			names = append(names, w.HPA.Name)
		}
	}
	return names
}

// into returns what writes samples, times a scale, to a series. It makes the series at the first sample.
func into(series *record.Series, grid record.Grid, scale float64) func(int, float64) {
	return func(i int, value float64) {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return
		}
		if *series == nil {
			*series = record.Unknown(grid.Len)
		}
		(*series)[i] = float32(value * scale)
	}
}

// eachHPA sends each series of an answer to a field of its HPA's record.
func (b *batch) eachHPA(grid record.Grid, field func(*record.Record) *record.Series) visitor {
	return func(labels model.Metric) func(int, float64) {
		if i, wanted := b.byHPA[string(labels[hpaLabel])]; wanted {
			return into(field(b.records[i]), grid, 1)
		}
		return nil
	}
}

func (b *batch) readCounts() {
	b.queryRange(b.replicas(b.hpaNames(nil)), b.fine, day,
		b.eachHPA(b.fine, func(r *record.Record) *record.Series { return &r.Replicas }))
	b.readReady("Deployment")
	b.readReady("StatefulSet")

	// Other kinds, such as a Rollout, have no series of their own.
	lacking := func() []int {
		return b.indexes(func(i int) bool { return b.records[i].Replicas != nil && b.records[i].Ready == nil })
	}
	if which := lacking(); len(which) > 0 {
		query := fmt.Sprintf(`label_replace(max by (replicaset) (%s) + %d, "owner_name", "$1", "replicaset", "(.*)")`,
			b.series("kube_replicaset_status_ready_replicas", fmt.Sprintf("replicaset=~%q", b.prefixes)), podMark)
		b.sumReady(query, which)
	}
	if which := lacking(); len(which) > 0 {
		b.sumReady(b.readyPods(), which)
	}
}

func (b *batch) sumReady(query string, which []int) {
	for i, ready := range b.sumByOwner(query, b.fine, day, 1, which) {
		b.records[i].Ready = ready.Others.Total
	}
}

func (b *batch) indexes(include func(i int) bool) []int {
	var indexes []int
	for i := range b.wanted {
		if include(i) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// readReady reads the ready count of the targets of one kind, from the first of two series that there is.
func (b *batch) readReady(kind string) {
	label := strings.ToLower(kind)
	ready, available := "kube_"+label+"_status_replicas_ready", "kube_"+label+"_status_replicas_available"
	targets := map[string][]int{}
	var names []string
	for i, w := range b.wanted {
		if target := w.Owners[0]; target.Kind == kind && target.IsBuiltin() {
			targets[target.Name], names = append(targets[target.Name], i), append(names, target.Name)
		}
	}
	if len(names) == 0 {
		return
	}
	query := fmt.Sprintf("max by (%[1]s) (%[2]s) or max by (%[1]s) (%[3]s)",
		label, b.series(ready, oneOf(label, names)), b.series(available, oneOf(label, names)))
	b.queryRange(query, b.fine, day, func(labels model.Metric) func(int, float64) {
		if sharing := targets[string(labels[model.LabelName(label)])]; len(sharing) > 0 {
			return into(&b.records[sharing[0]].Ready, b.fine, 1)
		}
		return nil
	})
	for _, sharing := range targets { // several HPAs may name one target
		for _, i := range sharing {
			b.records[i].Ready = b.records[sharing[0]].Ready
		}
	}
}

// resources returns each resource that some HPA needs, with the HPAs that do.
func (b *batch) resources() map[record.Resource][]int {
	needs := map[record.Resource][]int{}
	for i, w := range b.wanted {
		for _, r := range w.Resources() {
			needs[r] = append(needs[r], i)
		}
	}
	return needs
}

// thousandthsIn is what one unit of a query's answer is in a record.
func thousandthsIn(r record.Resource) float64 {
	if r.Name == snapshot.Memory {
		return 1000 * gibibyte
	}
	return 1000
}

func (b *batch) readUsage() {
	if b.records[0].UsageScrape == 0 {
		return
	}
	// These are the largest answers, and decoding one takes several times its size.
	const manyHPAs = 25
	atOnce := day
	if len(b.wanted) > manyHPAs {
		atOnce = day / 2
	}
	for resource, which := range b.resources() {
		for i, usage := range b.sumByOwner(b.usage(resource), b.fine, atOnce, thousandthsIn(resource), which) {
			b.records[i].Usage[resource] = usage
		}
	}
	all := b.indexes(func(int) bool { return true })
	for i, use := range b.sumByOwner(b.limitUse(), b.coarse, b.wholePeriod(), 1, all) {
		b.records[i].LimitUse = use.Others.Mean()
	}
}

func (b *batch) wholePeriod() time.Duration { return time.Duration(b.coarse.Len) * b.coarse.Step }

// needsStatus reports whether cAdvisor leaves one of an HPA's metrics unknown for more than a moment.
func (b *batch) needsStatus(i int) bool {
	const enough = 0.95
	r := b.records[i]
	return r.Replicas != nil && slices.ContainsFunc(b.wanted[i].Metrics, func(m snapshot.Metric) bool {
		usage := r.Usage[record.ResourceOf(&m)]
		if !m.FromSamples() || usage == nil {
			return true
		}
		var running, measured float64
		for step := range r.Replicas {
			if r.Replicas.Or(step, 0) > 0 {
				running++
				measured += min(1, usage.Settled.Count.Or(step, 0)+usage.Others.Count.Or(step, 0))
			}
		}
		return measured < enough*running
	})
}

func (b *batch) readStatus() {
	names := b.hpaNames(b.needsStatus)
	if len(names) == 0 {
		return
	}
	b.queryRange(b.status(names), b.fine, day,
		b.eachMetric(b.fine, func(r *record.Record) map[record.Metric]record.Series { return r.Status }))
	b.queryRange(b.ofHPAs("status_current_replicas", names), b.fine, day,
		b.eachHPA(b.fine, func(r *record.Record) *record.Series { return &r.Current }))
}

var goals = map[model.LabelValue]snapshot.Goal{
	"utilization": snapshot.Utilization, "average": snapshot.AverageValue, "value": snapshot.Value,
}

// eachMetric sends each series of an answer to its metric's entry in a map of its HPA's record.
func (b *batch) eachMetric(grid record.Grid, field func(*record.Record) map[record.Metric]record.Series) visitor {
	return func(labels model.Metric) func(int, float64) {
		i, wanted := b.byHPA[string(labels[hpaLabel])]
		if !wanted {
			return nil
		}
		metric := record.Metric{Name: string(labels["metric_name"]), Goal: goals[labels["metric_target_type"]]}
		// Any other container is the one that was scraped.
		container := string(labels["container"])
		if slices.Contains(b.wanted[i].Resources(), record.Resource{Name: metric.Name, Container: container}) {
			metric.Container = container
		}
		all, scale := field(b.records[i]), 1000.0
		if metric.Goal == snapshot.Utilization {
			scale = 1
		}
		if all[metric] == nil {
			all[metric] = record.Unknown(grid.Len)
		}
		return into(new(all[metric]), grid, scale)
	}
}

func (b *batch) readSettings() {
	names, period := b.hpaNames(nil), b.wholePeriod()
	b.queryRange(b.ofHPAs("spec_min_replicas", names), b.coarse, period,
		b.eachHPA(b.coarse, func(r *record.Record) *record.Series { return &r.Min }))
	b.queryRange(b.ofHPAs("spec_max_replicas", names), b.coarse, period,
		b.eachHPA(b.coarse, func(r *record.Record) *record.Series { return &r.Max }))
	b.queryRange(b.metricsOf("spec_target_metric", names), b.coarse, period,
		b.eachMetric(b.coarse, func(r *record.Record) map[record.Metric]record.Series { return r.Targets }))
	for resource, which := range b.resources() {
		for i, requests := range b.sumByOwner(b.requests(resource), b.coarse, period, thousandthsIn(resource), which) {
			b.records[i].Requests[resource] = requests.Others.Mean()
		}
	}
	b.readStartup()
}

func (b *batch) readStartup() {
	seconds := make([][]float64, len(b.records))
	b.queryRange(b.startup(), b.sparse(), b.wholePeriod(), func(labels model.Metric) func(int, float64) {
		owned := b.hpasOf(labels)
		return func(_ int, value float64) {
			for _, i := range owned {
				seconds[i] = append(seconds[i], value)
			}
		}
	})
	for i, r := range b.records {
		if len(seconds[i]) > 0 {
			r.Startup = max(time.Second, time.Duration(record.Quantile(seconds[i], 0.5)*float64(time.Second)))
		}
	}
}
