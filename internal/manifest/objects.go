package manifest

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// key is how one object names another. It has no API group: a wrong one still tells what belongs together.
type key struct{ namespace, kind, name string }

func keyOf(namespace, kind, name string) key { return key{namespace, strings.ToLower(kind), name} }

// object is what is kept of one, sound or not.
type object struct {
	key
	ref    snapshot.Ref
	source *source
	at     report.Position
	dump   bool
	newest snapshot.Stamp // the latest moment at which it is known to have changed
	target key            // what an autoscaler scales, or where a Rollout has its template
	serves key            // what a supporting object bears on: a namespace, a kind, a claim or a workload
	claims []key          // that a workload mounts

	// The errors and notes are told only if the object bears on an autoscaler.
	errors, notes []Remark
	// A fragment lacks what any whole object of its kind has, as a patch does.
	rejected, fragment bool

	// trimmed goes into a store as it is. The rest is each for some kinds only.
	trimmed    snapshot.Object
	autoscaler *snapshot.HPAFile
	workload   *workload
	limits     []corev1.LimitRangeItem
	definition *definition
	sample     *metricsv1beta1.PodMetrics
}

func (o *object) scales() bool { return o.autoscaler != nil }

// makesPods leaves out the custom objects that only might.
func (o *object) makesPods() bool { return o.workload != nil && (o.at.Line > 0 || o.target.name != "") }

func (o *object) differsFrom(other *object) bool {
	return o.makesPods() && other.makesPods() && o.workload.digest != other.workload.digest
}

func mayScale(text []byte) bool {
	return contains(text, "scaleTargetRef") || contains(text, hpaKind) || contains(text, "ScaledObject")
}

// origin is a document, or an overlay's build, from which objects are read.
type origin struct {
	source    *source
	namespace string
	locate    func(path string) report.Position
	repeats   []repeatedKey
}

// readDocuments reads a List that is too large, or has a syntax error, item by item.
func (r *reader) readDocuments(s *source, documents []*document) []*object {
	objects := make([][]*object, len(documents))
	inParallel(len(documents), func(i int) {
		d := documents[i]
		objects[i], documents[i] = r.readDocument(s, d), nil
		if d.fault == nil || d.list != nil {
			return
		}
		if list, items := d.splitList(); list != nil {
			for _, item := range items {
				item.list = list
			}
			rest := r.readDocument(s, list) // first, for its kind
			objects[i] = append(r.readDocuments(s, items), rest...)
		}
	})
	return slices.Concat(objects...)
}

// parsing bounds memory on any number of cores: a parser can need a hundred times the size of its text.
var parsing = semaphore.NewWeighted(maxObjectBytes)

func (r *reader) readDocument(s *source, d *document) []*object {
	weight := int64(min(len(d.text), maxObjectBytes))
	_ = parsing.Acquire(context.Background(), weight) // fails only with its context
	defer parsing.Release(weight)
	d.parse()
	in := origin{source: s, namespace: r.Namespace, repeats: d.repeats}
	in.locate = func(path string) report.Position {
		at, _ := d.lines().find(path, d.value)
		return at
	}
	repeats := func(name string) bool {
		return slices.ContainsFunc(d.repeats, func(key repeatedKey) bool { return key.name == name })
	}
	switch {
	case d.fault != nil:
		return in.guessObjects(d.text, *d.fault)
	case repeats("kind") && repeats("metadata"):
		return in.guessObjects(d.text, remark(d.repeats[0].at, "a second object begins here; put a --- line above it"))
	case get[string](d.value, "kind") == "Template" && get[any](d.value, "objects") != nil && mayScale(d.text):
		told := []Remark{remark(d.start, "a Template has to be processed first: oc process --local -o yaml -f FILE")}
		return []*object{{source: s, errors: told, notes: told}}
	case mayScale(d.text) && d.lines().overruns:
		return in.guessObjects(d.text, remark(d.start, "YAML ends this document early; check its indentation"))
	}
	return in.readValue(d.value, "", cmp.Or(d.list, &document{}).value)
}

// readValue reads an object, a List or a bare array. list is the List that holds the value, if any.
func (in origin) readValue(value any, path string, list any) (objects []*object) {
	fields, apiVersion, kind := get[map[string]any](value), get[string](value, "apiVersion"), get[string](value, "kind")
	if kind == "" && fields != nil { // the API server leaves both out of the items of a typed list
		apiVersion = cmp.Or(apiVersion, get[string](list, "apiVersion"))
		kind = strings.TrimSuffix(get[string](list, "kind"), "List")
	}
	for i, item := range get[[]any](value) {
		objects = append(objects, in.readValue(item, fmt.Sprintf("%s[%d]", path, i), list)...)
	}
	_, hasItems := fields["items"].([]any)
	hasNoBody := fields["items"] == nil && fields["spec"] == nil
	envelope := &object{source: in.source}
	switch isList := strings.HasSuffix(kind, "List") && (hasItems || hasNoBody); {
	case isList || kind == "List" || kind == "" && apiVersion != "" && hasItems:
		if !isList { // kubectl prints the kind after the items
			fault := []Remark{remark(in.locate(path), "a List needs a kind and a list of items; is it cut off?")}
			envelope.errors, envelope.notes = fault, fault
		}
		return append(in.readValue(fields["items"], path+".items", value), envelope)
	case apiVersion != "" && kind != "",
		get[any](value, "metadata", "name") != nil && (apiVersion != "" || builtins[kind].read != nil):
		return []*object{in.readObject(fields, path, apiVersion, kind)}
	}
	return objects
}

var (
	kindLine      = regexp.MustCompile(`\bkind["']?\s*:\s*["']?(\w+)`)
	nameLine      = regexp.MustCompile(`(?s)\bmetadata["']?\s*:.*?[\s{"']name["']?\s*: *["']?([\w.-]+)`)
	namespaceLine = regexp.MustCompile(`[\s{"']namespace["']?\s*: *["']?([\w-]+)`)
	scalerLine    = regexp.MustCompile(`kind["']?\s*:\s*["']?(HorizontalPodAutoscaler|ScaledObject)\b`)
)

// guessObjects stands in for what a text that cannot be read seems to define, so that it is known whether it matters.
func (in origin) guessObjects(text []byte, fault Remark) []*object {
	head, namespace := text[:min(len(text), 64<<10)], in.namespace
	if written := namespaceLine.FindSubmatch(head); written != nil {
		namespace = string(written[1])
	}
	whole := object{source: in.source, at: fault.Position, errors: []Remark{fault}, rejected: true}
	objects := []*object{&whole}
	for _, kind := range kindLine.FindAllSubmatch(head, 4) {
		for _, name := range nameLine.FindAllSubmatch(head, 2) {
			guess := whole
			guess.key = keyOf(namespace, string(kind[1]), string(name[1]))
			guess.serves = served(guess.key)
			objects = append(objects, &guess)
		}
	}
	if scalerLine.Match(kindLine.Find(head)) || contains(text, "scaleTargetRef") && scalerLine.Match(text) {
		whole.autoscaler = &snapshot.HPAFile{}
	} else if mayScale(text) || len(text) > maxObjectBytes && contains(head, "apiVersion") {
		whole.notes = []Remark{remark(fault.Position, "left out: %s", fault.Message)}
	}
	return objects
}
