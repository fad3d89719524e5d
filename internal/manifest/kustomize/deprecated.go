package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"hpa-doctor/internal/manifest/document"
)

// withoutDeprecated says the same in current fields. Kustomize warns of the old
// ones on standard error, which is the user's, and has no switch for that.
//
//nolint:staticcheck // deprecated fields are still in use
func withoutDeprecated(spec types.Kustomization) types.Kustomization {
	if len(spec.CommonLabels) > 0 {
		spec.Labels = append(slices.Clip(spec.Labels), types.Label{Pairs: spec.CommonLabels, IncludeSelectors: true})
	}
	// These patches see the new names and labels, which those under "patches" do not, and replacements see them.
	var late []string
	for _, patch := range spec.PatchesJson6902 {
		late = append(late, builtin("PatchJson6902Transformer", len(late), map[string]any{
			"path": patch.Path, "target": patch.Target,
		}))
	}
	if len(late) > 0 && len(spec.Replacements) > 0 {
		late = append(late, builtin("ReplacementTransformer", len(late), map[string]any{
			"replacements": spec.Replacements,
		}))
		spec.Replacements = nil
	}
	spec.Transformers = append(late, spec.Transformers...)
	spec.CommonLabels, spec.PatchesJson6902 = nil, nil
	spec.Vars = nil        // see replaceVars
	spec.SortOptions = nil // which also draw a warning, and change no object
	return spec
}

// builtin returns the configuration of one of kustomize's own plugins.
func builtin(kind string, number int, fields map[string]any) string {
	fields["apiVersion"], fields["kind"] = "builtin", kind
	fields["metadata"] = map[string]any{"name": fmt.Sprint("converted-", number)}
	text, _ := json.Marshal(fields)
	return string(text)
}

// maxVarBytes is longer than any value that a check reads.
const maxVarBytes = 253

// replaceVars does the work of the vars field, for which there is no current one.
func (k *Kustomization) replaceVars(objects []Object) {
	values := map[string]any{}
	for each := range k.closure {
		for _, v := range each.spec.Vars { //nolint:staticcheck // deprecated, and still in use
			value := varValue(v, objects)
			if value != nil && len(fmt.Sprint(value)) <= maxVarBytes {
				values["$("+v.Name+")"] = value
			}
		}
	}
	if len(values) == 0 {
		return
	}
	for _, object := range objects {
		document.ReplaceStrings(object.Value, nil, func(_ []string, text string) any {
			if whole, known := values[text]; known {
				return whole
			}
			return varReference.ReplaceAllStringFunc(text, func(name string) string {
				if value, known := values[name]; known {
					return fmt.Sprint(value)
				}
				return name
			})
		})
	}
}

var varReference = regexp.MustCompile(`\$\([^()]+\)`)

// varValue finds a var's object by the name that its resource has, or that a generator's begins with.
func varValue(v types.Var, objects []Object) any {
	for _, object := range objects {
		named := strings.Contains(document.Get[string](object.Value, "metadata", "name"), v.ObjRef.Name)
		if len(object.marks) > 0 && object.marks[0].role == resourceFile {
			named = yaml.NewRNode(object.marks[0].Root).GetName() == v.ObjRef.Name
		}
		if !named || object.Value["kind"] != v.ObjRef.Kind {
			continue
		}
		value := document.At(object.Value, cmp.Or(v.FieldRef.FieldPath, "metadata.name"))
		switch value.(type) {
		case string, int64, bool:
			return value
		}
	}
	return nil
}
