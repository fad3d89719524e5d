package kustomize

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/snapshot"
)

// Additions are what Flux or Argo CD adds to a folder's kustomization before it builds.
type Additions struct {
	// At is where the Kustomization or Application is defined.
	At snapshot.Position `json:"-"`

	Namespace, NamePrefix, NameSuffix string
	Labels, Annotations               map[string]string
	Components                        []string
	IgnoreMissingComponents           bool
	Patches                           []Patch
	Replicas                          []types.Replica
}

// Patch is an inline patch, and where its text begins.
type Patch struct {
	types.Patch
	At snapshot.Position `json:"-"`
}

// LoadDelivered loads a folder as it is delivered. For one with no kustomization,
// it makes one of the paths that list returns, as Flux does.
func (l *Loader) LoadDelivered(dir string, additions Additions, list func() []string) *Kustomization {
	realDir := source.RealPath(dir)
	k, err := l.open(dir, realDir)
	if k == nil {
		k = l.generate(dir, realDir, list())
		k.definedAt = additions.At
	}
	k.delivered = true
	k.loadEntries(err)
	k.apply(additions)
	k.finish()
	return k
}

func (l *Loader) generate(dir, realDir string, paths []string) *Kustomization {
	start := snapshot.Position{File: filepath.Join(dir, source.KustomizationNames[0]), Line: 1}
	k := l.newKustomization(&document.Document{Start: start}, realDir)
	for _, path := range paths {
		// Flux fails on a file that holds no object, unless .sourceignore hides it, so that is taken to be so.
		text, err := document.LoadFile(path)
		isResource := err != nil || filepath.Ext(path) != ".json" && objectStart.Match(text)
		if relative, err := filepath.Rel(dir, path); err == nil && isResource {
			k.spec.Resources = append(k.spec.Resources, relative)
		}
	}
	return k
}

var objectStart = regexp.MustCompile(`(?m)^(\{.*)?["']?apiVersion["']?:`)

func (k *Kustomization) apply(additions Additions) {
	spec := &k.spec
	spec.Namespace = cmp.Or(additions.Namespace, spec.Namespace)
	spec.NamePrefix = cmp.Or(additions.NamePrefix, spec.NamePrefix)
	spec.NameSuffix = cmp.Or(additions.NameSuffix, spec.NameSuffix)
	if len(additions.Labels) > 0 {
		spec.Labels = append(spec.Labels, types.Label{Pairs: additions.Labels})
	}
	if spec.CommonAnnotations == nil {
		spec.CommonAnnotations = map[string]string{}
	}
	maps.Copy(spec.CommonAnnotations, additions.Annotations)
	spec.Replicas = append(spec.Replicas, additions.Replicas...)
	if len(additions.Replicas) > 0 {
		k.replicasAt = additions.At
	}
	ownGaps := len(k.gaps)
	for _, component := range additions.Components {
		_, err := os.Stat(resolve(k.realDir, component))
		listed := slices.ContainsFunc(spec.Components, func(own string) bool {
			return path.Clean(own) == path.Clean(component)
		})
		if !listed && (err == nil || !additions.IgnoreMissingComponents) {
			spec.Components = append(spec.Components, k.loadEach([]string{component}, patchFile)...)
		}
	}
	for i := ownGaps; i < len(k.gaps); i++ {
		k.gaps[i].Position = additions.At
	}
	for _, patch := range additions.Patches {
		name := k.addInlinePatch(patch.Patch.Patch, patch.At)
		spec.Patches = append(spec.Patches, types.Patch{Path: name, Target: patch.Target, Options: patch.Options})
	}
}
