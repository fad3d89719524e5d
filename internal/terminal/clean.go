package terminal

import (
	"strings"

	"hpa-doctor/internal/safetext"
)

// Clean makes text from a cluster or a file one bounded line. Runs of spaces become one,
// so that no text can place itself where a terminal wraps, and pass for a line of its own.
func Clean(text string) string {
	return strings.Join(strings.Fields(safetext.Line(text, safetext.MaxText)), " ")
}
