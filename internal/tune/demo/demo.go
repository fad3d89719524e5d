// Package demo is a made-up history of a few workloads, for tune --demo and for benchmarks.
// It makes records as Prometheus would give them, so all that follows is the real thing.
package demo

import (
	"cmp"
	"context"
	_ "embed"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
	"hpa-doctor/internal/tune/subject"
)

//go:embed manifests.yaml
var manifests string

// Manifests returns the demo's objects.
func Manifests() io.Reader { return strings.NewReader(manifests) }

// End is the last Monday's midnight, so that the demo gives the same figures on any day.
func End(now time.Time) time.Time { return now.UTC().Truncate(7 * 24 * time.Hour) }

const scrape = 30 * time.Second

// traffic is the CPU that a workload's users cause, in millicores.
type traffic struct {
	night, day float64
	// peakHour is when it is busiest, and weekend what is left of the daily wave on Saturday and Sunday.
	peakHour, weekend float64
	// rush is the height of the rushes, which come about once a day.
	rush float64
	// rushLasts is from a rush's start to its end. It is 40 minutes unless set.
	rushLasts time.Duration
	startup   time.Duration
}

var traffics = map[string]traffic{
	"web":      {night: 1800, day: 9500, peakHour: 14, weekend: 0.6, rush: 2500, startup: 30 * time.Second},
	"checkout": {night: 500, day: 4100, peakHour: 19, weekend: 1.1, rush: 900, startup: 45 * time.Second},
	"search":   {night: 1200, day: 5200, peakHour: 15, weekend: 0.8, rush: 700, startup: 15 * time.Second},
	"catalog": {
		night: 900, day: 4800, peakHour: 13, weekend: 0.7, rush: 2200, rushLasts: 12 * time.Minute,
		startup: 90 * time.Second,
	},
	"reports": {night: 150, day: 520, peakHour: 10, weekend: 0.1, rush: 150, startup: 30 * time.Second},
	"mailer":  {night: 100, day: 900, peakHour: 9, weekend: 0.3, rush: 700, startup: 15 * time.Second},
}

// play returns the load at each sync: a daily wave, rushes that build up over minutes, and noise.
func (t traffic) play(syncs record.Grid) record.Series {
	const rushEvery = 22 * time.Hour
	rushLasts := cmp.Or(t.rushLasts, 40*time.Minute)
	random := rand.New(rand.NewPCG(uint64(t.day), 1))
	load := make(record.Series, syncs.Len)
	noise, rushAt := 0.0, time.Time{}
	for i := range load {
		now := syncs.Time(i).UTC()
		hour := now.Sub(now.Truncate(24 * time.Hour)).Hours()
		wave := math.Pow(math.Cos((hour-t.peakHour)*math.Pi/24), 4)
		// The day turns over in the trough, so that the weekend makes no step.
		day := now.Add(time.Duration(12-t.peakHour) * time.Hour).Weekday()
		if day == time.Saturday || day == time.Sunday {
			wave *= t.weekend
		}
		if now.Sub(rushAt) > rushLasts && random.Float64() < float64(syncs.Step)/float64(rushEvery) {
			rushAt = now
		}
		rush := math.Pow(math.Sin(math.Pi*min(1, float64(now.Sub(rushAt))/float64(rushLasts))), 2)
		noise = 0.98*noise + 0.008*random.NormFloat64()
		load[i] = float32((t.night + (t.day-t.night)*wave + t.rush*rush) * (1 + noise))
	}
	return load
}

// History gives each HPA the traffic of the demo's workload that has its target's name.
type History map[snapshot.Key]*subject.Subject

// NewHistory returns the history of some HPAs.
func NewHistory(subjects []*subject.Subject) History {
	history := History{}
	for _, s := range subjects {
		history[s.HPA.Key] = s
	}
	return history
}

// Read implements tune.History.
func (h History) Read(_ context.Context, wanted []record.Wanted, from, to time.Time) ([]*record.Record, error) {
	var records []*record.Record
	for _, w := range wanted {
		records = append(records, recordOf(h[w.HPA], record.NewGrid(from, to, scrape)))
	}
	return records, nil
}

func recordOf(s *subject.Subject, grid record.Grid) *record.Record {
	traffic, metric := traffics[s.HPA.Target.Name], &s.HPA.Metrics[0]
	syncs := record.Grid{Start: grid.Start, Step: replicas.SyncPeriod, Len: 2 * grid.Len}
	cpu := traffic.play(syncs)
	scaledOn := cpu
	if !metric.FromSamples() {
		scaledOn = backlog(syncs.Len)
	}
	load := &demand.Load{MetricID: metric.MetricID, Values: scaledOn, Seen: scaledOn}
	d := &demand.Demand{Syncs: syncs, Startup: traffic.startup, Loads: []*demand.Load{load}}
	d.Replicas = make(record.Series, syncs.Len)
	for i := range d.Replicas {
		d.Replicas[i] = float32(s.HPA.Min)
	}
	trace := replay.Play(d, replay.Plan{
		Phases:  []replay.Phase{{HPA: s.HPA, Size: s.Size([]record.Resource{record.PodCPU})}},
		Running: s.HPA, Flags: replicas.DefaultFlags(0), Factor: 1, Ceiling: replay.NoCeiling,
	})

	usage, status := &record.Usage{}, record.Unknown(grid.Len)
	r := &record.Record{
		Fine: grid, Coarse: record.Grid{Start: grid.Start, Step: time.Hour, Len: 1},
		StateScrape: scrape, UsageScrape: scrape,
		Replicas: record.Unknown(grid.Len), Ready: record.Unknown(grid.Len), Startup: traffic.startup,
		Usage: map[record.Resource]*record.Usage{record.PodCPU: usage},
	}
	for sync, count := range trace.Counts() {
		// Each sample is half a scrape old at its step, and a rate covers the scrape before that.
		if step := (sync + 1) / 2; sync%2 == 1 && sync > 1 && step < grid.Len {
			r.Replicas[step], r.Ready[step] = float32(count), float32(trace.Ready(sync))
			usage.Settled.Add(grid, step, float64(cpu[sync-1]+cpu[sync-2])/2, float64(trace.Ready(sync)))
			status[step] = scaledOn[sync-1] / float32(count)
		}
	}
	if !metric.FromSamples() {
		r.Status = map[record.Metric]record.Series{{Name: metric.Name, Goal: metric.Goal}: status}
	}
	return r
}

// backlog is a queue into which a mailing drops now and then, in thousandths of a message.
func backlog(syncs int) record.Series {
	const mailingEvery, mailing, drained = 1500, 900_000, 0.99
	random := rand.New(rand.NewPCG(1, 2))
	queue := make(record.Series, syncs)
	for i := 1; i < syncs; i++ {
		queue[i] = drained * queue[i-1]
		if random.IntN(mailingEvery) == 0 {
			queue[i] += mailing
		}
	}
	return queue
}
