package informers

import (
	"bytes"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"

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
