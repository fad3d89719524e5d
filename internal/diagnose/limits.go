package diagnose

import (
	"fmt"
	"math"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

var limitChecks = []check{maxedOut, scaleUpDisabled, fixedReplicas}

// demand is how many replicas a metric that is above its target asks for. The ScalingLimited condition
// cannot tell: it outlasts the load by a stabilization window, and any failure.
func (v *facts) demand(m *metric) (int32, bool) {
	if !m.value.Known || m.Target <= 0 || m.value.Value <= m.Target || v.averageIsGarbage(m) {
		return 0, false
	}
	calculator := v.calculator(0)
	if !v.realPods || v.state != snapshot.TargetReadable {
		ratio := m.value.Value / m.Target
		return int32(min(math.Ceil(ratio*float64(v.status.Current)), math.MaxInt32)), ratio > 1+calculator.Tolerance.Up
	}
	if live, ok := v.sampledProposals(calculator, m); ok && live[0].Value == m.value.Value {
		return live[0].Replicas, true // the samples also know which pods have none
	}
	proposal, ok := calculator.FromStatus(m.Metric, m.value.Value)
	return proposal.Replicas, ok
}

func (v *facts) isLimited(by string) bool {
	return v.status.Limited.True() && v.status.Limited.Reason == by
}

func (m *metric) describeLoad(needs int32) string {
	return fmt.Sprintf("With %s at %s of a %s target, load needs %s", m.label(), m.show(m.value.Value), m.show(m.Target), count(needs, "replica"))
}

func maxedOut(v *facts) []finding {
	if !v.isLimited("TooManyReplicas") || v.status.Desired < v.HPA.Max {
		return nil
	}
	var most int32
	for i := range v.metrics {
		if needs, ok := v.demand(&v.metrics[i]); ok && !v.isInvalid(&v.metrics[i]) && v.slipOf(&v.metrics[i]) == "" {
			most = max(most, needs)
		}
	}
	return v.eachMetric(func(m *metric) []finding {
		needs, ok := v.demand(m)
		if !ok || needs <= v.HPA.Max {
			return nil
		}
		remedy := advise("Raise maxReplicas to %d or more, if the nodes and what the pods depend on can take it. If the cap is meant, annotate the HPA with %s: MaxedOut.", most, snapshot.IgnoreAnnotation)
		return []finding{{
			reason: reason.MaxedOut, culprit: v.HPA.Name, fix: v.setMax(remedy, most),
			message: fmt.Sprintf("%s, capped at %d.", m.describeLoad(needs), v.HPA.Max),
			Timing:  Timing{Since: max(v.status.Limited.Changed, v.status.LastScale).Time()},
		}}
	})
}

func scaleUpDisabled(v *facts) []finding {
	paused := v.Scaler != nil && (v.Scaler.PausedScaleOut || v.Scaler.Paused)
	// Without its ScaledObject, KEDA's deliberate pause cannot be told from a mistake.
	if !replicas.UpDisabled(v.HPA.Behavior) || paused || v.Scaler == nil && v.HPA.OwnedByKEDA() || !v.isLimited("ScaleUpLimit") {
		return nil
	}
	return v.eachMetric(func(m *metric) []finding {
		needs, ok := v.demand(m)
		if !ok || needs <= v.status.Desired {
			return nil
		}
		return []finding{{
			reason: reason.ScaleUpDisabled, culprit: v.HPA.Name, needs: snapshot.ScaledObjects, Timing: Timing{Since: v.status.Limited.Changed.Time()},
			message: fmt.Sprintf("%s, and behavior.scaleUp.selectPolicy: Disabled holds it at %d.", m.describeLoad(needs), v.status.Desired),
			fix:     v.setBehavior(advise("Set behavior.scaleUp.selectPolicy to Max."), object{"scaleUp": object{"selectPolicy": "Max"}}),
		}}
	})
}

func fixedReplicas(v *facts) []finding {
	if v.HPA.Min != v.HPA.Max {
		return nil
	}
	return []finding{{
		reason: reason.FixedReplicas, scope: anyMetric, culprit: v.HPA.Name, Timing: Timing{Since: v.HPA.SpecWritten.Time()},
		message: fmt.Sprintf("minReplicas and maxReplicas are both %d, so load changes nothing.", v.HPA.Max),
		fix:     v.onHPA(advise("Nothing, if that is intended. To let it scale, raise maxReplicas.")),
	}}
}
