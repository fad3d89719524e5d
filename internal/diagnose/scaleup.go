package diagnose

import (
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

func describeDemand(v *facts, m *explain.Metric) string {
	return fmt.Sprintf("With %s, load needs %s", v.DescribeLoad(m), prose.Count(m.Demand(), "replica"))
}

// isDraining reports whether a metric is a backlog that the present pods are working off.
func isDraining(v *facts, m *explain.Metric) bool { return slices.Contains(v.trend.Draining, m.Index) }

// demandTiming holds back a finding on what may turn out to be such a backlog.
func demandTiming(v *facts, m *explain.Metric, since snapshot.Stamp) Timing {
	return Timing{Since: since.Time(), AwaitsSync: v.trend.MayYetDrain && !m.FromSamples()}
}

func scaleUpDisabled(v *facts) []finding {
	if !replicas.Up(v.HPA).Disabled() || !explain.LimitedBy(v.Status, replicas.ScaleUpLimit) {
		return nil
	}
	// Without its ScaledObject, KEDA's deliberate pause cannot be told from a mistake.
	if v.HPA.OwnedByKEDA() && v.Scaler == nil {
		return nil
	}
	return v.eachMetric(func(m *explain.Metric) []finding {
		if m.Demand() <= v.Status.Desired {
			return nil
		}
		enabled := remedy.Object{"scaleUp": remedy.Object{"selectPolicy": "Max"}}
		return []finding{{
			reason: reason.ScaleUpDisabled, culprit: v.HPA.Name, needs: snapshot.ScaledObjects,
			message: fmt.Sprintf("%s, and behavior.scaleUp.selectPolicy: Disabled holds it at %d.",
				describeDemand(v, m), v.Status.Desired),
			fix:    v.fix.SetBehavior(remedy.Advise("Set behavior.scaleUp.selectPolicy to Max."), enabled),
			Timing: Timing{Since: v.Status.Limited.Changed.Time()},
		}}
	})
}

// cannotLeaveZero needs no load to be sure: any percentage of no pods is no pod.
func cannotLeaveZero(v *facts) []finding {
	rules := replicas.Up(v.HPA)
	if v.HPA.Min > 0 || rules.Disabled() || rules.Step(0, 1) > 0 {
		return nil
	}
	return []finding{{
		reason: reason.ScaleUpDisabled, scope: anyMetric, culprit: v.HPA.Name,
		message: fmt.Sprintf("minReplicas is 0 and behavior.scaleUp allows %s. From zero that is no pod, "+
			"so %s can never leave zero.", explain.DescribePolicies(rules), v.TargetName()),
		fix:    v.fix.OnHPA(remedy.Advise("Give behavior.scaleUp a policy of type Pods, with selectPolicy Max.")),
		Timing: Timing{Since: v.HPA.SpecWritten.Time()},
	}}
}

// acceptablePace is how long a scale-up may take.
const acceptablePace = 30 * time.Minute

// scaleUpThrottled prints no command: someone chose the pace, and it may protect what the pods depend on.
func scaleUpThrottled(v *facts) []finding {
	const day = 24 * time.Hour
	m, rules, present := v.Decision.Lead, replicas.Up(v.HPA), v.Decision.Count
	if v.Decision.Hold != report.HeldByScaleUpPolicy || rules.Disabled() || present == 0 {
		return nil
	}
	goal := min(m.Demand(), v.HPA.Max)
	if goal <= present || isDraining(v, m) {
		return nil
	}
	takes := rules.TimeToReach(present, goal, day)
	if takes <= acceptablePace {
		return nil
	}
	estimate := "about " + prose.Duration(takes)
	if takes == day {
		estimate = "over a day"
	}
	return []finding{{
		reason: reason.ScaleUpThrottled, scope: metricScope(m.Index), culprit: v.HPA.Name,
		message: fmt.Sprintf("%s. behavior.scaleUp allows %s, so going from %d to %d takes %s.",
			describeDemand(v, m), explain.DescribePolicies(rules), present, goal, estimate),
		fix: v.fix.OnHPA(remedy.Advise("Let behavior.scaleUp.policies add more pods, or in shorter periods, as far " +
			"as what the pods depend on can take it. The default is 4 pods or 100%%, whichever is more, " +
			"every 15 seconds.")),
		Timing: demandTiming(v, m, v.Status.Limited.Changed),
	}}
}
