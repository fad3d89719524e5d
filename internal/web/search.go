package web

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"hpa-doctor/internal/report"
)

const (
	maxSearchLength = 512
	maxSearchWords  = 16
)

func validateSearch(text string) error {
	if utf8.RuneCountInString(text) > maxSearchLength || len(strings.Fields(text)) > maxSearchWords {
		return fmt.Errorf("a search takes at most %d words and %d characters", maxSearchWords, maxSearchLength)
	}
	return nil
}

// search finds the HPAs that match every word, in any case.
type search struct {
	words [][]byte
	// text is reused, so that a search of a large fleet makes no garbage.
	text []byte
}

func newSearch(text string) *search { return &search{words: bytes.Fields(appendLower(nil, text))} }

func (s *search) matches(hpa *report.Report) bool {
	if len(s.words) > 0 {
		s.text = appendSearchable(s.text[:0], hpa)
	}
	for _, word := range s.words {
		if !bytes.Contains(s.text, word) {
			return false
		}
	}
	return true
}

func appendSearchable(text []byte, hpa *report.Report) []byte {
	text = appendLower(text, hpa.Namespace, "/", hpa.Name, " ", hpa.Target.Kind, "/", hpa.Target.Name)
	if hpa.OwnerKind != "" {
		text = appendLower(text, " ", hpa.OwnerKind, "/", hpa.OwnerName, " ", hpa.Namespace, "/", hpa.OwnerName)
	}
	for _, problems := range [][]report.Problem{hpa.Problems, hpa.Pending} {
		for i := range problems {
			p := &problems[i]
			text = appendLower(text, " ", string(p.Reason), " ", p.Culprit, " ", p.Message)
		}
	}
	for i := range hpa.Metrics {
		text = appendLower(text, " ", hpa.Metrics[i].Name)
	}
	for name, value := range hpa.Labels {
		text = appendLower(text, " ", name, "=", value)
	}
	return text
}

func appendLower(text []byte, parts ...string) []byte {
	for _, part := range parts {
		for _, r := range part {
			text = utf8.AppendRune(text, unicode.ToLower(r))
		}
	}
	return text
}
