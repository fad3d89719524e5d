package informers

import (
	"bytes"
	"maps"
	"reflect"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"hpa-doctor/internal/snapshot"
)

type message interface {
	runtime.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

// Every field is filled at random, so this fails as soon as a check comes to read one that is cut.
func TestCutsChangeNothingThatIsKept(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0.1).NumElements(1, 2).Funcs(
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(1000), resource.DecimalSI)
		},
		func(n *corev1.ResourceName, c randfill.Continue) {
			*n = []corev1.ResourceName{"cpu", "memory"}[c.Intn(2)]
		},
		func(p *corev1.ContainerRestartPolicy, _ randfill.Continue) { *p = corev1.ContainerRestartPolicyAlways },
		func(f *metav1.FieldsV1, _ randfill.Continue) { f.SetRawString(`{"f:spec":{"f:replicas":{}}}`) },
		func(s *metav1.LabelSelector, c randfill.Continue) {
			s.MatchLabels = map[string]string{"app": c.String(5)}
		},
	)
	for range 50 {
		for whole, pruned := range map[message]message{
			&corev1.Pod{}:                            &prunedPod{},
			&appsv1.Deployment{}:                     &prunedDeployment{},
			&appsv1.ReplicaSet{}:                     &prunedReplicaSet{},
			&autoscalingv2.HorizontalPodAutoscaler{}: &prunedHPA{},
		} {
			filler.Fill(whole)
			wire, err := whole.Marshal()
			whole = reflect.New(reflect.TypeOf(whole).Elem()).Interface().(message)
			if err != nil || whole.Unmarshal(wire) != nil || pruned.Unmarshal(wire) != nil {
				t.Fatalf("a %T does not survive the wire: %v", whole, err)
			}
			want, _ := snapshot.Trim(whole)
			if got, _ := snapshot.Trim(unwrapped(pruned)); want == nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v\nwant %+v", got, want)
			}
		}
	}
}

func TestTheEndOfAStreamedListSurvives(t *testing.T) {
	wire, _ := (&corev1.Pod{ObjectMeta: endOfList}).Marshal() // metadata is field 1 of every kind
	for _, pruned := range []message{&prunedPod{}, &prunedDeployment{}, &prunedReplicaSet{}, &prunedHPA{}} {
		_, _, length := protowire.ConsumeField(wire)
		err := pruned.Unmarshal(bytes.Clone(wire[:length]))
		m := pruned.(metav1.Object)
		if err != nil || m.GetResourceVersion() != "9" || !maps.Equal(m.GetAnnotations(), endOfList.Annotations) {
			t.Errorf("%T: got %v, %v", pruned, m.GetAnnotations(), err)
		}
	}
}

func TestAnEnvironmentIsNeverDecoded(t *testing.T) {
	env := []corev1.EnvVar{{Name: "TOKEN", Value: "SECRET"}}
	spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Env: env, Args: []string{"SECRET"}}}}
	wire, _ := (&corev1.PodList{Items: []corev1.Pod{{Spec: spec}}}).Marshal()
	var list prunedPodList
	err := list.Unmarshal(bytes.Clone(wire))
	if err != nil || !reflect.DeepEqual(list.Items[0].Spec.Containers, []corev1.Container{{Name: "app"}}) {
		t.Errorf("got %+v, %v", list.Items, err)
	}
	if err := list.Unmarshal(wire[:len(wire)-3]); err == nil {
		t.Error("a message that was cut short is accepted")
	}
}
