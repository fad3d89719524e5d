package diagnose

import (
	"fmt"

	"hpa-doctor/internal/snapshot"
)

// This file changes an autoscaler's settings wherever the user keeps them: in the HPA, or in its ScaledObject.

// maxField is the field in which the user sets the maximum.
func (v *facts) maxField() string {
	if v.HPA.OwnedByKEDA() {
		return "maxReplicaCount"
	}
	return "maxReplicas"
}

// setSpec merges fields into the spec of the HPA, or others into that of its ScaledObject.
func (v *facts) setSpec(f fix, ofHPA, ofScaler object) fix {
	if v.throughScaler() {
		return v.onScaler(f, v.patch(v.scalerResource(), "merge", object{"spec": ofScaler}))
	}
	return v.onHPA(f, v.patch("hpa/"+v.HPA.Name, "merge", object{"spec": ofHPA}))
}

func (v *facts) setMax(f fix, replicas int32) fix {
	return v.setSpec(f, object{"maxReplicas": replicas}, object{"maxReplicaCount": replicas})
}

func (v *facts) setBehavior(f fix, behavior object) fix {
	if v.throughScaler() {
		f.advice += " In ScaledObject " + v.Scaler.Name + ", behavior is under advanced.horizontalPodAutoscalerConfig."
	}
	spec := object{"behavior": behavior}
	return v.setSpec(f, spec, object{"advanced": object{"horizontalPodAutoscalerConfig": spec}})
}

func (v *facts) setTarget(f fix, kind snapshot.Kind, name string) fix {
	spec := object{"scaleTargetRef": object{"apiVersion": kind.APIVersion(), "kind": kind.Kind, "name": name}}
	return v.setSpec(f, spec, spec)
}

// metricField is one setting of a resource metric, as an HPA and a trigger name it.
type metricField struct{ ofHPA, ofTrigger string }

var (
	containerField    = metricField{"container", "containerName"}
	averageValueField = metricField{"target/averageValue", "value"}
	utilizationField  = metricField{"target/averageUtilization", "value"}
)

// setMetric replaces one setting of a resource metric.
func (v *facts) setMetric(f fix, m *metric, field metricField, value any) fix {
	replace := func(resource, path string, value any) kubectl {
		return v.patch(resource, "json", []object{{"op": "replace", "path": path, "value": value}})
	}
	if v.throughScaler() {
		trigger, ok := v.Scaler.TriggerOf(m.MetricID)
		if !ok {
			return v.onScaler(f)
		}
		f.advice += fmt.Sprintf(" In ScaledObject %s, that is %s of its %s trigger.",
			v.Scaler.Name, field.ofTrigger, m.Name)
		path := fmt.Sprintf("/spec/triggers/%d/metadata/%s", trigger, field.ofTrigger)
		return v.onScaler(f, replace(v.scalerResource(), path, fmt.Sprint(value)))
	}
	source := "resource"
	if m.Type == snapshot.ContainerMetric {
		source = "containerResource"
	}
	path := fmt.Sprintf("/spec/metrics/%d/%s/%s", m.index, source, field.ofHPA)
	return v.onHPA(f, replace("hpa/"+v.HPA.Name, path, value))
}
