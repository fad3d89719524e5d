package redact

import "regexp"

var (
	// quotedPiece is how a parser begins to quote the piece of its input that it stumbled on.
	// These are net/url, net/netip, net/http, and the drivers for MySQL and PostgreSQL.
	quotedPiece = regexp.MustCompile(
		`(invalid (port|URL escape|character|header field value|dbname) |spaces found in |` +
			`ParseAddr\(|\(at |missing \\*"=\\*" after )\\*"`)

	// onlyAddress is a port, a host and its port, or a host in the cluster.
	onlyAddress = regexp.MustCompile(`^(([a-z\d.-]+:)?\d{1,5}|[a-z\d.-]+\.(svc|local))$`)

	// In each of these the first group is a secret, with no name beside it.
	unnamedSecrets = []*regexp.Regexp{
		regexp.MustCompile(`\b(?:[Bb]earer|Basic) ([\w.~+/-]*[\d_][\w.~+/-]*=*|[\w.~+/-]+[A-Z][\w.~+/-]*=*)`),
		regexp.MustCompile(`\b(eyJ[\w-]{8,}\.[\w.-]+)`), // a JSON Web Token
		regexp.MustCompile(`(?s)PRIVATE KEY-----(.*?)(?:-----END|$)`),
		regexp.MustCompile(`(?s)with args beginning with: (.+)`), // Redis, which does not know AUTH or HELLO
		regexp.MustCompile(`(?s)for network '(.*)' unknown`),     // MySQL, on a DSN that it split in the wrong place
		regexp.MustCompile(`(?s)\btcp/(.+): unknown port`),       // package net, on user:password
	}
)

// cutEchoes cuts what parsers and servers repeat of their input.
func (r *redaction) cutEchoes() {
	if r.mentions("invalid ", `" after `, "spaces found") {
		for _, match := range quotedPiece.FindAllStringIndex(r.text, -1) {
			end, found := quoteEnd(r.text, match[1]-1)
			if !found {
				end = len(r.text)
			}
			r.cut(match[1], end)
		}
	}
	if !r.mentions("bearer ", "basic ", "eyj", "private key", "with args", "for network", "unknown port") {
		return
	}
	for _, pattern := range unnamedSecrets {
		for _, match := range pattern.FindAllStringSubmatchIndex(r.text, -1) {
			if !onlyAddress.MatchString(r.text[match[2]:match[3]]) {
				r.cutSecret(match[2], match[3])
			}
		}
	}
}
