package subject

import (
	"fmt"
	"reflect"
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// Fix says how to get from the present settings to the advised ones, wherever the user keeps them.
func (s *Subject) Fix(advised *snapshot.HPA) remedy.Fix {
	fix := remedy.Advise("Set %s.", prose.List(s.changes(advised)))
	if s.ThroughScaler() {
		return s.OnScaler(fix, s.scalerPatches(advised)...)
	}
	spec := s.changedBounds(advised)
	if !slices.Equal(advised.Metrics, s.HPA.Metrics) {
		spec["metrics"] = s.Settings(advised).Metrics
	}
	if s.changesBehavior(advised) {
		spec["behavior"] = advised.Behavior
	}
	return s.OnHPA(fix, s.Patch("hpa/"+s.HPA.Name, "merge", remedy.Object{"spec": spec}))
}

func (s *Subject) boundFields() (minimum, maximum string) {
	if s.HPA.OwnedByKEDA() {
		return "minReplicaCount", "maxReplicaCount"
	}
	return "minReplicas", "maxReplicas"
}

func (s *Subject) changedBounds(advised *snapshot.HPA) remedy.Object {
	minimum, maximum := s.boundFields()
	spec := remedy.Object{}
	if advised.Min != s.HPA.Min {
		spec[minimum] = advised.Min
	}
	if advised.Max != s.HPA.Max {
		spec[maximum] = advised.Max
	}
	return spec
}

func (s *Subject) changesBehavior(advised *snapshot.HPA) bool {
	return !reflect.DeepEqual(advised.Behavior, s.HPA.Behavior)
}

// changes names each, as in "minReplicas to 2 (now 8)".
func (s *Subject) changes(advised *snapshot.HPA) []string {
	var changes []string
	note := func(setting string, from, to any) {
		if from != to {
			changes = append(changes, fmt.Sprintf("%s to %v (now %v)", setting, to, from))
		}
	}
	for i := range advised.Metrics {
		m := &advised.Metrics[i]
		note("the "+MetricTitle(m)+" target", TargetText(&s.HPA.Metrics[i]), TargetText(m))
	}
	minimum, maximum := s.boundFields()
	note(minimum, s.HPA.Min, advised.Min)
	note(maximum, s.HPA.Max, advised.Max)
	note("behavior.scaleDown.stabilizationWindowSeconds",
		replicas.Down(s.HPA).Window.Seconds(), replicas.Down(advised).Window.Seconds())
	before, after := s.HPA.Behavior, advised.Behavior
	if before != nil && after != nil && !reflect.DeepEqual(before.ScaleUp, after.ScaleUp) {
		changes = append(changes, "behavior.scaleUp back to its defaults")
	}
	return changes
}

// MetricTitle is a metric as a sentence names it.
func MetricTitle(m *snapshot.Metric) string {
	name := m.Name
	if m.Measures(snapshot.CPU) {
		name = "CPU"
	}
	if m.Container != "" {
		return m.Container + " " + name
	}
	return name
}

// TargetText is a metric's target, with its unit.
func TargetText(m *snapshot.Metric) string {
	switch {
	case m.Goal == snapshot.Utilization:
		return prose.Decimal(m.Target, 0) + "%"
	case m.FromSamples():
		return TargetQuantity(m).String()
	}
	return prose.Decimal(m.Target/1000, 3)
}

// scalerPatches returns none if a part of the advice cannot be written: half of it may do harm.
func (s *Subject) scalerPatches(advised *snapshot.HPA) []remedy.Command {
	var commands []remedy.Command
	spec := s.changedBounds(advised)
	if s.changesBehavior(advised) {
		spec["advanced"] = remedy.Object{"horizontalPodAutoscalerConfig": remedy.Object{"behavior": advised.Behavior}}
	}
	if len(spec) > 0 {
		commands = append(commands, s.Patch(s.ScalerResource(), "merge", remedy.Object{"spec": spec}))
	}
	for i := range advised.Metrics {
		m := &advised.Metrics[i]
		if m.Target == s.HPA.Metrics[i].Target {
			continue
		}
		path, known := s.thresholdPath(&s.HPA.Metrics[i])
		if !known {
			return nil
		}
		value := TargetText(m)
		if m.Goal == snapshot.Utilization {
			value = prose.Decimal(m.Target, 0)
		}
		replace := []remedy.Object{{"op": "replace", "path": path, "value": value}}
		commands = append(commands, s.Patch(s.ScalerResource(), "json", replace))
	}
	return commands
}

// thresholdPath is the field of the ScaledObject from which KEDA takes a metric's target.
func (s *Subject) thresholdPath(m *snapshot.Metric) (string, bool) {
	if s.Scaler.Composite && !m.FromSamples() {
		return "/spec/advanced/scalingModifiers/target", true
	}
	i, found := s.Scaler.TriggerOf(m.MetricID)
	if !found {
		return "", false
	}
	trigger := s.Scaler.Triggers[i]
	return fmt.Sprintf("/spec/triggers/%d/metadata/%s", i, trigger.ThresholdKey), trigger.Metric.Target == m.Target
}
