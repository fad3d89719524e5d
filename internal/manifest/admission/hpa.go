package admission

import (
	"cmp"
	"fmt"

	v2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// readAutoscaler takes what HPAs and ScaledObjects have in common, and what is known of one that is rejected.
func (r *objectReader) readAutoscaler() {
	ref := r.get("spec", "scaleTargetRef")
	kind := cmp.Or(document.Get[string](ref, "kind"), "Deployment")
	r.Target = keyOf(r.Namespace, kind, document.Get[string](ref, "name"))
	r.At = r.locate("apiVersion")
	r.digest = digestOf(r.get("spec"))
	r.Autoscaler = &snapshot.HPAFile{
		APIVersion: r.raw.GetAPIVersion(), Start: r.At, Target: r.locate("spec.scaleTargetRef"),
		StatusOmitted: r.get("status") == nil, // a server always prints one, so it was cut out
	}
}

func readHPA(r *objectReader) {
	in := &writtenHPA{behaviorPath: "spec.behavior"}
	switch r.raw.GetAPIVersion() {
	case "autoscaling/v1":
		in = fromV1(r)
	case "autoscaling/v2beta1":
		in = fromV2beta1(r)
	default: // v2beta2 became v2 unchanged
		in.HorizontalPodAutoscaler = decode[v2.HorizontalPodAutoscaler](r)
	}
	if r.Rejected {
		return
	}
	r.Fragment = r.get("spec", "scaleTargetRef") == nil
	for i := len(in.metricPaths); i < len(in.Spec.Metrics); i++ {
		in.metricPaths = append(in.metricPaths, fmt.Sprintf("spec.metrics[%d]", i))
	}
	if behavior := in.Spec.Behavior; behavior != nil {
		fillBehavior(behavior)
	}
	r.validateHPA(in)
	if r.Rejected {
		return
	}
	hpa := snapshot.TrimHPA(in.HorizontalPodAutoscaler)
	hpa.File = r.Autoscaler
	r.trimmed = hpa
	if r.in.keeps(hpaKind) {
		in.APIVersion, in.Kind = "autoscaling/v2", hpaKind
		r.Kept = &unstructured.Unstructured{Object: recast[map[string]any](in.HorizontalPodAutoscaler)}
	}
	if r.Autoscaler.APIVersion == "autoscaling/v1" && len(hpa.Status.Readings) > 0 {
		hpa.Status.Readings = alignReadings(hpa.Metrics, hpa.Status.Readings)
	}
	r.Newest = max(hpa.Status.Able.Changed, hpa.Status.Active.Changed, hpa.Status.Limited.Changed)
	for _, path := range in.metricPaths {
		r.Autoscaler.Metrics = append(r.Autoscaler.Metrics, r.locate(path))
	}
}

// fillBehavior fills in both directions once any behavior is given, as the API server does.
func fillBehavior(behavior *v2.HorizontalPodAutoscalerBehavior) {
	doubling := v2.HPAScalingPolicy{Type: v2.PercentScalingPolicy, Value: 100, PeriodSeconds: 15}
	fourPods := v2.HPAScalingPolicy{Type: v2.PodsScalingPolicy, Value: 4, PeriodSeconds: 15}
	behavior.ScaleUp = withDefaults(behavior.ScaleUp, new(int32(0)), fourPods, doubling)
	behavior.ScaleDown = withDefaults(behavior.ScaleDown, nil, doubling)
}

func withDefaults(given *v2.HPAScalingRules, window *int32, policies ...v2.HPAScalingPolicy) *v2.HPAScalingRules {
	rules := cmp.Or(given, &v2.HPAScalingRules{})
	rules.StabilizationWindowSeconds = cmp.Or(rules.StabilizationWindowSeconds, window)
	rules.SelectPolicy = cmp.Or(rules.SelectPolicy, new(v2.MaxChangePolicySelect))
	if rules.Policies == nil {
		rules.Policies = policies
	}
	return rules
}

// writtenHPA is an HPA as autoscaling/v2, with the paths at which its own version wrote things.
type writtenHPA struct {
	*v2.HorizontalPodAutoscaler
	metricPaths  []string
	behaviorPath string
}
