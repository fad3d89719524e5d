package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"hpa-doctor/internal/testbed"
)

// What follows asks the real controller and the pods, never hpa-doctor.

// fromCache keeps a hundred polling scenarios off etcd.
var fromCache = metav1.ListOptions{ResourceVersion: "0"}

// Autoscalers returns the scenario's HPAs as they are now. There is at least one.
func (s *Instance) Autoscalers(ctx context.Context) ([]autoscalingv2.HorizontalPodAutoscaler, error) {
	list, err := s.Cluster.Client.Autoscaling.HorizontalPodAutoscalers(s.Name).List(ctx, fromCache)
	if err != nil {
		return nil, err
	}
	if len(list.Items) == 0 {
		return nil, errors.New("no HPA exists")
	}
	return list.Items, nil
}

func (s *Instance) eachAutoscaler(ctx context.Context, fault func(autoscalingv2.HorizontalPodAutoscaler) string) error {
	all, err := s.Autoscalers(ctx)
	for _, autoscaler := range all {
		if text := fault(autoscaler); text != "" {
			return fmt.Errorf("HPA %s: %s", autoscaler.Name, text)
		}
	}
	return err
}

func (s *Instance) synced(ctx context.Context) error {
	return s.eachAutoscaler(ctx, func(autoscaler autoscalingv2.HorizontalPodAutoscaler) string {
		if len(autoscaler.Status.Conditions) == 0 {
			return "the controller has not written its status"
		}
		return ""
	})
}

// Working returns nil when the controller reads each HPA's scale and all its metrics, or rests at zero replicas.
func (s *Instance) Working(ctx context.Context) error {
	return s.eachAutoscaler(ctx, func(autoscaler autoscalingv2.HorizontalPodAutoscaler) string {
		for _, condition := range autoscaler.Status.Conditions {
			if condition.Reason == "ScalingDisabled" {
				return ""
			}
			needed := condition.Type == autoscalingv2.AbleToScale || condition.Type == autoscalingv2.ScalingActive
			if needed && condition.Status != corev1.ConditionTrue {
				return condition.Reason + ": " + condition.Message
			}
		}
		isUnknown := func(m autoscalingv2.MetricStatus) bool { return m.Type == "" }
		known := slices.DeleteFunc(autoscaler.Status.CurrentMetrics, isUnknown)
		if len(known) < len(autoscaler.Spec.Metrics) {
			return fmt.Sprintf("%d of %d metrics have a value", len(known), len(autoscaler.Spec.Metrics))
		}
		return ""
	})
}

// ReadyPods counts the ready pods that the first HPA's target selects.
// It fails unless they are as many as the target asks for.
func (s *Instance) ReadyPods(ctx context.Context) (int, error) {
	all, err := s.Autoscalers(ctx)
	if err != nil {
		return 0, err
	}
	ref := all[0].Spec.ScaleTargetRef
	target := testbed.Ref(ref.APIVersion, ref.Kind, s.Name, ref.Name)
	if strings.HasPrefix(ref.APIVersion, "apps/") {
		target.SetAPIVersion("apps/v1") // the controller reads only the group
	}
	scale, err := s.Cluster.Get(ctx, target, "scale")
	if err != nil {
		return 0, err
	}
	wanted, _, _ := unstructured.NestedInt64(scale.Object, "spec", "replicas")
	text, _, _ := unstructured.NestedString(scale.Object, "status", "selector")
	selector, err := labels.Parse(text)
	if err != nil {
		return 0, err
	}
	ready := 0
	for _, pod := range s.Cluster.Kubelet.Pods(s.Name) {
		if selector.Matches(labels.Set(pod.Labels)) && testbed.StateOf(pod) == testbed.Ready {
			ready++
		}
	}
	if ready != int(wanted) {
		return ready, fmt.Errorf("%s %s asks for %d pods and has %d ready", ref.Kind, ref.Name, wanted, ready)
	}
	return ready, nil
}

// reaches waits until the target has so many ready pods.
func reaches(count int) Step {
	return eventually(func(ctx context.Context, s *Instance) error {
		ready, err := s.ReadyPods(ctx)
		if err == nil && ready != count {
			return fmt.Errorf("%d pods are ready, not %d", ready, count)
		}
		return err
	})
}

// exceeds waits until the target has more ready pods than count.
func exceeds(count int) Step {
	return eventually(func(ctx context.Context, s *Instance) error {
		ready, err := s.ReadyPods(ctx)
		if ready > count {
			return nil
		}
		return errors.Join(fmt.Errorf("%d pods are ready, and the HPA should have added to %d", ready, count), err)
	})
}

// Recovered returns nil when a repair has worked: the controller reads all it needs, and the pods follow it.
func (s *Instance) Recovered(ctx context.Context) error {
	if err := s.Working(ctx); err != nil {
		return err
	}
	ready, err := s.ReadyPods(ctx)
	if err == nil && s.Repair.Settles > 0 && ready != s.Repair.Settles {
		return fmt.Errorf("%d pods are ready, not %d", ready, s.Repair.Settles)
	}
	return err
}
