package snapshot

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// Labels is a label set packed into one string, so that the pods of a workload
// share a single copy and a set can be a map key. It implements labels.Labels.
type Labels string

const (
	valueMark = "\x01"
	pairEnd   = "\x00"
)

// PackLabels packs a label map.
func PackLabels(set map[string]string) Labels {
	var packed strings.Builder
	for _, key := range slices.Sorted(maps.Keys(set)) {
		for _, part := range [...]string{key, valueMark, set[key], pairEnd} {
			packed.WriteString(part)
		}
	}
	return intern(Labels(packed.String()))
}

// Pair packs one label and its value.
func Pair(key, value string) string { return key + valueMark + value }

// Pairs yields each label as Pair packs it.
func (l Labels) Pairs() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := string(l); rest != ""; {
			var pair string
			pair, rest, _ = strings.Cut(rest, pairEnd)
			if !yield(pair) {
				return
			}
		}
	}
}

// Lookup returns a label's value, and whether the label is set.
func (l Labels) Lookup(label string) (string, bool) {
	for pair := range l.Pairs() {
		if key, value, _ := strings.Cut(pair, valueMark); key == label {
			return value, true
		}
	}
	return "", false
}

// Has reports whether the label is set.
func (l Labels) Has(label string) bool {
	_, ok := l.Lookup(label)
	return ok
}

// Get returns a label's value, or "".
func (l Labels) Get(label string) string {
	value, _ := l.Lookup(label)
	return value
}
