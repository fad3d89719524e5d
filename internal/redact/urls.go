package redact

import (
	"regexp"
	"strings"
)

var (
	// urlStart also finds what url.Parse quotes, which need not have a scheme.
	urlStart = regexp.MustCompile(`(\bparse \\*")(?:[A-Za-z][\w+.-]*://)?|[A-Za-z][\w+.-]*:\\?/\\?/`)
	nextURL  = regexp.MustCompile(`[\s"][A-Za-z][\w+.-]*://`)
	// beforeColon is a host before its port, or a user before the password.
	beforeColon = regexp.MustCompile(`^[^\s/?#:\["]*:`)
	port        = regexp.MustCompile("^\\d{0,5}([/?#,;:.)\\s\"'`\\\\]|$)")
	onlyPort    = regexp.MustCompile(`^\d{1,5}$`)
	// wholeHost has a dot, a path or a port, which the stump of a password seldom has.
	wholeHost   = regexp.MustCompile(`^[\w-]+(\.[\w-]|(:\w*)?/|:\d+($|[,?]))|^\[[\da-fA-F:]+\]`)
	hostAndPort = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+:\d{1,5}\b`)
	pathQuery   = regexp.MustCompile(`/[^\s?"]*\?[\w.%-]+=`)
)

// cutURLs cuts the login and the query of each URL.
func (r *redaction) cutURLs() {
	if !r.mentions(":/", `:\/`, `parse "`, `parse \`) {
		return
	}
	for _, match := range urlStart.FindAllStringSubmatchIndex(r.text, -1) {
		open, start, unparsed := match[0]-1, match[1], match[2] >= 0
		if unparsed {
			open = match[3] - 1
		}
		end, quoted := quoteEnd(r.text, open)
		switch {
		case quoted && end < start:
		case quoted && unparsed:
			r.cutUnparsedURL(start, end)
		case quoted && r.text[open] == '"':
			r.cutURL(start, end)
		default:
			r.cutURL(start, r.unquotedURLEnd(start))
		}
	}
}

// cutBareQueries cuts the query of a path that is quoted without its scheme.
func (r *redaction) cutBareQueries() {
	if !strings.Contains(r.text, "?") {
		return
	}
	for _, match := range pathQuery.FindAllStringIndex(r.text, -1) {
		question := match[0] + strings.IndexByte(r.text[match[0]:], '?')
		if !r.isCut(question + 1) {
			r.cut(question+1, wordEnd(r.text, question))
		}
	}
}

// cutURL takes the part of a URL that follows its scheme.
func (r *redaction) cutURL(start, end int) {
	url, host := r.text[start:end], start
	if at := strings.LastIndexByte(url, '@'); at >= 0 {
		r.cutLogin(start, start+at)
		host += at
	} else if user := beforeColon.FindString(url); user != "" && !port.MatchString(url[len(user):]) {
		r.cutPassword(start+len(user), end)
	}
	if question := strings.IndexByte(r.text[host:end], '?'); question >= 0 {
		r.cut(host+question+1, end)
	}
}

// cutUnparsedURL is for a URL that url.Parse refuses. The error quotes it only up to the first "#",
// so what looks like a port or a host may be a part of the password.
func (r *redaction) cutUnparsedURL(start, end int) {
	url := r.text[start:end]
	at, user := strings.LastIndexByte(url, '@'), beforeColon.FindString(url)
	switch {
	case at >= 0 && !wholeHost.MatchString(url[at+1:]):
		r.cutLogin(start, end)
	case at < 0 && user != "" && !onlyPort.MatchString(url[len(user):]) && !hostAndPort.MatchString(url):
		r.cutPassword(start+len(user), end)
	default:
		r.cutURL(start, end)
	}
}

// unquotedURLEnd looks past spaces for the "@" that ends a password.
func (r *redaction) unquotedURLEnd(start int) int {
	rest := r.text[start:]
	if next := nextURL.FindStringIndex(rest); next != nil {
		rest = rest[:next[0]]
	}
	end := wordEnd(r.text, start)
	user := beforeColon.FindString(rest)
	if user == "" || hostAndPort.MatchString(rest) {
		return end
	}
	lacksHost := !port.MatchString(rest[len(user):]) && !strings.Contains(r.text[start:end], "@")
	for _, at := range indexes(rest, "@") {
		if lacksHost || !isMailAddress(rest, at) {
			end, lacksHost = wordEnd(r.text, start+at), false
		}
	}
	return end
}
