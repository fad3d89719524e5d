package remedy

import (
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/snapshot"
)

// setSpec merges fields into the spec of the HPA, or others into that of its ScaledObject.
func (p *Planner) setSpec(f Fix, ofHPA, ofScaler Object) Fix {
	if p.ThroughScaler() {
		return p.OnScaler(f, p.Patch(p.ScalerResource(), "merge", Object{"spec": ofScaler}))
	}
	return p.OnHPA(f, p.Patch("hpa/"+p.HPA.Name, "merge", Object{"spec": ofHPA}))
}

// SetMax is a fix that sets the maximum.
func (p *Planner) SetMax(f Fix, replicas int32) Fix {
	return p.setSpec(f, Object{"maxReplicas": replicas}, Object{"maxReplicaCount": replicas})
}

// SetBehavior is a fix that merges fields into behavior.
func (p *Planner) SetBehavior(f Fix, behavior Object) Fix {
	if p.ThroughScaler() {
		f.Advice += " In ScaledObject " + p.Scaler.Name + ", behavior is under advanced.horizontalPodAutoscalerConfig."
	}
	spec := Object{"behavior": behavior}
	return p.setSpec(f, spec, Object{"advanced": Object{"horizontalPodAutoscalerConfig": spec}})
}

func (p *Planner) setTarget(f Fix, kind snapshot.Kind, name string) Fix {
	spec := Object{"scaleTargetRef": Object{"apiVersion": kind.APIVersion(), "kind": kind.Kind, "name": name}}
	return p.setSpec(f, spec, spec)
}

// metricField is one setting of a resource metric, as an HPA and a trigger name it.
type metricField struct{ ofHPA, ofTrigger string }

// The settings that SetMetric can replace.
var (
	ContainerField    = metricField{"container", "containerName"}
	AverageValueField = metricField{"target/averageValue", "value"}
	UtilizationField  = metricField{"target/averageUtilization", "value"}
)

// SetMetric replaces one setting of a resource metric.
func (p *Planner) SetMetric(f Fix, m *explain.Metric, field metricField, value any) Fix {
	replace := func(resource, path string, value any) Command {
		return p.Patch(resource, "json", []Object{{"op": "replace", "path": path, "value": value}})
	}
	if p.ThroughScaler() {
		trigger, ok := p.Scaler.TriggerOf(m.MetricID)
		if !ok {
			return p.OnScaler(f)
		}
		f.Advice += fmt.Sprintf(" In ScaledObject %s, that is %s of its %s trigger.",
			p.Scaler.Name, field.ofTrigger, m.Name)
		path := fmt.Sprintf("/spec/triggers/%d/metadata/%s", trigger, field.ofTrigger)
		return p.OnScaler(f, replace(p.ScalerResource(), path, fmt.Sprint(value)))
	}
	source := "resource"
	if m.Type == snapshot.ContainerMetric {
		source = "containerResource"
	}
	path := fmt.Sprintf("/spec/metrics/%d/%s/%s", m.Index, source, field.ofHPA)
	return p.OnHPA(f, replace("hpa/"+p.HPA.Name, path, value))
}
