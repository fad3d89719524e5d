package tune_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/tune"
	"hpa-doctor/internal/tune/demo"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/subject"
	"hpa-doctor/internal/tune/tunetest"
)

const day = 24 * time.Hour

// history is the demo's, with a change to each record.
type history struct {
	demo.History
	change func(record.Wanted, *record.Record) error
}

func (h history) Read(ctx context.Context, wanted []record.Wanted, from, to time.Time) ([]*record.Record, error) {
	records, err := h.History.Read(ctx, wanted, from, to)
	for i := 0; i < len(records) && err == nil && h.change != nil; i++ {
		err = h.change(wanted[i], records[i])
	}
	return records, err
}

// run is a tuning of some of the demo's workloads.
type run struct {
	names  []string
	lasts  time.Duration
	more   string
	trial  subject.Trial
	change func(record.Wanted, *record.Record) error
}

func (r run) fleet(t *testing.T) (*tune.Result, error) {
	t.Helper()
	manifests, _ := io.ReadAll(demo.Manifests())
	subjects, _ := tunetest.Read(t, string(manifests)+"---\n"+r.more)
	isOther := func(s *subject.Subject) bool { return !slices.Contains(r.names, s.HPA.Target.Name) }
	subjects = slices.DeleteFunc(subjects, isOther)
	options := tune.Options{From: tunetest.Monday, To: tunetest.Monday.Add(r.lasts), Trial: r.trial}
	return tune.Fleet(t.Context(), history{demo.NewHistory(subjects), r.change}, subjects, options)
}

func (r run) first(t *testing.T) *tune.Tuning {
	t.Helper()
	result, err := r.fleet(t)
	if err != nil {
		t.Fatal(err)
	}
	return result.HPAs[0]
}

func wantNote(t *testing.T, tuning *tune.Tuning, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(tuning.Notes, "\n"), words) {
		t.Errorf("no note has %q: %q", words, tuning.Notes)
	}
}

func TestOnlyGoodTrustGetsAdvice(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*record.Record)
		trust  tune.Trust
		note   string
	}{
		"a record that the replay gives": {func(*record.Record) {}, tune.Good, ""},
		"another hand on the count": {
			func(r *record.Record) { copy(r.Replicas, slices.Repeat(record.Series{30}, r.Fine.Len/2)) },
			tune.Poor, "does not give the record",
		},
		"a partial answer": {func(r *record.Record) { r.Faults = []string{"It is partial."} }, tune.Poor, "partial"},
		"load for a third of the time": {
			func(r *record.Record) { copy(r.Usage[record.PodCPU].Settled.Count, record.Unknown(r.Fine.Len*2/3)) },
			tune.Poor, "known for only 34%",
		},
		"no load":  {func(r *record.Record) { clear(r.Usage) }, tune.None, "container_cpu_usage_seconds_total"},
		"no count": {func(r *record.Record) { r.Replicas = nil }, tune.None, "status_desired_replicas"},
	} {
		t.Run(name, func(t *testing.T) {
			change := func(_ record.Wanted, r *record.Record) error {
				test.change(r)
				return nil
			}
			got := run{names: []string{"web"}, lasts: 3 * day, change: change}.first(t)
			if got.Trust != test.trust || (got.Advised != nil) != (test.trust == tune.Good) {
				t.Errorf("got trust %s and advice %+v: %q", got.Trust, got.Advice, got.Notes)
			}
			if got.ShortIsKnown != (test.trust != tune.None) {
				t.Errorf("with trust %s, ShortIsKnown is %t", got.Trust, got.ShortIsKnown)
			}
			wantNote(t, got, test.note)
		})
	}
}

func TestAnIdleHPAIsToldOfItsBudgetAndItsRequest(t *testing.T) {
	got := run{names: []string{"reports"}, lasts: 3 * day}.first(t)
	// Nine of its twelve pods of two cores go.
	if got.Advised.Settings.MinReplicas != 3 || math.Abs(got.Advice.SavedCores-18) > 0.01 || got.Advice.Request == nil {
		t.Errorf("got %+v and %+v", got.Advised.Settings, got.Advice)
	}
	wantNote(t, got, "PodDisruptionBudget reports")
	wantNote(t, got, "the CPU request is the waste")
}

func TestMoreLoadMeetsTheQuota(t *testing.T) {
	const quota = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: "22"}}}`
	tripled := run{names: []string{"web"}, lasts: day, trial: subject.Trial{Load: 3}}
	if short := tripled.first(t).Tried.ShortMinutes; short > 0 {
		t.Fatalf("with no quota it is short for %g minutes", short)
	}
	tripled.more = quota
	got := tripled.first(t)
	if hold, _ := got.Tried.Shortages[0].HeldBy.MarshalText(); string(hold) != "PodsNotCreated" {
		t.Errorf("the worst shortage is held by %s", hold)
	}
	wantNote(t, got, "ResourceQuota team holds")
}

func TestAFailureKeepsWhatIsDone(t *testing.T) {
	failIn := func(cause error) run {
		change := func(w record.Wanted, _ *record.Record) error {
			if w.HPA.Namespace == "shop" {
				return cause
			}
			return nil
		}
		return run{names: []string{"web", "reports"}, lasts: time.Hour, change: change}
	}
	result, err := failIn(fmt.Errorf("over a limit: %w", record.ErrTooLarge)).fleet(t)
	if err == nil || len(result.HPAs) != 2 || result.HPAs[0].Trust != tune.Good || result.HPAs[1].Trust != tune.None {
		t.Errorf("after a limit in one namespace, got %v and %+v", err, result)
	}
	result, err = failIn(errors.New("refused")).fleet(t)
	if err == nil || result.Unfinished == 0 || result.Unfinished+len(result.HPAs) != 2 {
		t.Errorf("after a refusal, got %v and %+v", err, result)
	}
}
