package document

import (
	"fmt"

	"hpa-doctor/internal/report"
)

func Remarkf(at report.Position, format string, args ...any) report.Remark {
	return report.Remark{at, fmt.Sprintf(format, args...)}
}

func Quote(text string) string { return fmt.Sprintf("%.80q", text) }

// The limits, which docs/check.md states.
const (
	maxFileBytes   = 512 << 20
	MaxObjectBytes = 3 << 20 // the most that an API server takes
	maxDocuments   = 500_000 // of a file, or items of a List
	MaxErrors      = 100
)
