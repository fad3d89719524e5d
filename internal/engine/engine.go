// Package engine turns a changing snapshot into reports. It diagnoses only the
// HPAs whose evidence changed or whose timers are due, so that readers of the
// reports never run a check.
package engine

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"hpa-doctor/internal/history"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// Options configures an Engine. Only Grace is needed.
type Options struct {
	// Grace is how long a problem must last before it shows.
	Grace time.Duration
	// Confirm, if set, replaces Grace for ControllerStalled, whose age no timestamp can prove.
	Confirm time.Duration
	// Labels lists the labels of an HPA or its namespace that go into its report.
	Labels []string
	// KubectlFlags go into each printed command, such as --context=prod.
	KubectlFlags []string
	Logger       *slog.Logger
	Registerer   prometheus.Registerer
}

// Engine diagnoses one cluster. Step is for one goroutine; Fleet and Alive are for any.
type Engine struct {
	cluster *store.Cluster
	options Options

	states map[snapshot.Key]*hpaState
	// sorted holds the states by name, or is nil after one came or went.
	sorted []*hpaState
	// settled is set once a pass has seen the first round of probes. From then on only observation tells a problem's age.
	settled bool

	fleet    atomic.Pointer[report.Fleet]
	lastStep atomic.Int64
	duration prometheus.Histogram
	panics   prometheus.Counter
}

// hpaState is one HPA under observation.
type hpaState struct {
	key     snapshot.Key
	uid     string
	history *history.History
	usage   history.Usage
	report  *report.Report
	due     time.Time
	uses    [len(snapshot.APIs)]bool
	suspect bool
}

// New returns an engine whose fleet is not ready yet.
func New(cluster *store.Cluster, options Options) *Engine {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	metrics := promauto.With(options.Registerer)
	e := &Engine{
		cluster: cluster, options: options, states: map[snapshot.Key]*hpaState{},
		duration: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "hpa_doctor_diagnosis_duration_seconds", Help: "Time that one pass over the changed HPAs takes.",
			Buckets: []float64{0.001, 0.01, 0.1, 1, 10},
		}),
		panics: metrics.NewCounter(prometheus.CounterOpts{Name: "hpa_doctor_check_panics_total", Help: "Checks that panicked. Each is a bug in hpa-doctor."}),
	}
	e.fleet.Store(&report.Fleet{})
	e.lastStep.Store(time.Now().UnixNano())
	return e
}

// Fleet returns the latest reports. It is never nil.
func (e *Engine) Fleet() *report.Fleet { return e.fleet.Load() }

// Alive reports whether the loop is turning. An API server that is out of reach does not stop it.
func (e *Engine) Alive() bool { return time.Since(time.Unix(0, e.lastStep.Load())) < 2*time.Minute }

// Run steps until the context ends.
func (e *Engine) Run(ctx context.Context, status func() snapshot.SyncStatus) {
	const fastest = 100 * time.Millisecond
	for {
		e.Step(status())
		pause := max(fastest, min(e.options.Grace/20, time.Second))
		if !e.settled {
			pause = fastest
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// Step makes one pass. Its only clock is status.AsOf, so no problem ages while the cluster is out of reach.
func (e *Engine) Step(status snapshot.SyncStatus) {
	started := time.Now()
	e.lastStep.Store(started.UnixNano())
	before, changes := e.Fleet(), e.cluster.TakeChanges()
	for _, step := range changes.Steps {
		if p := e.states[step.HPA.Key]; p != nil && p.uid == step.HPA.UID {
			p.history.Record(step, status.AsOf)
		}
	}
	fleet := *before
	fleet.Sources, fleet.Stale = status.Sources, before.Ready && !status.Current
	if !status.Current {
		e.fleet.Store(&fleet)
		return
	}
	if !before.Ready || before.Stale { // the changes of the blind spell are gone
		changes.Everything = true
		for _, hpa := range e.cluster.HPAs() {
			changes.HPAs[hpa.Key] = struct{}{}
		}
		for _, p := range e.states {
			p.history.Resume()
		}
	}
	for key, p := range e.states {
		if changes.Everything || !p.due.After(status.AsOf) {
			changes.HPAs[key] = struct{}{}
		}
	}
	changed := !before.Ready
	for key := range changes.HPAs {
		changed = e.examine(key, status.AsOf) || changed
	}
	if changed {
		fleet.HPAs = e.reports()
	}
	e.settled = e.settled || status.Probed
	fleet.Ready, fleet.AsOf, fleet.MetricsAPIs = true, status.AsOf, e.metricsAPIs()
	e.fleet.Store(&fleet)
	if len(changes.HPAs) > 0 {
		e.duration.Observe(time.Since(started).Seconds())
	}
}

func (e *Engine) reports() []*report.Report {
	if e.sorted == nil {
		e.sorted = slices.SortedFunc(maps.Values(e.states), func(a, b *hpaState) int { return report.ByName(a.report, b.report) })
	}
	reports := make([]*report.Report, len(e.sorted))
	for i, p := range e.sorted {
		reports[i] = p.report
	}
	return reports
}

func (e *Engine) metricsAPIs() []report.MetricsAPI {
	var apis []report.MetricsAPI
	for _, api := range snapshot.APIs {
		state := e.cluster.API(api)
		if state.Known && (state.Service != nil || slices.ContainsFunc(e.sorted, func(p *hpaState) bool { return p.uses[api] })) {
			apis = append(apis, report.MetricsAPI{Group: api.Group(), Available: state.Available()})
		}
	}
	return apis
}
