// Package redact cuts credentials out of error messages. KEDA, the metrics adapters and the drivers
// under them quote the addresses and settings that they fail on, passwords included.
//
// A password may hold any character, so its end is often a guess. The guess errs on the side of
// cutting, and tries to keep the host and the kind of failure.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// mark stands where something was cut.
const mark = "…"

// maxText bounds the work, some of which grows with the square of the length.
const maxText = 4 << 10

// Credentials returns text with "…" in place of each password, token and query string, and of each
// other copy of a password or token, escaped or not. It drops whatever follows the first 4 KiB.
func Credentials(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + mark
	}
	r := redaction{text: text, lower: strings.ToLower(text)}
	r.cutURLs()
	r.cutSettings()
	r.cutFromSentences()
	r.cutEchoes()
	// These two go by an "@" or a "?" alone, and pass over those that are inside a cut.
	r.cutBareLogins()
	r.cutBareQueries()
	r.cutCopies()
	return r.result()
}

// redaction collects what to cut. Every rule reads the original text, so none can hide a secret from another.
type redaction struct {
	text string
	// lower is the text in lower case, where its bytes may lie elsewhere.
	lower string
	cuts  []span
	// secrets are the cut texts whose copies have to go too.
	secrets []string
}

// span is text[start:end].
type span struct{ start, end int }

func (r *redaction) cut(start, end int) {
	if start < end {
		r.cuts = append(r.cuts, span{start, end})
	}
}

func (r *redaction) cutSecret(start, end int) {
	r.cut(start, end)
	r.secrets = append(r.secrets, r.text[start:end])
}

func (r *redaction) isCut(index int) bool {
	return slices.ContainsFunc(r.cuts, func(s span) bool { return s.start <= index && index < s.end })
}

// result writes one mark for cuts that overlap or touch.
func (r *redaction) result() string {
	if len(r.cuts) == 0 {
		return r.text
	}
	slices.SortFunc(r.cuts, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var result strings.Builder
	done := 0
	for i, s := range r.cuts {
		if i == 0 || s.start > done {
			result.WriteString(r.text[done:s.start])
			result.WriteString(mark)
		}
		done = max(done, s.end)
	}
	result.WriteString(r.text[done:])
	return result.String()
}

// mentions spares most messages a regular expression. The words are in lower case.
func (r *redaction) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(r.lower, word) })
}
