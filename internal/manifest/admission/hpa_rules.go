package admission

import (
	"fmt"
	"slices"
	"strings"

	v2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"hpa-doctor/internal/manifest/document"
)

// These are the API server's rules for an HPA, which no library exports. An
// end-to-end test holds them against a real server.

func (r *objectReader) validateHPA(in *writtenHPA) {
	spec := &in.Spec
	minimum := ptr.Deref(spec.MinReplicas, 1)
	if r.require(r.get("spec", "maxReplicas") != nil, "spec.maxReplicas", "is required") {
		r.validateBounds("spec.minReplicas", "spec.maxReplicas", minimum, spec.MaxReplicas)
	}
	wakes := func(m v2.MetricSpec) bool { return m.Object != nil || m.External != nil }
	canWake := slices.ContainsFunc(spec.Metrics, wakes)
	r.require(minimum != 0 || canWake, "spec.minReplicas", "0 needs an Object or External metric")
	r.validateReference("spec.scaleTargetRef", spec.ScaleTargetRef)
	for i := range spec.Metrics {
		r.validateMetric(in.metricPaths[i], &spec.Metrics[i])
	}
	if behavior := spec.Behavior; behavior != nil {
		r.validateBehavior(in.behaviorPath, behavior)
	}
	// This does not reject the HPA: older clusters take it, and the checks say what the reference should be.
	ref := spec.ScaleTargetRef
	if !r.Rejected && !r.Dump && strings.Count(ref.APIVersion, "/") != 1 && ref.Kind != "ReplicationController" {
		const path = "spec.scaleTargetRef.apiVersion"
		const rule = "%s: has to be GROUP/VERSION, such as apps/v1; from Kubernetes 1.34 the API server rejects %s"
		r.Errors = append(r.Errors, r.remark(path, rule, path, document.Quote(ref.APIVersion)))
	}
}

func (r *objectReader) validateBounds(minPath, maxPath string, minimum, maximum int32) {
	r.require(minimum >= 0, minPath, "cannot be negative")
	if r.require(maximum >= 1, maxPath, "has to be at least 1, not %d", maximum) {
		r.require(minimum <= maximum, minPath, "%d is above %s, which is %d", minimum, maxPath[len("spec."):], maximum)
	}
}

func (r *objectReader) validateReference(path string, ref v2.CrossVersionObjectReference) {
	if r.require(ref != v2.CrossVersionObjectReference{}, path, "is required") {
		r.validateSegment(path+".kind", ref.Kind)
		r.validateSegment(path+".name", ref.Name)
		r.require(placeholder(ref.APIVersion) == "", path+".apiVersion", "%s", placeholder(ref.APIVersion))
	}
}

// validateSegment checks a name that ends up in a URL.
func (r *objectReader) validateSegment(path, name string) {
	if cause := placeholder(name); r.require(cause == "" || r.Dump, path, "%s", cause) {
		r.requireValid(path, name, content.IsPathSegmentName(name)...)
	}
}

func (r *objectReader) validateMetric(path string, m *v2.MetricSpec) {
	types := []string{"Resource", "ContainerResource", "Pods", "Object", "External"}
	present := []bool{m.Resource != nil, m.ContainerResource != nil, m.Pods != nil, m.Object != nil, m.External != nil}
	if !requireOneOf(r, path+".type", m.Type, types...) {
		return
	}
	for i, name := range types {
		source, wanted := path+"."+strings.ToLower(name[:1])+name[1:], name == string(m.Type)
		r.require(present[i] || !wanted, source, "is required for type %s", m.Type)
		r.require(wanted || !present[i], source, "is not allowed for type %s", m.Type)
	}
	switch {
	case r.Rejected:
	case m.Resource != nil:
		r.validateResourceMetric(path+".resource", string(m.Resource.Name), m.Resource.Target)
	case m.ContainerResource != nil:
		path, source := path+".containerResource", m.ContainerResource
		r.validateResourceMetric(path, string(source.Name), source.Target)
		r.validateResourceName(path+".name", source.Name)
		r.requireValid(path+".container", source.Container, validation.IsDNS1123Label(source.Container)...)
	case m.Pods != nil:
		r.validateSegment(path+".pods.metric.name", m.Pods.Metric.Name)
		r.validateTarget(path+".pods", m.Pods.Target, m.Pods.Target.AverageValue != nil, "averageValue")
	case m.Object != nil:
		target := m.Object.Target
		complete := target.Value != nil || target.AverageValue != nil
		r.validateReference(path+".object.describedObject", m.Object.DescribedObject)
		r.validateSegment(path+".object.metric.name", m.Object.Metric.Name)
		r.validateTarget(path+".object", target, complete, "value or averageValue")
	default:
		target := m.External.Target
		complete := (target.Value != nil) != (target.AverageValue != nil)
		r.validateSegment(path+".external.metric.name", m.External.Metric.Name)
		r.validateTarget(path+".external", target, complete, "exactly one of value and averageValue")
	}
}

func (r *objectReader) validateResourceMetric(path, name string, target v2.MetricTarget) {
	complete := (target.AverageUtilization != nil) != (target.AverageValue != nil)
	r.requireValid(path+".name", name)
	r.validateTarget(path, target, complete, "exactly one of averageUtilization and averageValue")
}

func (r *objectReader) validateTarget(source string, target v2.MetricTarget, complete bool, needs string) {
	path := source + ".target"
	requireOneOf(r, path+".type", target.Type, "Utilization", "AverageValue", "Value")
	r.require(complete, path, "needs %s", needs)
	r.require(ptr.Deref(target.AverageUtilization, 1) > 0, path+".averageUtilization", "has to be above 0")
	r.require(target.Value == nil || target.Value.Sign() > 0, path+".value", "has to be above 0")
	r.require(target.AverageValue == nil || target.AverageValue.Sign() > 0, path+".averageValue", "has to be above 0")
}

func (r *objectReader) validateBehavior(path string, behavior *v2.HorizontalPodAutoscalerBehavior) {
	r.validateRules(path+".scaleUp", behavior.ScaleUp)
	r.validateRules(path+".scaleDown", behavior.ScaleDown)
}

func (r *objectReader) validateRules(path string, rules *v2.HPAScalingRules) {
	within := func(path string, value, low, high int32) {
		r.require(low <= value && value <= high, path, "has to be from %d to %d, not %d", low, high, value)
	}
	within(path+".stabilizationWindowSeconds", ptr.Deref(rules.StabilizationWindowSeconds, 0), 0, 3600)
	requireOneOf(r, path+".selectPolicy", *rules.SelectPolicy, "Max", "Min", "Disabled")
	r.require(len(rules.Policies) > 0, path+".policies", "needs at least one policy; leave it out for the default")
	r.require(rules.Tolerance == nil || rules.Tolerance.Sign() >= 0, path+".tolerance", "cannot be negative")
	for i, policy := range rules.Policies {
		at := fmt.Sprintf("%s.policies[%d]", path, i)
		requireOneOf(r, at+".type", policy.Type, "Pods", "Percent")
		within(at+".periodSeconds", policy.PeriodSeconds, 1, 1800)
		r.require(policy.Value > 0, at+".value", "has to be above 0")
	}
}
