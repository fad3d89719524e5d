package document

import (
	"fmt"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Remarkf returns something to tell about a place in the input.
func Remarkf(at snapshot.Position, format string, args ...any) report.Remark {
	return report.Remark{Position: at, Message: fmt.Sprintf(format, args...)}
}

// Quote shortens a text from the input, and puts it in quotes.
func Quote(text string) string { return fmt.Sprintf("%.80q", text) }
