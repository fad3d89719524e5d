package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// listedFile is one that kustomize may read.
type listedFile struct {
	fullPath string
	start    snapshot.Position
	id       int
	role     role
	text     []byte
	marked   func() markedFile
}

// markedFile is a file as kustomize gets to see it, with a mark on each object and strategic merge
// patch. Merging carries these along, so that a built object says which documents it was made from.
type markedFile struct {
	text  []byte
	marks map[string]mark
	gaps  []Gap
}

type mark struct {
	*listedFile
	document.Tree
}

// identifying matches what a patch writes only in order to find its place.
var identifying = regexp.MustCompile(`^\.?(apiVersion|kind)$|ontainers\[\d+\]$`)

// Locate returns where the value at a path was written: in the last patch that has it, or else in the resource.
func (o Object) Locate(path string) snapshot.Position {
	at, found := o.overlay.definedAt, false
	for i, mark := range o.marks {
		written, exact := mark.Find(path, o.Value)
		overrides := exact && (!found || !identifying.MatchString(path))
		if i == 0 || overrides {
			at, found = written, exact
		}
	}
	// The overlay's replicas field and its JSON patches leave no mark.
	pointer := "/" + strings.Join(document.Steps(path), "/")
	if !found && pointer == "/spec/replicas" && len(o.overlay.spec.Replicas) > 0 {
		at = o.overlay.replicasAt
	}
	for _, f := range o.overlay.listed {
		if offset := bytes.Index(f.text, []byte(pointer)); !found && f.role == patchFile && offset >= 0 {
			at = f.start
			at.Line += document.CountLines(f.text[:offset])
		}
	}
	at.Overlay = filepath.Dir(o.overlay.File())
	return at
}

// marksField is a top-level field, which no patch of the annotations or labels can touch.
const marksField = "hpaDoctorMarks"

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
			marked.gaps = append(marked.gaps, f.gapFor(d, err))
		}
		for _, node := range nodes {
			name := fmt.Sprint("mark-", f.id, "-", len(marked.marks))
			marks := yaml.LookupCreate(yaml.MappingNode, marksField)
			_ = node.PipeE(marks, yaml.SetField(name, yaml.NewStringRNode("x"))) // without it, lines are less exact
			marked.marks[name] = mark{f, document.Tree{Root: node.YNode(), Start: d.Start}}
			marked.text = fmt.Appendf(marked.text, "---\n%s", node.MustString())
		}
	}
	return marked
}

// gapFor lets the build go on without a resource that cannot be read, if no autoscaler can depend on it.
func (f *listedFile) gapFor(d *document.Document, err error) Gap {
	d.Parse()
	gap := Gap{Remark: faultOf(d, err), Severity: Broken}
	if f.role == resourceFile && !document.BearsOnAutoscaler(d.Text) {
		gap.Message = "left out: " + gap.Message
		gap.Severity = Omitted
		if document.MayDeliverAutoscaler(d.Text) {
			gap.Holder = "file"
		}
	}
	return gap
}

// takeMarks moves the marks out of a built object: that of its resource first, and then those of its patches.
func (o *Object) takeMarks(all map[string]mark) {
	for name := range document.Get[map[string]any](o.Value, marksField) {
		if found, known := all[name]; known {
			o.marks = append(o.marks, found)
		}
	}
	delete(o.Value, marksField)
	slices.SortFunc(o.marks, func(a, b mark) int { return cmp.Or(cmp.Compare(a.role, b.role), a.id-b.id) })
}
