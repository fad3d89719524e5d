package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// observer reads one exporter for many subtests, and remembers every problem that it ever showed.
type observer struct {
	*testbed.Exporter
	role string

	mutex  sync.Mutex
	latest view
	err    error
	ever   map[string][]sighting // by namespace
}

// sighting is a problem as it began to show.
type sighting struct {
	finding scenario.Finding
	at      time.Time
	message string
}

// A problem that shows stays for a quarter of the grace period at least, so this misses none.
const lookEvery = grace / 8

func observe(t *testing.T, role string, exporter *testbed.Exporter) *observer {
	w := &observer{Exporter: exporter, role: role, err: errors.New("it has not been read yet"), ever: map[string][]sighting{}}
	var looking sync.WaitGroup
	looking.Go(func() { wait.UntilWithContext(t.Context(), w.look, lookEvery) })
	t.Cleanup(looking.Wait)
	return w
}

func (w *observer) look(ctx context.Context) {
	reports, reportsErr := w.Reports(ctx)
	page, pageErr := w.Scrape(ctx)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	previous := w.latest
	w.latest, w.err = view{map[string][]report.Report{}, page}, errors.Join(reportsErr, pageErr)
	for _, r := range reports {
		w.latest.reports[r.Namespace] = append(w.latest.reports[r.Namespace], r)
		for _, problem := range r.Problems {
			if before, err := previous.find(r.Namespace, r.Name); err != nil || !slices.Contains(findingsOf(before), findingOf(problem)) {
				w.ever[r.Namespace] = append(w.ever[r.Namespace], sighting{findingOf(problem), time.Now(), problem.Message})
			}
		}
	}
}

// sees applies a judgement to the latest view.
func (w *observer) sees(judge func(view) error) error {
	w.mutex.Lock()
	latest, err := w.latest, w.err
	w.mutex.Unlock()
	if err == nil {
		err = judge(latest)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.role, err)
	}
	return nil
}

// shows returns nil when the scenarios' HPAs show just what they should.
func (w *observer) shows(instances ...*scenario.Instance) error {
	return w.sees(func(v view) error {
		for _, instance := range instances {
			if err := v.matches(instance.Scenario); err != nil {
				return err
			}
		}
		return nil
	})
}

// assertNoFalseAlarms fails for what was ever shown in a scenario's namespace and should not have been.
func (w *observer) assertNoFalseAlarms(t *testing.T, s scenario.Scenario) {
	t.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, seen := range w.ever[s.Name] {
		if isFalseAlarm(s, seen.finding) {
			canary.blame(t, seen.at, fmt.Errorf("%s showed %s in %s: %s", w.role, seen.finding, s.Name, seen.message))
		}
	}
}
