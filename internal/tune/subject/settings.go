package subject

import (
	"math"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"hpa-doctor/internal/snapshot"
)

// Settings is the part of an autoscaling/v2 spec that decides the count.
type Settings struct {
	MinReplicas int32                                          `json:"minReplicas"`
	MaxReplicas int32                                          `json:"maxReplicas"`
	Metrics     []autoscalingv2.MetricSpec                     `json:"metrics"`
	Behavior    *autoscalingv2.HorizontalPodAutoscalerBehavior `json:"behavior,omitempty"`
}

// Settings writes out a version of the subject's HPA.
func (s *Subject) Settings(hpa *snapshot.HPA) Settings { return s.objects.settings(hpa) }

// settings takes from the written metrics what the snapshot drops, such as the object that one describes.
func (o *Objects) settings(hpa *snapshot.HPA) Settings {
	settings := Settings{MinReplicas: hpa.Min, MaxReplicas: hpa.Max, Behavior: hpa.Behavior}
	written := o.autoscalers[hpa.Key]
	for i := range hpa.Metrics {
		m := &hpa.Metrics[i]
		spec := specOf(m)
		if written != nil && i < len(written.metrics) && written.hpa.Metrics[i].MetricID == m.MetricID {
			spec = *written.metrics[i].DeepCopy()
		}
		if target := targetIn(&spec); target != nil && m.Goal != snapshot.NoGoal {
			*target = targetOf(m)
		}
		settings.Metrics = append(settings.Metrics, spec)
	}
	return settings
}

func specOf(m *snapshot.Metric) autoscalingv2.MetricSpec {
	spec, id := autoscalingv2.MetricSpec{Type: m.Type}, autoscalingv2.MetricIdentifier{Name: m.Name}
	switch name := corev1.ResourceName(m.Name); m.Type {
	case snapshot.ResourceMetric:
		spec.Resource = &autoscalingv2.ResourceMetricSource{Name: name}
	case snapshot.ContainerMetric:
		spec.ContainerResource = &autoscalingv2.ContainerResourceMetricSource{Name: name, Container: m.Container}
	case snapshot.PodsMetric:
		spec.Pods = &autoscalingv2.PodsMetricSource{Metric: id}
	case snapshot.ObjectMetric:
		spec.Object = &autoscalingv2.ObjectMetricSource{Metric: id}
	default:
		spec.External = &autoscalingv2.ExternalMetricSource{Metric: id}
	}
	return spec
}

func targetIn(spec *autoscalingv2.MetricSpec) *autoscalingv2.MetricTarget {
	switch {
	case spec.Resource != nil:
		return &spec.Resource.Target
	case spec.ContainerResource != nil:
		return &spec.ContainerResource.Target
	case spec.Pods != nil:
		return &spec.Pods.Target
	case spec.Object != nil:
		return &spec.Object.Target
	case spec.External != nil:
		return &spec.External.Target
	}
	return nil
}

func targetOf(m *snapshot.Metric) autoscalingv2.MetricTarget {
	switch m.Goal {
	case snapshot.Utilization:
		percent := int32(m.Target)
		return autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: &percent}
	case snapshot.AverageValue:
		return autoscalingv2.MetricTarget{Type: autoscalingv2.AverageValueMetricType, AverageValue: TargetQuantity(m)}
	}
	return autoscalingv2.MetricTarget{Type: autoscalingv2.ValueMetricType, Value: TargetQuantity(m)}
}

// TargetQuantity is a target that is no utilization.
func TargetQuantity(m *snapshot.Metric) *resource.Quantity {
	const safeThousandths = 1 << 62
	switch units := min(m.Target/1000, safeThousandths); {
	case m.Measures(snapshot.Memory):
		return resource.NewQuantity(int64(math.Round(units)), resource.BinarySI)
	case m.Target >= safeThousandths:
		return resource.NewQuantity(int64(units), resource.DecimalSI)
	}
	return resource.NewMilliQuantity(int64(math.Round(m.Target)), resource.DecimalSI)
}
