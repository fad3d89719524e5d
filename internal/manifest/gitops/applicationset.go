package gitops

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
)

// maxGenerated limits the Applications of one set.
const maxGenerated = 1000

// parameters fill in an ApplicationSet's template.
type parameters = map[string]string

// parameter matches the plain uses of one, in both of Argo CD's syntaxes.
var parameter = regexp.MustCompile(`\{\{-?\s*\.?([\w.\[\]-]+?)\s*-?\}\}`)

// action matches whatever else a template may hold too.
var action = regexp.MustCompile(`\{\{.*?\}\}`)

// readApplicationSet follows the generators that need no cluster and no server. What the others give stays unknown.
func readApplicationSet(o *admission.Object, in Input) (all []*Delivery) {
	template, _ := json.Marshal(document.Get[any](o.Fields, "spec", "template"))
	isPatched := text(o.Fields, "spec", "templatePatch") != ""
	var sets []parameters
	for _, generator := range list(o.Fields, "spec", "generators") {
		sets = append(sets, generate(generator, in)...)
	}
	for _, values := range sets[:min(len(sets), maxGenerated)] {
		application := fillTemplate(template, values)
		name := text(application, "metadata", "name")
		if !helm.IsName(name) {
			name = o.Name
		}
		for _, d := range readApplication(o, name, document.Get[any](application, "spec"), in.ConfigMaps) {
			if isUnfilled(d.Path) && !strings.HasPrefix(d.Path, "{{") {
				d.PathGlob = action.ReplaceAllString(d.Path, "*")
			}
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
