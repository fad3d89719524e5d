package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

var limitChecks = []check{
	maxedOut, scaleUpDisabled, stuckAtZero, scaleUpThrottled, fixedReplicas, unsampledPodsCancel, unreadyPodsCancel,
}

func (v *facts) describeDemand(m *metric) string {
	return fmt.Sprintf("With %s, load needs %s", v.load(m), count(m.demand(), "replica"))
}

// isDraining reports whether a metric is a backlog that the present pods are working off.
func (v *facts) isDraining(m *metric) bool { return slices.Contains(v.Past.Draining, m.index) }

// demandTiming holds back a finding on what may turn out to be such a backlog.
func (v *facts) demandTiming(m *metric, since snapshot.Stamp) Timing {
	return Timing{Since: since.Time(), AwaitsSync: v.Past.MayYetDrain && !m.FromSamples()}
}

func scaleUpDisabled(v *facts) []finding {
	if !replicas.Up(v.HPA).Disabled() || !replicas.LimitedBy(v.status, replicas.ScaleUpLimit) {
		return nil
	}
	// Without its ScaledObject, KEDA's deliberate pause cannot be told from a mistake.
	if v.HPA.OwnedByKEDA() && v.Scaler == nil {
		return nil
	}
	return v.eachMetric(func(m *metric) []finding {
		if m.demand() <= v.status.Desired {
			return nil
		}
		enabled := object{"scaleUp": object{"selectPolicy": "Max"}}
		return []finding{{
			reason: reason.ScaleUpDisabled, culprit: v.HPA.Name, needs: snapshot.ScaledObjects,
			message: fmt.Sprintf("%s, and behavior.scaleUp.selectPolicy: Disabled holds it at %d.",
				v.describeDemand(m), v.status.Desired),
			fix:    v.setBehavior(advise("Set behavior.scaleUp.selectPolicy to Max."), enabled),
			Timing: Timing{Since: v.status.Limited.Changed.Time()},
		}}
	})
}

// stuckAtZero needs no load to be sure: any percentage of no pods is no pod.
func stuckAtZero(v *facts) []finding {
	rules := replicas.Up(v.HPA)
	if v.HPA.Min > 0 || rules.Disabled() || rules.Step(0, 1) > 0 {
		return nil
	}
	return []finding{{
		reason: reason.ScaleUpDisabled, scope: anyMetric, culprit: v.HPA.Name,
		message: fmt.Sprintf("minReplicas is 0 and behavior.scaleUp allows %s. From zero that is no pod, "+
			"so %s can never leave zero.", describePolicies(rules), v.targetName()),
		fix:    v.onHPA(advise("Give behavior.scaleUp a policy of type Pods, with selectPolicy Max.")),
		Timing: Timing{Since: v.HPA.SpecWritten.Time()},
	}}
}

// acceptablePace is 15 grace periods. A grace period of next to nothing must not condemn the default policies.
func (v *facts) acceptablePace() time.Duration {
	const gracePeriods, defaultGrace, least = 15, 2 * time.Minute, 2 * time.Minute
	return max(gracePeriods*cmp.Or(v.Grace, defaultGrace), least)
}

// scaleUpThrottled prints no command: someone chose the pace, and it may protect what the pods depend on.
func scaleUpThrottled(v *facts) []finding {
	const day = 24 * time.Hour
	m, rules, present := v.decision.lead, replicas.Up(v.HPA), v.decision.count
	if v.decision.hold != report.HeldByScaleUpPolicy || rules.Disabled() || present == 0 {
		return nil
	}
	goal := min(m.demand(), v.HPA.Max)
	if goal <= present || v.isDraining(m) {
		return nil
	}
	takes := rules.TimeToReach(present, goal, day)
	if takes <= v.acceptablePace() {
		return nil
	}
	estimate := "about " + duration(takes)
	if takes == day {
		estimate = "over a day"
	}
	return []finding{{
		reason: reason.ScaleUpThrottled, scope: m.scope, culprit: v.HPA.Name,
		message: fmt.Sprintf("%s. behavior.scaleUp allows %s, so going from %d to %d takes %s.",
			v.describeDemand(m), describePolicies(rules), present, goal, estimate),
		fix: v.onHPA(advise("Let behavior.scaleUp.policies add more pods, or in shorter periods, as far as what the " +
			"pods depend on can take it. The default is 4 pods or 100%%, whichever is more, every 15 seconds.")),
		Timing: v.demandTiming(m, v.status.Limited.Changed),
	}}
}

// describePolicies is such as "4 pods every 15 seconds or 100% every 15 seconds, whichever is more".
func describePolicies(rules replicas.Rules) string {
	var each []string
	for _, policy := range rules.Policies {
		step := count(policy.Value, "pod")
		if policy.Type == autoscalingv2.PercentScalingPolicy {
			step = fmt.Sprintf("%d%%", policy.Value)
		}
		period := duration(time.Duration(policy.PeriodSeconds) * time.Second)
		each = append(each, step+" every "+strings.TrimPrefix(period, "1 "))
	}
	switch all := strings.Join(each, " or "); {
	case len(each) < 2:
		return all
	case rules.Select == autoscalingv2.MinChangePolicySelect:
		return all + ", whichever is less"
	default:
		return all + ", whichever is more"
	}
}

func fixedReplicas(v *facts) []finding {
	if v.HPA.Min != v.HPA.Max || v.lacksHPA() {
		return nil
	}
	return []finding{{
		reason: reason.FixedReplicas, scope: anyMetric, culprit: v.HPA.Name,
		message: fmt.Sprintf("minReplicas and maxReplicas are both %d, so load changes nothing.", v.HPA.Max),
		fix:     v.onHPA(advise("Nothing, if that is intended. To let it scale, raise %s.", v.maxField())),
		Timing:  Timing{Since: v.HPA.SpecWritten.Time()},
	}}
}
