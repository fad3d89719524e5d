package explain

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// isMadeUp reports whether KEDA serves a fallback in place of a metric's value.
// Its condition may outlast the failure, and does not say which trigger fails.
func (v *View) isMadeUp(m *Metric) bool {
	if !v.ThroughScaler() || !v.Scaler.Fallback.True() || v.Scaler.AllHappy || m.Type != snapshot.ExternalMetric {
		return false
	}
	trigger, known := v.Scaler.TriggerOf(m.MetricID)
	return !known || len(v.Scaler.Failing) == 0 || slices.Contains(v.triggersBehind(v.Scaler.Failing), trigger)
}

// triggersBehind returns the indexes of the triggers behind external metrics.
func (v *View) triggersBehind(metrics []string) (triggers []int) {
	for _, name := range metrics {
		if i, known := v.Scaler.TriggerOf(snapshot.MetricID{Type: snapshot.ExternalMetric, Name: name}); known {
			triggers = append(triggers, i)
		}
	}
	return slices.Compact(triggers)
}

// activeTriggers goes by KEDA's word. Older releases give none, and then it has to be the only trigger with a value.
func (v *View) activeTriggers() []int {
	if active := v.triggersBehind(v.Scaler.ActiveMetrics); len(active) > 0 {
		return active
	}
	var external, withValue []int
	for i, trigger := range v.Scaler.Triggers {
		if !trigger.Metric.FromSamples() {
			external = append(external, i)
		}
	}
	for _, m := range v.Metrics {
		if i, known := v.Scaler.TriggerOf(m.MetricID); known && !m.FromSamples() && m.Value.Value > 0 {
			withValue = append(withValue, i)
		}
	}
	for _, candidates := range [][]int{external, withValue} {
		if len(candidates) == 1 {
			return candidates
		}
	}
	return nil
}

func (v *View) triggerName(i int) string {
	trigger := v.Scaler.Triggers[i]
	if trigger.Name != "" {
		return fmt.Sprintf("%s (%s)", trigger.Name, trigger.Type)
	}
	sameType := func(other snapshot.Trigger) bool { return other.Type == trigger.Type }
	if slices.ContainsFunc(v.Scaler.Triggers[:i], sameType) || slices.ContainsFunc(v.Scaler.Triggers[i+1:], sameType) {
		return fmt.Sprintf("%d (%s)", i+1, trigger.Type)
	}
	return trigger.Type
}

// describeSleep says why KEDA has not taken the target to zero, where it may and the HPA asks for no more than it must.
func (v *View) describeSleep() string {
	lead := v.Decision.Lead
	if !v.ThroughScaler() || !v.Scaler.MaySleep() || lead.Proposal.Replicas > v.HPA.Min || v.isMadeUp(lead) {
		return ""
	}
	scaler := v.Scaler
	cooldown := prose.Duration(scaler.Cooldown) + " (cooldownPeriod)"
	switch due := scaler.LastActive.Time().Add(scaler.Cooldown + scaler.PollingInterval); {
	case scaler.Has(snapshot.PausedScaleIn):
		return "KEDA does not take it to zero while scaling in is paused."
	case scaler.Active.True():
		return fmt.Sprintf("%s, and KEDA takes it to zero once none has been for %s.", v.describeActive(), cooldown)
	case !scaler.Active.False():
		return ""
	case scaler.Ready.False():
		return "KEDA does not take it to zero while its ScaledObject is not ready."
	case due.After(v.Now):
		return fmt.Sprintf("No trigger is active, and KEDA takes it to zero once that has lasted %s, by %s at the latest.",
			cooldown, v.deadline(due))
	}
	return fmt.Sprintf("No trigger is active, and KEDA takes it to zero once that has lasted %s.", cooldown)
}

func (v *View) describeActive() string {
	switch active := v.activeTriggers(); len(active) {
	case 0:
		return "A trigger is active"
	case 1:
		return "Trigger " + v.triggerName(active[0]) + " is active"
	default:
		return "Triggers " + prose.ListOf(active, v.triggerName) + " are active"
	}
}
