package diagnose

import (
	"slices"
	"time"

	"hpa-doctor/internal/snapshot"
)

// triggerFailures are the reasons of the events in which KEDA says why a trigger fails.
var triggerFailures = []string{"KEDAScalerFailed", "KEDAMetricSourceFailed"}

// failures is an unbroken run of a ScaledObject's warnings.
type failures struct {
	// message is that of the newest.
	message     string
	since, last snapshot.Stamp
	count       int32
	openSeries  bool
}

// latestFailures returns the newest run of events with those reasons, unless it is too old to explain anything.
func latestFailures(v *facts, reasons []string) (run failures) {
	const eventsLast = time.Hour
	longestGap := max(6*time.Minute, 2*v.Scaler.PollingInterval)
	for _, event := range v.ScalerEvents {
		switch {
		case !slices.Contains(reasons, event.Reason):
			continue
		case run.count == 0 && v.Now.Sub(event.Last.Time()) > eventsLast:
			return run
		case run.count == 0:
			run = failures{message: event.Message, since: event.First, last: event.Last, openSeries: event.OpenSeries}
		case run.since.Time().Sub(event.Last.Time()) > longestGap: // of an earlier outage
			return run
		}
		run.since, run.count = min(run.since, event.First), run.count+event.Count
	}
	return run
}

// recentFailures returns such a run only if its next event is not overdue.
func recentFailures(v *facts, reasons ...string) failures {
	const thinnedFrom = 12 // KEDA's other events use up half of the 25 that it may send at once
	run := latestFailures(v, reasons)
	due := max(time.Minute, 3*v.Scaler.PollingInterval)
	switch {
	case run.openSeries:
		due = max(due, 36*time.Minute)
	case run.count >= thinnedFrom: // then one in five minutes gets through
		due = max(due, 11*time.Minute)
	}
	if v.Now.Sub(run.last.Time()) > due {
		return failures{}
	}
	return run
}
