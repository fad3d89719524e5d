package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/safetext"
)

// listing is the form of the JSON API's /api/v1/hpas, with whatever the check did not look at.
type listing struct {
	HPAs    []*report.Report `json:"hpas"`
	Errors  []report.Remark  `json:"errors,omitempty"`
	Skipped []report.Skipped `json:"skipped,omitempty"`
	Unread  []unreadSource   `json:"unread,omitempty"`
	Ignored []report.Ignored `json:"ignored,omitempty"`
}

type unreadSource struct {
	Source string `json:"source"`
	Error  string `json:"error"`
}

func listingOf(r *report.Outcome) listing {
	l := listing{HPAs: append([]*report.Report{}, r.HPAs...), Errors: r.Errors, Skipped: r.Skipped, Ignored: r.Ignored}
	for _, source := range r.Unread {
		l.Unread = append(l.Unread, unreadSource{source.Name, source.Error})
	}
	return l
}

// JSON prints the reports as the JSON API does.
func JSON(w io.Writer, r *report.Outcome) error { return WriteJSON(w, listingOf(r)) }

// YAML prints what JSON does.
func YAML(w io.Writer, r *report.Outcome) error { return WriteYAML(w, listingOf(r)) }

// WriteYAML prints any value's JSON form as YAML that is safe for a terminal.
func WriteYAML(w io.Writer, value any) error {
	// YAML would print a direction override as it is, so it gets the escape as text.
	text, err := marshal(value, `\\u%04x`)
	if err == nil {
		text, err = yaml.JSONToYAML(text)
	}
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// WriteJSON prints any value as JSON that is safe for a terminal.
func WriteJSON(w io.Writer, value any) error {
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
		if r < 0x7f || safetext.Printable(string(r)) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, escape, unit)
		}
	}
	return escaped, nil
}
