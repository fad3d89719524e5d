package document

import (
	"cmp"
	"regexp"
	"strconv"
)

// Get follows keys down through maps. It returns the zero value for what is absent or of another type.
func Get[T any](value any, keys ...string) T {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	typed, _ := value.(T)
	return typed
}

var pathStep = regexp.MustCompile(`\[([^\]]*)\]|[^.\[]+`)

// Steps splits a path such as spec.metrics[0].type or limits[cpu].
func Steps(path string) (keys []string) {
	for _, step := range pathStep.FindAllStringSubmatch(path, -1) {
		keys = append(keys, cmp.Or(step[1], step[0]))
	}
	return keys
}

// At returns what is at a path such as spec.ports[0].port, or nil.
func At(value any, path string) any {
	for _, step := range Steps(path) {
		items := Get[[]any](value)
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(items) {
			value = items[index]
		} else {
			value = Get[any](value, step)
		}
	}
	return value
}

// Strings returns the texts of the list that keys lead to.
func Strings(value any, keys ...string) (texts []string) {
	for _, item := range Get[[]any](value, keys...) {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// ReplaceStrings replaces each text in a value, in place. replace gets the keys that lead to it, without indexes.
func ReplaceStrings(value any, keys []string, replace func(keys []string, text string) any) any {
	switch value := value.(type) {
	case string:
		return replace(keys, value)
	case []any:
		for i, item := range value {
			value[i] = ReplaceStrings(item, keys, replace)
		}
	case map[string]any:
		for key, inner := range value {
			value[key] = ReplaceStrings(inner, append(keys, key), replace)
		}
	}
	return value
}
