package web

import "hpa-doctor/internal/report"

// headline says how some HPAs are.
type headline struct {
	counts report.Counts
	// noun is what to call one of them.
	noun string
	// stale means that the diagnosis is of the past, and blind that a source is down or loading.
	stale, blind bool
}

// String claims health only for a current and complete diagnosis.
func (h headline) String() string {
	total := h.counts.Total()
	switch {
	case h.counts[report.StatusBroken] > 0:
		return h.share(report.StatusBroken)
	case h.counts[report.StatusImpaired] > 0:
		return h.share(report.StatusImpaired)
	case h.stale:
		return "No problem showed when the cluster was last seen"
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
	return h.share(report.StatusHealthy)
}

// share says how many of the HPAs have a status.
func (h headline) share(status report.Status) string {
	n, total := h.counts[status], h.counts.Total()
	singular, plural := " is ", " are "
	if h.stale {
		singular, plural = " was ", " were "
	}
	all := number(total) + " " + h.noun + "s"
	switch {
	case total == 1:
		return "The one " + h.noun + singular + status.Key()
	case n == total:
		return "All " + all + plural + status.Key()
	case n == 1:
		return "1 of " + all + singular + status.Key()
	}
	return number(n) + " of " + all + plural + status.Key()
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
