// Package kustomize builds kustomizations offline, and tells where each value of the result was written.
//
// Kustomize fetches what a kustomization names, and has no switch against it. So each
// one is loaded here first, and loses the parts that are remote or would run a program.
package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/snapshot"
)

// maxParts limits the objects, patches and bases of one build. A base counts each time that it is included.
const maxParts = 5000

// Loader loads each kustomization, and each file that one lists, once. Its keys are real paths.
type Loader struct {
	loaded map[string]*Kustomization
	files  map[string]*listedFile
	used   map[string]bool
}

// NewLoader returns a loader that has loaded nothing.
func NewLoader() *Loader {
	return &Loader{loaded: map[string]*Kustomization{}, files: map[string]*listedFile{}, used: map[string]bool{}}
}

// Uses reports whether a loaded kustomization lists a file or includes a folder.
func (l *Loader) Uses(realPath string) bool { return l.used[realPath] }

// Kustomization is one whose local parts have been loaded. Several can be built at once, while none is being loaded.
type Kustomization struct {
	loader  *Loader
	file    *document.Document
	realDir string
	spec    types.Kustomization
	listed  []*listedFile
	used    []string // the real paths of what it names
	gaps    []Gap
	closure map[*Kustomization]bool // all that it includes, and itself once it is loaded
	parts   int
	// delivered means that Flux or Argo CD has changed it, so that it is not the folder's own.
	delivered bool
	// definedAt is its file, or the delivery that stands in for one. replicasAt is where it sets counts.
	definedAt, replicasAt snapshot.Position
}

// Load returns nil for a folder that has no kustomization.
func (l *Loader) Load(dir, realDir string) *Kustomization {
	if known := l.loaded[realDir]; known != nil {
		return known
	}
	k, err := l.open(dir, realDir)
	if k == nil {
		return nil
	}
	l.loaded[realDir] = k // before its entries, which may lead back to it
	k.loadEntries(err)
	k.finish()
	return k
}

// open parses a folder's kustomization, if it has one.
func (l *Loader) open(dir, realDir string) (*Kustomization, error) {
	name := source.FirstFile(realDir, source.KustomizationNames...)
	if name == "" {
		return nil, nil
	}
	text, err := document.LoadFile(filepath.Join(realDir, name))
	file := &document.Document{Text: text, Start: snapshot.Position{File: filepath.Join(dir, name), Line: 1}}
	file.Parse()
	if strings.Contains(document.Get[string](file.Value, "apiVersion"), "fluxcd.io") {
		return nil, nil // Flux has a kind of the same name
	}
	k := l.newKustomization(file, realDir)
	k.use(filepath.Join(realDir, name))
	if err == nil && file.Fault == nil {
		err = k.spec.Unmarshal(text)
	}
	return k, err
}

func (l *Loader) newKustomization(file *document.Document, realDir string) *Kustomization {
	k := &Kustomization{loader: l, file: file, realDir: realDir, closure: map[*Kustomization]bool{}, parts: 1}
	k.definedAt, k.replicasAt = file.Start, file.At(max(1, file.LineOf(replicasKey)))
	return k
}

var replicasKey = regexp.MustCompile(`\breplicas\b`)

// loadEntries takes the error from opening the kustomization.
func (k *Kustomization) loadEntries(err error) {
	if err == nil && k.file.Fault == nil {
		k.loadAll()
		return
	}
	k.loadMentioned(k.file.Text, resourceFile) // what it may include tells whether it matters
	k.gaps = []Gap{{Remark: faultOf(k.file, err), Severity: Broken}}
}

func (k *Kustomization) finish() {
	if k.parts > maxParts {
		k.addGap("", Refused, "its build is over the limit of %d parts; check its bases one at a time", maxParts)
		k.parts = 1
	}
	k.closure[k] = true
}

func (k *Kustomization) use(realPath string) {
	k.used = append(k.used, realPath)
	if !k.delivered {
		k.loader.used[realPath] = true
	}
}

// File is the path of the kustomization's own file.
func (k *Kustomization) File() string { return k.file.Start.File }

// IsComponent reports whether it is meant to be a part of others.
func (k *Kustomization) IsComponent() bool { return k.spec.Kind == types.ComponentKind }

// Paths returns the real paths of the files and folders that the build is made of.
func (k *Kustomization) Paths() []string {
	paths := []string{k.realDir}
	for each := range k.closure {
		paths = append(paths, each.used...)
	}
	return paths
}

// ObjectCount is about how many objects the build has.
func (k *Kustomization) ObjectCount() int { return max(0, k.parts-len(k.closure)) }

// HasResource tells, without a build, whether the text of any resource passes a test.
func (k *Kustomization) HasResource(test func(text []byte) bool) bool {
	return k.hasFile(func(f *listedFile) bool { return f.role == resourceFile && test(f.text) })
}

// HasText takes in the patches and the data too.
func (k *Kustomization) HasText(test func(text []byte) bool) bool {
	return k.hasFile(func(f *listedFile) bool { return test(f.text) })
}

func (k *Kustomization) hasFile(test func(*listedFile) bool) bool {
	for each := range k.closure {
		if slices.ContainsFunc(each.listed, test) {
			return true
		}
	}
	return false
}

// MayHaveConfigMap tells, without a build, whether a resource or a generator may make a ConfigMap.
func (k *Kustomization) MayHaveConfigMap(name string) bool {
	makesIt := func(generator types.ConfigMapArgs) bool { return generator.Name == name }
	for each := range k.closure {
		if slices.ContainsFunc(each.spec.ConfigMapGenerator, makesIt) {
			return true
		}
	}
	return k.HasResource(func(text []byte) bool {
		return document.Contains(text, name) && document.Contains(text, "data:")
	})
}
