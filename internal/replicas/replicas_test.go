package replicas_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

type service = *fixture.Service

func calculatorFor(s service) (replicas.Calculator, *snapshot.Evidence) {
	s.Deployment.Spec.Replicas = new(int32(len(s.Pods)))
	e := s.Cluster().Evidence(s.Key())
	tolerance := replicas.ToleranceOf(e.HPA, 0)
	return replicas.Calculator{Now: s.Now, Pods: e.Pods, Scale: e.Target.Scale, Tolerance: tolerance}, e
}

// Each case starts from two ready pods with a 100m request and a 50% target.
func TestFromSamples(t *testing.T) {
	for _, c := range []struct {
		name, want string
		given      func(service)
	}{
		{"at the edge of tolerance", "55% asks for 2", func(s service) { s.Uses(55) }},
		{"just past it", "56% asks for 3", func(s service) { s.Uses(56) }},
		{"utilization is rounded down", "55% asks for 2", func(s service) { s.Uses(55, 56) }},
		{"going up, pending pods count as idle", "100% asks for 4", func(s service) {
			s.Uses(100)
			s.AddPod(fixture.Unschedulable)
			s.AddPod(fixture.Unschedulable)
		}},
		{"and may reverse the direction, which holds", "60% asks for 3", func(s service) {
			s.Uses(60)
			s.AddPod(fixture.Pulling)
		}},
		{"going down, they do not count", "10% asks for 1", func(s service) { s.Uses(10); s.AddPod(fixture.Pulling) }},
		{"going down, a pod with no sample counts as full", "0% asks for 2", func(s service) {
			s.Uses(0)
			s.AddPod(fixture.Crashing)
		}},
		{"failed and deleted pods are ignored", "25% asks for 1", func(s service) {
			s.AddPod(fixture.Failed)
			s.AddPod(fixture.Ready).DeletionTimestamp = new(metav1.NewTime(s.Now))
			s.Uses(25, 25, 900)
		}},
		{"a sample from before a young pod was ready", "50% asks for 3", func(s service) {
			s.AddPod(fixture.Ready)
			s.Uses(50, 50, 900)
		}},
		{"a later one", "100% asks for 6", func(s service) {
			s.AddPod(fixture.Ready)
			s.Now = s.Now.Add(time.Minute)
			s.Uses(50, 50, 200)
		}},
		{"an old pod that lost readiness still counts", "100% asks for 4", func(s service) {
			s.SetState(s.Pods[1], fixture.Unready)
			s.Uses(50, 150)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := fixture.New(fixture.Namespace, "web")
			c.given(s)
			calculator, e := calculatorFor(s)
			p, ok := calculator.FromSamples(&e.HPA.Metrics[0], e.Samples)
			if got := fmt.Sprintf("%g%% asks for %d", p.Value, p.Replicas); !ok || got != c.want {
				t.Errorf("got %s, %v, want %s", got, ok, c.want)
			}
		})
	}
}

func queueWith(metricType, target string) string {
	field := map[string]string{"External": "external", "Object": "object"}[metricType]
	return fmt.Sprintf(`{type: %s, %s: {metric: {name: q}, target: {%s}}}`, metricType, field, target)
}

// Each case has three replicas, of which two are ready.
func TestFromStatus(t *testing.T) {
	for _, c := range []struct {
		name, metric string
		thousandths  float64
		want         int32
	}{
		{"a Value goes by ready pods", queueWith("External", `type: Value, value: "10"`), 30_000, 6},
		{"an average wins", queueWith("External", `type: Value, value: "1", averageValue: "10"`), 30_000, 9},
		{"but not for an Object", queueWith("Object", `type: Value, value: "10", averageValue: "1M"`), 30_000, 6},
		{"a rounded average hides a whole total", queueWith("External", `averageValue: "10"`), 16_667, 5},
		{"a total that is really above", queueWith("External", `averageValue: "10"`), 16_668, 6},
	} {
		s := fixture.New(fixture.Namespace, "web")
		s.Metrics(c.metric)
		s.AddPod(fixture.Pulling)
		calculator, e := calculatorFor(s)
		if got, ok := calculator.FromStatus(&e.HPA.Metrics[0], c.thousandths); !ok || got.Replicas != c.want {
			t.Errorf("%s: got %+v, %v, want %d", c.name, got, ok, c.want)
		}
	}
}

func TestOldControllersScaleAtTheVeryEdgeOfTolerance(t *testing.T) {
	calculator, e := calculatorFor(fixture.New(fixture.Namespace, "web"))
	calculator.Tolerance.ByDistance = true
	if got, _ := calculator.FromStatus(&e.HPA.Metrics[0], 55); got.Replicas != 3 {
		t.Errorf("55%% of a 50%% target asks for %d, want 3", got.Replicas)
	}
}

