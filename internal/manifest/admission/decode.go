package admission

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"hpa-doctor/internal/manifest/document"
)

// scalingField matches the fields of a workload that can change an answer.
var scalingField = regexp.MustCompile(`(?i)resources|request|limit|replica|selector|containers$`)

// decode returns the object as a Go type, and rejects it if the API server would.
func decode[T any](r *objectReader) *T {
	in := new(T)
	unknown, err := unmarshal(r.raw.Object, in)
	if err != nil {
		path, cause := findBadValue(r.raw.Object, func(part any) bool {
			_, err := unmarshal(part, new(T))
			return err == nil
		})
		r.require(false, strings.TrimPrefix(path, "."), "%s", cause)
	}
	for _, err := range unknown {
		if field, ok := errors.AsType[kjson.FieldError](err); ok && !r.oldVersion {
			r.unknownField(field.FieldPath(), reflect.TypeFor[T]())
		}
	}
	if !r.Rejected && (!r.Dump || r.Name == "") { // people redact a dump's names, and the server took the rest
		meta := &metav1.ObjectMeta{Name: r.Name, Namespace: r.Namespace}
		meta.Labels, meta.Annotations = r.raw.GetLabels(), r.raw.GetAnnotations()
		path := field.NewPath("metadata")
		r.requireNone(apivalidation.ValidateObjectMeta(meta, true, apivalidation.NameIsDNSSubdomain, path))
	}
	return in
}

// hugeNumber matches a JSON string that would take minutes to parse as a quantity.
var hugeNumber = regexp.MustCompile(`"\s*[-+]?([\d.]*[eE][-+]?\d{4,}|[\d.]{200,}\w*)\s*"`)

// unmarshal fills a type as strictly as the API server does.
func unmarshal[T any](value any, into *T) (unknown []error, err error) {
	text, err := json.Marshal(value)
	if err == nil && hugeNumber.Match(text) {
		// It may be a commit's hash. Other text in its place fails only where a quantity is expected.
		_, err = kjson.UnmarshalStrict(hugeNumber.ReplaceAll(text, []byte(`"text"`)), new(T))
	}
	if err != nil {
		return nil, err
	}
	return kjson.UnmarshalStrict(text, into, kjson.DisallowUnknownFields)
}

// recast copies the fields that two types have in common.
func recast[T any](from any) (to T) {
	_, _ = unmarshal(from, &to)
	return to
}

// findBadValue finds a value that fails to decode by trying each part alone: the decoder's error has no exact path.
func findBadValue(value any, fits func(any) bool) (path, cause string) {
	fields, items := document.Get[map[string]any](value), document.Get[[]any](value)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		partFits := func(part any) bool { return fits(map[string]any{key: part}) }
		if !partFits(fields[key]) && fits(map[string]any{}) {
			path, cause = findBadValue(fields[key], partFits)
			return "." + key + path, cause
		}
	}
	for i, item := range items {
		partFits := func(part any) bool { return fits([]any{part}) }
		if !partFits(item) && fits([]any{}) {
			path, cause = findBadValue(item, partFits)
			return fmt.Sprintf("[%d]%s", i, path), cause
		}
	}
	switch text := document.Get[string](value); {
	case placeholder(text) != "":
		return "", placeholder(text)
	case fits("text"):
		return "", "expected a string; put a number in quotes, and a yes, no, on or off too"
	case fits("1Mi"):
		const advice = "write a number with an optional m, k, M, G, Ki, Mi or Gi, such as 500m"
		return "", quoted(value) + " is not a quantity; " + advice
	case fits(1):
		return "", "expected a whole number of at most 32 bits, with no quotes or unit, and not " + quoted(value)
	case fits([]any{}):
		return "", `expected a list; begin each item with "- "`
	}
	return "", "a value of the wrong type"
}

// quoted shows a bad amount. A bad text is never shown, as it may be a password.
func quoted(value any) string {
	switch value := value.(type) {
	case string:
		return document.Quote(value)
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	}
	return fmt.Sprint(value)
}

// unknownField is strict with HPAs alone. A dump may come from a newer server, and other kinds gain fields often.
func (r *objectReader) unknownField(path string, root reflect.Type) {
	parents, name := document.Steps(path), ""
	if last := len(parents) - 1; last >= 0 {
		parents, name = parents[:last], parents[last]
	}
	known := fieldsAt(root, parents)
	meant := Nearest(name, known)
	hint := fmt.Sprintf("in %s the fields here are %s", r.raw.GetAPIVersion(), strings.Join(known, ", "))
	if meant != "" {
		hint = "did you mean " + meant + "?"
	}
	switch {
	case strings.HasPrefix(path, "status."):
	case r.Scales() && (meant != "" || r.Ref.Kind == hpaKind && !r.Dump):
		r.reject(path, "unknown field %s; %s", document.Quote(path), hint)
	case !r.Dump && scalingField.MatchString(cmp.Or(meant, path)):
		r.note(path, "unknown field %s, which kubectl rejects and Helm drops; %.120s", document.Quote(path), hint)
	}
}

// fieldsAt lists the JSON names of the struct that keys lead to.
func fieldsAt(t reflect.Type, keys []string) (names []string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return fieldsAt(t.Elem(), keys)
	case kind == reflect.Slice && len(keys) > 0:
		return fieldsAt(t.Elem(), keys[1:])
	case kind != reflect.Struct:
		return nil
	}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "":
			names = append(names, fieldsAt(field.Type, keys)...)
		case len(keys) == 0:
			names = append(names, name)
		case name == keys[0]:
			return fieldsAt(field.Type, keys[1:])
		}
	}
	return names
}

// Nearest returns the candidate of which a word is a misspelling, or "".
func Nearest(word string, candidates []string) (best string) {
	least := min(2, len(word)/4) + 1
	word = strings.ToLower(word[:min(len(word), 300)])
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}
