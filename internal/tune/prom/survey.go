package prom

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/tune/record"
)

// ClustersError means that one HPA's name stands for several in Prometheus.
type ClustersError struct {
	hpa, label string
	values     [2]string
}

func (e *ClustersError) Error() string {
	return fmt.Sprintf("Prometheus has HPA %s from more than one cluster, with %s=%q and %s=%q; "+
		"choose one, as in --prometheus.selector='%s=%q'",
		e.hpa, e.label, e.values[0], e.label, e.values[1], e.label, cmp.Or(e.values[0], e.values[1]))
}

// scraped is one copy of an HPA's count, with all its labels.
type scraped struct {
	labels model.Metric
	counts record.Series
}

// survey finds the time for which there is history, and makes sure that it is of one cluster.
func (b *batch) survey() (first, last time.Time, err error) {
	const series = hpaSeries + "status_desired_replicas"
	copies := map[model.Fingerprint]*scraped{}
	b.queryRange(b.series(series, oneOf(hpaLabel, b.hpaNames(nil))), b.coarse, b.wholePeriod(),
		func(labels model.Metric) func(int, float64) {
			id := labels.Fingerprint()
			copies[id] = cmp.Or(copies[id], &scraped{labels: labels})
			return into(&copies[id].counts, b.coarse, 1)
		})
	byHPA, firstStep, lastStep := map[string][]*scraped{}, b.coarse.Len, -1
	for _, id := range slices.Sorted(maps.Keys(copies)) {
		c := copies[id]
		if from, to, found := c.counts.Extent(); found {
			firstStep, lastStep = min(firstStep, from), max(lastStep, to)
			byHPA[string(c.labels[hpaLabel])] = append(byHPA[string(c.labels[hpaLabel])], c)
		}
	}
	lack := "Prometheus has no " + series + " for it in that time. That series comes from kube-state-metrics 2."
	if len(byHPA) == 0 && b.isScrapedWithoutHonorLabels(series) {
		lack = "Prometheus has " + series + " under exported_namespace. " +
			"Scrape kube-state-metrics with honorLabels: true."
	}
	for i, w := range b.wanted {
		if len(byHPA[w.HPA.Name]) == 0 {
			b.records[i].Faults = []string{lack}
		}
		if clash := findClusters(byHPA[w.HPA.Name]); clash != nil {
			clash.hpa = w.HPA.String()
			return first, last, clash
		}
	}
	if lastStep >= 0 {
		first, last = b.coarse.Time(firstStep), b.coarse.Time(lastStep)
	}
	return first, last, nil
}

func (b *batch) isScrapedWithoutHonorLabels(series string) bool {
	renamed := scope{common: append([]string{"exported_" + b.common[0]}, b.common[1:]...)}
	return b.exists(renamed.series(series))
}

// findClusters tells copies of one series from the series of several clusters: by a label that says so,
// or else by counts that differ most of the time.
func findClusters(copies []*scraped) *ClustersError {
	for i, a := range copies {
		for _, other := range copies[:i] {
			differing := differingLabels(a.labels, other.labels)
			label := slices.IndexFunc(differing, func(name model.LabelName) bool {
				isInBoth := a.labels[name] != "" && other.labels[name] != ""
				return isInBoth && mentions(string(name), "cluster")
			})
			if label >= 0 || len(differing) > 0 && mostlyDiffer(a.counts, other.counts) {
				name := differing[max(0, label)]
				values := [2]string{string(a.labels[name]), string(other.labels[name])}
				slices.Sort(values[:])
				return &ClustersError{label: string(name), values: values}
			}
		}
	}
	return nil
}

