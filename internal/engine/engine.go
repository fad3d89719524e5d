// Package engine turns a changing snapshot into reports. It diagnoses only the
// HPAs whose evidence changed or whose timers are due, so that readers of the
// reports never run a check.
package engine

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"hpa-doctor/internal/history"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/trend"
)

const (
	// staleAfter is how long the loop may go without a pass before its reports count as stale.
	staleAfter = 30 * time.Second
	// deadAfter is when a restart is the better bet.
	deadAfter = 2 * time.Minute
)

// Options configures an Engine. Only Grace is needed.
type Options struct {
	// Grace is how long a problem must last before it shows.
	Grace time.Duration
	// OneShot is for a run that someone waits for. A run of turns then shows at once, a stall
	// after OneShotConfirm, and samples that have not had their turn count as unchecked.
	OneShot bool
	// Labels lists the labels of an HPA or its namespace that go into its report.
	Labels []string
	// KubectlFlags go into each printed command, such as --context=prod.
	KubectlFlags []string
	Logger       *slog.Logger
	Registerer   prometheus.Registerer
}

// OneShotConfirm is how long a one-shot run has to watch a status that lags, whose age no timestamp can prove.
func OneShotConfirm(grace time.Duration) time.Duration { return history.OneShotConfirm(grace) }

// Engine diagnoses one cluster. Step is for one goroutine; Fleet and Alive are for any.
type Engine struct {
	cluster *store.Cluster
	options Options

	controller *trend.Controller
	states     map[snapshot.Key]*hpaState
	// sorted holds the states that have a report by name, or is nil after one came or went.
	sorted []*hpaState
	// settled is set once a pass has seen the first round of probes.
	// From then on only observation tells a problem's age.
	settled bool

	fleet    atomic.Pointer[report.Fleet]
	lastStep atomic.Pointer[time.Time]
	duration prometheus.Histogram
	panics   prometheus.Counter
}

// New returns an engine whose fleet is not ready yet.
func New(cluster *store.Cluster, options Options) *Engine {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	metrics := promauto.With(options.Registerer)
	e := &Engine{
		cluster: cluster, options: options,
		controller: trend.NewController(options.Grace), states: map[snapshot.Key]*hpaState{},
		duration: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "hpa_doctor_diagnosis_duration_seconds", Help: "Time that one pass over the changed HPAs takes.",
			Buckets: []float64{0.001, 0.01, 0.1, 1, 10},
		}),
		panics: metrics.NewCounter(prometheus.CounterOpts{
			Name: "hpa_doctor_check_panics_total", Help: "Checks that panicked. Each is a bug in hpa-doctor.",
		}),
	}
	e.fleet.Store(&report.Fleet{})
	e.lastStep.Store(new(time.Now()))
	return e
}

// Fleet returns the latest reports. It is never nil. A loop that has stalled cannot say so itself, so this does.
func (e *Engine) Fleet() *report.Fleet {
	fleet := e.fleet.Load()
	if e.sinceLastStep() > staleAfter {
		return fleet.AsStalled()
	}
	return fleet
}

// Alive reports whether the loop is turning. An API server that is out of reach does not stop it.
func (e *Engine) Alive() bool { return e.sinceLastStep() < deadAfter }

func (e *Engine) sinceLastStep() time.Duration { return time.Since(*e.lastStep.Load()) }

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
	started, now := time.Now(), status.AsOf
	defer func() { e.lastStep.Store(new(time.Now())) }()
	before, changes := e.fleet.Load(), e.cluster.TakeChanges()
	e.record(changes.Updates, now)
	fleet := *before
	fleet.Sources, fleet.ClockOffset = status.Sources, status.ClockOffset
	fleet.Stale = before.Ready && !status.Current
	if !status.Current {
		e.fleet.Store(&fleet)
		return
	}
	if !before.Ready || before.Stale {
		e.catchUp(&changes, before, now)
	}
	if e.controller.Listen(now) {
		changes.Everything = true
	}
	for key, state := range e.states {
		if changes.Everything || !state.due.After(now) {
			changes.HPAs[key] = struct{}{}
		}
	}
	changed := !before.Ready
	for key := range changes.HPAs {
		changed = e.examine(key, now) || changed
	}
	if changed {
		fleet.HPAs = e.reports()
	}
	e.settled = e.settled || status.Probed
	fleet.Ready, fleet.AsOf, fleet.MetricsAPIs = true, now, e.metricsAPIs()
	e.fleet.Store(&fleet)
	if len(changes.HPAs) > 0 {
		e.duration.Observe(time.Since(started).Seconds())
	}
}

func (e *Engine) record(updates []snapshot.Update, now time.Time) {
	if now.IsZero() { // the cluster has not told its time yet
		return
	}
	for _, update := range updates {
		e.stateOf(update.HPA, now).add(update, now)
	}
}

// catchUp is for the first pass and the first after a blind spell, whose changes are gone.
func (e *Engine) catchUp(changes *store.Changes, before *report.Fleet, now time.Time) {
	changes.Everything = true
	if before.Stale {
		for _, state := range e.states {
			state.resume(now.Sub(before.AsOf), now)
		}
	}
	for _, hpa := range e.cluster.HPAs() {
		changes.HPAs[hpa.Key] = struct{}{}
		e.stateOf(hpa, now)
		if written := statusWritten(hpa); !written.After(now) {
			e.controller.Wrote(written)
		}
	}
}

func (e *Engine) reports() []*report.Report {
	if e.sorted == nil {
		for _, state := range e.states {
			if state.report != nil {
				e.sorted = append(e.sorted, state)
			}
		}
		slices.SortFunc(e.sorted, func(a, b *hpaState) int { return report.ByName(a.report, b.report) })
	}
	reports := make([]*report.Report, len(e.sorted))
	for i, state := range e.sorted {
		reports[i] = state.report
	}
	return reports
}

func (e *Engine) metricsAPIs() []report.MetricsAPI {
	var apis []report.MetricsAPI
	for _, api := range snapshot.APIs {
		served := e.cluster.API(api)
		usesIt := func(state *hpaState) bool { return state.uses[api] }
		if served.Known && (served.Service != nil || slices.ContainsFunc(e.sorted, usesIt)) {
			apis = append(apis, report.MetricsAPI{Group: api.Group(), Available: served.Available()})
		}
	}
	return apis
}