// The turning points come from formulas of their own, so they are held against the calculation itself.
func TestTheProposalTurnsAtItsTurningPoints(t *testing.T) {
	const target, nudge = 1e9, 1e-4
	metrics := []string{
		`{type: Pods, pods: {metric: {name: q}, target: {type: AverageValue, averageValue: "1M"}}}`,
		queueWith("External", `type: Value, value: "1M"`),
		queueWith("External", `type: AverageValue, averageValue: "1M"`),
	}
	states := []fixture.PodState{fixture.Ready, fixture.Ready, fixture.Pulling, fixture.Crashing}
	rapid.Check(t, func(t *rapid.T) {
		s := fixture.New(fixture.Namespace, "web")
		s.Metrics(rapid.SampledFrom(metrics).Draw(t, "metric"))
		for _, state := range rapid.SliceOfN(rapid.SampledFrom(states), 0, 20).Draw(t, "pods") {
			s.AddPod(state)
		}
		calculator, e := calculatorFor(s)
		calculator.Scale.Spec = max(1, calculator.Scale.Spec+rapid.Int32Range(-3, 3).Draw(t, "drift"))
		at := func(ratio float64) replicas.Proposal {
			p, _ := calculator.FromStatus(&e.HPA.Metrics[0], math.Round(ratio*target))
			return p
		}
		p, current := at(rapid.Float64Range(0, 3).Draw(t, "ratio")), calculator.Scale.Spec
		grows, shrinks := p.GrowsAbove.Value, p.ShrinksBelow.Value
		if at(grows+nudge).Replicas <= current || at(grows-nudge).Replicas > current {
			t.Errorf("it does not start to grow past %d at %g: %+v", current, grows, p)
		}
		if shrinks > nudge && (at(shrinks-nudge).Replicas >= current || at(shrinks+nudge).Replicas < current) {
			t.Errorf("it does not start to shrink from %d at %g: %+v", current, shrinks, p)
		}
		if !p.ShrinksBelow.Known && at(0).Replicas < current {
			t.Errorf("it can shrink from %d: %+v", current, p)
		}
	})
}

func rulesFor(behavior string, current, goal int32) replicas.Rules {
	hpa := &snapshot.HPA{}
	if behavior != "" {
		hpa.Behavior = fixture.Decode(&autoscalingv2.HorizontalPodAutoscalerBehavior{}, behavior)
	}
	if goal < current {
		return replicas.Down(hpa)
	}
	return replicas.Up(hpa)
}

const twoPolicies = `policies: [{type: Pods, value: 1, periodSeconds: 60},
	{type: Percent, value: 50, periodSeconds: 30}]`

func TestStep(t *testing.T) {
	for _, c := range []struct {
		behavior            string
		current, goal, want int32
	}{
		{"", 1, 30, 4},
		{"", 10, 30, 20},
		{"", 30, 30, 30},
		{"", 10, 1, 1},
		{"{}", 1, 30, 5},
		{"scaleUp: {selectPolicy: Disabled}", 2, 9, 2},
		{"scaleUp: {" + twoPolicies + "}", 5, 30, 8},
		{"scaleUp: {selectPolicy: Min, " + twoPolicies + "}", 5, 30, 6},
		{"scaleUp: {selectPolicy: Min, " + twoPolicies + "}", 0, 30, 0},
		{"scaleDown: {" + twoPolicies + "}", 5, 1, 2},
	} {
		if got := rulesFor(c.behavior, c.current, c.goal).Step(c.current, c.goal); got != c.want {
			t.Errorf("%q from %d towards %d: got %d, want %d", c.behavior, c.current, c.goal, got, c.want)
		}
	}
}

func TestTimeToReach(t *testing.T) {
	const halfHourly = "scaleUp: {policies: [{type: Pods, value: 1, periodSeconds: 1800}]}"
	for _, c := range []struct {
		behavior      string
		current, goal int32
		want          time.Duration
	}{
		{"{}", 1, 40, time.Minute}, // 5, 10, 20, 40
		{halfHourly, 3, 5, time.Hour},
		{halfHourly, 3, math.MaxInt32, 24 * time.Hour},
		{"scaleUp: {" + twoPolicies + "}", 4, 9, time.Minute}, // 6, 9
		{"scaleUp: {selectPolicy: Min, " + twoPolicies + "}", 4, 9, 5 * time.Minute},
		{"scaleUp: {selectPolicy: Min, " + twoPolicies + "}", 0, 9, 24 * time.Hour},
	} {
		got := rulesFor(c.behavior, c.current, c.goal).TimeToReach(c.current, c.goal, 24*time.Hour)
		if got != c.want {
			t.Errorf("%q from %d to %d: got %s, want %s", c.behavior, c.current, c.goal, got, c.want)
		}
	}
}
