package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/report"
)

// document is a YAML document, a JSON value, or one item of a List.
type document struct {
	text  []byte
	start report.Position
	list  *document // the List, less its items, when this is one of them

	value   any // what kubectl would send, unless there is a fault
	fault   *Remark
	repeats []repeatedKey
	tree    *tree
}

type repeatedKey struct {
	name string
	at   report.Position
}

// at returns the position of a line of the text, counting from 1.
func (d *document) at(line int) report.Position {
	at := d.start
	at.Line += line - 1
	return at
}

func (d *document) fail(line int, format string, args ...any) {
	d.fault = new(remark(d.at(line), format, args...))
}

// lineOf returns the line of the text at which a pattern first matches, or 0.
func (d *document) lineOf(pattern *regexp.Regexp) int {
	if match := pattern.FindIndex(d.text); match != nil {
		return 1 + countLines(d.text[:match[0]])
	}
	return 0
}

// checkLimits sets a fault if the document is not safe to parse.
func (d *document) checkLimits() {
	size := 0 // less indentation and comments, which never reach the server and make up most of a large CRD
	for line := range bytes.Lines(d.text) {
		if content := bytes.TrimSpace(line); !bytes.HasPrefix(content, []byte("# ")) {
			size += len(content)
		}
	}
	mayHaveAliases := contains(d.text, "&") && contains(d.text, "*")
	switch {
	case d.fault != nil:
	case size > maxObjectBytes:
		d.fail(1, "over the limit of %d MiB for one object, which no API server takes", maxObjectBytes>>20)
	case mayHaveAliases && expandedSize(d.lines().root, map[*kyaml.Node]int{}) > maxObjectBytes:
		d.fail(1, "its aliases take it over the limit of %d MiB for one object", maxObjectBytes>>20)
	}
}

var repeatError = regexp.MustCompile(`line (\d+): key "(.*)" already set`)

func (d *document) parse() {
	d.checkLimits()
	if d.fault != nil || utilyaml.IsJSONBuffer(d.text) && utiljson.Unmarshal(d.text, &d.value) == nil {
		return
	}
	text, err := yaml.YAMLToJSONStrict(d.text)
	if err != nil && repeatError.MatchString(err.Error()) {
		for _, repeat := range repeatError.FindAllStringSubmatch(err.Error(), maxErrors) {
			if line, _ := strconv.Atoi(repeat[1]); !contains(d.text, "<<:") { // a merge repeats keys by design
				d.repeats = append(d.repeats, repeatedKey{repeat[2], d.at(line)})
			}
		}
		text, err = yaml.YAMLToJSON(d.text)
	}
	if err == nil {
		err = utiljson.Unmarshal(text, &d.value)
	}
	if err != nil {
		d.explain(err)
	}
}

const unrendered = "unrendered template {{ }}; render it first, as in: helm template CHART | hpa-doctor check -f -"

var yamlError = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?([^\n{]*)`)

// slips holds the commonest causes of a syntax error, the likeliest last.
var slips = []struct{ pattern, cause string }{
	{`\x{a0}`, "a no-break space (U+00A0), where YAML needs a plain one"},
	{"(?m)^(```|<{7})", "a Markdown fence or a merge conflict; remove it"},
	{`(?m)^ *\t+[^"\s]`, "a tab in the indentation; YAML indents with spaces"},
	{`(?m)^ *(- +)?([\w./"-]+: +)?\{[{%]|\{\{-? *(include|toYaml|\.Values)\b`, unrendered},
}

// explain names the cause of a parser's error, which tends to say only where it gave up.
func (d *document) explain(err error) {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if line == 0 || strings.HasPrefix(parts[2], "did not find expected") {
		line++ // the library counts the lines of these from 0
	}
	d.fail(min(line, 1+countLines(bytes.TrimRight(d.text, "\n"))), "invalid YAML or JSON: %s", parts[2])
	for _, slip := range slips {
		at := d.lineOf(regexp.MustCompile(slip.pattern))
		if at > 0 && (parts[1] == "" || at <= line+1) && (at >= line-1 || slip.cause == unrendered) {
			d.fail(at, "%s", slip.cause)
		}
	}
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// get follows keys down through maps. It returns the zero value for what is absent or of another type.
func get[T any](value any, keys ...string) T {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	typed, _ := value.(T)
	return typed
}

// tree tells on which lines a document wrote its values.
type tree struct {
	root     *kyaml.Node
	start    report.Position
	overruns bool // text follows the document's end, which kubectl drops without a word
}

// lines parses the document a second time, so it is called only where a line is needed.
func (d *document) lines() *tree {
	if d.tree == nil {
		d.tree = &tree{root: &kyaml.Node{Line: 1}, start: d.start}
		decoder, parsed := kyaml.NewDecoder(bytes.NewReader(d.text)), new(kyaml.Node)
		if decoder.Decode(parsed) == nil && len(parsed.Content) > 0 {
			d.tree.root, d.tree.overruns = parsed.Content[0], !errors.Is(decoder.Decode(new(kyaml.Node)), io.EOF)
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
func (t *tree) find(path string, value any) (at report.Position, exact bool) {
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
