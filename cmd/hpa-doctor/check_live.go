package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"hpa-doctor/informers"
	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/terminal"
)

const (
	// quietWait is how long a check may take before it shows progress.
	quietWait = time.Second
	// oneSync is a little over the controller's usual 15 seconds, and in twoSyncs one that lives has surely reacted.
	oneSync  = 20 * time.Second
	twoSyncs = 35 * time.Second
	// probeRound is short, since a finding that rests on a probe waits for the next one.
	probeRound = 5 * time.Second
)

func seconds(d time.Duration) string { return d.Round(time.Second).String() }

// visit is one check of a live cluster. It drives the exporter's own watcher and engine.
type visit struct {
	watcher  *informers.Watcher
	doctor   *engine.Engine
	wanted   *selection
	sight    snapshot.SyncStatus
	began    time.Time
	grace    time.Duration
	progress terminal.Progress
	// observing ends the time in which timestamps tell a problem's age.
	observing bool
}

func (c *checker) checkCluster(ctx context.Context, wanted *selection) (*terminal.Result, error) {
	config, namespace, err := c.kubectlConfig()
	if err != nil {
		return nil, err
	}
	scope, options := "all namespaces", informers.Options{ProbeInterval: min(c.probeInterval, probeRound), TryAPIServices: true}
	if !c.allNamespaces {
		options.Namespaces = wanted.within(cmp.Or(c.namespace, namespace))
		if scope = "namespace " + options.Namespaces[0]; len(options.Namespaces) > 1 {
			scope = "namespaces " + strings.Join(options.Namespaces, ", ")
		}
	}
	if c.logger.Enabled(ctx, slog.LevelDebug) { // otherwise the report says what the watcher would log
		options.Logger = c.logger
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watcher, err := informers.Start(ctx, config, options)
	if err != nil {
		return nil, err
	}
	diagnosis := c.engineOptions()
	diagnosis.Confirm = min(c.grace, twoSyncs)
	v := &visit{
		watcher: watcher, doctor: engine.New(watcher.Cluster(), diagnosis), wanted: wanted, grace: c.grace,
		began: time.Now(), progress: terminal.Progress{Screen: terminal.NewScreen(os.Stderr)},
	}
	defer v.progress.Clear()
	if err := v.load(ctx, scope, options.ProbeInterval); err != nil {
		return nil, err
	}
	if v.observing = c.observe > 0; v.observing {
		err = v.await(ctx, "Watching for fights and flapping for "+c.observe.String(), c.observe, func() bool { return false })
	}
	if err == nil {
		err = v.settleStalls(ctx, diagnosis.Confirm+2*options.ProbeInterval)
	}
	// Whoever presses Ctrl-C during a wait still wants what is known so far.
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	return v.result(wanted.narrow(scope)), nil
}

// await steps the engine until done, or for at most limit if that is above 0.
func (v *visit) await(ctx context.Context, stage string, limit time.Duration, done func() bool) error {
	for began, pause := time.Now(), 10*time.Millisecond; ; pause = min(pause+time.Millisecond, 250*time.Millisecond) {
		v.sight = v.watcher.Sight()
		if err := v.blindness(); err != nil {
			return err
		}
		sight := v.sight
		sight.Probed = v.observing
		if v.doctor.Step(sight); v.sight.Current && (done() || limit > 0 && time.Since(began) >= limit) {
			return nil
		}
		if time.Since(v.began) > quietWait {
			v.progress.Show(stage, ": "+seconds(time.Since(began))+v.awaited())
		}
		select {
		case <-ctx.Done():
			return errInterrupted
		case <-time.After(pause):
		}
	}
}

// blindness is an error when the HPAs cannot be read. The exporter would wait for them for ever.
func (v *visit) blindness() error {
	for _, source := range v.sight.Sources {
		if source.Name != snapshot.HPAs.Name() || source.Up || source.Loading || v.sight.Current {
			continue
		}
		if strings.Contains(source.Error, "ClusterRole") {
			return fmt.Errorf("cannot read HPAs: %s; with rights in one namespace, use -n", source.Error)
		}
		return fmt.Errorf("cannot read HPAs: %s", source.Error)
	}
	return nil
}

func (v *visit) awaited() string {
	var names []string
	for _, source := range v.sight.Sources {
		if source.Loading {
			name, _, _ := strings.Cut(source.Name, ".")
			names = append(names, name)
		}
	}
	switch {
	case len(names) > 0:
		return ", waiting for " + strings.Join(names, ", ")
	case !v.sight.Probed:
		return ", waiting for pod samples"
	}
	return ""
}

// load waits for the first full diagnosis. A round of probes is bounded, so
// a few HPAs that were picked from among many get a second round to themselves.
func (v *visit) load(ctx context.Context, scope string, round time.Duration) error {
	const fitInARound = 100
	if err := v.await(ctx, "Reading "+scope, 0, func() bool { return v.sight.Probed }); err != nil {
		return err
	}
	skipped := v.unsampled()
	if len(skipped) == 0 || len(v.wanted.among(v.watcher.Cluster())) > fitInARound {
		return nil
	}
	for _, key := range skipped {
		v.watcher.Cluster().SetSuspect(key, true)
	}
	return v.await(ctx, "Reading "+scope, round+round/2, func() bool { return len(v.unsampled()) == 0 })
}

// unsampled lists the selected HPAs whose pod samples could be read and have not been.
func (v *visit) unsampled() (keys []snapshot.Key) {
	cluster := v.watcher.Cluster()
	if !slices.Contains(v.sight.Sources, report.Source{Name: snapshot.PodSamples.Name(), Up: true}) {
		return nil
	}
	selected := v.wanted.among(cluster)
	for _, probe := range cluster.Probes() {
		if selected[probe.HPA] == nil || probe.Selector == "" {
			continue
		}
		if e := cluster.Evidence(probe.HPA); e != nil && e.Samples == nil {
			keys = append(keys, probe.HPA)
		}
	}
	return keys
}

func isStall(p report.Problem) bool { return p.Reason == reason.ControllerStalled }

func mayBeStalled(r *report.Report) bool { return r != nil && slices.ContainsFunc(r.Pending, isStall) }

// justWritten reports whether the controller was at work on an HPA a moment ago.
// Every status lags until the next sync, which is no cause to wait or to worry.
func (v *visit) justWritten(hpa *snapshot.HPA) bool {
	return time.Since(max(hpa.StatusWritten, hpa.Status.LastScale).Time()) < min(v.grace, oneSync)
}

// settleStalls waits on the statuses that lag now, since no timestamp can prove that a controller has stopped.
func (v *visit) settleStalls(ctx context.Context, limit time.Duration) error {
	selected := v.wanted.among(v.watcher.Cluster())
	lagging := slices.DeleteFunc(slices.Clone(v.doctor.Fleet().HPAs), func(r *report.Report) bool {
		return selected[keyOf(r)] == nil || !mayBeStalled(r) || v.justWritten(selected[keyOf(r)])
	})
	if len(lagging) == 0 {
		return nil
	}
	stage := fmt.Sprintf("The status of %s lags; giving the controller up to %s to catch up (Ctrl-C answers now)", keyOf(lagging[0]), limit)
	return v.await(ctx, stage, limit, func() bool {
		lagging = slices.DeleteFunc(lagging, func(r *report.Report) bool { return !mayBeStalled(v.doctor.Fleet().Find(r.Namespace, r.Name)) })
		return len(lagging) == 0
	})
}
