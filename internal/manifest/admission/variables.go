package admission

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"hpa-doctor/internal/manifest/document"
)

// Variables says what ${NAME} stands for. In the zero value, only one with a default such as ${NAME:=5} is known.
type Variables struct {
	Values map[string]string
	// Complete means that there are no others, so that any other is empty, as it is in Flux.
	Complete bool
	// Off means that nothing substitutes them, defaults included.
	Off bool
}

var (
	// fieldReadByChecks matches the paths, without indexes, whose values have to be known.
	fieldReadByChecks = regexp.MustCompile(`^(apiVersion|kind|metadata\.name(space)?)$|(?i:replicas)$|` +
		`\.(cpu|memory|requests|limits|resources|containers|claimName)$|^spec\.(hard|limits|workloadRef|targetRef)\b`)
	// labelOrName matches those at which a value only has to be valid, and equal to its other uses.
	labelOrName = regexp.MustCompile(`(?i)(labels|selector)\.|containers\.name$|\.containerResource\.container$`)
	// alwaysText matches those at which a number is meant as text.
	alwaysText = regexp.MustCompile(`(^|\.)(name|namespace)$|\.patch$|^data\.|` +
		`\.(annotations|triggers\.metadata|scalingModifiers|postBuild)\.`)
	// growingReplacement could fill the memory, as ${A//x/${A//x/${A}}} does.
	growingReplacement = regexp.MustCompile(`\$\{\w+//[^}]*(\$\{|[^}]{32})`)
	anyVariable        = regexp.MustCompile(`\$\{[^}]*\}|\$\(\w+\)`)
	notInName          = regexp.MustCompile(`[^a-z0-9]+`)
)

// substitute fills in an object's variables as Flux does. One that stays unknown
// is taken out of the way, unless a check reads the field: there it is an error.
func (r *objectReader) substitute() {
	const flag = "kustomize.toolkit.fluxcd.io/substitute"
	variables := r.in.Variables
	optedOut := r.get("metadata", "annotations", flag) == "disabled" || r.get("metadata", "labels", flag) == "disabled"
	kind := r.raw.GetKind()
	passesOn := kind == "Kustomization" || kind == "ConfigMap" // its variables are for whoever reads it
	if optedOut || passesOn && variables.Values == nil {
		variables.Off = true
	}
	group := r.raw.GroupVersionKind().Group
	readWhole := r.get("spec", "scaleTargetRef") != nil || kind == "ConfigMap" || isDeliverer(group, kind)
	budget := document.MaxObjectBytes
	document.ReplaceStrings(r.raw.Object, nil, func(keys []string, text string) any {
		if !strings.Contains(text, "${") && !strings.Contains(text, "$(") {
			return text
		}
		path := strings.Join(keys, ".")
		read := readWhole || fieldReadByChecks.MatchString(path)
		isLabel := labelOrName.MatchString(path) && !isDeliverer(group, kind)
		expanded, known := variables.expand(text, &budget)
		switch {
		case isLabel:
			return anyVariable.ReplaceAllStringFunc(expanded, standIn)
		case !known && read:
			r.UnknownVariable = cmp.Or(r.UnknownVariable, variable.FindString(text))
			return text
		case expanded == text && known, alwaysText.MatchString(path):
			return unquoted(expanded)
		case read:
			return typed(expanded)
		case known && typed(expanded) == expanded:
			return expanded
		}
		return nil // which suits a field of any type
	})
}

// expand returns the text as it is, and false, if a variable in it is unknown.
func (v Variables) expand(text string, budget *int) (expanded string, known bool) {
	if !strings.Contains(text, "${") {
		return text, true
	}
	const mostInOneText = 1000 // the library's parser recurses for each
	if v.Off || growingReplacement.MatchString(text) || strings.Count(text, "${") > mostInOneText {
		return text, false
	}
	defer func() {
		if recover() != nil { // as it does for a substring that ends before it begins
			expanded, known = text, false
		}
	}()
	expanded, err := envsubst.Eval(text, func(name string) (string, bool) {
		value, given := v.Values[name]
		if *budget -= len(value); *budget < 0 {
			return "", false
		}
		return value, given || v.Complete
	})
	if err != nil {
		return text, false
	}
	return expanded, true
}

// typed reads a text as YAML: Flux substitutes in YAML from which the quotes are gone.
func typed(text string) any {
	d := &document.Document{Text: []byte(text)}
	if strings.ContainsAny(text, "\n#&") {
		return text
	}
	if d.Parse(); d.Fault != nil {
		return text
	}
	switch d.Value.(type) {
	case []any, map[string]any:
		if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
			return text
		}
	}
	return d.Value
}

// unquoted undoes ${quote}5${quote}, which is how Flux's users keep a number a text.
func unquoted(text string) string {
	if inner, err := strconv.Unquote(text); err == nil {
		return inner
	}
	return text
}

// standIn makes a valid label or name of a variable.
func standIn(reference string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(reference), "-"), "-")
}

var variable = regexp.MustCompile(`\$\{\w+[^}]*\}|^\$[A-Z_]\w*$`)

// placeholder returns the cause for a value that a template engine should have replaced, or "".
func placeholder(text string) string {
	if strings.Contains(text, "{{") {
		return document.Unrendered
	}
	if name := variable.FindString(text); name != "" {
		return "unsubstituted variable " + document.Quote(name) + "; substitute it first"
	}
	return ""
}
