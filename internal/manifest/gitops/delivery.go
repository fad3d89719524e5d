// Package gitops reads what Flux and Argo CD are told to apply, and how. It reads no file.
package gitops

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/kustomize/api/types"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/kustomize"
	"hpa-doctor/internal/snapshot"
)

// Delivery is one folder or chart that Flux or Argo CD applies.
type Delivery struct {
	// Kind and Name are those of the object that asks for it, which is defined At.
	Kind, Name string
	At         snapshot.Position `json:"-"`
	Format     Format
	// Path is from the root of a repository, which may be another. It is empty for a chart from a registry.
	Path string
	// PathGlob is set if a part of the path is known only to Argo CD, such as the name of a cluster.
	PathGlob string
	// Namespace is for the objects that name none. It may be empty.
	Namespace string
	// OneOfSeveral means that other sources are applied with it.
	OneOfSeveral bool
	// Unread names what it takes settings from and the input does not hold, as in "Secret cluster-vars".
	Unread string

	Directory Directory
	Additions kustomize.Additions
	Variables admission.Variables
	Release   Release
	Replicas  ReplicaRules
}

// Format says how a path becomes objects.
type Format uint8

// The formats.
const (
	// Detected is Argo CD's way: a chart, or else a kustomization, or else plain files.
	Detected Format = iota
	// Kustomized is Flux's: a kustomization, which is made up if there is none.
	Kustomized
	Chart
	PlainFiles
	// Plugin is a program, which is not run.
	Plugin
)

// Directory chooses among plain files. The globs are relative to the folder.
type Directory struct {
	Recurse          bool
	Include, Exclude string
}

// Takes reports whether a file, given from the folder, is applied. As in Argo CD, a star crosses folders.
func (d Directory) Takes(file string) bool {
	matches := func(glob string) bool {
		flatten := strings.NewReplacer("/", "\x00").Replace
		return doublestar.MatchUnvalidated(flatten(glob), flatten(filepath.ToSlash(file)))
	}
	return (d.Include == "" || matches(d.Include)) && !matches(d.Exclude)
}

// Release is how a chart is installed.
type Release struct {
	Name string
	// Layers are the values, each laid over the one before.
	Layers []Layer
	// PostRendered means that patches change what Helm renders.
	PostRendered bool
	// MayLackValues means that a value is unknown, so that a failure to render is not the release's fault.
	MayLackValues bool
}

// Layer is a file of values, values themselves, or one value at a path.
type Layer struct {
	File ValuesFile
	// Values are merged in, or put at Path if there is one.
	Values any
	Path   string
}

// ValuesFile is given from the chart's folder, or from the root of the repository.
type ValuesFile struct {
	Path     string
	FromRoot bool
	Optional bool
	// MayBeElsewhere means that it can be in another repository than the chart.
	MayBeElsewhere bool
}

// Apply lays the layer's own values over others.
func (l Layer) Apply(values helm.Values) helm.Values {
	if l.Path != "" {
		return helm.Set(values, l.Path, l.Values)
	}
	return helm.Merge(values, document.Get[helm.Values](l.Values))
}

// ConfigMaps returns the data of a ConfigMap in the object's namespace, if there is one. Secrets are never read.
type ConfigMaps func(name string) (data map[string]any, found bool)

// Input is what a delivery may refer to.
type Input struct {
	ConfigMaps ConfigMaps
	// Folders and Files return what a glob matches, by paths from the root of the repository.
	Folders func(glob string) []string
	Files   func(glob string) map[string][]byte
}

// Read returns the deliveries that an object asks for.
func Read(o *admission.Object, in Input) []*Delivery {
	if !o.Delivers() {
		return nil
	}
	switch o.Ref.Kind {
	case "Kustomization":
		return []*Delivery{readKustomization(o, in.ConfigMaps)}
	case "HelmRelease":
		return []*Delivery{readHelmRelease(o, in.ConfigMaps)}
	case "ApplicationSet":
		return readApplicationSet(o, in)
	}
	return readApplication(o, o.Name, o.Fields["spec"], in.ConfigMaps)
}

func newDelivery(o *admission.Object, name string) *Delivery {
	d := &Delivery{Kind: o.Ref.Kind, Name: name, At: o.Locate("apiVersion")}
	d.At.Release = ""
	d.Additions.At = d.At
	return d
}

// Title names the object that asks for the delivery.
func (d *Delivery) Title() string { return fmt.Sprintf("%s %.253s", d.Kind, d.Name) }

// Label is what a finding calls the delivery.
func (d *Delivery) Label() string {
	return fmt.Sprintf("%.253s, from %s:%d", cmp.Or(d.Release.Name, d.Name), d.At.File, d.At.Line)
}

// ID is equal for deliveries that apply the same thing in the same way.
func (d *Delivery) ID() [sha256.Size]byte {
	text, _ := json.Marshal(d) // it came from JSON
	return sha256.Sum256(text)
}

func text(value any, keys ...string) string { return document.Get[string](value, keys...) }

func list(value any, keys ...string) []any { return document.Get[[]any](value, keys...) }

// scalar returns a number or a boolean as text too.
func scalar(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// recast copies a value into a type, as far as it fits.
func recast[T any](value any) (typed T) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &typed)
	return typed
}

// readPatches reads the inline patches at a path of an object.
func readPatches(o *admission.Object, path string, items []any) (patches []kustomize.Patch) {
	for i, item := range items {
		patch := kustomize.Patch{Patch: recast[types.Patch](item), At: o.Locate(fmt.Sprintf("%s[%d].patch", path, i))}
		if strings.Contains(patch.Patch.Patch, "\n") {
			patch.At.Line++ // a block begins below its key
		}
		if patch.Patch.Patch != "" {
			patches = append(patches, patch)
		}
	}
	return patches
}
