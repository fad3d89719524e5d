package replicas_test

import (
	"math"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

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
