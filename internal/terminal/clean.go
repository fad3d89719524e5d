package terminal

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	controlSequence = "(\x1b\\[|\u009b)[0-?]*[ -/]*[@-~]"
	// controlString is a finished one, such as a title or a link.
	controlString = "(\x1b[\\]PX^_]|\u009d)[^\a\x1b\u009c]*(\a|\x1b\\\\|\u009c)"
)

var escapeSequence = regexp.MustCompile(controlSequence + "|" + controlString)

// isControl reports whether a character does something to a terminal, or to the order of the text around it.
func isControl(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }

// Clean makes text from a cluster or a file safe to print, on one line.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !isControl(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, escapeSequence.ReplaceAllString(text, ""))
}

// cleanCommand takes nothing out: a sequence may span a quote, and without a
// character the command could name another object.
func cleanCommand(command string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, command)
}
