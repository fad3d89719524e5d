package tune

import (
	"math"
	"regexp"
	"strings"
	"testing"
	"time"
)

const (
	// A made-up history lasts until ends. The tests ask about the time from begins on.
	begins, ends = 40 * time.Minute, 3 * time.Hour
	wavePeriod   = 70 * time.Minute
)

var (
	// higher is what the tests try.
	higher = settings{target: 75, min: 3, max: 40}
	// A record is as close as its scrapes allow.
	closeRecord = distance{podHours: 0.01, eachStep: 0.02}
	closeTrial  = distance{podHours: 0.04, eachStep: 0.08}
)

func truthOf(counts []int32) truth {
	return truth{epoch.Add(begins), time.Second, counts[int(begins.Seconds()):]}
}

// trap is one way in which a Prometheus, or what it watched, differs from the usual.
type trap struct {
	change  func(*workload)
	layouts []layout
	// notes must be among the HPA's.
	notes []string
}

func (l layout) dropping(pattern string) layout {
	l.drops = regexp.MustCompile(pattern)
	return l
}

// Each of these has to give the counts that ran, and those that other settings would have run.
var traps = map[string]trap{
	"pod-rows-and-pause": {},
	"pod-rows-only":      {layouts: []layout{{every: usual.every, podRowsOnly: true}}},
	"scraped-twice": {layouts: []layout{
		{every: usual.every, labels: `service="a",prometheus_replica="0",`},
		{every: usual.every, labels: `service="b",prometheus_replica="1",`, offset: 11 * time.Second},
	}},
	"every-10s":      {layouts: []layout{{every: 10 * time.Second}}},
	"lean":           {layouts: []layout{lean}},
	"no-cadvisor":    {layouts: []layout{usual.dropping("^container_")}},
	"no-owners":      {layouts: []layout{usual.dropping("_owner$")}, notes: []string{"told by their names"}},
	"restarts":       {change: func(w *workload) { w.restartEvery = 11 * time.Minute }},
	"rollouts":       {change: func(w *workload) { w.rolloutEvery = 40 * time.Minute }},
	"statefulset":    {change: func(w *workload) { w.kind = "StatefulSet" }},
	"argo-rollout":   {change: func(w *workload) { w.kind, w.rolloutEvery = "Rollout", time.Hour }},
	"native-sidecar": {change: func(w *workload) { w.hasSidecar = true }},
	"one-container":  {change: func(w *workload) { w.hasSidecar, w.measure = true, appCPU }},
	"burns-until-ready": {
		change: func(w *workload) { w.startup, w.burn = 90*time.Second, 600 },
		notes:  []string{"That is not counted as load"},
	},
}

