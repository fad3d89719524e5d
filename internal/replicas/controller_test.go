package replicas_test

import (
	"math"
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"pgregory.net/rapid"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

var (
	cpuAt50 = snapshot.Metric{MetricID: snapshot.DefaultMetric.MetricID, Goal: snapshot.Utilization, Target: 50}
	// onePerJob asks for as many pods as its value.
	onePerJob = snapshot.Metric{
		MetricID: snapshot.MetricID{Type: snapshot.ExternalMetric, Name: "jobs"}, Goal: snapshot.AverageValue, Target: 1,
	}
)

func hpaWith(behavior string, metrics ...snapshot.Metric) *snapshot.HPA {
	hpa := &snapshot.HPA{Min: 1, Max: 40, Metrics: metrics}
	if behavior != "" {
		hpa.Behavior = fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{}, behavior)
	}
	return hpa
}

// play gives the controller one proposal for each sync, and returns the counts that it sets.
func play(behavior string, count int32, proposals []int32) (counts []int32) {
	flags := replicas.DefaultFlags(0)
	flags.Tolerance, flags.DownWindow = 0, 45*time.Second
	controller := replicas.New(hpaWith(behavior, onePerJob), flags)
	for i, proposal := range proposals {
		scale, loads := snapshot.Scale{Spec: count, Status: count}, []replicas.Load{{Total: float64(proposal)}}
		count = controller.Sync(time.Duration(i)*replicas.SyncPeriod, scale, loads).Replicas
		counts = append(counts, count)
	}
	return counts
}

func TestSyncsInARow(t *testing.T) {
	for _, c := range []struct {
		name, behavior  string
		first           int32
		proposals, want []int32
	}{
		{"the count that it finds holds for a window", "", 6, []int32{1, 1, 1, 1}, []int32{6, 6, 6, 1}},
		{"with no behavior it doubles towards a past peak", "", 1, []int32{30, 2, 2, 2}, []int32{4, 8, 16, 2}},
		{"with one it stops when the load does", "{}", 1, []int32{30, 2, 2, 2}, []int32{5, 5, 5, 2}},
		{"a scale-up window takes the lowest", "scaleUp: {stabilizationWindowSeconds: 30}",
			2, []int32{5, 4, 6, 6}, []int32{2, 2, 4, 6}},
		{"a policy counts earlier steps", "scaleUp: {policies: [{type: Pods, value: 2, periodSeconds: 45}]}",
			2, []int32{3, 9, 9, 9, 9}, []int32{3, 4, 4, 5, 6}},
		{"and those in the other direction",
			"scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 60}]}",
			4, []int32{8, 1, 1}, []int32{8, 3, 3}},
		{"but only the last, where their own period is short",
			"scaleDown: {stabilizationWindowSeconds: 0, policies: [{type: Pods, value: 1, periodSeconds: 60}]}",
			4, []int32{6, 8, 1}, []int32{6, 8, 5}},
		{"a count out of bounds is clamped", "", 50, []int32{1, 99}, []int32{40, 40}},
		{"zero disables it", "", 0, []int32{9}, []int32{0}},
	} {
		if got := play(c.behavior, c.first, c.proposals); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTheWindowKeepsTheHighestRecentProposal(t *testing.T) {
	const behavior = "{scaleUp: {policies: [{type: Pods, value: 99, periodSeconds: 1}]}, " +
		"scaleDown: {stabilizationWindowSeconds: 120}}"
	rapid.Check(t, func(t *rapid.T) {
		proposals := rapid.SliceOfN(rapid.Int32Range(1, 40), 1, 200).Draw(t, "proposals")
		for i, count := range play(behavior, 1, proposals) {
			if want := slices.Max(proposals[max(0, i-7) : i+1]); count != want {
				t.Fatalf("sync %d sets %d, want %d", i, count, want)
			}
		}
	})
}

func TestAFailingMetricForbidsOnlyTheWayDown(t *testing.T) {
	for jobs, want := range map[float64]replicas.Outcome{
		2: {Proposal: 2, Metric: 1, Replicas: 4, Failed: true},
		6: {Proposal: 6, Metric: 1, Replicas: 6},
	} {
		controller := replicas.New(hpaWith("", cpuAt50, onePerJob), replicas.DefaultFlags(0))
		got := controller.Sync(0, snapshot.Scale{Spec: 4, Status: 4}, []replicas.Load{{Failed: true}, {Total: jobs}})
		if got != want {
			t.Errorf("%g jobs: got %+v, want %+v", jobs, got, want)
		}
	}
}

// week returns a function that replays a week of daily waves with noise.
func week(behavior string) func() {
	totals := make([]float64, 7*24*time.Hour/replicas.SyncPeriod)
	for i := range totals {
		totals[i] = 900 + 600*math.Sin(float64(i)/917) + 150*math.Sin(float64(i)*1.7)
	}
	controller, loads := replicas.New(hpaWith(behavior, cpuAt50), replicas.DefaultFlags(0)), make([]replicas.Load, 1)
	now, ready, count := time.Duration(0), int32(2), int32(2)
	return func() {
		for _, total := range totals {
			loads[0] = replicas.Shared(total, 100, ready, count-ready)
			next := controller.Sync(now, snapshot.Scale{Spec: count, Status: count}, loads).Replicas
			now, ready, count = now+replicas.SyncPeriod, min(count, next), next
		}
	}
}

const slowDown = "scaleDown: {policies: [{type: Percent, value: 10, periodSeconds: 180}]}"

func TestASyncDoesNotAllocate(t *testing.T) {
	if allocations := testing.AllocsPerRun(1, week(slowDown)); allocations > 0 {
		t.Errorf("the second week allocates %g times", allocations)
	}
}

func BenchmarkWeek(b *testing.B) {
	for name, behavior := range map[string]string{"default": "", "policies": slowDown} {
		b.Run(name, func(b *testing.B) {
			replay := week(behavior)
			for b.Loop() {
				replay()
			}
		})
	}
}
