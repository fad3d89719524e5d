package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// cutCopies cuts each secret wherever else it stands. A short one has to stand alone: "a" is in many words.
func (r *redaction) cutCopies() {
	const shortestInAWord = 6
	slices.Sort(r.secrets)
	for _, secret := range slices.Compact(r.secrets) {
		if !strings.ContainsFunc(secret, isWordCharacter) && len(secret) < shortestInAWord {
			continue // it would take the message's punctuation with it
		}
		for _, spelling := range spellings(secret) {
			for _, start := range indexes(r.text, spelling) {
				end := start + len(spelling)
				if len(spelling) >= shortestInAWord || standsAlone(r.text, start, end) {
					r.cut(start, end)
				}
			}
		}
	}
}

// spellings lists the ways to write a secret, which may itself have been found escaped.
func spellings(secret string) []string {
	plain := []string{secret, unquote(secret), unquote(unquote(secret))}
	for _, text := range slices.Compact(slices.Clone(plain)) {
		fromPath, _ := url.PathUnescape(text) // "" if it is not escaped that way
		fromQuery, _ := url.QueryUnescape(text)
		plain = append(plain, fromPath, fromQuery, strings.TrimSpace(text))
	}
	slices.Sort(plain)
	var all []string
	for _, text := range slices.Compact(plain) {
		asJSON, _ := json.Marshal(text) // any string can be marshalled
		all = append(all, text, quote(text), quote(quote(text)), string(asJSON[1:len(asJSON)-1]),
			url.QueryEscape(text), url.PathEscape(text), url.User(text).String(),
			base64.RawStdEncoding.EncodeToString([]byte(text)))
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(text string) bool { return text == "" })
}

func quote(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func unquote(text string) string {
	if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
		return unquoted
	}
	return text
}

func standsAlone(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	return !isWordCharacter(before) && !isWordCharacter(after)
}

func isWordCharacter(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }

// indexes returns each place at which part begins in text.
func indexes(text, part string) []int {
	var found []int
	for from := 0; ; from++ {
		offset := strings.Index(text[from:], part)
		if offset < 0 {
			return found
		}
		from += offset
		found = append(found, from)
	}
}
