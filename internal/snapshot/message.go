package snapshot

import (
	"regexp"
	"strings"
)

// maxMessage bounds a message that is kept from the cluster.
const maxMessage = 1024

// KEDA and the adapters quote the addresses that they fail to reach, with their passwords and tokens.
var (
	urlUser  = regexp.MustCompile(`(://)[^\s"]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s"?]*\?)[^\s"]*`)
	keyValue = regexp.MustCompile(`(?i)((?:password|pwd|secret|sharedaccesskey|accountkey)=)[^\s";<]+`)
)

// clip makes a message from the cluster fit to keep: short, and without credentials.
func clip(message string) string {
	if strings.Contains(message, "://") {
		message = urlUser.ReplaceAllString(message, "$1…@")
		message = urlQuery.ReplaceAllString(message, "$1…")
	}
	if strings.Contains(message, "=") {
		message = keyValue.ReplaceAllString(message, "$1…")
	}
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return intern(message)
}
