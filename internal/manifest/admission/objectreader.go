package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// objectReader fills in one object.
type objectReader struct {
	*Object
	in         Origin
	path       string
	raw        unstructured.Unstructured
	oldVersion bool // its apiVersion is gone, and had other fields and defaults
}

func (in Origin) readObject(fields map[string]any, path, apiVersion, kind string) *Object {
	r := &objectReader{Object: &Object{Source: in.Source}, in: in, path: path}
	fields["apiVersion"], fields["kind"] = apiVersion, kind
	r.raw.Object = fields
	meta := document.Get[map[string]any](fields, "metadata")
	// Generators leave a null creationTimestamp and a status of zeros in a manifest.
	r.Dump = hasContent([]any{meta["uid"], meta["resourceVersion"], meta["creationTimestamp"], fields["status"]})
	if !r.Dump {
		r.substitute()
	}
	r.identify()
	if read := r.chooseReader(); read != nil {
		read(r)
		r.seeTimes(meta, fields["status"], fields["timestamp"])
		r.judgeRepeats()
	}
	if r.Kept == nil && in.keeps(r.Ref.Kind) {
		r.Kept = &r.raw
	}
	return r.Object
}

// identify fills in the namespace and the name as the API server would.
func (r *objectReader) identify() {
	if namespace := r.get("metadata", "namespace"); namespace == nil || namespace == "" {
		r.raw.SetNamespace(r.in.Namespace)
		r.NamespaceAssumed = true
	}
	if prefix := r.raw.GetGenerateName(); prefix != "" && r.raw.GetName() == "" {
		r.raw.SetName(prefix + strconv.Itoa(r.locate("apiVersion").Line))
	}
	kind := r.raw.GetKind()
	r.Key = keyOf(cmp.Or(r.raw.GetNamespace(), r.in.Namespace), kind, r.raw.GetName())
	r.Ref = snapshot.Ref{Group: r.raw.GroupVersionKind().Group, Kind: kind, Name: r.Name}
	r.Serves = served(r.Key)
}

// keepFields is for the objects that say how others are delivered or made.
func (r *objectReader) keepFields() { r.Fields, r.Locate = r.raw.Object, r.locate }

func (r *objectReader) get(keys ...string) any { return document.Get[any](r.raw.Object, keys...) }

func (r *objectReader) locate(path string) snapshot.Position { return r.in.locate(r.path + "." + path) }

// hasContent reports whether a value holds more than nulls, zeros and empty values.
func hasContent(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return hasContent(slices.Collect(maps.Values(value)))
	case []any:
		return slices.ContainsFunc(value, hasContent)
	}
	return value != nil && value != "" && value != int64(0)
}

// seeTimes raises newest to the times at which a cluster wrote the object.
func (r *objectReader) seeTimes(values ...any) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			if moment, err := time.Parse(time.RFC3339, value); err == nil {
				r.Newest = max(r.Newest, snapshot.StampAt(moment))
			}
		case []any:
			r.seeTimes(value...)
		case map[string]any:
			r.seeTimes(value["creationTimestamp"], value["managedFields"], value["time"], value["lastScaleTime"],
				value["conditions"], value["lastTransitionTime"], value["lastUpdateTime"])
		}
	}
}

// judgeRepeats is strict with an HPA's own fields. Charts often repeat a label, and apply well enough.
func (r *objectReader) judgeRepeats() {
	for _, key := range r.in.repeats {
		told := document.Remarkf(key.At, "%s is set twice; kubectl takes this one", document.Quote(key.Name))
		switch {
		case r.get("metadata", "labels", key.Name) != nil || r.get("metadata", "annotations", key.Name) != nil:
		case r.Ref.Kind == hpaKind && r.path == "":
			r.Errors, r.Rejected = append(r.Errors, told), true
		case scalingField.MatchString(key.Name):
			r.Notes = append(r.Notes, told)
		}
	}
}

// trim keeps what checks need, which is nothing of some objects.
func (r *objectReader) trim(in runtime.Object) {
	trimmed, err := snapshot.Trim(in)
	if r.require(err == nil, "spec", "%v", err) {
		r.trimmed = trimmed
	}
}

func (r *objectReader) remark(path, format string, args ...any) report.Remark {
	title := strings.TrimSpace(fmt.Sprintf("%.80s %.253s", r.Ref.Kind, r.Name))
	return document.Remarkf(r.locate(path), "%s: %s", title, fmt.Sprintf(format, args...))
}

func (r *objectReader) note(path, format string, args ...any) {
	r.Notes = append(r.Notes, r.remark(path, format, args...))
}

// reject records why the API server would refuse the object.
func (r *objectReader) reject(path, format string, args ...any) {
	if len(r.Errors) <= document.MaxErrors {
		r.Errors, r.Rejected = append(r.Errors, r.remark(path, format, args...)), true
	}
}

// require rejects the object for the value at a path, unless a rule holds.
func (r *objectReader) require(holds bool, path, format string, args ...any) bool {
	if !holds {
		r.reject(path, "%s: %s", path, fmt.Sprintf(format, args...))
	}
	return holds
}

// requireValid rejects a text that is empty, or has faults in the words of one of apimachinery's validators.
func (r *objectReader) requireValid(path, text string, faults ...string) {
	if r.require(text != "", path, "is required") && len(faults) > 0 {
		rule, _, _ := strings.Cut(faults[0], " (e.g. ") // the regular expression that follows helps nobody
		r.require(false, path, "%s", cmp.Or(placeholder(text), document.Quote(text)+" is not valid: "+rule))
	}
}

func (r *objectReader) requireNone(errs field.ErrorList) {
	for _, err := range errs {
		r.requireValid(err.Field, document.Get[string](err.BadValue), cmp.Or(err.Detail, err.Type.String()))
	}
}

func requireOneOf[T ~string](r *objectReader, path string, value T, allowed ...string) bool {
	rule := document.Quote(string(value)) + " is not one of " + strings.Join(allowed, ", ")
	cause := cmp.Or(placeholder(string(value)), rule)
	return r.require(slices.Contains(allowed, string(value)), path, "%s", cause)
}
