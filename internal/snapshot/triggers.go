package snapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// Trigger is one trigger of a ScaledObject. The rest of its metadata may hold credentials, and is never kept.
type Trigger struct {
	Type, Name string
	// Metric is what the HPA gets for it. An external metric's name is only the start of the one that KEDA makes.
	Metric Metric
	// ThresholdKey is the entry of its metadata that holds the threshold, or "" if that is not known.
	ThresholdKey string
}

type rawTrigger struct {
	Type       string                         `json:"type"`
	Name       string                         `json:"name"`
	MetricType autoscalingv2.MetricTargetType `json:"metricType"`
	Metadata   map[string]any                 `json:"metadata"`
}

// HPA returns the HPA that the ScaledObject stands for.
func (s *ScaledObject) HPA() *HPA {
	hpa := s.wanted
	if s.File == nil {
		return &hpa
	}
	file := *s.File
	file.Metrics = make([]Position, len(hpa.Metrics))
	for i := range hpa.Metrics {
		if trigger, ok := s.TriggerOf(hpa.Metrics[i].MetricID); ok && trigger < len(s.File.Metrics) {
			file.Metrics[i] = s.File.Metrics[trigger]
		}
	}
	hpa.File = &file
	return &hpa
}

// TriggerOf returns the index of the trigger behind a metric.
func (s *ScaledObject) TriggerOf(id MetricID) (int, bool) {
	for i := range s.Triggers {
		own := s.Triggers[i].Metric.MetricID
		external := own.Type == ExternalMetric && id.Type == ExternalMetric
		if own == id || external && strings.HasPrefix(id.Name, metricPrefix(i)) {
			return i, true
		}
	}
	return 0, false
}

// metricPrefix starts the name of each external metric of a trigger.
func metricPrefix(trigger int) string { return fmt.Sprintf("s%d-", trigger) }

func wantedHPA(in *rawScaledObject, scaler *ScaledObject) HPA {
	const defaultMax = 100
	meta, ref, config := &in.Metadata, in.Spec.ScaleTargetRef, in.Spec.Advanced.HPA
	apiVersion := cmp.Or(ref.APIVersion, "apps/v1")
	hpa := HPA{
		Key:              Key{scaler.Namespace, cmp.Or(config.Name, "keda-hpa-"+meta.Name)},
		Created:          stampOf(&meta.CreationTimestamp),
		Labels:           PackLabels(meta.Labels),
		Ignore:           ignoredReasons(meta),
		Owner:            Ref{KEDAGroup, "ScaledObject", meta.Name},
		OwnerUID:         scaler.UID,
		Target:           refTo(apiVersion, cmp.Or(ref.Kind, "Deployment"), ref.Name),
		TargetAPIVersion: intern(apiVersion),
		Min:              max(1, in.Spec.MinReplicaCount), // KEDA itself takes the target to and from zero
		Max:              ptr.Deref(in.Spec.MaxReplicaCount, defaultMax),
		Behavior:         config.Behavior,
		Missing:          true,
	}
	hpa.SpecWritten, _ = writeTimes(meta)
	for _, trigger := range scaler.Triggers {
		if trigger.Metric.FromSamples() || !scaler.Composite {
			hpa.Metrics = append(hpa.Metrics, trigger.Metric)
		}
	}
	if modifiers := in.Spec.Advanced.Modifiers; scaler.Composite {
		hpa.Metrics = append(hpa.Metrics, externalMetric("composite-metric", modifiers.MetricType, modifiers.Target))
	}
	if len(hpa.Metrics) == 0 {
		hpa.Metrics = []Metric{DefaultMetric}
	}
	return hpa
}

func trimTriggers(in []rawTrigger) []Trigger {
	if in == nil {
		return nil
	}
	triggers := make([]Trigger, len(in))
	for i, raw := range in {
		triggers[i] = Trigger{Type: clip(raw.Type), Name: clip(raw.Name), ThresholdKey: raw.thresholdKey()}
		if raw.Type == CPU || raw.Type == Memory {
			triggers[i].Metric = raw.resourceMetric()
		} else {
			threshold := raw.Metadata[triggers[i].ThresholdKey]
			triggers[i].Metric = externalMetric(metricPrefix(i)+triggers[i].Type, raw.MetricType, threshold)
		}
	}
	return triggers
}

// thresholdKeys holds the names that the common scalers give their threshold.
var thresholdKeys = []string{
	"threshold", "targetValue", "value", "queueLength", "lagThreshold", "targetQueryValue", "queryValue", "listLength",
	"messageCount", "targetMetricValue", "targetQueueSize", "streamLength", "pendingEntriesCount", "subscriptionSize",
}

func (t *rawTrigger) thresholdKey() string {
	i := slices.IndexFunc(thresholdKeys, func(key string) bool { return t.Metadata[key] != nil })
	if i < 0 {
		return ""
	}
	return thresholdKeys[i]
}

func (t *rawTrigger) resourceMetric() Metric {
	m := Metric{MetricID: MetricID{Type: ResourceMetric, Name: intern(t.Type)}}
	if container, _ := t.Metadata["containerName"].(string); container != "" {
		m.Type, m.Container = ContainerMetric, clip(container)
	}
	legacyType, _ := t.Metadata["type"].(string) // KEDA read this field before it had metricType
	value := t.Metadata["value"]
	switch cmp.Or(t.MetricType, autoscalingv2.MetricTargetType(legacyType)) {
	case autoscalingv2.AverageValueMetricType:
		m.aimAt(AverageValue, value)
	case autoscalingv2.UtilizationMetricType:
		if percent, err := strconv.ParseInt(fmt.Sprint(value), 10, 32); err == nil {
			m.Goal, m.Target = Utilization, float64(percent)
		}
	}
	return m
}

func externalMetric(name string, targetType autoscalingv2.MetricTargetType, threshold any) Metric {
	m := Metric{MetricID: MetricID{Type: ExternalMetric, Name: intern(name)}}
	if targetType == autoscalingv2.ValueMetricType {
		m.aimAt(Value, threshold)
	} else {
		m.aimAt(AverageValue, threshold)
	}
	return m
}

// aimAt keeps a threshold only if it is a number, so that no other text of a trigger can get in this way.
func (m *Metric) aimAt(goal Goal, threshold any) {
	if quantity, err := resource.ParseQuantity(fmt.Sprint(threshold)); err == nil {
		m.Goal, m.Target, m.Written = goal, thousandths(&quantity).Value, quantity.String()
	}
}
