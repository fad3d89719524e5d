package snapshot

import (
	"strings"

	"hpa-doctor/internal/redact"
)

// maxMessage bounds a message that is kept from the cluster.
const maxMessage = 1024

// clip makes a message from the cluster fit to keep: short, and without credentials.
func clip(message string) string {
	message = redact.Credentials(message)
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return intern(message)
}
