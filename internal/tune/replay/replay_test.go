package replay_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
	"hpa-doctor/internal/tune/tunetest"
)

// burst is 0.9 cores for half an hour, and 5.8 from minute 2 to minute 12.
func burst() *demand.Demand {
	return tunetest.Demand(30*time.Minute, func(at time.Duration) float64 {
		if at >= 2*time.Minute && at < 12*time.Minute {
			return 5.8
		}
		return 0.9
	})
}

// steps writes each change of the count, with its time.
func steps(trace *replay.Trace) string {
	var words []string
	var last int32 = -1
	for sync, count := range trace.Counts() {
		if count != last {
			words = append(words, fmt.Sprintf("%d@%d:%02d", count, sync/4, sync%4*15))
		}
		last = count
	}
	return strings.Join(words, " ")
}

func TestSettingsShapeTheCount(t *testing.T) {
	for name, test := range map[string]struct{ spec, want string }{
		"it doubles, and waits five minutes to shrink": {"{}", "2@0:00 4@2:15 8@2:30 12@2:45 7@17:00 2@17:15"},
		"a maximum": {"{maxReplicas: 5}", "2@0:00 4@2:15 5@2:30 2@17:15"},
		"a minimum": {"{minReplicas: 14}", "14@0:00"},
		"a scale-down window": {
			"{behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}", "2@0:00 6@2:15 12@2:30 7@13:00 2@13:15",
		},
		"a policy": {
			"{maxReplicas: 5, behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 120}]}}}",
			"2@0:00 3@2:15 4@4:15 5@6:15 2@17:15",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := steps(replay.Play(burst(), tunetest.Plan(tunetest.HPA(test.spec)))); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestShortageNamesWhatHeldTheCount(t *testing.T) {
	for name, test := range map[string]struct {
		spec    string
		change  func(*demand.Demand, *replay.Plan)
		hold    replay.Hold
		minutes float64
	}{
		"maximum": {spec: "{maxReplicas: 4}", hold: replay.HeldByMax, minutes: 10},
		"quota": {
			spec: "{}", change: func(_ *demand.Demand, p *replay.Plan) { p.Ceiling = 4 },
			hold: replay.HeldByQuota, minutes: 10,
		},
		"start-up": {
			spec: "{}", change: func(d *demand.Demand, _ *replay.Plan) { d.Startup = 3 * time.Minute },
			hold: replay.HeldByStartup, minutes: 3.5,
		},
		"one pod at a time": {
			spec: "{}", change: func(d *demand.Demand, _ *replay.Plan) { d.OneByOne = true },
			hold: replay.HeldByStartup, minutes: 2.25,
		},
		"window": {
			spec: "{behavior: {scaleUp: {stabilizationWindowSeconds: 180}}}", hold: replay.HeldByWindow, minutes: 3.5,
		},
		"policy": {
			spec: "{behavior: {scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}}",
			hold: replay.HeldByPolicy, minutes: 3.75,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d, plan := burst(), tunetest.Plan(tunetest.HPA(test.spec))
			if test.change != nil {
				test.change(d, &plan)
			}
			got := replay.Play(d, plan).Shortages()
			if len(got) != 1 || got[0].HeldBy != test.hold || got[0].Minutes != test.minutes {
				t.Fatalf("got %+v, want %g minutes, held by %d", got, test.minutes, test.hold)
			}
			if began := got[0].From.Sub(tunetest.Monday); began != 2*time.Minute || math.Abs(got[0].Peak-2.9) > 0.01 {
				t.Errorf("it began at %s with a peak of %g, want 2m and 5.8 cores on two pods", began, got[0].Peak)
			}
		})
	}
}

func TestACandidatesTargetIsNotTheYardstick(t *testing.T) {
	d := tunetest.Demand(time.Hour, func(time.Duration) float64 { return 6 })
	usual, greedy := tunetest.HPA("{}"), tunetest.HPA("{}")
	greedy.Metrics[0].Target = 150
	if short := replay.Play(d, tunetest.Plan(usual).With(greedy)).Totals().Short; short != time.Hour {
		t.Errorf("a trial of 150%% is short for %s of an hour", short)
	}
	if short := replay.Play(d, tunetest.Plan(greedy)).Totals().Short; short != 0 {
		t.Errorf("an HPA that runs at 150%% is short for %s", short)
	}
}

func TestAGapIsNotIdleTime(t *testing.T) {
	d := tunetest.Demand(time.Hour, func(at time.Duration) float64 {
		if at >= 20*time.Minute && at < 40*time.Minute {
			return math.NaN()
		}
		return 4.9
	})
	trace := replay.Play(d, tunetest.Plan(tunetest.HPA("{}")))
	totals := trace.Totals()
	if steps(trace) != "10@0:00" || totals.Known != 40*time.Minute || math.Abs(totals.PodHours-10) > 1e-6 {
		t.Errorf("got %s and %+v, want ten pods for the hour, of which 40 minutes are known", steps(trace), totals)
	}
}

func TestZeroPodsCostNothingAndAreNotShort(t *testing.T) {
	d := tunetest.Demand(time.Hour, func(time.Duration) float64 { return 0.9 })
	clear(d.Replicas[:d.Syncs.Len/2])
	totals := replay.Play(d, tunetest.Plan(tunetest.HPA("{}"))).Totals()
	if math.Abs(totals.PodHours-1) > 1e-6 || totals.Short != 0 {
		t.Errorf("got %+v, want two pods for half an hour", totals)
	}
}

func TestMoreLoadAndOtherRequests(t *testing.T) {
	d := tunetest.Demand(time.Hour, func(time.Duration) float64 { return 1.9 })
	plan := tunetest.Plan(tunetest.HPA("{}"))
	plan.Factor = 3
	plan.Phases[0].Size = plan.Last().Size.WithCPU(record.PodCPU, 500)
	if totals := replay.Play(d, plan).Totals(); totals.Peak != 23 || math.Abs(totals.CoreHours-11.5) > 1e-6 {
		t.Errorf("got %+v, want 23 pods of half a core for 5.7 cores at 50%%", totals)
	}
}

func TestMeasureAgreesWithPlayAndStopsAtALimit(t *testing.T) {
	d, plan := burst(), tunetest.Plan(tunetest.HPA("{}"))
	totals, limits := replay.Play(d, plan).Totals(), replay.Until(d.Syncs.Len)
	score, within := replay.Measure(d, plan, limits)
	if !within || math.Abs(float64(score.PodSyncs)/240-totals.PodHours) > 1e-6 ||
		time.Duration(score.ShortSyncs)*d.Syncs.Step != totals.Short {
		t.Errorf("got %+v, against %+v", score, totals)
	}
	limits.ShortSyncs = 0
	if score, within = replay.Measure(d, plan, limits); within || score.Syncs != 9 {
		t.Errorf("got %+v, want an end at the first short sync", score)
	}
}

func TestRestorePeaks(t *testing.T) {
	// The load fills 9.6 pods. So 11 is a peak that the scrapes missed, and 20 is something else.
	for after, wantSeen := range map[float32]float32{11: 5250, 20: 4800} {
		d := tunetest.Demand(time.Hour, func(time.Duration) float64 { return 4.8 })
		d.Replicas = slices.Concat(slices.Repeat(record.Series{9}, 120), slices.Repeat(record.Series{after}, 120))
		replay.RestorePeaks(d, tunetest.Plan(tunetest.HPA("{}")), 30*time.Second)
		seen, measured := slices.Max(d.Loads[0].Seen), slices.Max(d.Loads[0].Values)
		if seen != wantSeen || measured != 4800 {
			t.Errorf("after a step to %g the peak is seen as %g and measured as %g", after, seen, measured)
		}
	}
}

func BenchmarkReplayAWeek(b *testing.B) {
	d := tunetest.Demand(7*24*time.Hour, func(at time.Duration) float64 {
		return 5 + 3*math.Sin(2*math.Pi*at.Hours()/24) + math.Sin(at.Minutes()/3)
	})
	plan := tunetest.Plan(tunetest.HPA("{}"))
	for b.Loop() {
		replay.Play(d, plan)
	}
}
