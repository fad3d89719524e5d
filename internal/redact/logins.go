package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// dialedAddress is how package net begins a complaint about an address.
	dialedAddress = regexp.MustCompile(`(?:^|: )address `)
	// loginStart is a user and a colon. A colon that a space follows is punctuation.
	loginStart = regexp.MustCompile("(?:^|[\\s\"'`(=,\\[])([\\w.%+@-]*:)[^ ]")
	// serverStart is a host and its port or path, or the network in a DSN for MySQL.
	serverStart = regexp.MustCompile(`^([\w.-]+(:\d+\b|/|\()|\[[\da-fA-F:]+\]|[(/])`)
	imageDigest = regexp.MustCompile(`^sha\d+:[\da-f]{8}`)
	mailbox     = regexp.MustCompile(`(?:[\s"'(<=]|User "[\w:#/.-]*|serviceAccount:|user:)[\w.+-]+$`)
	mailDomain  = regexp.MustCompile(`^[\w.-]+\.(com|org|net|edu|gov|[a-z]{2})([\s"'),>\\]|[.:](\s|$)|$)`)
)

// cutBareLogins cuts the "user:password" before an "@" where there is no scheme, as in user:password@tcp(db)/shop.
// A password may hold spaces and colons, so the cut begins at the earliest place that could be a login's start.
func (r *redaction) cutBareLogins() {
	ats := slices.DeleteFunc(indexes(r.text, "@"), func(at int) bool {
		return r.isCut(at) || r.isCut(at-1) || imageDigest.MatchString(r.text[at+1:])
	})
	if len(ats) == 0 {
		return
	}
	dialed, earliest := len(r.text), r.earliestLoginStart()
	if match := dialedAddress.FindStringIndex(r.text); match != nil {
		dialed = match[1]
	}
	for _, at := range slices.Backward(ats) {
		word := strings.LastIndexAny(r.text[:at], " \"'`") + 1
		isLookedUp := strings.HasSuffix(r.text[:word], "lookup ") // no host's name has an "@"
		switch {
		case r.isCut(at):
		case dialed < at:
			r.cutLogin(dialed, at)
		case isMailAddress(r.text, at) && !isLookedUp:
		case earliest < at:
			r.cutLogin(earliest, at)
		// Oracle writes user/password, and a parser that splits at colons is left with password@host.
		case strings.ContainsAny(r.text[word:at], ":/"), serverStart.MatchString(r.text[at+1:]),
			strings.HasSuffix(r.text[:word], `parsing "`), isLookedUp:
			r.cutLogin(word, at)
		}
	}
}

// earliestLoginStart passes over URLs and hosts. It returns the text's length if nothing else is found.
func (r *redaction) earliestLoginStart() int {
	for _, match := range loginStart.FindAllStringSubmatchIndex(r.text, -1) {
		start, password := match[2], r.text[match[3]:]
		isURL := strings.HasPrefix(password, "//") || strings.HasPrefix(password, `\/`)
		if !isURL && !hostAndPort.MatchString(r.text[start:]) {
			return start
		}
	}
	return len(r.text)
}

// isMailAddress spares the accounts that cloud providers name in their refusals.
func isMailAddress(text string, at int) bool {
	const longestMailbox = 128
	return mailDomain.MatchString(text[at+1:]) && mailbox.MatchString(text[max(0, at-longestMailbox):at])
}

// cutLogin cuts the user too, which may be a token.
func (r *redaction) cutLogin(start, end int) {
	const shortestToken = 16
	r.cutSecret(start, end)
	user, password, _ := strings.Cut(r.text[start:end], ":")
	if password == "" || len(user) >= shortestToken {
		r.secrets = append(r.secrets, user)
	}
	r.cutPassword(end-len(password), end)
}

// cutPassword also notes the pieces that a URL parser would make of it, and complain of as a host or a port.
func (r *redaction) cutPassword(start, end int) {
	r.cutSecret(start, end)
	isDelimiter := func(c rune) bool { return strings.ContainsRune("@/?#:", c) }
	for piece := range strings.FieldsFuncSeq(r.text[start:end], isDelimiter) {
		if len(piece) > 1 {
			r.secrets = append(r.secrets, piece)
		}
	}
}
