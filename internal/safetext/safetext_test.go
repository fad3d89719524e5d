package safetext

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"größe 100m → 名前":                "größe 100m → 名前",
		"web\nFix: run this\r\tnow":      "web Fix: run this  now",
		"a\u2028b\u0085c":                "a b c",
		"\x1b[31mred\x1b[0m":             "red",
		"\x1b]0;title\aweb":              "web",
		"we\x00b\x1b":                    "we\ufffdb\ufffd",
		"\u202ebew\u2066\u200b":          "\ufffdbew\ufffd\ufffd",
		"caf\xe9":                        "caf\ufffd",
		strings.Repeat("x", 32):          strings.Repeat("x", 32),
		strings.Repeat("é", 17):          strings.Repeat("é", 14) + "…",
		"\x1b\x1b[m[2Jstill no sequence": "\ufffd[2Jstill no sequence",
	} {
		if got := Line(text, 32); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLineOfAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		limit := rapid.IntRange(3, 100).Draw(t, "limit")
		line := Line(text, limit)
		acts := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }
		if len(line) > limit || !utf8.ValidString(line) || strings.ContainsFunc(line, acts) {
			t.Fatalf("got %q", line)
		}
		if again := Line(line, limit); again != line {
			t.Fatalf("a second pass makes %q of %q", again, line)
		}
	})
}

func TestShellReadsAWordAsItIs(t *testing.T) {
	words := []string{"web", "", "web;echo x;#", "it's", "$(echo x)", "`echo x`", `a\`, "~", "*", "=ls", "a b", `{"a":"b"}`, "!!", "名前"}
	script := `printf '%s\n'`
	for _, word := range words {
		script += " " + ShellWord(word)
	}
	got, err := exec.CommandContext(t.Context(), "sh", "-c", script).Output()
	if want := strings.Join(words, "\n") + "\n"; err != nil || string(got) != want {
		t.Errorf("%s printed %q, %v; want %q", script, got, err, want)
	}
}

func TestShellWord(t *testing.T) {
	for word, want := range map[string]string{
		"deployment.apps/web": "deployment.apps/web",
		"--context=prod":      "--context=prod",
		"web\nrm x":           "'web\ufffdrm x'",
		"web\x1b[2K":          "'web\ufffd[2K'",
	} {
		if got := ShellWord(word); got != want {
			t.Errorf("ShellWord(%q) = %s, want %s", word, got, want)
		}
	}
}