func TestTraps(t *testing.T) {
	load := waves(ends, wavePeriod)
	var history samples
	var manifests, trial strings.Builder
	ran, twin := map[string][]int32{}, map[string][]int32{}
	add := func(w *workload, layouts ...layout) {
		key := w.namespace + "/" + w.hpaName()
		ran[key], twin[key] = history.record(w, layouts...), simulate(w.with(higher), nil)
		manifests.WriteString(w.manifest())
		trial.WriteString(higher.manifest(w))
	}
	for name, trap := range traps {
		w := newWorkload(name, load)
		if trap.change != nil {
			trap.change(w)
		}
		if trap.layouts == nil {
			trap.layouts = []layout{usual}
		}
		add(w, trap.layouts...)
	}
	scaled := newWorkload("keda", load)
	scaled.underKEDA = true
	add(scaled, usual)
	triggered := newWorkload("keda-rate", load)
	triggered.underKEDA, triggered.measure = true, requestRate
	add(triggered, usual)
	// A neighbour's name begins with the workload's own.
	for _, namespace := range []string{"pod-rows-and-pause", "no-owners"} {
		neighbour := newWorkload(namespace, waves(ends, 2*wavePeriod))
		neighbour.name = "web-api"
		add(neighbour, append(traps[namespace].layouts, usual)[0])
	}
	add(newWorkload("gap", load), layout{every: usual.every, gapFrom: 90 * time.Minute, gapTo: 125 * time.Minute})
	add(newWorkload("retention", load), layout{every: usual.every, gapTo: 2 * time.Hour})
	add(newWorkload("no-load", load), usual.dropping("^container_|status_target_metric"))
	add(newWorkload("no-history", load))
	warming := newWorkload("warms-up", load)
	warming.warmup = 250
	add(warming, usual)
	throttled := newWorkload("throttled", load)
	throttled.limit, throttled.settings.max = throttled.request, 5
	add(throttled, usual)
	// Workers that a batch keeps busy use the same CPU each, though no limit is set.
	workers := newWorkload("workers", batches(ends))
	workers.ceiling = 150
	add(workers, usual)
	capped := newWorkload("capped", load)
	capped.settings.max = 6
	add(capped, usual)

	all := run(t, append(period(begins, ends), "-A", "-o", "json",
		"--prometheus.url="+servePrometheus(t, history.blocks(t)),
		"-f", writeFile(t, "ran.yaml", manifests.String()),
		"--try", writeFile(t, "tried.yaml", trial.String()))...).want(t, 0).tunings(t)

	isTold := func(t *testing.T, key string, notes ...string) {
		hpa := all[key]
		hpa.want(t, "good", notes...)
		hpa.Ran.wantWithin(t, closeRecord, truthOf(ran[key]), "the record")
		hpa.Tried.wantWithin(t, closeTrial, truthOf(twin[key]), "the trial")
		if hpa.Ran.ShortMinutes > 0 {
			t.Errorf("it is said to have been short for %g minutes", hpa.Ran.ShortMinutes)
		}
	}
	for name, trap := range traps {
		t.Run(name, func(t *testing.T) { isTold(t, name+"/web", trap.notes...) })
	}
	t.Run("a ScaledObject", func(t *testing.T) { isTold(t, "keda/keda-hpa-web") })
	t.Run("a trigger on a rate", func(t *testing.T) {
		const key = "keda-rate/keda-hpa-web"
		all[key].want(t, "good")
		all[key].Tried.wantWithin(t, closeTrial, truthOf(twin[key]), "the trial")
	})
	t.Run("neighbours", func(t *testing.T) {
		isTold(t, "pod-rows-and-pause/web-api")
		isTold(t, "no-owners/web-api")
	})
	t.Run("a gap is left out", func(t *testing.T) {
		hpa := all["gap/web"]
		hpa.want(t, "good", "The figures leave the rest out")
		// Prometheus repeats the last sample for five minutes.
		wantNear(t, "the recorded minutes", 60*hpa.RecordedHours, 140-35+5, 2)
		for _, step := range hpa.Tried.Steps {
			if step.Replicas < 5 && step.At.Sub(epoch) > 90*time.Minute && step.At.Sub(epoch) < 125*time.Minute {
				t.Errorf("the trial falls to %d pods in the gap, at %s", step.Replicas, step.At)
			}
		}
	})
	t.Run("a shorter retention is named", func(t *testing.T) {
		hpa := all["retention/web"]
		hpa.want(t, "good", "from Mon 5 Jan 01:59 UTC on")
		wantNear(t, "the recorded minutes", 60*hpa.RecordedHours, 60, 1)
		kept := 2 * time.Hour
		later := truth{epoch.Add(kept), time.Second, twin["retention/web"][int(kept.Seconds()):]}
		hpa.Tried.wantWithin(t, closeTrial, later, "the trial")
	})
	t.Run("what is missing is named", func(t *testing.T) {
		all["no-load/web"].want(t, "none", "container_cpu_usage_seconds_total")
		all["no-history/web"].want(t, "none", "kube_horizontalpodautoscaler_status_desired_replicas")
	})
	t.Run("pods that warm up", func(t *testing.T) {
		hpa := all["warms-up/web"]
		if hpa.Trust == "good" {
			hpa.Tried.wantWithin(t, closeToTwin, truthOf(twin["warms-up/web"]), "the trial")
		}
		hpa.want(t, hpa.Trust, "Pods burn CPU as they start, and that drove the count")
	})
	t.Run("pods at their limit", func(t *testing.T) { all["throttled/web"].want(t, "poor", "sat at their CPU limit") })
	t.Run("workers on a backlog", func(t *testing.T) { all["workers/web"].want(t, "poor", "workers on a backlog") })
	t.Run("the shortage at a maximum", func(t *testing.T) {
		var seconds float64
		for _, cpu := range load[int(begins.Seconds()):] {
			seconds += oneIf(cpu > 6*capped.request)
		}
		wantNear(t, "the short minutes", all["capped/web"].Ran.ShortMinutes, seconds/60, 2)
		all["capped/web"].Tried.wantWithin(t, closeTrial, truthOf(twin["capped/web"]), "the trial")
	})
}

func wantNear(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s: got %.2f, want %.2f ± %g", what, got, want, within)
	}
}
