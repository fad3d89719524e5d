package web

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hpa-doctor/internal/report"
)

// hpaPath is the way from the root to an HPA's page, and from api/v1/ to its JSON.
func hpaPath(hpa *report.Report) string {
	return "hpas/" + url.PathEscape(hpa.Namespace) + "/" + url.PathEscape(hpa.Name)
}

// number writes a count with thousands separators.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// counted writes a count with the words that agree with it.
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// age writes the time between two moments in its largest unit.
func age(since, now time.Time) string {
	const day = 24 * time.Hour
	switch d := max(0, now.Sub(since)); {
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/day)
	}
}

// span is a stretch of advice.
type span struct {
	Text   string
	IsCode bool
}

// spans splits advice at the backticks that surround a command.
func spans(advice string) []span {
	if strings.Count(advice, "`")%2 == 1 {
		return []span{{Text: advice}}
	}
	var all []span
	for i, text := range strings.Split(advice, "`") {
		all = append(all, span{text, i%2 == 1})
	}
	return all
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

// timeOfDay leaves out the date if that is today's.
func timeOfDay(t, now time.Time) string {
	if t.UTC().Format(time.DateOnly) == now.UTC().Format(time.DateOnly) {
		return t.UTC().Format(time.TimeOnly)
	}
	return t.UTC().Format("Jan 2 15:04:05")
}

// percent is a place or a length in a drawing. A drawing in percent fits any screen, and its text keeps its size.
type percent float64

// percentOf stays within the drawing.
func percentOf(part, whole float64) percent { return percent(max(0, min(100*part/whole, 100))) }

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

// Rest is the way from here to the far edge.
func (p percent) Rest() percent { return 100 - p }

// Anchor aligns a label at this place so that it stays within the drawing.
func (p percent) Anchor() string {
	const margin = 8
	switch {
	case p < margin:
		return "start"
	case p > 100-margin:
		return "end"
	}
	return "middle"
}
