package demo

import (
	"strings"
	"sync"
	"testing"
	"time"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

var (
	now       = time.Date(2031, 1, 1, 12, 0, 0, 0, time.UTC)
	demoFleet = sync.OnceValues(func() (*report.Fleet, error) { return Fleet(now, engine.Options{}) })
)

func find(t *testing.T, key string) *report.Report {
	t.Helper()
	fleet, err := demoFleet()
	if err != nil {
		t.Fatal(err)
	}
	namespace, name, _ := strings.Cut(key, "/")
	r := fleet.Find(namespace, name)
	if r == nil {
		t.Fatalf("the demo has no %s", key)
	}
	return r
}

func isRecent(at time.Time) bool { return at.Before(now) && now.Sub(at) < 5*time.Minute }

func TestDemoShowsTheIncidents(t *testing.T) {
	for key, want := range map[string]reason.Reason{
		"camel-k/order-router":                     reason.ScaleReplicasUnset,
		"minikube/php-apache":                      reason.PodMetricsMissing,
		"karmada/storefront":                       reason.ReplicasOverwritten,
		"keda-never-reconciled/keda-hpa-mailer":    reason.NeverReconciled,
		"keda-forbidden/image-resizer":             reason.MetricsAPIForbidden,
		"k3s/owncloud":                             reason.MissingRequests,
		"keda-bad-trigger/keda-hpa-invoice-worker": reason.ScalerFailing,
	} {
		r := find(t, key)
		if len(r.Problems) != 1 || r.Problems[0].Reason != want {
			t.Errorf("%s: got %+v, want %s alone", key, r.Problems, want)
		} else if !isRecent(*r.Problems[0].Since) {
			t.Errorf("%s: the problem dates from %s, so the recording was not moved to now", key, r.Problems[0].Since)
		}
		if r.HPAMissing != (want == reason.ScalerFailing) {
			t.Errorf("%s: hpaMissing is %t", key, r.HPAMissing)
		}
	}
}

func TestDemoExplainsHealthyCounts(t *testing.T) {
	for key, want := range map[string]report.Hold{
		"held-by-window/checkout":          report.HeldByScaleDownWindow,
		"held-by-tolerance/accounts":       report.HeldByTolerance,
		"held-by-rounding/recommendations": report.HeldByLoad,
	} {
		r := find(t, key)
		if len(r.Problems) > 0 || r.Decision == nil || r.Decision.HeldBy != want {
			t.Errorf("%s: got %+v and %+v, want it healthy and held by %s", key, r.Problems, r.Decision, want)
		}
		if len(r.Timeline) == 0 || !isRecent(r.Timeline[0].At) {
			t.Errorf("%s has no recent timeline: %+v", key, r.Timeline)
		}
	}
	window := find(t, "held-by-window/checkout").Decision
	if window.Until == nil || !window.Until.After(now) || window.Until.Sub(now) > 5*time.Minute {
		t.Errorf("the window should end within five minutes of %s: %+v", now, window)
	}
}
