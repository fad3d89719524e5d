package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/report"
)

// listedFile is one that kustomize may read.
type listedFile struct {
	fullPath string
	start    report.Position
	id       int
	role     role
	text     []byte
	marked   func() markedFile
}

// markedFile is a file as kustomize gets to see it, with an annotation on each object and strategic merge
// patch. Merging carries these along, so that a built object says which documents it was made from.
type markedFile struct {
	text  []byte
	marks map[string]mark
	gaps  []gap
}

type mark struct {
	*listedFile
	document.Tree
}

// Matters reports whether an autoscaler can depend on the object in a text.
func Matters(text []byte) bool {
	return admission.MayScale(text) || document.Contains(text, "containers") || document.Contains(text, "LimitRange")
}

func (f *listedFile) mark() markedFile {
	if f.role == dataFile {
		return markedFile{text: f.text}
	}
	marked := markedFile{marks: map[string]mark{}}
	for _, d := range document.Split(f.text, f.start) {
		var nodes []*yaml.RNode
		var err error
		d.CheckLimits()
		if d.Fault == nil {
			nodes, err = provider.NewDefaultDepProvider().GetResourceFactory().RNodesFromBytes(d.Text)
		}
		switch {
		case d.Fault == nil && f.role == patchFile && err != nil:
			marked.text = f.text // a JSON patch, settings, or an error that kustomize will tell
		case d.Fault != nil || err != nil:
			d.Parse()
			found := gap{*cmp.Or(d.Fault, &report.Remark{d.Start, brief(err)}), Broken}
			if f.role == resourceFile && !Matters(d.Text) {
				found.Message, found.Severity = "left out: "+found.Message, Omitted
			}
			marked.gaps = append(marked.gaps, found)
		}
		for _, node := range nodes {
			// A JSON patch cannot remove an annotation with this prefix.
			name := fmt.Sprint("internal.config.kubernetes.io/hpa-doctor-", f.id, "-", len(marked.marks))
			_ = node.PipeE(yaml.SetAnnotation(name, "x")) // without it, lines are less exact
			marked.marks[name] = mark{f, document.Tree{Root: node.YNode(), Start: d.Start}}
			marked.text = fmt.Appendf(marked.text, "---\n%s", node.MustString())
		}
	}
	return marked
}

// Survey tells, without a build, whether the text of any resource passes a test, and what the gaps are.
func (k *Kustomization) Survey(test func(text []byte) bool) (passes bool, gaps []gap) {
	for each := range k.closure {
		gaps = append(gaps, each.gaps...)
		for _, f := range each.listed {
			passes = passes || f.role == resourceFile && test(f.text)
		}
	}
	return passes, gaps
}

func HasGap(gaps []gap, severity Severity) bool {
	return slices.ContainsFunc(gaps, func(g gap) bool { return g.Severity >= severity })
}

// Object has the marks of its resource, and then of its patches.
type Object struct {
	Value   map[string]any
	overlay *Kustomization
	marks   []mark
}

// Build builds as much as can be had.
func (k *Kustomization) Build() (objects []Object, gaps []gap) {
	disk, marks := sandbox{filesys.MakeFsOnDisk(), map[string][]byte{}}, map[string]mark{}
	for each := range k.closure {
		gaps = append(gaps, each.gaps...)
		for _, f := range each.listed {
			disk.files[f.fullPath], gaps = f.marked().text, append(gaps, f.marked().gaps...)
			maps.Copy(marks, f.marked().marks)
		}
	}
	if k.spec.Kind == types.ComponentKind {
		gaps = append(gaps, gap{document.Remarkf(k.Start, "a component that no kustomization includes; checked alone"), Omitted})
	}
	if HasGap(gaps, Broken) {
		return nil, gaps
	}
	built, err := k.run(disk, func(each *Kustomization) types.Kustomization { return each.spec })
	failure := Broken
	if err != nil && len(gaps) > 0 {
		built, err = k.run(disk, (*Kustomization).lenientSpec)
		failure = Unapplied // it may be for what is left out
	}
	if err != nil {
		return nil, append(gaps, gap{document.Remarkf(k.Start, "kustomize cannot build it: %s", brief(err)), failure})
	}
	for _, resource := range built.Resources() {
		object := Object{overlay: k}
		for name := range resource.GetAnnotations() {
			if found, ours := marks[name]; ours {
				object.marks = append(object.marks, found)
				_ = resource.PipeE(yaml.ClearAnnotation(name)) // it was just read
			}
		}
		slices.SortFunc(object.marks, func(a, b mark) int { return cmp.Or(cmp.Compare(a.role, b.role), a.id-b.id) })
		text, err := resource.MarshalJSON()
		if err == nil && utiljson.Unmarshal(text, &object.Value) == nil {
			objects = append(objects, object)
		} else if Matters([]byte(resource.MustString())) {
			gaps = append(gaps, gap{document.Remarkf(object.Locate("kind"), "kustomize cannot build it: %s", brief(err)), Broken})
		}
	}
	return objects, gaps
}

