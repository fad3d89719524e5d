package redact

import "strings"

// quoteEnd returns where the content ends of a quotation whose opening quote is at text[open].
// It follows Go's and JSON's escapes to any depth, and SQL's doubled quotes.
func quoteEnd(text string, open int) (end int, found bool) {
	if open < 0 || open >= len(text) || !strings.ContainsRune("\"'`{", rune(text[open])) {
		return 0, false
	}
	closer := text[open]
	if closer == '{' { // ODBC's quote
		closer = '}'
	}
	// Each round of quoting doubles the backslashes, and puts one more before a quote.
	escapes := backslashesBefore(text, open)
	for i := open + 1; i < len(text); i++ {
		if text[i] != closer || backslashesBefore(text, i)%(2*escapes+2) != escapes {
			continue
		}
		if closer == '\'' && text[i-1] == '\\' { // Go's quoting doubles the backslash, and leaves this quote as it is
			continue
		}
		switch rest := text[i+1:]; {
		case rest == "" || strings.ContainsRune(" \n:;,.&)]}\\", rune(rest[0])) && rest[0] != closer:
			return i - escapes, true
		case rest[0] == closer && escapes > 0: // the outer quotation ends too
			return i - escapes, true
		case rest[0] == closer:
			i++
		}
	}
	return 0, false
}

func backslashesBefore(text string, index int) int {
	return index - len(strings.TrimRight(text[:index], `\`))
}

// wordEnd returns where the word at text[start] ends, without the punctuation of the sentence around it.
func wordEnd(text string, start int) int {
	word := text[start:]
	if space := strings.IndexAny(word, " \t\r\n"); space >= 0 {
		word = word[:space]
	}
	word = strings.TrimSuffix(strings.TrimSuffix(word, ":"), ",")
	return start + len(strings.TrimRight(word, "\"`"))
}
