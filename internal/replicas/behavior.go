package replicas

import (
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"hpa-doctor/internal/snapshot"
)

// The policies that the API server fills into any behavior.
var (
	defaultUpPolicies = []autoscalingv2.HPAScalingPolicy{
		{Type: autoscalingv2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15},
		{Type: autoscalingv2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15},
	}
	defaultDownPolicies = defaultUpPolicies[1:]
)

// Rules is one direction of an HPA's behavior, with the defaults filled in.
type Rules struct {
	Window time.Duration
	// WindowIsFlag means that Window is the default of a controller flag, and may really be another.
	WindowIsFlag bool
	// Policies is empty for an HPA with no behavior.
	Policies []autoscalingv2.HPAScalingPolicy
	Select   autoscalingv2.ScalingPolicySelect

	// direction is 1 for up and -1 for down.
	direction float64
}

// Up returns the rules for adding pods.
func Up(hpa *snapshot.HPA) Rules {
	rules := Rules{direction: 1}
	if hpa.Behavior != nil {
		rules.read(hpa.Behavior.ScaleUp, defaultUpPolicies)
	}
	return rules
}

// Down returns the rules for removing pods.
func Down(hpa *snapshot.HPA) Rules {
	rules := Rules{direction: -1, Window: defaultDownWindow, WindowIsFlag: true}
	if hpa.Behavior != nil {
		rules.read(hpa.Behavior.ScaleDown, defaultDownPolicies)
	}
	return rules
}

func (r *Rules) read(written *autoscalingv2.HPAScalingRules, defaults []autoscalingv2.HPAScalingPolicy) {
	r.Policies = defaults
	if written == nil {
		return
	}
	r.Select = ptr.Deref(written.SelectPolicy, autoscalingv2.MaxChangePolicySelect)
	if len(written.Policies) > 0 {
		r.Policies = written.Policies
	}
	if written.StabilizationWindowSeconds != nil {
		r.Window, r.WindowIsFlag = seconds(*written.StabilizationWindowSeconds), false
	}
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// Disabled reports whether the rules forbid any step.
func (r Rules) Disabled() bool { return r.Select == autoscalingv2.DisabledPolicySelect }

// LongestPeriod is how long a step counts against the policies.
func (r Rules) LongestPeriod() (longest time.Duration) {
	for _, policy := range r.Policies {
		longest = max(longest, seconds(policy.PeriodSeconds))
	}
	return longest
}

// Step returns how far towards a goal one sync may go, when no earlier step counts against it.
func (r Rules) Step(current, goal int32) int32 { return r.StepAfter(nil, time.Time{}, current, goal) }

// StepAfter is Step at a moment at which earlier steps may count.
func (r Rules) StepAfter(earlier []snapshot.Rescale, at time.Time, current, goal int32) int32 {
	reach := r.reach(current, func(period time.Duration) (change int32) {
		for _, step := range earlier {
			if at.Sub(step.At) < period {
				change += step.Change
			}
		}
		return change
	})
	return max(min(current, reach), min(goal, max(current, reach)))
}

// reach is the furthest count that the policies allow, given how the count has changed within a period.
func (r *Rules) reach(current int32, changeWithin func(period time.Duration) int32) int32 {
	from := float64(current)
	switch {
	case r.Select == autoscalingv2.DisabledPolicySelect:
		return current
	case len(r.Policies) == 0 && r.direction > 0: // with no behavior it may double, or reach four
		return RoundUp(max(2*from, 4))
	case len(r.Policies) == 0:
		return 0
	}
	takesLeast := r.Select == autoscalingv2.MinChangePolicySelect
	var pods float64
	for i, policy := range r.Policies {
		periodStart := from - float64(changeWithin(seconds(policy.PeriodSeconds)))
		if allowed := r.direction * (r.limit(policy, periodStart) - from); i == 0 || takesLeast == (allowed < pods) {
			pods = allowed
		}
	}
	return RoundUp(from + r.direction*max(0, pods))
}

// limit is the count that one policy allows a period to reach.
func (r *Rules) limit(policy autoscalingv2.HPAScalingPolicy, periodStart float64) float64 {
	change := r.direction * float64(policy.Value)
	switch {
	case policy.Type != autoscalingv2.PercentScalingPolicy:
		return periodStart + change
	case r.direction > 0:
		return math.Ceil(periodStart * (1 + change/100))
	}
	return math.Floor(periodStart * (1 + change/100))
}

// Release returns the first moment after from at which earlier steps have aged enough to allow another, or zero.
func (r Rules) Release(earlier []snapshot.Rescale, from time.Time, current, goal int32) (first time.Time) {
	for _, step := range earlier {
		for _, policy := range r.Policies {
			at := step.At.Add(seconds(policy.PeriodSeconds))
			sooner := at.After(from) && (first.IsZero() || at.Before(first))
			if sooner && r.StepAfter(earlier, at, current, goal) != current {
				first = at
			}
		}
	}
	return first
}

// TimeToReach returns how long the policies take to go from one count to another, a period for each step.
// It stops counting at limit.
func (r Rules) TimeToReach(current, goal int32, limit time.Duration) time.Duration {
	var start, now time.Time
	var steps []snapshot.Rescale
	for current != goal && len(r.Policies) > 0 && now.Sub(start) < limit {
		next := r.StepAfter(steps, now, current, goal)
		steps = append(r.stillCounting(steps, now), snapshot.Rescale{At: now, Change: next - current})
		// It looks past the goal, so that the last step takes its period too.
		current, now = next, r.Release(steps, now, next, RoundUp(r.direction*math.MaxInt32))
		if now.IsZero() {
			return limit
		}
	}
	return min(now.Sub(start), limit)
}

func (r Rules) stillCounting(steps []snapshot.Rescale, now time.Time) []snapshot.Rescale {
	period := r.LongestPeriod()
	return slices.DeleteFunc(steps, func(step snapshot.Rescale) bool { return now.Sub(step.At) >= period })
}
