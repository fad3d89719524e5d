package recording_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// shadow is the model of the controller, run beside the real one on one HPA from its first sync on.
type shadow struct {
	*replicas.Controller
	flags  replicas.Flags
	origin time.Time
	// found is the evidence as of the last moment at which the target had each count.
	found map[int32]*snapshot.Evidence
}

// loads takes the pods from the evidence. The amounts come from the status, since the recording has
// neither the controller's own samples nor any custom metric.
func (s *shadow) loads(e *snapshot.Evidence, hpa *snapshot.HPA, at time.Time) []replicas.Load {
	loads := make([]replicas.Load, len(hpa.Metrics))
	for i := range hpa.Metrics {
		m := &hpa.Metrics[i]
		if i >= len(hpa.Status.Readings) || !hpa.Status.Readings[i].For(m.Goal).Known {
			loads[i].Failed = true
			continue
		}
		loads[i] = s.flags.Observe(at, m, e.Pods, func(pod *snapshot.Pod) replicas.Sample {
			return replicas.Sample{Known: pod.Ready || pod.Live() && pod.Unready.Reason == "", From: at}
		})
		switch value := hpa.Status.Readings[i].For(m.Goal).Value; {
		case m.PerPod():
			loads[i].Total = loads[i].Ready.TotalAt(m, value)
		case m.Goal == snapshot.AverageValue:
			loads[i].Total = (value-1)*float64(e.Target.Scale.Status) + 1
		default:
			loads[i].Total = value
		}
	}
	return loads
}

// isPlain leaves out what the recording cannot tell: a scale that is only probed, and pods that lack a sample.
func isPlain(e *snapshot.Evidence) bool {
	lacksSamples := e.Samples != nil && len(e.Samples.Pods) < len(e.Pods)
	return e.Target.State == snapshot.TargetReadable && e.Target.ReadAt.IsZero() && !lacksSamples
}

// overflows is true of an infinite value or a division by zero, whose result depends on the controller's processor.
func overflows(r snapshot.Reading) bool { return math.Abs(r.Average.Value+r.Value.Value) > 1e18 }

// TestTheModelFollowsTheRealController steps the model at each status that the real controller wrote.
func TestTheModelFollowsTheRealController(t *testing.T) {
	syncs, rescales, held := 0, 0, 0
	for _, part := range read(t, "testdata/scenarios.json.gz") {
		cluster, shadows := store.New(), map[string]*shadow{}
		for i := range part.Entries {
			entry := &part.Entries[i]
			if err := entry.Apply(cluster, part.Minor); err != nil {
				t.Fatal(err)
			}
			changes := cluster.TakeChanges()
			for key := range changes.HPAs {
				e := cluster.Evidence(key)
				if e == nil {
					continue
				}
				if !e.HPA.Status.Written() && shadows[e.HPA.UID] == nil {
					flags := replicas.DefaultFlags(part.Minor)
					shadows[e.HPA.UID] = &shadow{replicas.New(e.HPA, flags), flags, entry.At, map[int32]*snapshot.Evidence{}}
				}
				if s := shadows[e.HPA.UID]; s != nil {
					s.found[e.Target.Scale.Spec] = e
				}
			}
			for _, update := range changes.Updates {
				s, status := shadows[update.HPA.UID], update.After
				if s == nil || status == nil || !status.Able.True() || !status.Active.True() {
					continue
				}
				e := s.found[status.Current]
				if e == nil || !isPlain(e) || slices.ContainsFunc(status.Readings, overflows) {
					delete(shadows, update.HPA.UID)
					continue
				}
				s.Configure(update.HPA)
				got := s.Sync(entry.At.Sub(s.origin), e.Target.Scale, s.loads(e, update.HPA, entry.At))
				want := replicas.Outcome{Proposal: got.Proposal, Metric: got.Metric, Replicas: status.Desired}
				switch status.Able.Reason {
				case replicas.ScaleUpStabilized, replicas.ScaleDownStabilized:
					want.Window = status.Able.Reason
				case "SucceededRescale": // which overwrites the word on a window
					want.Window = got.Window
					rescales++
				}
				if status.Limited.True() && got.Metric >= 0 {
					want.Limit = status.Limited.Reason
					held++
				}
				if syncs++; got != want {
					t.Errorf("%s at %s: got %+v, want %+v", update.HPA.Key, entry.At.Sub(s.origin), got, want)
					delete(shadows, update.HPA.UID)
				}
			}
		}
	}
	t.Logf("%d syncs, of which %d rescaled and %d met a bound or a policy", syncs, rescales, held)
	if rescales < 20 || held < 20 {
		t.Error("too few syncs were compared")
	}
}
