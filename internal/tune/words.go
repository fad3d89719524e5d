package tune

import (
	"fmt"
	"strings"
	"time"

	"hpa-doctor/internal/prose"
)

// MomentLayout is how tune writes a time. It is always in UTC.
const MomentLayout = "Mon 2 Jan 15:04"

func moment(t time.Time) string { return t.UTC().Format(MomentLayout + " MST") }

func hours(count float64) time.Duration { return time.Duration(count * float64(time.Hour)) }

// SpanText writes a length of time, in days if it is long.
func SpanText(span time.Duration) string {
	if days := span.Hours() / 24; days >= 2 {
		return prose.Decimal(days, 1) + " days"
	}
	return prose.Duration(span)
}

// percent has a decimal place only for a small share.
func percent(share float64) string {
	if share < 0.1 {
		return prose.Decimal(100*share, 1) + "%"
	}
	return prose.Decimal(100*share, 0) + "%"
}

func timesText(count int) string {
	if count == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", count)
}

// CoresText writes a number of cores, with a second decimal place for less than one.
func CoresText(cores float64) string {
	if cores > -1 && cores < 1 {
		return fmt.Sprintf("%.2f", cores)
	}
	return fmt.Sprintf("%.1f", cores)
}

// CPUText adds the unit to a quantity of CPU that has none.
func CPUText(quantity string) string {
	switch {
	case strings.HasSuffix(quantity, "m"):
		return quantity
	case quantity == "1":
		return "1 core"
	}
	return quantity + " cores"
}

// MinutesText writes whole minutes, and never rounds a shortage down to none.
func MinutesText(minutes float64) string {
	if minutes > 0 && minutes < 1 {
		return "<1 min"
	}
	return fmt.Sprintf("%.0f min", minutes)
}
