package informers

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/randfill"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/testbed"
)

func encode(t *testing.T, object runtime.Object) []byte {
	t.Helper()
	serializer := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	wire, err := runtime.Encode(scheme.Codecs.WithoutConversion().EncoderForVersion(serializer, nil), object)
	testbed.Check(t, err)
	return wire
}

func decodeWith(codecs runtime.NegotiatedSerializer, wire []byte) (runtime.Object, error) {
	info, _ := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	return runtime.Decode(codecs.DecoderToVersion(info.Serializer, nil), bytes.Clone(wire))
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
		func(h *autoscalingv2.HorizontalPodAutoscalerCondition, c randfill.Continue) {
			c.FillNoCustom(h)
			h.Type, h.Status = autoscalingv2.ScalingActive, []corev1.ConditionStatus{"True", "False"}[c.Intn(2)]
		},
		func(f *metav1.FieldsV1, _ randfill.Continue) {
			f.SetRawString(`{"f:metadata":{"f:labels":{"f:template":{}}},` +
				`"f:spec":{"f:replicas":{},"f:template":{"f:spec":{}}}}`)
		},
		func(s *metav1.LabelSelector, c randfill.Continue) {
			s.MatchLabels = map[string]string{"app": c.String(5)}
		},
	)
	codecs := newPruningCodecs()
	for range 50 {
		for _, object := range []runtime.Object{
			&corev1.Pod{}, &appsv1.Deployment{}, &appsv1.ReplicaSet{}, &appsv1.StatefulSet{},
			&autoscalingv2.HorizontalPodAutoscaler{}, &corev1.ResourceQuota{},
		} {
			filler.Fill(object)
			wire := encode(t, object)
			whole, wholeErr := decodeWith(scheme.Codecs.WithoutConversion(), wire)
			pruned, prunedErr := decodeWith(codecs, wire)
			testbed.Check(t, errors.Join(wholeErr, prunedErr))
			want, _ := snapshot.Trim(whole)
			got, _ := snapshot.Trim(pruned)
			if want == nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v\nwant %+v", got, want)
			}
		}
	}
}

func podWithSecrets() corev1.Pod {
	env := []corev1.EnvVar{{Name: "TOKEN", Value: "SECRET"}}
	container := corev1.Container{Name: "app", Env: env, Args: []string{"SECRET"}}
	return corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{container}}}
}

func TestAnEnvironmentIsNeverDecoded(t *testing.T) {
	wire := encode(t, &corev1.PodList{Items: []corev1.Pod{podWithSecrets()}})
	list, err := decodeWith(newPruningCodecs(), wire)
	testbed.Check(t, err)
	got := list.(*corev1.PodList).Items[0].Spec.Containers
	if !reflect.DeepEqual(got, []corev1.Container{{Name: "app"}}) {
		t.Errorf("got %+v", got)
	}
	if _, err := decodeWith(newPruningCodecs(), wire[:len(wire)/2]); err == nil {
		t.Error("a message that was cut short is accepted")
	}
}

func TestAPodKeepsOnlyTheAnnotationThatEndsAList(t *testing.T) {
	annotations := map[string]string{"a": "SECRET", metav1.InitialEventsAnnotationKey: "true", "z": "SECRET"}
	wire := encode(t, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Annotations: annotations}})
	pod, err := decodeWith(newPruningCodecs(), wire)
	testbed.Check(t, err)
	if got := pod.(*corev1.Pod).Annotations; len(got) != 1 || got[metav1.InitialEventsAnnotationKey] != "true" {
		t.Errorf("got %v", got)
	}
}

func TestAWatchEventIsPrunedWhole(t *testing.T) {
	event := metav1.WatchEvent{Type: "ADDED", Object: runtime.RawExtension{Raw: encode(t, new(podWithSecrets()))}}
	frame, err := event.Marshal()
	testbed.Check(t, err)
	frame = keptOfWatchEvent.prune(frame)
	if bytes.Contains(frame, []byte("SECRET")) || !bytes.Contains(frame, []byte("app")) {
		t.Errorf("got %q", frame)
	}
}
