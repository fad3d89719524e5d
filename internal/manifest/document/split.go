package document

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"

	"hpa-doctor/internal/snapshot"
)

var errFileTooLarge = fmt.Errorf("it is over the limit of %d MiB; split it, as by namespace", maxFileBytes>>20)

// LoadFile reads a file as Load does.
func LoadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return nil, errFileTooLarge
	}
	return Load(file)
}

// Load returns a stream as UTF-8. It reads in pieces, so that refusing an
// endless stream costs the limit in memory and not a multiple of it.
func Load(stream io.Reader) ([]byte, error) {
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

var (
	helmSource   = regexp.MustCompile(`\A(?:---.*\n|\s)*# Source: (.*\S)`)
	badSeparator = regexp.MustCompile(`(?m)^---[ \t]*[^\s#]`)
	blockItems   = regexp.MustCompile(`(?m)^items:\s*(?:#.*\s*)*^( *- )`)
)

// Split cuts a text into its YAML documents and JSON values, without parsing them.
func Split(text []byte, start snapshot.Position) []*Document {
	if Contains(text, "\r") { // YAML takes a lone CR for a line end, and kubectl's reader does not
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	whole := &Document{Text: text, Start: start}
	reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	var documents []*Document
	for len(documents) <= maxDocuments {
		chunk, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents
		}
		if err != nil {
			whole.fail(max(1, whole.LineOf(badSeparator)), "only a comment may follow --- on its line")
			return append(documents, whole)
		}
		d := &Document{Text: chunk, Start: start}
		var ends []int
		if comment := helmSource.FindSubmatch(chunk); comment != nil {
			d.Start.Template = string(comment[1])
		}
		if yaml.IsJSONBuffer(chunk) && !json.Valid(chunk) { // values in a row; as in kubectl, the rest is YAML
			ends = valueEnds(json.NewDecoder(bytes.NewReader(chunk)))
		}
		documents = append(documents, d.cut(slices.Concat([]int{0}, ends, []int{len(chunk)}))...)
		start.Line += CountLines(chunk) + 1 // the reader drops the separator
	}
	whole.fail(1, "over the limit of %d documents; split the file", maxDocuments)
	return []*Document{whole}
}

// valueEnds skips the JSON values that come next, and returns the offset after each.
func valueEnds(decoder *json.Decoder) (ends []int) {
	var value json.RawMessage
	for len(ends) <= maxDocuments && decoder.More() && decoder.Decode(&value) == nil {
		ends = append(ends, int(decoder.InputOffset()))
	}
	return ends
}

// cut returns the stretches between each offset and the next, less the comma that parts JSON items.
func (d *Document) cut(offsets []int) (parts []*Document) {
	line := 1 + CountLines(d.Text[:offsets[0]])
	for i, end := range offsets[1:] {
		text := bytes.TrimLeft(d.Text[offsets[i]:end], ",")
		parts = append(parts, &Document{Text: text, Start: d.At(line)})
		line += CountLines(text)
	}
	return parts
}

// SplitList cuts a List, in JSON or in YAML's block style, into its items and the rest.
func (d *Document) SplitList() (list *Document, items []*Document) {
	itemOffsets, noItems := blockItemOffsets, "  []"
	if yaml.IsJSONBuffer(d.Text) {
		itemOffsets, noItems = jsonItemOffsets, ""
	}
	offsets := itemOffsets(d.Text)
	if len(offsets) < 2 || len(offsets) > maxDocuments {
		return nil, nil
	}
	start, end := offsets[0], offsets[len(offsets)-1]
	blank := bytes.Repeat([]byte("\n"), CountLines(d.Text[start:end]))
	list = &Document{Text: slices.Concat(d.Text[:start], []byte(noItems), blank, d.Text[end:]), Start: d.Start}
	return list, d.cut(offsets)
}

func blockItemOffsets(text []byte) (offsets []int) {
	match := blockItems.FindSubmatchIndex(text)
	if match == nil {
		return nil
	}
	offset, dash := match[2], text[match[2]:match[3]]
	for line := range bytes.Lines(text[offset:]) {
		if bytes.HasPrefix(line, dash) {
			offsets = append(offsets, offset)
		}
		if !bytes.ContainsAny(line[:1], " \t\n#-") || len(offsets) > maxDocuments {
			break
		}
		offset += len(line)
	}
	return append(offsets, offset)
}

func jsonItemOffsets(text []byte) []int {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		if key, _ := decoder.Token(); key != "items" {
			err = decoder.Decode(new(json.RawMessage))
		} else if opening, _ := decoder.Token(); opening == json.Delim('[') {
			start := int(decoder.InputOffset())
			return append([]int{start}, valueEnds(decoder)...)
		}
	}
	return nil
}
