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
	o := &observer{Exporter: exporter, role: role, ever: map[string][]sighting{}}
	o.err = errors.New("it has not been read yet")
	var looking sync.WaitGroup
	looking.Go(func() { wait.UntilWithContext(t.Context(), o.look, lookEvery) })
	t.Cleanup(looking.Wait)
	return o
}

func (o *observer) look(ctx context.Context) {
	reports, reportsErr := o.Reports(ctx)
	page, pageErr := o.Scrape(ctx)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	previous := o.latest
	o.latest, o.err = view{map[string][]report.Report{}, page}, errors.Join(reportsErr, pageErr)
	for _, r := range reports {
		o.latest.reports[r.Namespace] = append(o.latest.reports[r.Namespace], r)
		before, _ := previous.find(r.Namespace, r.Name)
		for _, problem := range r.Problems {
			seen := sighting{scenario.FindingOf(problem), time.Now(), problem.Message}
			if !slices.Contains(findingsOf(before), seen.finding) {
				o.ever[r.Namespace] = append(o.ever[r.Namespace], seen)
			}
		}
	}
}

// sees applies a judgement to the latest view.
func (o *observer) sees(judge func(view) error) error {
	o.mutex.Lock()
	latest, err := o.latest, o.err
	o.mutex.Unlock()
	if err == nil {
		err = judge(latest)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", o.role, err)
	}
	return nil
}

// shows returns nil when the scenarios' HPAs show just what they should.
func (o *observer) shows(instances ...*scenario.Instance) error {
	return o.sees(func(v view) error {
		for _, instance := range instances {
			if err := v.matches(instance.Scenario); err != nil {
				return err
			}
		}
		return nil
	})
}

// assertNoFalseAlarms fails for what was ever shown in a scenario's namespace and should not have been.
func (o *observer) assertNoFalseAlarms(t *testing.T, s scenario.Scenario) {
	t.Helper()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, seen := range o.ever[s.Name] {
		if !s.IsFalseAlarm(seen.finding) {
			continue
		}
		text := fmt.Sprintf("at %s %s showed %s: %s", seen.at.Format(time.TimeOnly), o.role, seen.finding, seen.message)
		if slow, excused := canary.excuse(seen); excused {
			t.Logf("not judged, because the controllers took %s over one pod: %s", slow.took(), text)
		} else {
			t.Errorf("in %s %s", s.Name, text)
		}
	}
}
