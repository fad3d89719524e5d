package gitops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
)

// Folders returns the folders that a glob matches, as paths from the root of the repository.
type Folders func(glob string) []string

// maxGenerated limits the Applications of one set.
const maxGenerated = 1000

// parameters fill in an ApplicationSet's template.
type parameters = map[string]string

// parameter matches the plain uses of one, in both of Argo CD's syntaxes.
var parameter = regexp.MustCompile(`\{\{-?\s*\.?([\w.\[\]-]+?)\s*-?\}\}`)

// readApplicationSet follows the generators that need no cluster and no server. What the others give stays unknown.
func readApplicationSet(o *admission.Object, in Input) (all []*Delivery) {
	template, _ := json.Marshal(document.Get[any](o.Fields, "spec", "template"))
	isPatched := text(o.Fields, "spec", "templatePatch") != ""
	var sets []parameters
	for _, generator := range list(o.Fields, "spec", "generators") {
		sets = append(sets, generate(generator, in.Folders)...)
	}
	for _, values := range sets[:min(len(sets), maxGenerated)] {
		application := fillTemplate(template, values)
		name := text(application, "metadata", "name")
		if !helm.IsName(name) {
			name = o.Name
		}
		for _, d := range readApplication(o, name, document.Get[any](application, "spec"), in.ConfigMaps) {
			if isUnfilled(d.Namespace) {
				d.Namespace = ""
			}
			if isUnfilled(d.Release.Name) {
				d.Release.Name = name
			}
			if isUnfilled(d.Release.Layers) || isUnfilled(d.Additions) || isPatched {
				d.Unread = cmp.Or(d.Unread, "a generator or template that only Argo CD can run")
			}
			all = append(all, d)
		}
	}
	return all
}

func isUnfilled(value any) bool {
	encoded, _ := json.Marshal(value)
	return document.Contains(encoded, "{{")
}

func fillTemplate(template []byte, values parameters) (application any) {
	_ = utiljson.Unmarshal(template, &application) // it was just encoded
	budget := document.MaxObjectBytes
	return document.ReplaceStrings(application, nil, func(_ []string, written string) any {
		return parameter.ReplaceAllStringFunc(written, func(use string) string {
			value, known := values[parameter.FindStringSubmatch(use)[1]]
			if budget -= len(value); !known || budget < 0 {
				return use
			}
			return value
		})
	})
}

func generate(generator any, folders Folders) (sets []parameters) {
	elements := list(generator, "list", "elements")
	directories := list(generator, "git", "directories")
	factors := list(generator, "matrix", "generators")
	switch {
	case len(elements) > 0:
		for _, element := range elements {
			values := parameters{}
			flatten(values, "", element)
			sets = append(sets, values)
		}
	case len(directories) > 0:
		sets = fromDirectories(directories, folders)
	case len(factors) == 2:
		sets = multiply(generate(factors[0], folders), generate(factors[1], folders))
	}
	if len(sets) == 0 {
		return []parameters{{}}
	}
	return sets
}

func flatten(into parameters, prefix string, value any) {
	for key, inner := range document.Get[map[string]any](value) {
		if _, isMap := inner.(map[string]any); isMap {
			flatten(into, prefix+key+".", inner)
		} else {
			into[prefix+key] = scalar(inner)
		}
	}
}

func fromDirectories(entries []any, folders Folders) (sets []parameters) {
	var included []string
	excluded := map[string]bool{}
	for _, entry := range entries {
		for _, folder := range folders(text(entry, "path")) {
			included = append(included, folder)
			excluded[folder] = excluded[folder] || document.Get[bool](entry, "exclude")
		}
	}
	for _, folder := range included {
		if excluded[folder] {
			continue
		}
		base := path.Base(folder)
		values := parameters{"path": folder, "path.path": folder, "path.basename": base}
		values["path.basenameNormalized"] = strings.ToLower(strings.ReplaceAll(base, "_", "-"))
		for i, segment := range strings.Split(folder, "/") {
			values[fmt.Sprintf("path[%d]", i)] = segment
		}
		sets = append(sets, values)
	}
	return sets
}

func multiply(left, right []parameters) (sets []parameters) {
	for _, a := range left {
		for _, b := range right {
			if len(sets) == maxGenerated {
				return sets
			}
			both := maps.Clone(a)
			maps.Copy(both, b)
			sets = append(sets, both)
		}
	}
	return sets
}
