package admission

import (
	"fmt"
	"slices"
	"strconv"

	v2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// These are the rules of KEDA's webhook, and those under which its operator makes no HPA.

// scaledObject has the fields from which KEDA makes an HPA.
type scaledObject struct {
	Spec struct {
		Target   v2.CrossVersionObjectReference `json:"scaleTargetRef"`
		Idle     *int32                         `json:"idleReplicaCount"`
		Min      int32                          `json:"minReplicaCount"`
		Max      *int32                         `json:"maxReplicaCount"`
		Triggers []trigger                      `json:"triggers"`
		Fallback *struct {
			FailureThreshold int32 `json:"failureThreshold"`
			Replicas         int32 `json:"replicas"`
		} `json:"fallback"`
		Advanced struct {
			HPA struct {
				Behavior *v2.HorizontalPodAutoscalerBehavior `json:"behavior"`
			} `json:"horizontalPodAutoscalerConfig"`
			Modifiers scalingModifiers `json:"scalingModifiers"`
		} `json:"advanced"`
	} `json:"spec"`
}

type trigger struct {
	Type       string            `json:"type"`
	Name       string            `json:"name"`
	MetricType string            `json:"metricType"`
	Cached     bool              `json:"useCachedMetrics"`
	Metadata   map[string]string `json:"metadata"`
}

type scalingModifiers struct {
	Formula    string `json:"formula"`
	Target     string `json:"target"`
	MetricType string `json:"metricType"`
}

// isExternal is true of the triggers that KEDA measures itself, which it can do with no pod running.
func (t trigger) isExternal() bool { return t.Type != snapshot.CPU && t.Type != snapshot.Memory }

func readScaledObject(r *objectReader) {
	in := decode[scaledObject](r)
	if r.Rejected {
		return
	}
	r.Fragment = r.get("spec", "scaleTargetRef") == nil
	for i, trigger := range in.Spec.Triggers {
		path := fmt.Sprintf("spec.triggers[%d]", i)
		r.requireValid(path+".type", trigger.Type)
		r.Autoscaler.Metrics = append(r.Autoscaler.Metrics, r.locate(path))
	}
	if !r.Dump { // there, KEDA's status says what is wrong
		r.validateScaledObject(in)
	}
	r.trim(&r.raw)
	if scaler, kept := r.trimmed.(*snapshot.ScaledObject); kept {
		scaler.File = r.Autoscaler
	}
}

func (r *objectReader) validateScaledObject(in *scaledObject) {
	const defaultMax = 100
	spec := &in.Spec
	r.validateSegment("spec.scaleTargetRef.name", spec.Target.Name)
	r.validateBounds("spec.minReplicaCount", "spec.maxReplicaCount", spec.Min, ptr.Deref(spec.Max, defaultMax))
	r.require(spec.Idle == nil || *spec.Idle < spec.Min, "spec.idleReplicaCount", "has to be below minReplicaCount")
	if behavior := spec.Advanced.HPA.Behavior; behavior != nil {
		fillBehavior(behavior)
		r.validateBehavior("spec.advanced.horizontalPodAutoscalerConfig.behavior", behavior)
	}
	r.validateModifiers(spec.Advanced.Modifiers)
	if !r.require(len(spec.Triggers) > 0, "spec.triggers", "is required") {
		return
	}
	r.validateTriggers(spec.Triggers)

	hasExternal := slices.ContainsFunc(spec.Triggers, trigger.isExternal)
	webhookReadsTarget := r.Target.Kind == "deployment" || r.Target.Kind == "statefulset"
	r.require(hasExternal || spec.Min != 0 || !webhookReadsTarget, "spec.minReplicaCount",
		"has to be set to at least 1, since cpu and memory triggers cannot start a workload that has no pods")
	if fallback := spec.Fallback; fallback != nil {
		r.require(hasExternal, "spec.fallback", "needs a trigger other than cpu and memory; remove the fallback")
		r.require(fallback.FailureThreshold >= 0, "spec.fallback.failureThreshold", "cannot be negative")
		r.require(fallback.Replicas >= 0, "spec.fallback.replicas", "cannot be negative")
	}
}

func (r *objectReader) validateTriggers(triggers []trigger) {
	named := map[string]bool{}
	for i, t := range triggers {
		path := fmt.Sprintf("spec.triggers[%d]", i)
		r.require(t.Name == "" || !named[t.Name], path+".name", "another trigger is named %s", document.Quote(t.Name))
		named[t.Name] = true
		canCache := t.isExternal() && t.Type != "cron"
		r.require(!t.Cached || canCache, path+".useCachedMetrics", "is not allowed for a %s trigger", t.Type)
		switch {
		case t.Type == "":
		case t.isExternal():
			r.validateExternalType(path+".metricType", t.MetricType)
		default:
			r.validateResourceTrigger(path, t)
		}
	}
}

func (r *objectReader) validateExternalType(path, metricType string) {
	const rule = "Utilization is only for cpu and memory triggers; use AverageValue or Value"
	if metricType != "" && r.require(metricType != "Utilization", path, rule) {
		requireOneOf(r, path, metricType, "AverageValue", "Value")
	}
}

func (r *objectReader) validateResourceTrigger(path string, t trigger) {
	const removed = "KEDA 2.18 and later refuse this field; write metricType beside the trigger's type in its place"
	if !r.require(t.Metadata["type"] == "", path+".metadata.type", removed) ||
		!r.require(t.MetricType != "", path+".metricType", "is required; write Utilization or AverageValue") ||
		!requireOneOf(r, path+".metricType", t.MetricType, "Utilization", "AverageValue") {
		return
	}
	value := t.Metadata["value"]
	var faults []string
	if t.MetricType == "Utilization" {
		if percent, err := strconv.ParseInt(value, 10, 32); err != nil || percent <= 0 {
			faults = append(faults, `write a whole number above 0 with no % sign, such as "60"`)
		}
	} else if _, err := unmarshal(value, new(resource.Quantity)); err != nil {
		faults = append(faults, "write a quantity, such as 500m or 512Mi")
	}
	r.requireValid(path+".metadata.value", value, faults...)
}

func (r *objectReader) validateModifiers(modifiers scalingModifiers) {
	const path = "spec.advanced.scalingModifiers"
	if modifiers == (scalingModifiers{}) {
		return
	}
	r.requireValid(path+".formula", modifiers.Formula)
	var faults []string
	if target, err := strconv.ParseFloat(modifiers.Target, 64); err != nil || target <= 0 {
		faults = append(faults, "write a number above 0")
	}
	r.requireValid(path+".target", modifiers.Target, faults...)
	r.validateExternalType(path+".metricType", modifiers.MetricType)
}
