package trend

import (
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// Usage is what the pods' usage has shown over time.
type Usage struct {
	// Saturated is sorted by pod.
	Saturated []Saturation
	Memory    MemoryTrend
	// Feedback is nil unless a rollout is under way and has raised the count.
	Feedback *Feedback
}

// Baseline is where a metric stood when the HPA began to add pods.
type Baseline struct {
	Metric   *snapshot.Metric
	Value    float64
	Replicas int32
}

// usageRecord remembers what one HPA's pods have used, and how that answered to scaling.
// It allocates only for containers at their limit, a scale-up with a memory metric, and a rise in a rollout.
type usageRecord struct {
	// sampledAt is when the samples last taken in were read. It is zero while there are none.
	sampledAt time.Time
	streaks   []streak
	memory    memoryRecord
	feedback  *feedbackRecord
}

func (u *usageRecord) observe(v *explain.View) Usage {
	u.memory.observeStatus(v)
	u.feedback = u.feedback.next(v)
	switch {
	case v.Samples == nil || !v.PodsKnown():
		u.sampledAt, u.streaks = time.Time{}, nil
	case !v.Samples.At.Equal(u.sampledAt):
		u.streaks = extendStreaks(u.streaks, v.Evidence, u.sampledAt.IsZero())
		u.memory.observeSamples(v)
		u.sampledAt = v.Samples.At
	}
	return Usage{
		Saturated: saturations(u.streaks),
		Memory:    u.memory.trend(),
		Feedback:  u.feedback.ongoing(v),
	}
}

// lastingSamples is how many samples in a row make evidence.
const lastingSamples = 3

// tally counts samples. The metrics API serves the same one until its next scrape, and that counts once.
type tally struct {
	samples int
	taken   snapshot.Stamp
}

func (t *tally) add(taken snapshot.Stamp) {
	if taken > t.taken {
		t.samples, t.taken = t.samples+1, taken
	}
}

func (t *tally) lasting() bool { return t.samples >= lastingSamples }

// inStatus returns a metric as the last sync read it, if it has a value and the HPA still has that metric.
func inStatus(v *explain.View, m *snapshot.Metric) (*explain.Metric, bool) {
	i := slices.Index(v.HPA.Metrics, *m)
	if i < 0 {
		return nil, false
	}
	return &v.Metrics[i], v.IsUsable(&v.Metrics[i])
}

// scalesUp leaves out a start from zero, which has no baseline.
func scalesUp(status *snapshot.Status) bool { return status.Current > 0 && explain.Change(status) > 0 }

// levelBand is how far a value may stray, as a share of its baseline, and still be level.
const levelBand = 0.1
