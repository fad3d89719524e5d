package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// Object is one of a build.
type Object struct {
	Value   map[string]any
	overlay *Kustomization
	marks   []mark
}

// Build builds as much as can be had.
func (k *Kustomization) Build() ([]Object, []Gap) {
	gaps := k.Gaps()
	disk, marks := sandbox{filesys.MakeFsOnDisk(), map[string][]byte{}}, map[string]mark{}
	for each := range k.closure {
		for _, f := range each.listed {
			marked := f.marked()
			disk.files[f.fullPath] = marked.text
			gaps = append(gaps, marked.gaps...)
			maps.Copy(marks, marked.marks)
		}
	}
	if k.IsComponent() {
		alone := document.Remarkf(k.definedAt, "a component that no kustomization includes; checked alone")
		gaps = append(gaps, Gap{Remark: alone, Severity: Omitted})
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
		return nil, append(gaps, cannotBuild(k.definedAt, err, failure))
	}
	objects, unreadable := k.objectsOf(built, marks)
	k.replaceVars(objects)
	return objects, append(gaps, unreadable...)
}

func cannotBuild(at snapshot.Position, err error, severity Severity) Gap {
	return Gap{Remark: document.Remarkf(at, "kustomize cannot build it: %s", brief(err)), Severity: severity}
}

func (k *Kustomization) objectsOf(built resmap.ResMap, marks map[string]mark) (objects []Object, gaps []Gap) {
	for _, resource := range built.Resources() {
		object := Object{overlay: k}
		text, err := resource.MarshalJSON()
		if err == nil {
			err = utiljson.Unmarshal(text, &object.Value)
		}
		if err != nil {
			written, _ := resource.Map() // its marks can still tell where it is
			object.Value = map[string]any{marksField: written[marksField]}
		}
		object.takeMarks(marks)
		switch {
		case err == nil:
			objects = append(objects, object)
		case document.BearsOnAutoscaler([]byte(resource.MustString())):
			gaps = append(gaps, cannotBuild(object.Locate("kind"), err, Broken))
		}
	}
	return objects, gaps
}

// sandbox lets kustomize look for folders, and read only what has been loaded.
type sandbox struct {
	filesys.FileSystem
	files map[string][]byte
}

func (s sandbox) ReadFile(path string) ([]byte, error) {
	if text, loaded := s.files[path]; loaded {
		return text, nil
	}
	return nil, errors.New("no such file")
}

// schemaLock guards kustomize's OpenAPI schema, which is global, and which a kustomization may replace.
var schemaLock sync.RWMutex

func (k *Kustomization) run(disk sandbox, spec func(*Kustomization) types.Kustomization) (_ resmap.ResMap, err error) {
	ownSchema := false
	for each := range k.closure {
		disk.files[filepath.Join(each.realDir, "kustomization.yaml")], _ = json.Marshal(withoutDeprecated(spec(each)))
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
		marked := k.loader.files[resolve(k.realDir, patch.Path)].marked()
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
