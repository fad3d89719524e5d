package replicas_test

import (
	"testing"

	"pgregory.net/rapid"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// The turning points come from formulas of their own, so they are held against the calculation itself.
func TestTheProposalTurnsAtItsTurningPoints(t *testing.T) {
	const target, nudge = 1e9, 1e-4
	metrics := []snapshot.Metric{
		{MetricID: snapshot.MetricID{Type: snapshot.PodsMetric}, Goal: snapshot.AverageValue, Target: target},
		{MetricID: snapshot.MetricID{Type: snapshot.ResourceMetric}, Goal: snapshot.Utilization, Target: target},
		{MetricID: snapshot.MetricID{Type: snapshot.ExternalMetric}, Goal: snapshot.Value, Target: target},
		{MetricID: snapshot.MetricID{Type: snapshot.ExternalMetric}, Goal: snapshot.AverageValue, Target: target},
	}
	tolerance := replicas.DefaultFlags(0).ToleranceOf(&snapshot.HPA{})
	rapid.Check(t, func(t *rapid.T) {
		m := new(rapid.SampledFrom(metrics).Draw(t, "metric"))
		load := replicas.Shared(0, 250, rapid.Int32Range(1, 12).Draw(t, "ready"), rapid.Int32Range(0, 5).Draw(t, "starting"))
		load.Missing = replicas.Alike(rapid.Int32Range(0, 5).Draw(t, "missing"), 250)
		pods := load.Ready.Pods + load.Starting.Pods + load.Missing.Pods
		scale := snapshot.Scale{Spec: max(1, pods+rapid.Int32Range(-3, 3).Draw(t, "drift")), Status: pods}
		at := func(ratio float64) int32 {
			switch load.Total = ratio * target; {
			case m.PerPod():
				load.Total = load.Ready.TotalAt(m, load.Total)
			case m.Goal == snapshot.AverageValue:
				load.Total *= float64(pods)
			}
			count, _ := replicas.Propose(m, &load, scale, tolerance)
			return count
		}
		at(rapid.Float64Range(0, 3).Draw(t, "ratio"))
		points, current := replicas.TurningPointsOf(m, &load, scale, tolerance), scale.Spec
		grows, shrinks := points.GrowsAbove.Value, points.ShrinksBelow.Value
		if at(grows+nudge) <= current || at(grows-nudge) > current {
			t.Errorf("it does not start to grow past %d at %g", current, grows)
		}
		if shrinks > nudge && (at(shrinks-nudge) >= current || at(shrinks+nudge) < current) {
			t.Errorf("it does not start to shrink from %d at %g", current, shrinks)
		}
		if !points.ShrinksBelow.Known && at(0) < current {
			t.Errorf("it can shrink from %d", current)
		}
	})
}
