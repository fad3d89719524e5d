package admission

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/util/workqueue"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Origin is a file, or a build, from which objects are read.
type Origin struct {
	Source *source.Source
	// Namespace is for the objects that name none.
	Namespace string
	Variables Variables
	// Keep, if set, chooses the kinds of which the whole object is wanted.
	Keep func(kind string) bool

	locate  func(path string) snapshot.Position
	repeats []document.RepeatedKey
}

func (in Origin) keeps(kind string) bool { return in.Keep != nil && in.Keep(kind) }

// ReadBuilt reads a value that kustomize or Helm made. locate tells where a path in it was written.
func (in Origin) ReadBuilt(value any, locate func(path string) snapshot.Position) []*Object {
	in.locate = locate
	return in.readValue(value, "", nil)
}

// ReadDocuments reads a List that is too large, or has a syntax error, item by item.
func (in Origin) ReadDocuments(documents []*document.Document) []*Object {
	objects := make([][]*Object, len(documents))
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(documents), func(i int) {
		d := documents[i]
		documents[i] = nil // so that its memory is freed once it is read
		objects[i] = in.readDocument(d)
		if d.Fault == nil || d.List != nil {
			return
		}
		if list, items := d.SplitList(); list != nil {
			for _, item := range items {
				item.List = list
			}
			rest := in.readDocument(list) // first, for its kind
			objects[i] = append(in.ReadDocuments(items), rest...)
		}
	})
	return slices.Concat(objects...)
}

// parsing bounds memory on any number of cores: a parser can need a hundred times the size of its text.
var parsing = semaphore.NewWeighted(document.MaxObjectBytes)

func (in Origin) readDocument(d *document.Document) []*Object {
	weight := int64(min(len(d.Text), document.MaxObjectBytes))
	_ = parsing.Acquire(context.Background(), weight) // fails only with its context
	defer parsing.Release(weight)
	d.Parse()
	in.repeats = d.Repeats
	in.locate = func(path string) snapshot.Position {
		at, _ := d.Lines().Find(path, d.Value)
		return at
	}
	repeats := func(name string) bool {
		return slices.ContainsFunc(d.Repeats, func(key document.RepeatedKey) bool { return key.Name == name })
	}
	isTemplate := document.Get[string](d.Value, "kind") == "Template" && document.Get[any](d.Value, "objects") != nil
	switch {
	case d.Fault != nil:
		return in.guessObjects(d.Text, *d.Fault)
	case repeats("kind") && repeats("metadata"):
		fault := document.Remarkf(d.Repeats[0].At, "a second object begins here; put a --- line above it")
		return in.guessObjects(d.Text, fault)
	case isTemplate && document.MentionsAutoscaler(d.Text):
		const advice = "a Template has to be processed first: oc process --local -o yaml -f FILE"
		told := []report.Remark{document.Remarkf(d.Start, advice)}
		return []*Object{{Source: in.Source, Errors: told, Notes: told}}
	case document.MentionsAutoscaler(d.Text) && d.Lines().Overruns:
		fault := document.Remarkf(d.Start, "YAML ends this document early; check its indentation")
		return in.guessObjects(d.Text, fault)
	}
	if d.List != nil {
		return in.readValue(d.Value, "", d.List.Value)
	}
	return in.readValue(d.Value, "", nil)
}

// readValue reads an object, a List or a bare array. list is the List that holds the value, if any.
func (in Origin) readValue(value any, path string, list any) (objects []*Object) {
	fields := document.Get[map[string]any](value)
	apiVersion, kind := document.Get[string](value, "apiVersion"), document.Get[string](value, "kind")
	if kind == "" && fields != nil { // the API server leaves both out of the items of a typed list
		apiVersion = cmp.Or(apiVersion, document.Get[string](list, "apiVersion"))
		kind = strings.TrimSuffix(document.Get[string](list, "kind"), "List")
	}
	for i, item := range document.Get[[]any](value) {
		objects = append(objects, in.readValue(item, fmt.Sprintf("%s[%d]", path, i), list)...)
	}
	_, hasItems := fields["items"].([]any)
	hasNoBody := fields["items"] == nil && fields["spec"] == nil
	isList := strings.HasSuffix(kind, "List") && (hasItems || hasNoBody)
	lacksKind := kind == "" && apiVersion != "" && hasItems // kubectl prints it after the items
	isCutOffList := !isList && (kind == "List" || lacksKind)
	hasName := document.Get[any](value, "metadata", "name") != nil
	switch {
	case isList || isCutOffList:
		envelope := &Object{Source: in.Source}
		if isCutOffList {
			fault := document.Remarkf(in.locate(path), "a List needs a kind and a list of items; is it cut off?")
			envelope.Errors, envelope.Notes = []report.Remark{fault}, []report.Remark{fault}
		}
		return append(in.readValue(fields["items"], path+".items", value), envelope)
	case apiVersion != "" && kind != "", hasName && (apiVersion != "" || builtins[kind].read != nil):
		return []*Object{in.readObject(fields, path, apiVersion, kind)}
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
func (in Origin) guessObjects(text []byte, fault report.Remark) []*Object {
	head, namespace := text[:min(len(text), 64<<10)], in.Namespace
	if written := namespaceLine.FindSubmatch(head); written != nil {
		namespace = string(written[1])
	}
	whole := Object{Source: in.Source, At: fault.Position, Errors: []report.Remark{fault}, Rejected: true}
	objects := []*Object{&whole}
	for _, kind := range kindLine.FindAllSubmatch(head, 4) {
		for _, name := range nameLine.FindAllSubmatch(head, 2) {
			guess := whole
			guess.Key = keyOf(namespace, string(kind[1]), string(name[1]))
			guess.Serves = served(guess.Key)
			objects = append(objects, &guess)
		}
	}
	beginsAsAutoscaler := scalerLine.Match(kindLine.Find(head))
	holdsAutoscaler := document.Contains(text, "scaleTargetRef") && scalerLine.Match(text)
	isLargeObject := len(text) > document.MaxObjectBytes && document.Contains(head, "apiVersion")
	switch {
	case beginsAsAutoscaler || holdsAutoscaler:
		whole.Autoscaler = &snapshot.HPAFile{}
		whole.UnknownVariable = string(variable.Find(head))
	case document.DefinesAutoscaler(text) || document.MayDeliverAutoscaler(text) || isLargeObject:
		whole.Notes = []report.Remark{document.Remarkf(fault.Position, "left out: %s", fault.Message)}
	}
	return objects
}
