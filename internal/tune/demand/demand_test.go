package demand_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/tunetest"
)

const (
	scrape = 30 * time.Second
	steps  = 480

	memoryTarget = `{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 80}}}`
)

var grid = record.Grid{Start: tunetest.Monday, Step: scrape, Len: steps}

func series(value func(step int) float64) record.Series {
	out := make(record.Series, steps)
	for step := range out {
		out[step] = float32(value(step))
	}
	return out
}

// pods goes up and down between 4 and 8, every 20 minutes.
func pods(step int) float64 { return float64(4 + 4*(step/40%2)) }

func wave(step int) float64 { return 2000 + 800*math.Sin(float64(step)/15) }

func usage(total func(step int) float64) *record.Usage {
	return &record.Usage{Settled: record.Pods{Total: series(total), Count: series(pods)}}
}

// newRecord has four hours, in which pods share a wave of CPU.
func newRecord() *record.Record {
	return &record.Record{
		Fine: grid, Coarse: grid, StateScrape: scrape, UsageScrape: scrape,
		Replicas: series(pods), Ready: series(pods),
		Usage:  map[record.Resource]*record.Usage{record.PodCPU: usage(wave)},
		Status: map[record.Metric]record.Series{},
	}
}

// read returns the demand, and the load of the first of some metrics in YAML.
func read(r *record.Record, metrics ...string) (*demand.Demand, *demand.Load) {
	hpa := tunetest.HPA("{metrics: [" + strings.Join(metrics, ",") + "]}")
	d := demand.From(r, demand.Question{
		From:     grid.Start.Add(demand.LeadIn),
		To:       grid.Time(steps - 1),
		Metrics:  hpa.Metrics,
		Requests: map[record.Resource]float64{record.PodCPU: 1000},
	})
	return d, d.Of(&hpa.Metrics[0])
}

func TestLoadComesFromUsageOrElseFromTheStatus(t *testing.T) {
	withoutUsage := newRecord()
	clear(withoutUsage.Usage)
	utilization := series(func(step int) float64 { return math.Floor(wave(step) / pods(step) / 10) })
	withoutUsage.Status[record.Metric{Name: "cpu", Goal: snapshot.Utilization}] = utilization
	for name, r := range map[string]*record.Record{"usage": newRecord(), "status": withoutUsage} {
		d, load := read(r, fixture.CPUTarget)
		for sync := range load.Values {
			// The load is dated back by the samples' age, which is about a step.
			if got, want := load.Values.Or(sync, 0), wave(sync/2+1); math.Abs(got-want) > 0.1*want {
				t.Fatalf("%s: at sync %d the load is %.0f, want %.0f", name, sync, got, want)
			}
		}
		if len(d.Doubts) > 0 {
			t.Errorf("%s: %q", name, d.Doubts)
		}
	}
}

func TestAGapIsUnknownUnlessItIsAFewScrapes(t *testing.T) {
	r := newRecord()
	settled := &r.Usage[record.PodCPU].Settled
	copy(settled.Count[100:], record.Unknown(3))
	copy(settled.Count[200:], record.Unknown(30))
	_, load := read(r, fixture.CPUTarget)
	if value := load.Values.Or(2*101, 0); value < 1000 {
		t.Errorf("in three missed scrapes the load is %g", value)
	}
	if value, known := load.Values.At(2 * 215); known {
		t.Errorf("in a gap of 15 minutes the load is %g", value)
	}
}

func TestStartupIsTheWaitForReadiness(t *testing.T) {
	r := newRecord()
	r.Ready = series(func(step int) float64 { return min(pods(step), pods(max(0, step-3))) })
	if d, _ := read(r, fixture.CPUTarget); d.Startup != 3*scrape {
		t.Errorf("got %s, want three scrapes", d.Startup)
	}
	r.Replicas = series(func(int) float64 { return 8 })
	if d, _ := read(r, fixture.CPUTarget); d.Startup != time.Minute || len(d.Notes) != 1 {
		t.Errorf("with no scale-up, got %s and %q", d.Startup, d.Notes)
	}
}

func TestMemoryDividesOnlyIfTheHistoryShowsIt(t *testing.T) {
	for want, total := range map[demand.Spread]func(int) float64{
		demand.PerPod: func(step int) float64 { return 1e11 * pods(step) },
		demand.Shared: func(int) float64 { return 8e11 },
	} {
		r := newRecord()
		r.Usage[record.Resource{Name: snapshot.Memory}] = usage(total)
		if _, load := read(r, memoryTarget); load.Spread != want {
			t.Errorf("got spread %d, want %d", load.Spread, want)
		}
	}
}

// The metric is called queue throughout: only its data may count.
func TestABacklogIsToldByItsData(t *testing.T) {
	for name, test := range map[string]struct {
		total     func(step int) float64
		isBacklog bool
	}{
		"work that arrives":      {func(step int) float64 { return 40 * wave(step) }, false},
		"work that waits":        {func(step int) float64 { return 1e5 / pods(step) * float64(40-step%40) }, true},
		"a value that stays put": {func(int) float64 { return 5000 }, true},
	} {
		r := newRecord()
		average := series(func(step int) float64 { return test.total(step) / pods(step) })
		r.Status[record.Metric{Name: "queue", Goal: snapshot.AverageValue}] = average
		d, load := read(r, fixture.QueueTarget)
		if load.FollowsCount != test.isBacklog || (len(d.Doubts) > 0) != test.isBacklog {
			t.Errorf("%s: got %q", name, d.Doubts)
		}
	}
}

func TestCPUThatCouldNotRiseIsDoubted(t *testing.T) {
	limited, stuck := newRecord(), newRecord()
	limited.LimitUse = series(func(step int) float64 { return min(1, wave(step)/2500) })
	stuck.Usage[record.PodCPU] = usage(func(step int) float64 { return 900 * pods(step) })
	for words, r := range map[string]*record.Record{"at their CPU limit": limited, "900m of CPU each": stuck} {
		if d, _ := read(r, fixture.CPUTarget); len(d.Doubts) != 1 || !strings.Contains(d.Doubts[0], words) {
			t.Errorf("got %q, want %q", d.Doubts, words)
		}
	}
}

func TestMetricsOfOneNameAreRefused(t *testing.T) {
	r := newRecord()
	r.Status[record.Metric{Name: "queue", Goal: snapshot.AverageValue}] = series(wave)
	other := strings.Replace(fixture.QueueTarget, "name: queue", "name: queue, selector: {matchLabels: {a: b}}", 1)
	_, load := read(r, fixture.QueueTarget, other)
	if load.Values != nil || !strings.Contains(load.Lacks, "two metrics") {
		t.Errorf("got %q", load.Lacks)
	}
}
