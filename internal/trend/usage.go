package trend

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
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

func (u *usageRecord) observe(e *snapshot.Evidence) Usage {
	u.memory.observeStatus(e)
	u.feedback = u.feedback.next(e)
	switch {
	case e.Samples == nil || !e.PodsKnown():
		u.sampledAt, u.streaks = time.Time{}, nil
	case !e.Samples.At.Equal(u.sampledAt):
		u.streaks = extendStreaks(u.streaks, e, u.sampledAt.IsZero())
		u.memory.observeSamples(e)
		u.sampledAt = e.Samples.At
	}
	return Usage{
		Saturated: saturations(u.streaks),
		Memory:    u.memory.trend(),
		Feedback:  u.feedback.ongoing(e.HPA),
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

// reportedValue returns what the controller last read for a metric, if the HPA still has it.
func reportedValue(hpa *snapshot.HPA, m *snapshot.Metric) (float64, bool) {
	i, readings := slices.Index(hpa.Metrics, *m), hpa.Status.Readings
	if i < 0 || i >= len(readings) || readings[i].MetricID != m.MetricID || !hpa.Status.Active.True() {
		return 0, false
	}
	value := readings[i].For(m.Goal)
	return value.Value, value.Known && m.Target > 0
}

// growsAbove is the value past which a metric asks for more pods.
func growsAbove(hpa *snapshot.HPA, m *snapshot.Metric) float64 {
	return m.Target * (1 + replicas.ToleranceOf(hpa, 0).Up)
}

// scalesUp reports whether the controller's last sync raised the count.
func scalesUp(status *snapshot.Status) bool {
	return status.Current > 0 && status.Desired > status.Current
}

// levelBand is how far a value may stray, as a share of its baseline, and still be level.
const levelBand = 0.1
