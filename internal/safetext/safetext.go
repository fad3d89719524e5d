// Package safetext keeps text from a cluster or a file from acting on whatever shows it:
// a terminal, a label, a log or a shell.
package safetext

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits for Line, in bytes.
const (
	// MaxName holds the longest name that Kubernetes allows, with its kind or namespace. It suits labels.
	MaxName = 320
	// MaxText holds several sentences, with the messages that they quote.
	MaxText = 4096
)

const (
	controlSequence = "(\x1b\\[|\u009b)[0-?]*[ -/]*[@-~]"
	// controlString is a finished one, such as a title or a link.
	controlString = "(\x1b[\\]PX^_]|\u009d)[^\a\x1b\u009c]*(\a|\x1b\\\\|\u009c)"
)

var (
	escapeSequence = regexp.MustCompile(controlSequence + "|" + controlString)
	plainWord      = regexp.MustCompile(`^[A-Za-z0-9_./:,@-][A-Za-z0-9_./:,@=-]*$`)
)

// Line makes text one line of valid UTF-8, at most limit bytes long, with no control character.
// Escape sequences go, and line breaks and tabs become spaces. Any other control character becomes
// U+FFFD, so that a name that hides one does not pass for the name without it.
func Line(text string, limit int) string {
	if !Printable(text) {
		text = strings.Map(func(r rune) rune {
			if isControl(r) && unicode.IsSpace(r) {
				return ' '
			}
			return markControl(r)
		}, escapeSequence.ReplaceAllString(text, ""))
	}
	if len(text) <= limit {
		return text
	}
	const ellipsis = "…"
	return strings.ToValidUTF8(text[:max(0, limit-len(ellipsis))], "") + ellipsis
}

// ShellWord quotes a word for a POSIX shell, where it needs that. A control character becomes U+FFFD:
// none may be printed, and without it the word could name another object.
// A word that starts with a dash still reads as a flag, so write kind/name or put "--" before it.
func ShellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(strings.Map(markControl, word), "'", `'\''`) + "'"
}

// Printable reports whether text is valid UTF-8 with no control character.
func Printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isControl)
}

// isControl reports whether a character does something to a terminal, or to the order of the text around it.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

func markControl(r rune) rune {
	if isControl(r) {
		return unicode.ReplacementChar
	}
	return r
}
