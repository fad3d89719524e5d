package admission

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	v1 "k8s.io/api/autoscaling/v1"
	v2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// Older versions carry, as JSON in annotations, what they have no field for.
const annotationPath = "metadata.annotations[autoscaling.alpha.kubernetes.io/%s]"

func fromAnnotation[T any](r *objectReader, name string) T {
	var value, none T
	path := fmt.Sprintf(annotationPath, name)
	text, present := r.get(document.Steps(path)...).(string)
	// The server reads these without regard to case.
	if err := json.Unmarshal(hugeNumber.ReplaceAll([]byte(text), []byte(`"x"`)), &value); present && err != nil {
		r.note(path, "the API server will silently drop %s: %v", path, err)
		return none
	}
	return value
}

// fromOld converts all but the metrics and their readings.
func fromOld(r *objectReader, old any) *writtenHPA {
	in := &writtenHPA{HorizontalPodAutoscaler: new(recast[v2.HorizontalPodAutoscaler](old))}
	in.behaviorPath = fmt.Sprintf(annotationPath, "behavior")
	behavior := fromAnnotation[v2.HorizontalPodAutoscalerBehavior](r, "behavior")
	if cmp.Or(behavior.ScaleUp, behavior.ScaleDown) != nil {
		in.Spec.Behavior = &behavior
	}
	return in
}

func fromV1(r *objectReader) *writtenHPA {
	old := decode[v1.HorizontalPodAutoscaler](r)
	in := fromOld(r, old)
	in.Status.Conditions = fromAnnotation[[]v2.HorizontalPodAutoscalerCondition](r, "conditions")
	metrics := fromAnnotation[[]v1.MetricSpec](r, "metrics")
	in.metricPaths = slices.Repeat([]string{fmt.Sprintf(annotationPath, "metrics")}, len(metrics))
	if percent := old.Spec.TargetCPUUtilizationPercentage; percent != nil {
		cpu := &v1.ResourceMetricSource{Name: "cpu", TargetAverageUtilization: percent}
		metrics = append(metrics, v1.MetricSpec{Type: "Resource", Resource: cpu})
		in.metricPaths = append(in.metricPaths, "spec.targetCPUUtilizationPercentage")
	}
	readings := convertMetrics[v2.MetricStatus](fromAnnotation[[]v1.MetricStatus](r, "current-metrics"))
	if percent := old.Status.CurrentCPUUtilizationPercentage; percent != nil && len(readings) == 0 {
		cpu := &v2.ResourceMetricStatus{Name: "cpu", Current: v2.MetricValueStatus{AverageUtilization: percent}}
		readings = []v2.MetricStatus{{Type: "Resource", Resource: cpu}}
	}
	in.Spec.Metrics, in.Status.CurrentMetrics = convertMetrics[v2.MetricSpec](metrics), readings
	return in
}

// alignReadings puts each reading in its metric's slot: v1 moves the CPU metric to the end, and not its reading.
func alignReadings(metrics []snapshot.Metric, readings []snapshot.Reading) []snapshot.Reading {
	aligned := make([]snapshot.Reading, len(metrics))
	for slot, metric := range metrics {
		i := slices.IndexFunc(readings, func(r snapshot.Reading) bool { return r.MetricID == metric.MetricID })
		if i >= 0 {
			aligned[slot], readings[i] = readings[i], snapshot.Reading{}
		}
	}
	return aligned
}

// v2beta1HPA is gone from k8s.io/api. Its metrics live on, in the types of v1's annotations.
type v2beta1HPA struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		ScaleTargetRef v2.CrossVersionObjectReference `json:"scaleTargetRef"`
		MinReplicas    *int32                         `json:"minReplicas"`
		MaxReplicas    int32                          `json:"maxReplicas"`
		Metrics        []v1.MetricSpec                `json:"metrics"`
	} `json:"spec"`
	Status struct {
		v2.HorizontalPodAutoscalerStatus
		CurrentMetrics []v1.MetricStatus `json:"currentMetrics"`
	} `json:"status"`
}

func fromV2beta1(r *objectReader) *writtenHPA {
	old := decode[v2beta1HPA](r)
	in := fromOld(r, old)
	in.Spec.Metrics = convertMetrics[v2.MetricSpec](old.Spec.Metrics)
	in.Status.CurrentMetrics = convertMetrics[v2.MetricStatus](old.Status.CurrentMetrics)
	return in
}

// convertMetrics converts metrics, or their readings, from the form that v2beta1 and v1's annotations share.
func convertMetrics[New any](written any) []New {
	type fields = map[string]any
	metrics := recast[[]fields](written)
	for _, metric := range metrics {
		for _, source := range metric {
			old, isSource := source.(fields)
			if !isSource {
				continue
			}
			target := fields{"type": "AverageValue", "averageUtilization": old["targetAverageUtilization"]}
			target["value"] = old["targetValue"]
			target["averageValue"] = cmp.Or(old["targetAverageValue"], old["averageValue"])
			switch {
			case target["averageUtilization"] != nil:
				target["type"] = "Utilization"
			case target["averageValue"] == nil:
				target["type"] = "Value"
			case target["value"] == "0": // the old form cannot leave it out
				target["value"] = nil
			}
			old["describedObject"], old["target"] = old["target"], target
			selector := cmp.Or(old["selector"], old["metricSelector"])
			old["metric"] = fields{"name": old["metricName"], "selector": selector}
			old["current"] = fields{
				"value": old["currentValue"], "averageUtilization": old["currentAverageUtilization"],
				"averageValue": cmp.Or(old["currentAverageValue"], old["averageValue"]),
			}
		}
	}
	return recast[[]New](metrics)
}
