package subject

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"hpa-doctor/internal/snapshot"
)

// Objects holds what tune needs of objects and the exporter does not keep.
type Objects struct {
	autoscalers map[snapshot.Key]*autoscaler
	templates   map[workloadKey]*template
	budgets     map[string][]*policyv1.PodDisruptionBudget
	// zones is how many the nodes are in, or 0 if that is not known.
	zones int32
	// unread names what bears on the lowest minimum, and could not be read.
	unread []string
}

type workloadKey struct{ namespace, kind, name string }

type autoscaler struct {
	hpa *snapshot.HPA
	// metrics is nil for the HPA that a ScaledObject stands for.
	metrics []autoscalingv2.MetricSpec
}

// template is a workload's pod template.
type template struct {
	labels     labels.Set
	containers []snapshot.Container
	// spreadsOverZones holds the rule's minDomains, or 1. It is 0 without such a rule.
	spreadsOverZones int32
}

const (
	hpaKind    = "HorizontalPodAutoscaler"
	scalerKind = "ScaledObject"
	budgetKind = "PodDisruptionBudget"
)

// Keeps reports whether NewObjects has a use for objects of a kind.
func Keeps(kind string) bool {
	workloads := []string{
		"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Rollout", "DeploymentConfig",
	}
	return kind == hpaKind || kind == scalerKind || kind == budgetKind || slices.Contains(workloads, kind)
}

// NewObjects holds some objects. An HPA has to be in autoscaling/v2.
func NewObjects(objects ...*unstructured.Unstructured) (*Objects, error) {
	o := &Objects{
		autoscalers: map[snapshot.Key]*autoscaler{},
		templates:   map[workloadKey]*template{},
		budgets:     map[string][]*policyv1.PodDisruptionBudget{},
	}
	for _, object := range objects {
		if err := o.add(object); err != nil {
			return nil, fmt.Errorf("%s %s/%s: %w", object.GetKind(), object.GetNamespace(), object.GetName(), err)
		}
	}
	return o, nil
}

var errTwice = errors.New("it is defined twice, in different ways; give the files of one environment")

func (o *Objects) add(in *unstructured.Unstructured) error {
	switch in.GetKind() {
	case hpaKind:
		hpa, err := convert[autoscalingv2.HorizontalPodAutoscaler](in.Object)
		if err != nil {
			return err
		}
		return o.addAutoscaler(&autoscaler{snapshot.TrimHPA(hpa), hpa.Spec.Metrics})
	case scalerKind:
		trimmed, err := snapshot.Trim(in)
		if scaler, isKEDA := trimmed.(*snapshot.ScaledObject); isKEDA {
			return o.addAutoscaler(&autoscaler{hpa: scaler.HPA()})
		}
		return err
	case budgetKind:
		budget, err := convert[policyv1.PodDisruptionBudget](in.Object)
		if err == nil {
			o.budgets[budget.Namespace] = append(o.budgets[budget.Namespace], budget)
		}
		return err
	}
	return o.addTemplate(in)
}

func convert[T any](fields map[string]any) (*T, error) {
	out := new(T)
	return out, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, out)
}

// addAutoscaler prefers a ScaledObject's HPA to the ScaledObject, since only that has the metrics' whole names.
func (o *Objects) addAutoscaler(a *autoscaler) error {
	switch known := o.autoscalers[a.hpa.Key]; {
	case known == nil, known.hpa.Missing && !a.hpa.Missing:
		o.autoscalers[a.hpa.Key] = a
	case known.hpa.Missing == a.hpa.Missing && !sameSettings(known.hpa, a.hpa):
		return errTwice
	}
	return nil
}

func sameSettings(a, b *snapshot.HPA) bool {
	return a.Min == b.Min && a.Max == b.Max && slices.Equal(a.Metrics, b.Metrics) &&
		reflect.DeepEqual(a.Behavior, b.Behavior)
}

func (o *Objects) addTemplate(in *unstructured.Unstructured) error {
	fields, _, _ := unstructured.NestedFieldNoCopy(in.Object, "spec", "template")
	object, _ := fields.(map[string]any)
	pod, err := convert[corev1.PodTemplateSpec](object)
	if err != nil || len(pod.Spec.Containers) == 0 {
		return nil //nolint:nilerr // a custom kind may mean something else by a template
	}
	var workload snapshot.Workload
	workload.SetTemplate(&pod.Spec)
	t := &template{labels: pod.Labels, containers: workload.Template}
	for _, rule := range pod.Spec.TopologySpreadConstraints {
		if rule.TopologyKey == corev1.LabelTopologyZone || rule.TopologyKey == corev1.LabelFailureDomainBetaZone {
			t.spreadsOverZones = 1
			if rule.MinDomains != nil {
				t.spreadsOverZones = *rule.MinDomains
			}
		}
	}
	key := workloadKey{in.GetNamespace(), in.GetKind(), in.GetName()}
	if known := o.templates[key]; known != nil && !slices.Equal(known.containers, t.containers) {
		return errTwice
	}
	o.templates[key] = t
	return nil
}

func (o *Objects) templateOf(namespace string, workload snapshot.Ref) *template {
	return o.templates[workloadKey{namespace, workload.Kind, workload.Name}]
}
