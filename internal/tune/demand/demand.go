// Package demand works out from a record what load an HPA met at each sync, how its pods start,
// and whether that load would have been the same under other settings. It is pure.
package demand

import (
	"fmt"
	"math"
	"slices"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

const (
	// LeadIn is how long before the period a replay begins, so that it enters the period in its stride.
	LeadIn = 30 * time.Minute
	// longestBridge is the longest gap that counts as a few missed scrapes.
	longestBridge = 3 * time.Minute
)

// Demand is what an HPA met. Its series have a value for each sync.
type Demand struct {
	Syncs record.Grid
	// First is the first sync of the period. Those before it are the lead-in.
	First int
	// Replicas and Ready are the counts that really ran.
	Replicas, Ready record.Series
	// FoundReplicas is the count that the HPA found when it was created. It is 0 unless the record shows that moment.
	FoundReplicas int32
	Loads         []*Load

	Startup time.Duration
	// OneByOne means that a pod is created only once the last one is ready.
	OneByOne bool
	Warmup   Warmup
	// Burn is the CPU that a pod uses before it is ready, if that is clearly more than it uses afterwards.
	Burn float64

	// Notes say what was assumed. Doubts say why other settings might have met another load.
	Notes, Doubts []string
}

// Spread says what becomes of a load when the number of pods changes.
type Spread uint8

// The spreads.
const (
	// Shared is a total that the ready pods divide among them.
	Shared Spread = iota
	// PerPod is an amount that each pod has, however many there are.
	PerPod
	// Undivided is one value that the HPA holds against its target as it is.
	Undivided
)

// Load is the history of one metric.
type Load struct {
	snapshot.MetricID
	Spread Spread
	// Values is the load as it was measured. It is nil if nothing is known, and Lacks then says what is missing.
	Values record.Series
	Lacks  string
	// Seen is the best guess at what the controller's briefer samples showed.
	Seen record.Series
	// Resolution is the time between two measurements.
	Resolution time.Duration
	// FollowsCount means that the number of pods decides the value, or may do so.
	FollowsCount bool
}

// Of returns the load of a metric, or nil if it was not asked for.
func (d *Demand) Of(m *snapshot.Metric) *Load {
	for _, load := range d.Loads {
		if load.Type == m.Type && load.Container == m.Container && record.SameName(load.Name, m.Name) {
			return load
		}
	}
	return nil
}

// Question says which loads are wanted, and what is known of the workload apart from its record.
type Question struct {
	From, To time.Time
	// Metrics are the HPA's own. More are those of a trial.
	Metrics, More []snapshot.Metric
	// Requests are one pod's, for when the record has none. CPULimit is 0 if nothing bounds a pod.
	Requests map[record.Resource]float64
	CPULimit float64
	OneByOne bool
}

// reading is the work on one record.
type reading struct {
	*Demand
	Question
	record *record.Record
	// ready is on the record's fine grid, with short gaps bridged.
	ready record.Series
}

// From works out the demand.
func From(r *record.Record, q Question) *Demand {
	start := q.From.Add(-LeadIn)
	d := &Demand{First: int(LeadIn / replicas.SyncPeriod), OneByOne: q.OneByOne}
	d.Syncs = record.Grid{Start: start, Step: replicas.SyncPeriod}
	d.Syncs.Len = d.Syncs.Steps(q.To.Sub(start))
	w := &reading{Demand: d, Question: q, record: r}
	w.readCounts()
	w.readStartup()
	cpu := w.load(&snapshot.DefaultMetric)
	for _, metrics := range [][]snapshot.Metric{q.Metrics, q.More} {
		for i := range metrics {
			switch m := &metrics[i]; {
			case d.Of(m) != nil:
			case m.MetricID == cpu.MetricID:
				d.Loads = append(d.Loads, cpu)
			default:
				d.Loads = append(d.Loads, w.load(m))
			}
		}
	}
	for i := range q.Metrics {
		w.doubt(&q.Metrics[i], cpu)
	}
	return d
}

func (w *reading) readCounts() {
	r := w.record
	bridge := r.Fine.Steps(longestBridge)
	set := r.Replicas.Bridged(bridge)
	w.ready = r.Ready.Bridged(bridge)
	if r.Ready == nil {
		w.ready = set
		w.note("Prometheus has no count of ready pods, such as kube_deployment_status_replicas_available, " +
			"so every pod of the record is taken to have been ready.")
	}
	w.Replicas, w.Ready = w.countsAtSyncs(set), w.countsAtSyncs(w.ready)
	first, _, _ := set.Extent()
	w.FoundReplicas = int32(w.ready.Or(first-1, 0))
}

// countsAtSyncs allows for the age of a sample, which is half a scrape on average.
func (w *reading) countsAtSyncs(counts record.Series) record.Series {
	out := record.Unknown(w.Syncs.Len)
	for sync := range out {
		position := w.record.Fine.Position(w.Syncs.Time(sync).Add(w.record.StateScrape / 2))
		if count, known := counts.At(min(int(math.Ceil(position-0.5)), len(counts)-1)); known {
			out[sync] = float32(count)
		}
	}
	return out
}

// loadAtSyncs interpolates a series whose values tell of a time that lies so far before their moments.
func (w *reading) loadAtSyncs(values record.Series, age time.Duration) record.Series {
	if _, _, found := values.Extent(); !found {
		return nil
	}
	values = values.Bridged(w.record.Fine.Steps(longestBridge))
	out, reach := record.Unknown(w.Syncs.Len), w.record.Fine.Steps(age)
	for sync := range out {
		position := w.record.Fine.Position(w.Syncs.Time(sync).Add(replicas.SyncPeriod/2 + age))
		i := int(math.Floor(position))
		if i >= len(values) && i < len(values)+reach+1 { // the newest load has yet to be measured
			i = len(values) - 1
		}
		if before, known := values.At(i); known {
			out[sync] = float32(before + (values.Or(i+1, before)-before)*(position-math.Floor(position)))
		} else if after, known := values.At(i + 1); known {
			out[sync] = float32(after)
		}
	}
	return out
}

// load takes a metric from cAdvisor where it can, and else from the HPA's status.
func (w *reading) load(m *snapshot.Metric) *Load {
	load := &Load{MetricID: m.MetricID}
	switch {
	case m.Goal == snapshot.Value:
		load.Spread = Undivided
	case m.Measures(snapshot.Memory) && !w.memoryDivides(m):
		load.Spread = PerPod
	}
	if usage := w.record.Usage[record.ResourceOf(m)]; usage != nil && m.FromSamples() {
		load.Values = w.fromUsage(m, usage, load.Spread)
		load.Resolution = max(w.record.UsageScrape, w.record.Fine.Step)
	}
	isRate := load.Values != nil && m.Measures(snapshot.CPU)
	reported := w.fromStatus(m, load.Spread)
	if load.Values == nil {
		load.Values = reported
		load.Resolution = max(w.record.StateScrape, w.record.Fine.Step)
	}
	for sync := range reported { // fills cAdvisor's gaps
		load.Values[sync] = float32(load.Values.Or(sync, float64(reported[sync])))
	}
	switch {
	case load.Values == nil:
		load.Lacks = w.lacks(m)
	case isRate:
		load.Seen = sharpened(load.Values, w.Syncs.Steps(w.record.UsageScrape))
	default:
		load.Seen = slices.Clone(load.Values)
	}
	return load
}

func (w *reading) lacks(m *snapshot.Metric) string {
	const status = "kube_horizontalpodautoscaler_status_target_metric"
	switch {
	case w.isAmbiguous(m) && !m.FromSamples():
		return fmt.Sprintf("The HPA has two metrics named %s, and %s cannot tell them apart.", m.Name, status)
	case !m.FromSamples():
		return fmt.Sprintf("Prometheus has no value of %s. It would be in %s, which kube-state-metrics has "+
			"from version 2.6 on, and which some set-ups drop.", m.Name, status)
	case m.Name == snapshot.Memory:
		return "Prometheus has neither container_memory_working_set_bytes for its pods nor " + status + "."
	}
	return "Prometheus has neither container_cpu_usage_seconds_total for its pods nor " + status + "."
}

func (w *reading) note(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

func percent(share float64) string { return prose.Decimal(100*share, 1) + "%" }
