package gitops

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// generate returns the parameters of each Application. A generator that cannot be run gives one, with none.
func generate(generator any, in Input) (sets []parameters) {
	for _, element := range list(generator, "list", "elements") {
		values := parameters{}
		flatten(values, "", element)
		sets = append(sets, values)
	}
	sets = append(sets, fromDirectories(list(generator, "git", "directories"), in)...)
	sets = append(sets, fromFiles(list(generator, "git", "files"), in)...)
	if factors := list(generator, "matrix", "generators"); len(factors) == 2 {
		sets = multiply(generate(factors[0], in), generate(factors[1], in))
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

func fromDirectories(entries []any, in Input) (sets []parameters) {
	var included []string
	excluded := map[string]bool{}
	for _, entry := range entries {
		for _, folder := range in.Folders(text(entry, "path")) {
			included = append(included, folder)
			excluded[folder] = excluded[folder] || document.Get[bool](entry, "exclude")
		}
	}
	for _, folder := range included {
		if !excluded[folder] {
			sets = append(sets, pathParameters(folder))
		}
	}
	return sets
}

func fromFiles(entries []any, in Input) (sets []parameters) {
	texts := map[string][]byte{}
	var excluded []string
	for _, entry := range entries {
		matched := in.Files(text(entry, "path"))
		maps.Copy(texts, matched)
		if document.Get[bool](entry, "exclude") {
			excluded = slices.AppendSeq(excluded, maps.Keys(matched))
		}
	}
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		if slices.Contains(excluded, file) {
			continue
		}
		for _, element := range elementsOf(texts[file]) {
			values := parameters{}
			flatten(values, "", element)
			maps.Copy(values, pathParameters(path.Dir(file)))
			values["path.filename"] = path.Base(file)
			sets = append(sets, values)
		}
	}
	return sets
}

// elementsOf reads a file that holds the parameters of one Application, or a list of those.
func elementsOf(file []byte) []any {
	var value any
	if documents := document.Split(file, snapshot.Position{}); len(documents) > 0 {
		documents[0].Parse()
		value = documents[0].Value
	}
	if elements, isList := value.([]any); isList {
		return elements
	}
	return []any{value}
}

func pathParameters(folder string) parameters {
	base := path.Base(folder)
	values := parameters{"path": folder, "path.path": folder, "path.basename": base}
	values["path.basenameNormalized"] = strings.ToLower(strings.ReplaceAll(base, "_", "-"))
	for i, segment := range strings.Split(folder, "/") {
		values[fmt.Sprintf("path[%d]", i)] = segment
	}
	return values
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
