// Package document turns bytes into YAML and JSON values as kubectl does, within limits, and keeps their lines.
package document

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Document is a YAML document, a JSON value, or one item of a List.
type Document struct {
	Text  []byte
	Start snapshot.Position
	List  *Document // the List, less its items, when this is one of them

	Value   any // what kubectl would send, unless there is a fault
	Fault   *report.Remark
	Repeats []RepeatedKey
	tree    *Tree
}

// RepeatedKey is the second use of a key in one map.
type RepeatedKey struct {
	Name string
	At   snapshot.Position
}

// At returns the position of a line of the text, counting from 1.
func (d *Document) At(line int) snapshot.Position {
	at := d.Start
	at.Line += line - 1
	return at
}

func (d *Document) fail(line int, format string, args ...any) {
	d.Fault = new(Remarkf(d.At(line), format, args...))
}

// LineOf returns the line of the text at which a pattern first matches, or 0.
func (d *Document) LineOf(pattern *regexp.Regexp) int {
	if match := pattern.FindIndex(d.Text); match != nil {
		return 1 + CountLines(d.Text[:match[0]])
	}
	return 0
}

// CheckLimits sets a fault if the document is not safe to parse.
func (d *Document) CheckLimits() {
	size := 0 // less indentation and comments, which never reach the server and make up most of a large CRD
	for line := range bytes.Lines(d.Text) {
		if content := bytes.TrimSpace(line); !bytes.HasPrefix(content, []byte("# ")) {
			size += len(content)
		}
	}
	mayHaveAliases := Contains(d.Text, "&") && Contains(d.Text, "*")
	switch {
	case d.Fault != nil:
	case size > MaxObjectBytes:
		d.fail(1, "over the limit of %d MiB for one object, which no API server takes", MaxObjectBytes>>20)
	case mayHaveAliases && expandedSize(d.Lines().Root, map[*kyaml.Node]int{}) > MaxObjectBytes:
		d.fail(1, "its aliases take it over the limit of %d MiB for one object", MaxObjectBytes>>20)
	}
}

var repeatError = regexp.MustCompile(`line (\d+): key "(.*)" already set`)

// Parse sets Value, or else Fault.
func (d *Document) Parse() {
	d.CheckLimits()
	if d.Fault != nil {
		return
	}
	if utilyaml.IsJSONBuffer(d.Text) && utiljson.Unmarshal(d.Text, &d.Value) == nil {
		return
	}
	text, err := yaml.YAMLToJSONStrict(d.Text)
	if err != nil && repeatError.MatchString(err.Error()) {
		for _, repeat := range repeatError.FindAllStringSubmatch(err.Error(), MaxErrors) {
			if line, _ := strconv.Atoi(repeat[1]); !Contains(d.Text, "<<:") { // a merge repeats keys by design
				d.Repeats = append(d.Repeats, RepeatedKey{repeat[2], d.At(line)})
			}
		}
		text, err = yaml.YAMLToJSON(d.Text)
	}
	if err == nil {
		err = utiljson.Unmarshal(text, &d.Value)
	}
	if err != nil {
		d.explain(err)
	}
}

// Unrendered is the cause given for a file that is still a template.
const Unrendered = "unrendered template {{ }}; render it first, as in: helm template CHART | hpa-doctor check -f -"

var yamlError = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?([^\n{]*)`)

// syntaxSlips holds the commonest causes of a syntax error, the likeliest last.
var syntaxSlips = []struct{ pattern, cause string }{
	{`\x{a0}`, "a no-break space (U+00A0), where YAML needs a plain one"},
	{"(?m)^(```|<{7})", "a Markdown fence or a merge conflict; remove it"},
	{`(?m)^ *\t+[^"\s]`, "a tab in the indentation; YAML indents with spaces"},
	{`(?m)^ *(- +)?([\w./"-]+: +)?\{[{%]|\{\{-? *(include|toYaml|\.Values)\b`, Unrendered},
}

// explain names the cause of a parser's error, which tends to say only where it gave up.
func (d *Document) explain(err error) {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if line == 0 || strings.HasPrefix(parts[2], "did not find expected") {
		line++ // the library counts the lines of these from 0
	}
	d.fail(min(line, 1+CountLines(bytes.TrimRight(d.Text, "\n"))), "invalid YAML or JSON: %s", parts[2])
	for _, slip := range syntaxSlips {
		at := d.LineOf(regexp.MustCompile(slip.pattern))
		notAfter := parts[1] == "" || at <= line+1
		notLongBefore := at >= line-1 || slip.cause == Unrendered // a parser can get far past a template's braces
		if at > 0 && notAfter && notLongBefore {
			d.fail(at, "%s", slip.cause)
		}
	}
}

// CountLines counts the line ends.
func CountLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// Contains reports whether a text has a part.
func Contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }
