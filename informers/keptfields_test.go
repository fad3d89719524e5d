package informers

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/randfill"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/testbed"
)

const objectsFile = "testdata/objects.yaml"

// realObjects returns objects as an API server stored them. Between them, they give each kept field a say.
func realObjects(t *testing.T) (objects []runtime.Object) {
	text, err := os.ReadFile(objectsFile)
	testbed.Check(t, err)
	for document := range strings.SplitSeq(string(text), "\n---\n") {
		object, _, err := scheme.Codecs.UniversalDeserializer().Decode([]byte(document), nil, nil)
		testbed.Check(t, err)
		objects = append(objects, object)
	}
	return objects
}

func kindOf(object runtime.Object) string { return object.GetObjectKind().GroupVersionKind().Kind }

// lostByPruning returns what checks would see differently of an object, or "".
func lostByPruning(t *testing.T, codecs pruningCodecs, object runtime.Object) string {
	wire := encode(t, object)
	whole, wholeErr := decodeWith(scheme.Codecs.WithoutConversion(), wire)
	pruned, prunedErr := decodeWith(codecs, wire)
	testbed.Check(t, errors.Join(wholeErr, prunedErr))
	want, wantErr := snapshot.Trim(whole)
	got, gotErr := snapshot.Trim(pruned)
	testbed.Check(t, errors.Join(wantErr, gotErr))
	if reflect.DeepEqual(want, got) {
		return ""
	}
	name, _ := meta.NewAccessor().Name(object)
	withUnexported := cmp.Exporter(func(reflect.Type) bool { return true })
	return fmt.Sprintf("%s %s (-whole +pruned):\n%s", kindOf(object), name, cmp.Diff(want, got, withUnexported))
}

// Each object is tried as it is, and then with random values in the cut fields that it does not have.
func TestPruningLosesNothingThatChecksRead(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 2).Funcs(
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(1000), resource.DecimalSI)
		},
		func(n *corev1.ResourceName, c randfill.Continue) {
			*n = []corev1.ResourceName{"cpu", "memory"}[c.Intn(2)]
		},
	)
	codecs := newPruningCodecs()
	for _, object := range realObjects(t) {
		variants := []runtime.Object{object}
		for range 10 {
			filled := object.DeepCopyObject()
			fillCutFields(reflect.ValueOf(filled), keptOfKind[kindOf(object)], filler)
			variants = append(variants, filled)
		}
		for _, variant := range variants {
			if lost := lostByPruning(t, codecs, variant); lost != "" {
				t.Errorf("Package snapshot reads a field that is cut from a live cluster's objects. "+
					"Keep it in keptfields.go, under the number in its protobuf tag.\n%s", lost)
				break
			}
		}
	}
}

// This shows that the test above can fail, and that nothing is decoded in vain.
func TestEachKeptFieldIsMissedWhenRemoved(t *testing.T) {
	codecs, objects := newPruningCodecs(), realObjects(t)
	losesAnything := func(object runtime.Object) bool { return lostByPruning(t, codecs, object) != "" }
	tried := map[string]bool{}
	for _, kind := range slices.Sorted(maps.Keys(keptOfKind)) {
		i := slices.IndexFunc(objects, func(object runtime.Object) bool { return kindOf(object) == kind })
		if i < 0 {
			t.Fatalf("Add a %s to %s, from kubectl get -o yaml --show-managed-fields.", kind, objectsFile)
		}
		for _, field := range keptFields(t, kind, reflect.TypeOf(objects[i]), keptOfKind[kind]) {
			// A list that serves in several places, as that of a container does, needs a reader in only one.
			id := fmt.Sprintf("%p %d", field.list, field.number)
			if tried[id] {
				continue
			}
			tried[id] = true
			kept := field.list[field.number]
			delete(field.list, field.number)
			isMissed := slices.ContainsFunc(objects, losesAnything)
			field.list[field.number] = kept
			if !isMissed {
				t.Errorf("Nothing changes when %s is cut. If package snapshot reads it, give an object in %s "+
					"a value there that makes a difference. If not, take it out of keptfields.go.", field.path, objectsFile)
			}
		}
	}
}

// keptField is one entry of a list of kept fields.
type keptField struct {
	path   string
	list   only
	number protowire.Number
}

func keptFields(t *testing.T, path string, message reflect.Type, p pruner) (kept []keptField) {
	for message.Kind() == reflect.Pointer || message.Kind() == reflect.Slice {
		message = message.Elem()
	}
	listed, keepsOthers := listOf(p)
	for _, number := range slices.Sorted(maps.Keys(listed)) {
		field, found := fieldsOf(message)[number]
		if !found {
			t.Fatalf("keptfields.go lists field %d of %s, which has none.", number, path)
		}
		fieldPath := path + "." + field.Name
		if !keepsOthers {
			kept = append(kept, keptField{fieldPath, listed, number})
		}
		kept = append(kept, keptFields(t, fieldPath, field.Type, listed[number])...)
	}
	return kept
}

func fillCutFields(message reflect.Value, p pruner, filler *randfill.Filler) {
	listed, keepsOthers := listOf(p)
	switch {
	case listed == nil:
	case message.Kind() == reflect.Pointer && !message.IsNil():
		fillCutFields(message.Elem(), p, filler)
	case message.Kind() == reflect.Slice:
		for _, element := range message.Seq2() {
			fillCutFields(element, p, filler)
		}
	case message.Kind() == reflect.Struct:
		fields := fieldsOf(message.Type())
		for _, number := range slices.Sorted(maps.Keys(fields)) {
			field, inner := message.FieldByIndex(fields[number].Index), listed[number]
			isCut := inner == nil && !keepsOthers || inner != nil && inner.prune([]byte{}) == nil
			if isCut && field.IsZero() {
				filler.Fill(field.Addr().Interface())
			}
			fillCutFields(field, inner, filler)
		}
	}
}

// listOf returns nil for a pruner that does not go by field.
func listOf(p pruner) (listed map[protowire.Number]pruner, keepsOthers bool) {
	switch p := p.(type) {
	case only:
		return p, false
	case inside:
		return p, true
	}
	return nil, false
}

// fieldsOf returns a struct's fields by their protobuf numbers.
func fieldsOf(message reflect.Type) map[protowire.Number]reflect.StructField {
	fields := map[protowire.Number]reflect.StructField{}
	for field := range message.Fields() {
		if tag := strings.Split(field.Tag.Get("protobuf"), ","); len(tag) > 1 {
			number, _ := strconv.Atoi(tag[1])
			fields[protowire.Number(number)] = field
		}
	}
	return fields
}
