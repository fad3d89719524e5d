package redact

import (
	"regexp"
	"strings"
)

const (
	// People choose passwords, so these may hold spaces.
	passwordNames = `pass(?:word|wd|phrase)|pwd|(?:\b|_)pass`
	tokenNames    = `secret|token|credentials?|signature|` +
		`(?:api|app|application|access|account|secret|private|license|subscription|shared|auth|client|query)[_ -]?key`
	secretNames = passwordNames + `|` + tokenNames
	// headerNames have a value of several words.
	headerNames = `authorization|cookie`
	// Only in a query string do these short names stand for a secret.
	parameterNames = `[?&](?:key|sig|code|auth|p)`
	// plainNames are the other settings of a connection string.
	plainNames = `host|hostaddr|port|user|username|user id|uid|dbname|database|db|server|data source|initial catalog|` +
		`ssl\w*|tls|encrypt|trustservercertificate|\w*timeout|application_name|entitypath|endpoint\w*|accountname`
)

var (
	// setting is name=value, or a name and a value as JSON, YAML, a header or a printed Go value has them.
	setting = regexp.MustCompile(`(?i)(?:(` + passwordNames + `)|(` + headerNames + `)|` +
		tokenNames + `|` + parameterNames + `)` +
		`(\\*["']?\s?(?:=>?|:)\s?(?:\[\]string\{|\[\b|\[\\*")?| \\*["'])`)
	nextSetting = `[\s;&,]+(?:` + plainNames + `)\s?[=:]`
	// nextClause is the end of the text, or the start of the error that it wraps.
	nextClause = `;?(?:\\*["'` + "`" + `])?(?:: (?:[a-z]{2,}|\d{3})(?:[ :]|$)|$)`
	valueEnd   = regexp.MustCompile(`(?i)` + nextSetting + `|` + nextClause)
	// noSecret is a value that says that there is none.
	noSecret = regexp.MustCompile(`^(<empty>|<nil>|true|false|null|YES|NO)($|[\s,;)}])`)
	// prose is how a sentence goes on after "cannot get the token: ".
	prose = regexp.MustCompile(`(?i)^(\w+: |\d{3} |(an?|the|no|not|is|failed|unable|cannot|could|` +
		`error|invalid|missing|empty|` +
		`required|expired|denied|forbidden|unauthorized|unexpected|unknown|context|connection|permission|access|timeout|` +
		`secrets?|token|get|post|dial|open|read|rpc|operation|eof)($|[ ,.]))`)
)

// mentionsSecretName has a piece of each of secretNames.
func (r *redaction) mentionsSecretName() bool {
	return r.mentions("pass", "pwd", "secret", "token", "credential", "signature", "key")
}

// cutSettings cuts the value of each setting whose name says that it is secret.
func (r *redaction) cutSettings() {
	if !r.mentionsSecretName() && !r.mentions("authorization", "cookie", "?") {
		return
	}
	for _, match := range setting.FindAllStringSubmatchIndex(r.text, -1) {
		hasSpaces := match[2] >= 0 || match[4] >= 0
		name, separator, start := r.text[match[0]:match[6]], r.text[match[6]:match[7]], match[1]
		opensQuote := strings.HasSuffix(separator, `"`) || strings.HasSuffix(separator, "'")
		switch value := r.text[start:]; {
		case value == "" || noSecret.MatchString(value):
		case r.isCut(match[0]) && !r.isCut(start) && strings.Contains(separator, ":"): // a password that ends in "secret"
		case separator == ": " && prose.MatchString(value) && match[4] < 0:
		case opensQuote && separator[0] == ' ' && strings.EqualFold(name, "secret"): // the name of a Secret
		case opensQuote:
			r.cutValue(start-1, hasSpaces)
		default:
			r.cutValue(start, hasSpaces)
		}
	}
}

func (r *redaction) cutValue(start int, hasSpaces bool) {
	open := len(r.text) - len(strings.TrimLeft(r.text[start:], `\`))
	end, quoted := quoteEnd(r.text, open)
	if quoted {
		start = open + 1
	} else {
		end = start + 1 + valueEnd.FindStringIndex(r.text[start+1:])[0]
		opensQuote := strings.HasPrefix(r.text[open:], `"`) || strings.HasPrefix(r.text[open:], "'")
		if !hasSpaces && !opensQuote {
			end = min(end, wordEnd(r.text, start))
		}
	}
	r.cutSecret(start, end)

	// The cut may have run past the secret, or have begun with a scheme such as Bearer.
	words := strings.FieldsFunc(r.text[start:end], func(c rune) bool { return strings.ContainsRune(" \n&;,]}", c) })
	if len(words) > 1 && authScheme.MatchString(words[0]) {
		words = words[1:]
	}
	if len(words) > 0 {
		r.secrets = append(r.secrets, words[0])
	}
}

var authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token|apikey)$`)
