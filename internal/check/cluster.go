package check

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"hpa-doctor/informers"
	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

const (
	// twoSyncs is a little over two of the controller's usual rounds.
	twoSyncs = 35 * time.Second
	// longestProbeInterval is short, since a finding that rests on a probe waits for the next one.
	longestProbeInterval = 5 * time.Second
)

// ClusterOptions says how to check a live cluster.
type ClusterOptions struct {
	Options
	// Observe is how long to watch before answering.
	Observe       time.Duration
	ProbeInterval time.Duration
}

// Cluster diagnoses a live cluster with the exporter's own watcher and engine.
// If the context ends after the first diagnosis, it returns what is known by then.
func Cluster(ctx context.Context, config *rest.Config, options ClusterOptions) (*report.Outcome, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c, err := startCheck(ctx, config, options)
	if err != nil {
		return nil, err
	}
	return c.run(ctx)
}

// Read returns a live cluster's objects, and the first diagnosis of the chosen HPAs. It waits for no controller.
func Read(ctx context.Context, config *rest.Config, options Options) (*store.Cluster, *report.Outcome, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c, err := startCheck(ctx, config, ClusterOptions{Options: options, ProbeInterval: longestProbeInterval})
	if err != nil {
		return nil, nil, err
	}
	defer c.Progress.Clear()
	if err := c.read(ctx); err != nil {
		return nil, nil, err
	}
	return c.cluster, c.outcome(), nil
}

// startCheck starts the watches, which last until the context ends.
func startCheck(ctx context.Context, config *rest.Config, options ClusterOptions) (*liveCheck, error) {
	lookup, err := informers.NewLookup(config)
	if err != nil {
		return nil, err
	}
	scope, chosen := scopeFor(ctx, lookup, options.Options)
	options.Selection, options.ProbeInterval = chosen, min(options.ProbeInterval, longestProbeInterval)
	watching := informers.Options{
		Namespaces: scope.namespaces, TryAPIServices: true,
		Grace: options.Engine.Grace, ProbeInterval: options.ProbeInterval,
	}
	if options.Engine.Logger.Enabled(ctx, slog.LevelDebug) { // otherwise the outcome says what the watcher would log
		watching.Logger = options.Engine.Logger
	}
	watcher, err := informers.Start(ctx, config, watching)
	if err != nil {
		return nil, err
	}
	return newLiveCheck(scope, watcher.Cluster(), watcher.SyncStatus, options), nil
}

// liveCheck is one check of a live cluster.
type liveCheck struct {
	ClusterOptions
	scope      *scope
	cluster    *store.Cluster
	syncStatus func() snapshot.SyncStatus
	engine     *engine.Engine
	began      time.Time

	// status is what the last step saw.
	status snapshot.SyncStatus
	// observing ends the time in which timestamps tell a problem's age.
	observing bool
	// observed is how much of Observe has passed.
	observed time.Duration
}

func newLiveCheck(
	scope *scope, cluster *store.Cluster, syncStatus func() snapshot.SyncStatus, options ClusterOptions,
) *liveCheck {
	options.Engine.OneShot = true
	return &liveCheck{
		ClusterOptions: options,
		scope:          scope,
		cluster:        cluster,
		syncStatus:     syncStatus,
		engine:         engine.New(cluster, options.Engine),
		began:          time.Now(),
	}
}

func (c *liveCheck) run(ctx context.Context) (*report.Outcome, error) {
	defer c.Progress.Clear()
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	err := c.observe(ctx)
	if err == nil {
		err = c.awaitController(ctx)
	}
	// Whoever presses Ctrl-C during these waits still wants what is known so far.
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	if !c.status.Current {
		return nil, errors.New("interrupted while the cluster was out of reach, so there is no current answer")
	}
	return c.outcome(), nil
}

// read waits for the first diagnosis.
func (c *liveCheck) read(ctx context.Context) error {
	stage := "Reading " + c.scope.String()
	// The namespaces come first, since their annotations can mute a reason.
	if err := c.whileShowing(stage, func() error { return c.scope.readNamespaces(ctx, c.cluster) }); err != nil {
		return err
	}
	if err := c.await(ctx, stage, func(time.Duration) bool { return c.status.Probed }); err != nil {
		return err
	}
	c.scope.readScaledJobs(ctx)
	return nil
}

// whileShowing shows progress for as long as the work takes.
func (c *liveCheck) whileShowing(stage string, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(quietWait):
			c.Progress.Show(stage, ": "+seconds(time.Since(c.began))+", waiting for the API server")
		}
	}
}

func (c *liveCheck) observe(ctx context.Context) error {
	if c.Observe == 0 {
		return nil
	}
	c.observing = true
	stage := "Watching the pod counts for " + c.Observe.String() + " (Ctrl-C answers now)"
	return c.await(ctx, stage, func(waited time.Duration) bool {
		c.observed = waited
		return waited >= c.Observe
	})
}