// differingLabels puts last those that only say what was scraped, since they change and make a poor selector.
func differingLabels(a, b model.Metric) []model.LabelName {
	ofScrape := []model.LabelName{
		"instance", "pod", "job", "service", "endpoint", "container", "node", "prometheus_replica",
	}
	var names []model.LabelName
	for name := range model.LabelSet(a).Merge(model.LabelSet(b)) {
		if a[name] != b[name] {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(x, y model.LabelName) int {
		return cmp.Or(cmp.Compare(slices.Index(ofScrape, x), slices.Index(ofScrape, y)), cmp.Compare(x, y))
	})
	return names
}

// mostlyDiffer needs a longer overlap than that of a series that lingers after it has ended.
func mostlyDiffer(a, b record.Series) bool {
	const fewestSteps = 30
	shared, differing := 0, 0
	for i := range a {
		x, inA := a.At(i)
		if y, inB := b.At(i); inA && inB {
			shared++
			if x != y {
				differing++
			}
		}
	}
	return shared >= fewestSteps && 2*differing > shared
}

// sparse is a few dozen moments of the period, for what seldom changes.
func (b *batch) sparse() record.Grid {
	const moments = 48
	grid := b.coarse
	if b.fine.Len > 0 {
		grid = b.fine
	}
	return record.NewGrid(grid.Start, grid.Time(grid.Len-1), time.Duration(grid.Len/moments+1)*grid.Step)
}

func (b *batch) exists(selector string) (found bool) {
	b.queryRange("count("+selector+")", b.sparse(), b.wholePeriod(), func(model.Metric) func(int, float64) {
		found = true
		return nil
	})
	return found
}

// measureScrapes finds how often the series were scraped, and lays the fine grid out to match.
func (b *batch) measureScrapes(first, last, to time.Time) {
	const glanceBack = 2 * time.Minute // shows the count from before a new HPA
	first = first.Add(-b.coarse.Step - glanceBack)
	if first.Before(b.coarse.Start) {
		first = b.coarse.Start
	}
	if end := last.Add(b.coarse.Step); end.Before(to) {
		to = end
	}
	b.fine = record.NewGrid(first, to, replicas.SyncPeriod) // sparse needs only the extent
	state, usage := b.stateScrape(last), b.usageScrape()
	if usage == 0 {
		b.podRowsOnly = true
		usage = b.usageScrape()
	}
	b.fine = record.NewGrid(first, to, fineStep(to.Sub(first), cmp.Or(usage, state)))
	for _, r := range b.records {
		r.Fine, r.Coarse, r.StateScrape, r.UsageScrape = b.fine, b.coarse, state, usage
		r.Usage, r.Requests = map[record.Resource]*record.Usage{}, map[record.Resource]record.Series{}
		r.Status, r.Targets = map[record.Metric]record.Series{}, map[record.Metric]record.Series{}
	}
	b.window = b.records[0].UsageWindow()
}

func (b *batch) stateScrape(at time.Time) time.Duration {
	const usual = time.Minute
	var gaps []float64
	selector := b.series(hpaSeries+"status_desired_replicas", oneOf(hpaLabel, b.hpaNames(nil)))
	for _, series := range b.rawSamples(over(selector, 20*time.Minute), at) {
		for i := 1; i < len(series.Values); i++ {
			gaps = append(gaps, series.Values[i].Timestamp.Sub(series.Values[i-1].Timestamp).Seconds())
		}
	}
	return cmp.Or(wholeSeconds(record.Quantile(gaps, 0.5)), usual)
}

// usageScrape is 0 without cAdvisor. Where the interval was changed, the longer one has to do for the whole period.
func (b *batch) usageScrape() time.Duration {
	var gaps []float64
	b.queryRange(b.scrapeInterval(), b.sparse(), b.wholePeriod(), func(model.Metric) func(int, float64) {
		return func(_ int, seconds float64) { gaps = append(gaps, seconds) }
	})
	return wholeSeconds(record.Quantile(gaps, 0.85))
}

func wholeSeconds(seconds float64) time.Duration {
	if seconds <= 0 {
		return 0
	}
	return max(time.Second, time.Duration(seconds*float64(time.Second)).Round(time.Second))
}
