package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// proof holds a prediction against the cluster itself, with none of hpa-doctor's checks in between.
type proof func(context.Context, *scenario.Instance) error

func eachStatus(holds func(autoscalingv2.HorizontalPodAutoscaler) bool) proof {
	return func(ctx context.Context, instance *scenario.Instance) error {
		autoscalers, err := instance.Autoscalers(ctx)
		for _, a := range autoscalers {
			if !holds(a) {
				return fmt.Errorf("the controller says %+v", a.Status)
			}
		}
		return err
	}
}

func fails(condition autoscalingv2.HorizontalPodAutoscalerConditionType, why string, anyOf ...string) proof {
	return eachStatus(func(a autoscalingv2.HorizontalPodAutoscaler) bool {
		return slices.ContainsFunc(a.Status.Conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool {
			says := slices.ContainsFunc(anyOf, func(words string) bool { return strings.Contains(c.Message, words) })
			return c.Type == condition && c.Status == corev1.ConditionFalse && c.Reason == why && says
		})
	})
}

func works(ctx context.Context, instance *scenario.Instance) error { return instance.Working(ctx) }

var readsSomeMetricsOnly = eachStatus(func(a autoscalingv2.HorizontalPodAutoscaler) bool {
	read := slices.DeleteFunc(a.Status.CurrentMetrics, func(m autoscalingv2.MetricStatus) bool { return m.Type == "" })
	return len(read) > 0 && len(read) < len(a.Spec.Metrics)
})

// missesByFar means that the target is on another scale than what the pods use.
var missesByFar = eachStatus(func(a autoscalingv2.HorizontalPodAutoscaler) bool {
	if len(a.Status.CurrentMetrics) == 0 || a.Status.CurrentMetrics[0].Resource == nil {
		return false
	}
	used := a.Status.CurrentMetrics[0].Resource.Current.AverageValue.AsApproximateFloat64()
	ratio := used / a.Spec.Metrics[0].Resource.Target.AverageValue.AsApproximateFloat64()
	return ratio > 100 || ratio < 0.01
})

// idlesAtTheLimit runs every pod flat out, and sees the controller read that and add nothing.
func idlesAtTheLimit(ctx context.Context, instance *scenario.Instance) error {
	limits := instance.Cluster.Kubelet.Pods(instance.Name)[0].Spec.Containers[0].Resources.Limits
	instance.Cluster.Metrics.SetUsage(instance.Name, testbed.Usage{CPU: limits.Cpu().MilliValue()})
	return eachStatus(func(a autoscalingv2.HorizontalPodAutoscaler) bool {
		read := a.Status.CurrentMetrics
		if len(read) == 0 || read[0].Resource == nil {
			return false
		}
		atLimit := read[0].Resource.Current.AverageValue.Equal(*limits.Cpu())
		return atLimit && a.Status.DesiredReplicas <= a.Status.CurrentReplicas
	})(ctx, instance)
}

// averagesInStrangers sees the controller work with a selector that matches more pods than the target has.
func averagesInStrangers(ctx context.Context, instance *scenario.Instance) error {
	scale, err := instance.Cluster.Client.Apps.Deployments(instance.Name).GetScale(ctx, "web", metav1.GetOptions{})
	if err != nil {
		return err
	}
	selected := metav1.ListOptions{LabelSelector: scale.Status.Selector}
	pods, err := instance.Cluster.Client.Core.Pods(instance.Name).List(ctx, selected)
	if err != nil {
		return err
	}
	if len(pods.Items) <= int(scale.Status.Replicas) {
		return fmt.Errorf("the controller's selector %s matches only the target's pods", scale.Status.Selector)
	}
	return instance.Working(ctx)
}

// stepsUpInVain sees the controller take the same step again and again.
func stepsUpInVain(ctx context.Context, instance *scenario.Instance) error {
	rescales := metav1.ListOptions{FieldSelector: "reason=SuccessfulRescale"}
	events, err := instance.Cluster.Client.Core.Events(instance.Name).List(ctx, rescales)
	if err == nil && !slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Count >= 3 }) {
		return fmt.Errorf("none of %d rescales has been repeated", len(events.Items))
	}
	return err
}