// awaitController waits for what no timestamp can prove: that a controller has stopped, or that a backlog stands.
func (c *liveCheck) awaitController(ctx context.Context) error {
	isSettled := func(r *report.Report) bool {
		latest := c.engine.Fleet().Find(r.Namespace, r.Name)
		return latest == nil || !slices.ContainsFunc(latest.Pending, awaitsSync)
	}
	waiting := slices.DeleteFunc(c.selected(), isSettled)
	if len(waiting) == 0 {
		return nil
	}
	limit := engine.OneShotConfirm(c.Engine.Grace) + 2*c.ProbeInterval
	stage := "Watching %s for up to %s, to see whether a backlog falls (Ctrl-C answers now)"
	if slices.ContainsFunc(waiting[0].Pending, isLag) {
		stage = "HPA %s is out of date; giving the controller up to %s to catch up (Ctrl-C answers now)"
	}
	return c.await(ctx, fmt.Sprintf(stage, keyOf(waiting[0]), limit), func(waited time.Duration) bool {
		waiting = slices.DeleteFunc(waiting, isSettled)
		return len(waiting) == 0 || waited >= limit
	})
}

func isLag(p report.Problem) bool { return p.Reason.Spec().StatusLags }

func awaitsSync(p report.Problem) bool { return isLag(p) || p.AwaitsSync }

func (c *liveCheck) selected() []*report.Report {
	return newChooser(c.Options).from(c.cluster, c.engine.Fleet())
}

// await steps the engine until the diagnosis is current and done.
func (c *liveCheck) await(ctx context.Context, stage string, done func(waited time.Duration) bool) error {
	const shortestPause, longestPause = 10 * time.Millisecond, 250 * time.Millisecond
	began := time.Now()
	for pause := shortestPause; ; pause = min(pause+time.Millisecond, longestPause) {
		if err := c.step(); err != nil {
			return err
		}
		if c.status.Current && done(time.Since(began)) {
			return nil
		}
		if time.Since(c.began) > quietWait {
			c.Progress.Show(stage, ": "+seconds(time.Since(began))+awaited(c.status))
		}
		select {
		case <-ctx.Done():
			return errInterrupted
		case <-time.After(pause):
		}
	}
}

// step fails when the HPAs cannot be read, where the exporter would wait for them for ever.
func (c *liveCheck) step() error {
	c.status = c.syncStatus()
	for _, source := range c.status.Sources {
		// The rest is still current when one of several namespaces is refused.
		if source.Name != snapshot.HPAs.Name() || !source.Failing() || c.status.Current && !source.Forbidden {
			continue
		}
		if source.Forbidden && c.AllNamespaces {
			return fmt.Errorf("cannot read HPAs: %s; with rights in one namespace, use -n", source.Error)
		}
		return fmt.Errorf("cannot read HPAs: %s", source.Error)
	}
	// The engine trusts timestamps until it is told that the first probes are in.
	told := c.status
	told.Probed = c.observing
	c.engine.Step(told)
	return nil
}

// awaited says what has not arrived yet.
func awaited(status snapshot.SyncStatus) string {
	var resources []string
	for _, source := range status.Sources {
		if source.Loading {
			resource, _, _ := strings.Cut(source.Name, ".")
			resources = append(resources, resource)
		}
	}
	switch {
	case len(resources) > 0:
		return ", waiting for " + strings.Join(resources, ", ")
	case !status.Probed:
		return ", waiting for pod samples"
	}
	return ""
}

// outcome is what has been found so far.
func (c *liveCheck) outcome() *report.Outcome {
	fleet, chooser := c.engine.Fleet(), newChooser(c.Options)
	outcome := &report.Outcome{Scope: c.scope.String(), Now: fleet.AsOf, HPAs: chooser.from(c.cluster, fleet)}
	chooser.finish(outcome)
	outcome.Unread = c.scope.unread(fleet.Sources, outcome.HPAs, c.Selection)
	outcome.Skipped = c.scope.skipped(c.cluster, c.Selection)
	if !c.observing {
		outcome.JustScaled = c.scaledSince(outcome.Now.Add(-twoSyncs), outcome.HPAs)
	}
	if c.observed < c.Observe {
		message := fmt.Sprintf("stopped after %s of %s, so a count that is reset or swings may be missed",
			seconds(c.observed), c.Observe)
		outcome.Notes = append(outcome.Notes, report.Remark{Message: message})
	}
	return outcome
}

func (c *liveCheck) scaledSince(since time.Time, reports []*report.Report) []*report.Report {
	scaled := map[snapshot.Key]bool{}
	for _, hpa := range c.cluster.HPAs() {
		scaled[hpa.Key] = hpa.Status.LastScale.Time().After(since)
	}
	return slices.DeleteFunc(slices.Clone(reports), func(r *report.Report) bool { return !scaled[keyOf(r)] })
}
