package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"hpa-doctor/internal/report"
)

// tree tells on which lines a document wrote its values.
type tree struct {
	root  *yaml.Node
	start report.Position
	// overruns means that text follows the document's end, which kubectl drops without a word.
	overruns bool
}

// lines parses the document a second time, so it is called only where a line is needed.
func (d *document) lines() *tree {
	if d.tree == nil {
		d.tree = &tree{root: &yaml.Node{Line: 1}, start: d.start}
		decoder, parsed := yaml.NewDecoder(bytes.NewReader(d.text)), new(yaml.Node)
		if decoder.Decode(parsed) == nil && len(parsed.Content) > 0 {
			d.tree.root, d.tree.overruns = parsed.Content[0], !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF)
		}
	}
	return d.tree
}

var pathStep = regexp.MustCompile(`\[([^\]]*)\]|[^.\[]+`)

// steps splits a path such as spec.metrics[0].type or limits[cpu].
func steps(path string) (keys []string) {
	for _, step := range pathStep.FindAllStringSubmatch(path, -1) {
		keys = append(keys, cmp.Or(step[1], step[0]))
	}
	return keys
}

// find returns the position of a path, or of as much of it as is there. The path is one in
// value, which may be a patched copy: named items, such as containers, are found by name.
func (t *tree) find(path string, value any) (at report.Position, complete bool) {
	node, line, rest := t.root, t.root.Line, steps(path)
	for ; len(rest) > 0; rest = rest[1:] {
		start, next := entry(node, rest[0])
		items := get[[]any](value)
		value = get[any](value, rest[0])
		if index, err := strconv.ParseUint(rest[0], 10, 31); err == nil && int(index) < len(items) {
			value = items[index]
			next = item(node, int(index), get[string](value, "name"))
			start = next
		}
		if next == nil {
			break
		}
		node, line = cmp.Or(next.Alias, next), start.Line
	}
	at = t.start
	at.Line += line - 1
	return at, len(rest) == 0
}

// entry finds the last one for a key, which is the one that counts.
func entry(node *yaml.Node, name string) (key, value *yaml.Node) {
	for i := len(node.Content) - 2; i >= 0 && node.Kind == yaml.MappingNode; i -= 2 {
		if node.Content[i].Value == name {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

func item(list *yaml.Node, index int, name string) *yaml.Node {
	matches := func(candidate *yaml.Node) bool {
		_, written := entry(candidate, "name")
		return written == nil || name == "" || written.Value == name
	}
	if index < len(list.Content) && matches(list.Content[index]) {
		return list.Content[index]
	}
	if other := slices.IndexFunc(list.Content, matches); other >= 0 && name != "" {
		return list.Content[other]
	}
	return nil
}

type anchorSizes map[*yaml.Node]int

func (t *tree) expandsTooFar() bool { return expandedSize(t.root, anchorSizes{}) > maxObjectBytes }

// expandedSize is about the size of a node as JSON. It stops counting just past the limit.
func expandedSize(node *yaml.Node, sizes anchorSizes) int {
	if node.Alias != nil {
		return cmp.Or(sizes[node.Alias], maxObjectBytes+1) // none yet inside its own anchor
	}
	size := len(node.Value) + 2
	for _, child := range node.Content {
		size = min(size+expandedSize(child, sizes), maxObjectBytes+1)
	}
	if node.Anchor != "" {
		sizes[node] = size
	}
	return size
}
