package web

import "hpa-doctor/internal/report"

// headline says how some HPAs are.
type headline struct {
	counts report.Counts
	// noun is what to call one of them.
	noun string
	// blind means that a source is down or loading.
	blind bool
}

// Present claims health only for a complete diagnosis.
func (h headline) Present() string {
	total := h.counts.Total()
	switch {
	case h.counts[report.StatusBroken] > 0:
		return h.share(report.StatusBroken, "is", "are")
	case h.counts[report.StatusImpaired] > 0:
		return h.share(report.StatusImpaired, "is", "are")
	case total == 0 && h.blind:
		return "No " + h.noun + " found in what could be read"
	case total == 0:
		return "No " + h.noun + " found"
	case h.blind || h.counts[report.StatusUnchecked] > 0:
		return "No problem found in what could be checked"
	case h.counts[report.StatusPending] > 0:
		return "No confirmed problem"
	case h.counts[report.StatusInfo] > 0:
		return "No " + h.noun + " is broken or impaired"
	}
	return h.share(report.StatusHealthy, "is", "are")
}

// Past is for a page that is out of date.
func (h headline) Past() string {
	switch {
	case h.counts[report.StatusBroken] > 0:
		return h.share(report.StatusBroken, "was", "were")
	case h.counts[report.StatusImpaired] > 0:
		return h.share(report.StatusImpaired, "was", "were")
	case h.counts.Total() == 0:
		return "No " + h.noun + " was found when the cluster was last seen"
	}
	return "No problem showed when the cluster was last seen"
}

// share says how many of the HPAs have a status.
func (h headline) share(status report.Status, singular, plural string) string {
	n, total := h.counts[status], h.counts.Total()
	subject, verb := number(n)+" of "+number(total)+" "+h.noun+"s", plural
	if n == 1 {
		verb = singular
	}
	switch {
	case total == 1:
		subject = "The one " + h.noun
	case n == total:
		subject = "All " + number(total) + " " + h.noun + "s"
	}
	return subject + " " + verb + " " + status.Key()
}

// segment is one status's stretch of the bar under the headline.
type segment struct {
	Status       report.Status
	Start, Width percent
}

// Bar divides the HPAs by status. Each status has some width, so one HPA in thousands still shows.
func (h headline) Bar() []segment {
	var bar []segment
	sum := percent(0)
	for status, n := range h.counts {
		if n > 0 {
			width := max(1, percentOf(float64(n), float64(h.counts.Total())))
			bar = append(bar, segment{report.Status(status), sum, width})
			sum += width
		}
	}
	for i := range bar {
		bar[i].Start *= 100 / sum
		bar[i].Width *= 100 / sum
	}
	return bar
}