// sandbox lets kustomize look for folders, and read only what has been admitted.
type sandbox struct {
	filesys.FileSystem
	files map[string][]byte
}

func (s sandbox) ReadFile(path string) ([]byte, error) {
	if text, admitted := s.files[path]; admitted {
		return text, nil
	}
	return nil, errors.New("no such file")
}

// schemaLock guards kustomize's OpenAPI schema, which is global, and which a kustomization may replace.
var schemaLock sync.RWMutex

func (k *Kustomization) run(disk sandbox, spec func(*Kustomization) types.Kustomization) (_ resmap.ResMap, err error) {
	ownSchema := false
	for each := range k.closure {
		disk.files[filepath.Join(each.realDir, "kustomization.yaml")], _ = json.Marshal(spec(each))
		ownSchema = ownSchema || len(each.spec.OpenAPI) > 0
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	if ownSchema {
		schemaLock.Lock()
		defer schemaLock.Unlock()
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
	} else {
		schemaLock.RLock()
		defer schemaLock.RUnlock()
		openapi.Schema() // loads it now, and not while another build reads it
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	return krusty.MakeKustomizer(options).Run(disk, k.realDir)
}

// lenientSpec does without whatever fails when the object that it names is missing.
func (k *Kustomization) lenientSpec() types.Kustomization {
	spec := k.spec
	spec.ConfigMapGenerator, spec.SecretGenerator, spec.Replacements = nil, nil, nil
	spec.Patches, spec.Replicas, spec.Vars = nil, nil, nil //nolint:staticcheck // deprecated, and still in use
	for _, patch := range k.spec.Patches {
		if patch.Target != nil {
			spec.Patches = append(spec.Patches, patch)
			continue
		}
		marked := k.files[resolve(k.realDir, patch.Path)].marked()
		for text := range strings.SplitSeq(string(marked.text), "\n---\n") {
			if node, err := yaml.Parse(text); err == nil {
				target := new(types.Selector) // which may match nothing
				target.Kind, target.Name, target.Namespace = node.GetKind(), node.GetName(), node.GetNamespace()
				spec.Patches = append(spec.Patches, types.Patch{Patch: text, Target: target})
			}
		}
	}
	return spec
}

// nesting is what kustomize adds to an error for each base that it passes through, and the object that it quotes.
var nesting = regexp.MustCompile(
	`accumulating resources: |accumulation err='(.*?no such file': )?|recursed \w+ \w+ path '.*?': |(?s: in object .*)`)

func brief(err error) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(nesting.ReplaceAllString(fmt.Sprint(err), "")), " "))
}

// identifying matches what a patch writes only in order to find its place.
var identifying = regexp.MustCompile(`^\.?(apiVersion|kind)$|ontainers\[\d+\]$`)

// Locate returns where the value at a path was written: in the last patch that has it, or else in the resource.
func (o Object) Locate(path string) report.Position {
	at, found := o.overlay.Start, false
	for i, mark := range o.marks {
		if written, exact := mark.Find(path, o.Value); i == 0 || exact && (!found || !identifying.MatchString(path)) {
			at, found = written, exact
		}
	}
	// The overlay's replicas field and its JSON patches leave no mark.
	pointer := "/" + strings.Join(document.Steps(path), "/")
	if !found && pointer == "/spec/replicas" && len(o.overlay.spec.Replicas) > 0 {
		at = o.overlay.At(max(1, o.overlay.LineOf(regexp.MustCompile(`\breplicas\b`))))
	}
	for _, f := range o.overlay.listed {
		if offset := bytes.Index(f.text, []byte(pointer)); !found && f.role == patchFile && offset >= 0 {
			at = f.start
			at.Line += document.CountLines(f.text[:offset])
		}
	}
	at.Overlay = filepath.Dir(o.overlay.Start.File)
	return at
}
