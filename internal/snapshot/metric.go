package snapshot

import (
	"math"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/optional"
)

// MetricType is where a metric comes from.
type MetricType = autoscalingv2.MetricSourceType

// The metric types.
const (
	ResourceMetric  = autoscalingv2.ResourceMetricSourceType
	ContainerMetric = autoscalingv2.ContainerResourceMetricSourceType
	PodsMetric      = autoscalingv2.PodsMetricSourceType
	ObjectMetric    = autoscalingv2.ObjectMetricSourceType
	ExternalMetric  = autoscalingv2.ExternalMetricSourceType
)

// Goal is the kind of target that the controller really uses, which is not always target.type.
type Goal uint8

// The goals.
const (
	NoGoal Goal = iota
	Utilization
	AverageValue
	Value
)

// MetricID tells which metric a spec entry or a reading is about.
type MetricID struct {
	Type MetricType
	// Name is the resource, or the custom or external metric.
	Name      string
	Container string
}

// Metric is one entry of spec.metrics.
type Metric struct {
	MetricID
	Selector string
	Goal     Goal
	// Target is in percent for Utilization, else in thousandths.
	Target float64
	// Written is the target quantity's text, unit included.
	Written string
}

// DefaultMetric is what the API server gives an HPA that lists none.
var DefaultMetric = Metric{MetricID: MetricID{Type: ResourceMetric, Name: CPU}, Goal: Utilization, Target: 80}

// FromSamples reports whether the metric is a resource that the pod samples carry.
func (m *Metric) FromSamples() bool { return m.Type == ResourceMetric || m.Type == ContainerMetric }

// PerPod reports whether the metric has one value for each pod.
func (m *Metric) PerPod() bool { return m.FromSamples() || m.Type == PodsMetric }

// UsesPods reports whether the selected pods enter the calculation.
func (m *Metric) UsesPods() bool { return m.PerPod() || m.Goal == Value }

// API returns the API that serves the metric.
func (m *Metric) API() API {
	switch {
	case m.FromSamples():
		return ResourceAPI
	case m.Type == ExternalMetric:
		return ExternalAPI
	}
	return CustomAPI
}

// Reading is one slot of status.currentMetrics. A failed metric leaves a slot with no Type.
type Reading struct {
	MetricID
	Percent, Average, Value optional.Value[float64]
}

// For returns the figure that answers a goal, in the unit of Metric.Target.
func (r *Reading) For(goal Goal) optional.Value[float64] {
	return [...]optional.Value[float64]{Utilization: r.Percent, AverageValue: r.Average, Value: r.Value}[goal]
}

// thousandths converts a quantity without the overflow of MilliValue.
func thousandths(q *resource.Quantity) optional.Value[float64] {
	if q == nil {
		return optional.Value[float64]{}
	}
	if rough := q.AsApproximateFloat64() * 1000; math.Abs(rough) > 1<<62 {
		return optional.Some(max(-1e30, min(rough, 1e30)))
	}
	return optional.Some(float64(q.MilliValue()))
}

func trimMetric(in *autoscalingv2.MetricSpec) Metric {
	m := Metric{MetricID: MetricID{Type: intern(in.Type)}}
	var target autoscalingv2.MetricTarget
	var id autoscalingv2.MetricIdentifier
	switch {
	case in.Type == ResourceMetric && in.Resource != nil:
		id.Name, target = string(in.Resource.Name), in.Resource.Target
	case in.Type == ContainerMetric && in.ContainerResource != nil:
		id.Name, target = string(in.ContainerResource.Name), in.ContainerResource.Target
		m.Container = intern(in.ContainerResource.Container)
	case in.Type == PodsMetric && in.Pods != nil:
		id, target = in.Pods.Metric, in.Pods.Target
	case in.Type == ObjectMetric && in.Object != nil:
		id, target = in.Object.Metric, in.Object.Target
	case in.Type == ExternalMetric && in.External != nil:
		id, target = in.External.Metric, in.External.Target
	}
	m.Name = intern(id.Name)
	if id.Selector != nil {
		m.Selector = metav1.FormatLabelSelector(id.Selector)
	}
	// Only Object metrics follow target.type. For the others averageValue wins when it is set.
	isObject := in.Type == ObjectMetric
	switch {
	case target.AverageValue != nil && (!isObject || target.Type == autoscalingv2.AverageValueMetricType):
		m.Goal, m.Target, m.Written = AverageValue, thousandths(target.AverageValue).Value, target.AverageValue.String()
	case target.AverageUtilization != nil && m.FromSamples():
		m.Goal, m.Target = Utilization, float64(*target.AverageUtilization)
	case target.Value != nil && !m.PerPod() && (!isObject || target.Type == autoscalingv2.ValueMetricType):
		m.Goal, m.Target, m.Written = Value, thousandths(target.Value).Value, target.Value.String()
	}
	return m
}

func trimReading(in *autoscalingv2.MetricStatus) Reading {
	var id MetricID
	var current autoscalingv2.MetricValueStatus
	switch {
	case in.Resource != nil:
		id, current = MetricID{ResourceMetric, string(in.Resource.Name), ""}, in.Resource.Current
	case in.ContainerResource != nil:
		source := in.ContainerResource
		id, current = MetricID{ContainerMetric, string(source.Name), source.Container}, source.Current
	case in.Pods != nil:
		id, current = MetricID{PodsMetric, in.Pods.Metric.Name, ""}, in.Pods.Current
	case in.Object != nil:
		id, current = MetricID{ObjectMetric, in.Object.Metric.Name, ""}, in.Object.Current
	case in.External != nil:
		id, current = MetricID{ExternalMetric, in.External.Metric.Name, ""}, in.External.Current
	}
	reading := Reading{MetricID: id, Average: thousandths(current.AverageValue), Value: thousandths(current.Value)}
	if current.AverageUtilization != nil {
		reading.Percent = optional.Some(float64(*current.AverageUtilization))
	}
	return reading
}

// Measures reports whether the metric is that resource, of the pods or of one container.
func (m *Metric) Measures(resource string) bool { return m.FromSamples() && m.Name == resource }
