package advice_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/tune/advice"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/replay"
	"hpa-doctor/internal/tune/tunetest"
)

const day = 24 * time.Hour

var usualRules = advice.Rules{Floor: 2}

// daily swings between 1 and 9 cores, with noise of its own for each seed.
func daily(lasts time.Duration, seed uint64) *demand.Demand {
	random := rand.New(rand.NewPCG(seed, 0))
	var noise float64
	return tunetest.Demand(lasts, func(at time.Duration) float64 {
		noise = 0.95*noise + 0.025*random.NormFloat64()
		return (5 - 4*math.Cos(2*math.Pi*at.Hours()/24)) * (1 + noise)
	})
}

func plan(target int, more string) replay.Plan {
	const metric = "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: %d}}}"
	return tunetest.Plan(tunetest.HPA(fmt.Sprintf("{metrics: ["+metric+"], %s}", target, more)))
}

func TestAdviceHoldsOnDaysThatItHasNotSeen(t *testing.T) {
	seen, unseen := daily(3*day, 1), daily(3*day, 2)
	for name, test := range map[string]struct {
		plan    replay.Plan
		verdict advice.Verdict
		// mostCost is a multiple of the present settings'.
		mostCost float64
	}{
		"timid": {plan(30, "minReplicas: 10"), advice.Saves, 0.5},
		"tight": {plan(80, "maxReplicas: 6"), advice.Relieves, 1.8},
	} {
		t.Run(name, func(t *testing.T) {
			found := advice.Search(seen, test.plan, usualRules)
			if found.Verdict != test.verdict {
				t.Fatalf("got %+v, want verdict %d", found, test.verdict)
			}
			before := replay.Play(unseen, test.plan).Totals()
			after := replay.Play(unseen, test.plan.With(found.HPA)).Totals()
			isShort := after.Short.Hours() > 2*found.Allowed*after.Known.Hours()
			if isShort || after.PodHours > test.mostCost*before.PodHours {
				t.Errorf("%+v goes from %+v to %+v", found.HPA, before, after)
			}
			if found.HPA.Min < 2 || found.HPA.Max < test.plan.Running.Max || found.HPA.Max < after.Peak*5/4 {
				t.Errorf("the bounds are %d and %d, for a peak of %d", found.HPA.Min, found.HPA.Max, after.Peak)
			}
		})
	}
}

func TestNoAdvice(t *testing.T) {
	steady := tunetest.Demand(3*day, func(time.Duration) float64 { return 8.4 })
	perPod := daily(3*day, 1)
	perPod.Loads[0].Spread = demand.PerPod
	// The spikes begin in the last days, and the present minimum is all that carries them.
	lateSpikes := tunetest.Demand(3*day, func(at time.Duration) float64 {
		if at > 60*time.Hour && at%time.Hour < 5*time.Minute {
			return 19
		}
		return 2
	})
	for name, test := range map[string]struct {
		demand *demand.Demand
		plan   replay.Plan
		rules  advice.Rules
		want   advice.Verdict
	}{
		"two days":               {daily(2*day, 1), plan(30, ""), usualRules, advice.TooLittleHistory},
		"a saving under a tenth": {steady, plan(80, ""), usualRules, advice.NearlyCheapest},
		"a load for each pod":    {perPod, plan(30, ""), usualRules, advice.NoLoadToShare},
		"the later days differ":  {lateSpikes, plan(50, "minReplicas: 20"), usualRules, advice.NearlyCheapest},
		"a maximum that is meant": {
			steady, plan(50, "maxReplicas: 4"), advice.Rules{Floor: 2, KeepMax: true}, advice.Unconfirmed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			found := advice.Search(test.demand, test.plan, test.rules)
			if found.Verdict != test.want || found.HPA != nil {
				t.Errorf("got %+v with %+v, want verdict %d", found, found.HPA, test.want)
			}
		})
	}
}

func TestAdviceKeepsToTheRules(t *testing.T) {
	d := daily(3*day, 1)
	timid := plan(30, "minReplicas: 10, behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 60}]}}")
	for name, test := range map[string]struct {
		rules   advice.Rules
		wantMin int32
	}{
		"a floor":   {advice.Rules{Floor: 7}, 7},
		"a minimum": {advice.Rules{Floor: 2, KeepMin: true}, 10},
	} {
		hpa := advice.Search(d, timid, test.rules).HPA
		if hpa == nil || hpa.Min != test.wantMin || replicas.Down(hpa).Policies[0].Value != 1 {
			t.Errorf("%s: got %+v, want a minimum of %d and the same scale-down policy", name, hpa, test.wantMin)
		}
	}
	never := advice.Search(d, timid, advice.Rules{Floor: 2, MaxShort: optional.Some(0.0)})
	if never.HPA == nil || replay.Play(d, timid.With(never.HPA)).Totals().Short > 0 {
		t.Errorf("with no shortage allowed, got %+v", never.HPA)
	}
}

func TestSmallerRequest(t *testing.T) {
	idle := tunetest.Demand(day, func(time.Duration) float64 { return 0.1 })
	request, found := advice.SmallerRequest(idle, plan(50, ""))
	if !found || request.Advised != 100 || math.Abs(request.SavedCoreHours-2*0.9*24) > 0.01 {
		t.Errorf("for two pods that use 50m each at a target of 50%%, got %+v", request)
	}

	// Each burst is too brief to show in a percentile, and too sudden for smaller pods.
	bursty := tunetest.Demand(day, func(at time.Duration) float64 {
		if at%(2*time.Hour) >= 119*time.Minute {
			return 1.5
		}
		return 0.1
	})
	const inMillicores = "{metrics: [{type: Resource, " +
		"resource: {name: cpu, target: {type: AverageValue, averageValue: 800m}}}]}"
	for name, test := range map[string]struct {
		demand *demand.Demand
		plan   replay.Plan
	}{
		"bursts":                 {bursty, plan(80, "")},
		"a busy HPA":             {daily(day, 1), plan(50, "")},
		"a target in millicores": {idle, tunetest.Plan(tunetest.HPA(inMillicores))},
	} {
		if request, found := advice.SmallerRequest(test.demand, test.plan); found {
			t.Errorf("%s: got %+v", name, request)
		}
	}
}

func BenchmarkAdviseOnAWeek(b *testing.B) {
	d, timid := daily(7*day, 1), plan(30, "minReplicas: 10")
	for b.Loop() {
		advice.Search(d, timid, usualRules)
	}
}
