package redact

import (
	"regexp"
	"strings"
)

var (
	// secretFlag is how a command line begins a secret.
	secretFlag = regexp.MustCompile(`(?i)(?:^|[\s"'\[])--?[\w.-]*(?:` + secretNames + `) +`)
	// namedInSentence is how a server begins to repeat what it refuses, as in "API key provided: abc123".
	namedInSentence = regexp.MustCompile(`(?i)(?:^|[\s"'(])((?:client )?\w*(?:` + secretNames + `))` +
		`(?: (?:id|value|provided|given|supplied|used|is|was))*:? +`)
	// plainWord is a part of the sentence: a word, a number, a path, a setting or a remark in brackets.
	plainWord = regexp.MustCompile(`^(?:[A-Z]?[a-z'-]*|[A-Z]{1,4}|\d{1,4})[.;)]*$|^[/(\[<"'\\]|://|^[a-z_]+=`)
)

// cutFromSentences cuts a secret that only a space parts from its name.
func (r *redaction) cutFromSentences() {
	if !r.mentionsSecretName() {
		return
	}
	for _, match := range secretFlag.FindAllStringIndex(r.text, -1) {
		if value := r.text[match[1]:]; value != "" && !strings.HasPrefix(value, "--") && !prose.MatchString(value) {
			r.cutValue(match[1], false)
		}
	}
	for _, match := range namedInSentence.FindAllStringSubmatchIndex(r.text, -1) {
		name, start := r.text[match[2]:match[3]], match[1]
		isSetting := r.text[match[3]] == ':'
		end := wordEnd(r.text, start)
		// What follows "secret" is the name of a Secret.
		if !isSetting && !strings.EqualFold(name, "secret") && !plainWord.MatchString(r.text[start:end]) {
			r.cutSecret(start, start+len(strings.TrimRight(r.text[start:end], ".")))
		}
	}
}
