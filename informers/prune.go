package informers

import (
	"bytes"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Decoding is most of the cost of a start, and most of a pod is never read. So
// those fields are cut out of the protobuf before the generated code sees it.

// pruner shortens a message in place. What it cannot parse it leaves for the decoder to refuse.
type pruner interface{ prune(message []byte) []byte }

// cuts says, by field number, what to do within a message: a nil entry drops
// the field, and another looks inside it. Field numbers never change.
type cuts map[protowire.Number]pruner

var (
	containerCuts = cuts{
		2:  nil,          // image
		3:  nil,          // command
		4:  nil,          // args
		6:  nil,          // ports
		7:  nil,          // env
		9:  nil,          // volumeMounts
		10: nil,          // livenessProbe
		11: cuts{1: nil}, // readinessProbe's handler
		12: nil,          // lifecycle
		13: nil,          // terminationMessagePath
		15: nil,          // securityContext
		19: nil,          // envFrom
	}
	containerStatusCuts = cuts{
		6:  nil, // image
		7:  nil, // imageID
		8:  nil, // containerID
		10: nil, // allocatedResources
		11: nil, // resources
		12: nil, // volumeMounts
	}
	// The annotations stay: one marks the end of a streamed list.
	podCuts = cuts{
		1: cuts{17: nil}, // metadata.managedFields
		2: cuts{ // spec
			1:  nil,           // volumes
			2:  containerCuts, // containers
			18: nil,           // affinity
			20: containerCuts, // initContainers
			22: nil,           // tolerations
		},
		3: cuts{ // status
			8:  containerStatusCuts, // containerStatuses
			10: containerStatusCuts, // initContainerStatuses
		},
	}
	// A template keeps its volumes and affinity, which tell whether its replicas can share a claim.
	templateSpecCuts = cuts{
		2:  containerCuts, // containers
		20: containerCuts, // initContainers
		22: nil,           // tolerations
	}
	workloadCuts = cuts{2: cuts{3: cuts{2: templateSpecCuts}}} // spec.template.spec

	kindCuts = map[string]cuts{
		"Pod":                     podCuts,
		"Deployment":              workloadCuts,
		"ReplicaSet":              workloadCuts,
		"StatefulSet":             workloadCuts,
		"HorizontalPodAutoscaler": {1: cuts{17: cuts{7: nil}}}, // metadata.managedFields.fieldsV1
	}
	watchEventCuts = cuts{2: cuts{1: envelope{}}} // object.raw
)

func (c cuts) prune(message []byte) []byte {
	kept := message[:0]
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return append(kept, message...)
		}
		field := message[:length]
		message = message[length:]
		inside, listed := c[number]
		switch {
		case !listed || kind != protowire.BytesType:
			kept = append(kept, field...)
		case inside != nil:
			kept = protowire.AppendBytes(protowire.AppendTag(kept, number, kind), inside.prune(contentOf(field)))
		}
	}
	return kept
}

// contentOf returns the bytes inside a message's first field.
func contentOf(message []byte) []byte {
	_, _, tagLength := protowire.ConsumeTag(message)
	content, _ := protowire.ConsumeBytes(message[max(0, tagLength):])
	return content
}

// envelope prunes a whole object or list as Kubernetes sends it: a prefix, and a runtime.Unknown that names the kind.
type envelope struct{}

const envelopePrefix = "k8s\x00"

func (envelope) prune(message []byte) []byte {
	unknown, ok := bytes.CutPrefix(message, []byte(envelopePrefix))
	var typeMeta runtime.TypeMeta
	if !ok || typeMeta.Unmarshal(contentOf(unknown)) != nil {
		return message
	}
	kind, isList := strings.CutSuffix(typeMeta.Kind, "List")
	object := kindCuts[kind]
	if isList {
		object = cuts{2: object} // items
	}
	pruned := cuts{2: object}.prune(unknown) // raw
	return message[:len(envelopePrefix)+len(pruned)]
}

// pruningSerializer prunes whatever it is about to decode.
type pruningSerializer struct {
	runtime.Serializer
	pruner
}

func (s pruningSerializer) Decode(
	data []byte, defaults *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	return s.Serializer.Decode(s.prune(data), defaults, into)
}

// pruningCodecs decodes the built-in kinds that are watched.
type pruningCodecs struct{ runtime.NegotiatedSerializer }

func newPruningCodecs() pruningCodecs {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, autoscalingv2.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return pruningCodecs{serializer.NewCodecFactory(scheme).WithoutConversion()}
}

// SupportedMediaTypes also prunes each event of a watch, since its object is copied twice on the way to the decoder.
func (c pruningCodecs) SupportedMediaTypes() []runtime.SerializerInfo {
	infos := slices.Clone(c.NegotiatedSerializer.SupportedMediaTypes())
	for i, info := range infos {
		if info.MediaType == runtime.ContentTypeProtobuf {
			stream := *info.StreamSerializer
			stream.Serializer = pruningSerializer{stream.Serializer, watchEventCuts}
			infos[i].Serializer, infos[i].StreamSerializer = pruningSerializer{info.Serializer, envelope{}}, &stream
		}
	}
	return infos
}
