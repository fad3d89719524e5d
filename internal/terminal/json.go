package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/report"
)

// listing is the form of the JSON API's /api/v1/hpas, with the input's errors if it has any.
type listing struct {
	HPAs   []*report.Report  `json:"hpas"`
	Errors []manifest.Remark `json:"errors,omitempty"`
}

func listingOf(r *Result) listing {
	return listing{append([]*report.Report{}, r.HPAs...), r.InputErrors()}
}

// JSON prints the reports as the JSON API does.
func JSON(w io.Writer, r *Result) error { return writeJSON(w, listingOf(r)) }

// YAML prints what JSON does.
func YAML(w io.Writer, r *Result) error {
	// YAML would print a direction override as it is, so it gets the escape as text.
	text, err := marshal(listingOf(r), `\\u%04x`)
	if err == nil {
		text, err = yaml.JSONToYAML(text)
	}
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

func writeJSON(w io.Writer, value any) error {
	text, err := marshal(value, `\u%04x`)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// marshal also escapes the characters that encoding/json lets through and a terminal obeys.
func marshal(value any, escape string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	escaped := make([]byte, 0, text.Len())
	for _, r := range text.String() {
		if r < 0x7f || !isControl(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, escape, unit)
		}
	}
	return escaped, nil
}
