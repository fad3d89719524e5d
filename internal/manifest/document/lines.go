package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"hpa-doctor/internal/snapshot"
)

// Tree tells on which lines a document wrote its values.
type Tree struct {
	Root     *kyaml.Node
	Start    snapshot.Position
	Overruns bool // text follows the document's end, which kubectl drops without a word
}

// Lines parses the document a second time, so it is called only where a line is needed.
func (d *Document) Lines() *Tree {
	if d.tree == nil {
		d.tree = &Tree{Root: &kyaml.Node{Line: 1}, Start: d.Start}
		decoder, parsed := kyaml.NewDecoder(bytes.NewReader(d.Text)), new(kyaml.Node)
		if decoder.Decode(parsed) == nil && len(parsed.Content) > 0 {
			d.tree.Root, d.tree.Overruns = parsed.Content[0], !errors.Is(decoder.Decode(new(kyaml.Node)), io.EOF)
		}
	}
	return d.tree
}

// Find returns the position of a path, or of as much of it as is there. The path is one in
// value, which may be a patched copy: named items, such as containers, are found by name.
func (t *Tree) Find(path string, value any) (at snapshot.Position, exact bool) {
	node, line, rest := t.Root, t.Root.Line, Steps(path)
	for ; len(rest) > 0; rest = rest[1:] {
		start, next := entry(node, rest[0])
		items := Get[[]any](value)
		value = Get[any](value, rest[0])
		if index, err := strconv.ParseUint(rest[0], 10, 31); err == nil && int(index) < len(items) {
			value = items[index]
			next = item(node, int(index), Get[string](value, "name"))
			start = next
		}
		if next == nil {
			break
		}
		node, line = cmp.Or(next.Alias, next), start.Line
	}
	at = t.Start
	at.Line += line - 1
	return at, len(rest) == 0 && (node.Kind != kyaml.ScalarNode || node.Value == fmt.Sprint(value))
}

// entry finds the last one for a key, which is the one that counts.
func entry(node *kyaml.Node, name string) (key, value *kyaml.Node) {
	for i := len(node.Content) - 2; i >= 0 && node.Kind == kyaml.MappingNode; i -= 2 {
		if node.Content[i].Value == name {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}

func item(list *kyaml.Node, index int, name string) *kyaml.Node {
	matches := func(candidate *kyaml.Node) bool {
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

// expandedSize is about the size of a node as JSON. It stops counting just past the limit.
func expandedSize(node *kyaml.Node, sizes map[*kyaml.Node]int) int {
	if node.Alias != nil {
		return cmp.Or(sizes[node.Alias], MaxObjectBytes+1) // none yet inside its own anchor
	}
	size := len(node.Value) + 2
	for _, child := range node.Content {
		size = min(size+expandedSize(child, sizes), MaxObjectBytes+1)
	}
	if node.Anchor != "" {
		sizes[node] = size
	}
	return size
}