var proofs = map[string]proof{
	"TargetNotFound/critical":    fails(autoscalingv2.AbleToScale, "FailedGetScale", "not found"),
	"TargetKindUnknown/critical": fails(autoscalingv2.AbleToScale, "FailedGetScale", "no matches for kind"),
	"TargetNotScalable/critical": fails(autoscalingv2.AbleToScale, "FailedGetScale",
		"could not find the requested resource", "not found"),
	"ScaleReplicasUnset/critical":   fails(autoscalingv2.AbleToScale, "FailedGetScale", "spec replicas field"),
	"ScaleSelectorInvalid/critical": fails(autoscalingv2.ScalingActive, "InvalidSelector", "selector"),
	"DuplicateHPA/critical":         fails(autoscalingv2.ScalingActive, "AmbiguousSelector", "HPA"),
	"SelectorOverlap/critical":      fails(autoscalingv2.ScalingActive, "AmbiguousSelector", "HPA"),
	"MissingRequests/critical": fails(autoscalingv2.ScalingActive, "FailedGetResourceMetric",
		"missing request", "no metrics returned matched known pods"),
	"ContainerNotFound/critical": fails(autoscalingv2.ScalingActive, "FailedGetContainerResourceMetric",
		"did not receive metrics for", "not present in metrics", "not found in Pod"),
	"ReplicasOverwritten/critical": stepsUpInVain,
	"MissingRequests/warning":      readsSomeMetricsOnly,
	"SelectorOverlap/warning":      averagesInStrangers,
	"ThresholdUnitSuspect/warning": missesByFar,
	"ThresholdUnreachable/warning": idlesAtTheLimit,
	// No VPA runs here, so all that can be shown is that it does not stop the controller.
	"VPAConflict/warning": works,
}

func (r rig) predictsTheController(t *testing.T) {
	var documents []string
	for _, crd := range scenario.CRDs() {
		text, err := yaml.Marshal(crd.Object)
		testbed.Check(t, err)
		documents = append(documents, string(text))
	}
	// The CRDs decide these three, and are in the input here.
	instances := slices.DeleteFunc(slices.Clone(r.instances), func(s *scenario.Instance) bool {
		return !s.Offline && !slices.Contains([]string{"camel-k", "crd-without-scale", "crd-without-selector"}, s.Name)
	})
	for _, instance := range instances {
		text := instance.Manifests()
		if instance.Name == "crd-without-selector" {
			text = strings.Replace(text, "spec: {}", "spec: {replicas: 2}", 1)
		}
		documents = append(documents, text)
	}
	reports := r.piping(strings.Join(documents, "---\n")).check("-f", "-", "-o", "json").want(t, 1).reports()
	for _, instance := range instances {
		if err := shows(instance.Scenario, reports); err != nil {
			t.Error(err)
			continue
		}
		predicted, _ := find(reports, instance.Name, instance.HPANames()[0])
		needed := []proof{works}
		for i, finding := range alarms(instance.Scenario, predicted) {
			needed = append(needed[:i], proofs[string(finding.Reason)+"/"+string(finding.Severity)])
		}
		for _, prove := range needed {
			if prove == nil {
				t.Fatalf("%s: nothing proves %v", instance.Name, instance.Alarms())
			}
			err := testbed.Poll(t.Context(), waitLimit, func() error { return prove(t.Context(), instance) })
			if err != nil {
				t.Errorf("%s: predicted %v, and %v", instance.Name, instance.Alarms(), err)
			}
		}
	}
	t.Logf("%d scenarios predicted", len(instances))
	r.predictsApply(t)
}

// predictsApply proves the two reasons that are about kubectl apply.
func (r rig) predictsApply(t *testing.T) {
	const pinned = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: api},
  spec: {replicas: 1, selector: {matchLabels: {app: api}}, template: {metadata: {labels: {app: api}},
  spec: {containers: [{name: app, image: app, resources: {limits: {cpu: 100m}}}]}}}}`
	const namespace, printCount = "pinned-by-apply", "-o=jsonpath=replicas={.spec.replicas}"
	testbed.Check(t, r.CreateNamespace(t.Context(), namespace))
	apply := func(text string) outcome {
		return r.piping(text).run(r.kubectl, "-n", namespace, "apply", "-f", "-")
	}
	manifests := strings.Replace(lonelyHPA, "maxReplicas", "minReplicas: 3, maxReplicas", 1) + "---\n" + pinned
	r.piping(manifests).check("-f", "-").want(t, 1, string(reason.ReplicasPinned))
	apply(manifests).want(t, 0)
	testbed.Eventually(t, waitLimit, func() error {
		return r.run(r.kubectl, "-n", namespace, "get", "deploy/api", printCount).is(0, "replicas=3")
	})
	again := r.piping("# again\n" + pinned)
	again.run(r.kubectl, "-n", namespace, "apply", "-f", "-", "--dry-run=server", printCount).want(t, 0, "replicas=1")
	testbed.Check(t, r.Delete(t.Context(), testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", namespace, "api")))

	if r.Minor >= 26 {
		old := strings.Replace(lonelyHPA, "autoscaling/v2", "autoscaling/v2beta2", 1)
		r.piping(old).check("-f", "-").want(t, 1, string(reason.APIVersionRemoved))
		apply(old).want(t, 1, "no matches for kind")
	}
}
