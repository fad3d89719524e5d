package snapshot

import (
	"slices"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTheControllerIsNotItsOwnRivalUnderAnyName(t *testing.T) {
	for _, controller := range []string{"kube-controller-manager", "vpa-recommender"} {
		in := &autoscalingv2.HorizontalPodAutoscaler{}
		in.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: controller, Subresource: "status"}}
		replicas := metav1.NewFieldsV1(`{"f:spec":{"f:replicas":{}}}`)
		target := TrimMetadata("apps", "Deployment", &metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{
			{Manager: controller, Subresource: "scale", FieldsV1: replicas},
			{Manager: "argocd-controller", FieldsV1: replicas},
		}})
		if got := TrimHPA(in).Rivals(target); !slices.Equal(got, []string{"argocd-controller"}) {
			t.Errorf("under %s the rivals are %v", controller, got)
		}
	}
}
