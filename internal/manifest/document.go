package manifest

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/report"
)

var errFileTooLarge = fmt.Errorf("it is over the limit of %d MiB; split it, as by namespace", maxFileBytes>>20)

func loadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return nil, errFileTooLarge
	}
	return load(file)
}

// load reads in pieces, so that refusing an endless stream costs the limit in memory and not a multiple of it.
func load(stream io.Reader) ([]byte, error) {
	const pieceBytes = 8 << 20
	text := transform.NewReader(stream, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	var pieces [][]byte
	for range maxFileBytes / pieceBytes {
		piece, err := io.ReadAll(io.LimitReader(text, pieceBytes))
		pieces = append(pieces, piece)
		if err != nil || len(piece) < pieceBytes {
			return bytes.Join(pieces, nil), err
		}
	}
	return nil, errFileTooLarge
}

// document is a YAML document, a JSON value, or one item of a List.
type document struct {
	text  []byte
	start report.Position
	// list is the List, less its items, when this is one of them.
	list *document

	// value is what kubectl would send, unless there is a fault. repeats has the keys that are set twice.
	value   any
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
	switch {
	case d.fault != nil:
	case size > maxObjectBytes:
		d.fail(1, "over the limit of %d MiB for one object, which no API server takes", maxObjectBytes>>20)
	case contains(d.text, "&") && contains(d.text, "*") && d.lines().expandsTooFar():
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

var (
	// templateAction is one that stands where YAML expects a key or a value, so not inside a string.
	templateAction = regexp.MustCompile(`(?m)^ *(- +)?([\w./"-]+: +)?\{[{%]|\{\{-? *(include|toYaml|\.Values)\b`)
	tabIndent      = regexp.MustCompile(`(?m)^ *\t`)
	yamlError      = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?([^\n{]*)`)
)

// explain names the cause of a parser's error, which tends to say only where it gave up.
func (d *document) explain(err error) {
	parts := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	if line == 0 || strings.HasPrefix(parts[2], "did not find expected") {
		line++ // the library counts the lines of these from 0
	}
	switch action, tab := d.lineOf(templateAction), d.lineOf(tabIndent); {
	case action != 0 && (action <= line+1 || parts[1] == ""):
		d.fail(action, unrendered)
	case tab != 0 && tab >= line-1 && tab <= line+1 && !utilyaml.IsJSONBuffer(d.text):
		d.fail(tab, "a tab in the indentation; YAML indents with spaces")
	default:
		d.fail(min(line, 1+countLines(bytes.TrimRight(d.text, "\n"))), "invalid YAML or JSON: %s", parts[2])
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
