package e2e

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/testbed"
)

const (
	hpaSource = "horizontalpodautoscalers.autoscaling"
	// blindWithin is the promise on how soon an outage shows.
	blindWithin = 30 * time.Second
	briefHang   = 12 * time.Second
)

// TestAPIServerOutage freezes the API server, and then kills it. The parts share
// two outages because each costs half a minute, so they run only as a whole.
func TestAPIServerOutage(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	account, err := r.ExporterAccount(ctx)
	testbed.Check(t, err)
	running, suspended := observe(t, "the exporter", r.exporter(t)), r.exporter(t)
	// The fight would clear by itself on a running clock, and the steady HPA would look stalled.
	instances := r.play(t, "outage", "steady", "k3s", "wrong-name", "karmada")
	steady, broken, deleted := instances[0], instances[1], instances[2]
	eventually(t, func() error { return running.shows(instances...) })
	t.Cleanup(func() { r.restartControllers(t) })

	t.Log("the API server hangs for longer than a request may take, and is back before that counts as an outage")
	testbed.Check(t, r.FreezeAPIServer())
	func() {
		defer func() { testbed.Check(t, r.ThawAPIServer()) }()
		testbed.Consistently(t, briefHang, func() error { return running.sees(view.blamesNoSource) })
	}()
	testbed.Consistently(t, grace, func() error { return running.sees(view.blamesNoSource) })

	t.Log("the API server hangs with its connections open")
	testbed.Check(t, r.FreezeAPIServer())
	func() {
		defer func() { testbed.Check(t, r.ThawAPIServer()) }()
		assertHoldsWhileBlind(t, running, nil)
		testbed.Check(t, running.shows(steady, broken, deleted))
	}()
	eventually(t, func() error {
		return errors.Join(running.sees(view.allSourcesUp), running.shows(steady, broken, deleted))
	})

	t.Log("the API server is killed, one exporter sleeps through that, and another starts meanwhile")
	before, err := r.Client.Autoscaling.HorizontalPodAutoscalers(deleted.Name).List(ctx, metav1.ListOptions{})
	testbed.Check(t, err)
	testbed.Check(t, suspended.Signal(syscall.SIGSTOP))
	r.KillAPIServer()
	r.StopHPAController() // a server that has not loaded its RBAC rules yet would refuse it, which breaks each HPA
	var lateStarter *testbed.Exporter
	func() {
		defer func() {
			testbed.Check(t, errors.Join(r.StartAPIServer(ctx), suspended.Signal(syscall.SIGCONT)))
			r.restartControllers(t)
		}()
		lateStarter = r.exporterAs(t, account)
		deletion := testbed.Record{Key: []byte("/registry/horizontalpodautoscalers/" + deleted.Name + "/web")}
		testbed.Check(t, r.WriteEtcd(ctx, deletion))
		eventually(t, func() error { return answers(ctx, lateStarter, "/healthz", http.StatusOK) })
		assertHoldsWhileBlind(t, running, func() error { return waitsQuietly(ctx, lateStarter) })
		testbed.Check(t, running.shows(steady, broken, deleted))
	}()

	t.Log("the API server is back, and watches from before have expired")
	eventually(t, func() error { return watchHasExpired(ctx, r, before.ResourceVersion) })
	observers := []*observer{
		running,
		observe(t, "the exporter whose watches expired", suspended),
		observe(t, "the exporter that started blind", lateStarter),
	}
	forgetsDeleted := func(v view) error { return v.forgets(deleted.Name) }
	for _, w := range observers {
		eventually(t, func() error {
			return errors.Join(w.sees(view.allSourcesUp), w.shows(steady, broken), w.sees(forgetsDeleted))
		})
		w.assertNoFalseAlarms(t, steady.Scenario)
		w.assertNoFalseAlarms(t, broken.Scenario)
	}
}

// assertHoldsWhileBlind waits for the exporter to own up, and then for longer than any problem needs to show or clear.
func assertHoldsWhileBlind(t *testing.T, w *observer, also func() error) {
	t.Helper()
	blind := func(v view) error { return errors.Join(v.sourceIs(hpaSource, 0), v.sourceIs("pods", 0)) }
	testbed.Eventually(t, blindWithin, func() error { return w.sees(blind) })
	var held map[string]float64
	testbed.Consistently(t, grace+syncPeriod, func() error {
		if also != nil {
			if err := also(); err != nil {
				return err
			}
		}
		return w.sees(func(v view) error {
			if held == nil {
				held = v.verdicts()
			}
			if now := v.verdicts(); !maps.Equal(now, held) {
				return fmt.Errorf("the diagnosis changed while blind, from\n%v\nto\n%v", held, now)
			}
			return errors.Join(blind(v), v.blamesNoSource())
		})
	})
}

// blamesNoSource fails on a report that lacks one source, when it is the whole server that does not answer.
func (v view) blamesNoSource() error {
	for _, reports := range v.reports {
		for _, r := range reports {
			if len(r.Unchecked) > 0 {
				return fmt.Errorf("%s/%s is unchecked for lack of %v", r.Namespace, r.Name, r.Unchecked)
			}
		}
	}
	return nil
}

// verdicts returns the series that must hold their values through an outage.
func (v view) verdicts() map[string]float64 {
	all := map[string]float64{}
	for _, metric := range []string{"broken", "problem", "problem_since_timestamp_seconds", "info"} {
		for _, series := range v.page["hpa_doctor_"+metric] {
			all[fmt.Sprint(metric, series.Labels)] = series.Value
		}
	}
	return all
}

func (v view) forgets(namespace string) error {
	for metric := range v.page {
		if left := v.page.Select(metric, "namespace", namespace); len(left) > 0 {
			return fmt.Errorf("%s outlives its HPA: %v", metric, left)
		}
	}
	if left := v.reports[namespace]; len(left) > 0 {
		return fmt.Errorf("a report outlives its HPA: %s", describe(left[0]))
	}
	return nil
}

// waitsQuietly judges an exporter that has never reached the API server.
func waitsQuietly(ctx context.Context, exporter *testbed.Exporter) error {
	page, err := exporter.Scrape(ctx)
	if err != nil {
		return err
	}
	sources, hpas := page["hpa_doctor_source_up"], page["hpa_doctor_broken"]
	if up, present := page.Sum("hpa_doctor_source_up"); !present || up != 0 || len(hpas) > 0 {
		return fmt.Errorf("with no cluster, its sources are %v and its HPAs %v", sources, hpas)
	}
	const screenful = 25
	if lines := strings.Count(exporter.Log(), "\n"); lines > screenful {
		return fmt.Errorf("it has logged %d lines:\n%s", lines, exporter.LogTail(screenful))
	}
	return errors.Join(
		answers(ctx, exporter, "/healthz", http.StatusOK),
		answers(ctx, exporter, "/readyz", http.StatusServiceUnavailable),
		answers(ctx, exporter, "/api/v1/hpas", http.StatusServiceUnavailable),
	)
}

func answers(ctx context.Context, exporter *testbed.Exporter, path string, want int) error {
	status, body, err := exporter.Get(ctx, path)
	if err == nil && status != want {
		return fmt.Errorf("%s answers %d, want %d: %.200s", path, status, want, body)
	}
	return err
}

// watchHasExpired proves that the outage did what the test claims.
func watchHasExpired(ctx context.Context, r rig, resourceVersion string) error {
	options := metav1.ListOptions{ResourceVersion: resourceVersion, TimeoutSeconds: new(int64(2))}
	events, err := r.Client.Autoscaling.HorizontalPodAutoscalers("").Watch(ctx, options)
	if err != nil {
		return err
	}
	defer events.Stop()
	first := <-events.ResultChan()
	if first.Object == nil || !apierrors.IsResourceExpired(apierrors.FromObject(first.Object)) {
		return fmt.Errorf("a watch from before the outage still works: %v", first)
	}
	return nil
}

// restartControllers spares the next test their back-off.
func (r rig) restartControllers(t *testing.T) {
	t.Helper()
	testbed.Check(t, errors.Join(r.StartWorkloadControllers(), r.StartHPAController()))
}
