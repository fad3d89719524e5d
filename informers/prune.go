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

// pruner shortens a message in place, or returns nil to drop it.
// What it cannot parse it leaves for the decoder to refuse.
type pruner interface{ prune(message []byte) []byte }

// These two go by field number, which never changes.
type (
	// only drops the fields that it does not list.
	only map[protowire.Number]pruner
	// inside keeps them.
	inside map[protowire.Number]pruner
)

var (
	whole = pruneFunc(func(message []byte) []byte { return message })
	none  = pruneFunc(func([]byte) []byte { return nil })
)

type pruneFunc func(message []byte) []byte

func (f pruneFunc) prune(message []byte) []byte { return f(message) }

// mapEntry keeps one entry of a map.
type mapEntry string

func (key mapEntry) prune(entry []byte) []byte {
	if string(contentOf(entry)) != string(key) {
		return nil
	}
	return entry
}

func (o only) prune(message []byte) []byte   { return pruneFields(message, o, false) }
func (i inside) prune(message []byte) []byte { return pruneFields(message, i, true) }

func pruneFields(message []byte, listed map[protowire.Number]pruner, keepsOthers bool) []byte {
	kept := message[:0]
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return append(kept, message...)
		}
		field, inner := message[:length], listed[number]
		message = message[length:]
		switch {
		case inner != nil && kind == protowire.BytesType:
			if content := inner.prune(contentOf(field)); content != nil {
				kept = protowire.AppendBytes(protowire.AppendTag(kept, number, kind), content)
			}
		case inner != nil || keepsOthers:
			kept = append(kept, field...)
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
	object := keptOfKind[kind]
	if object == nil {
		return message
	}
	if isList {
		object = inside{2: object} // items
	}
	pruned := inside{2: object}.prune(unknown) // raw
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
			stream.Serializer = pruningSerializer{stream.Serializer, keptOfWatchEvent}
			infos[i].Serializer, infos[i].StreamSerializer = pruningSerializer{info.Serializer, envelope{}}, &stream
		}
	}
	return infos
}
