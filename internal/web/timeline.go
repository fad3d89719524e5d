package web

import (
	"slices"
	"time"

	"hpa-doctor/internal/report"
)

const recentEvents = 8

type eventView struct {
	report.Event
	// Class gives the event its sign and its colour.
	Class string
	Time  string
}

// eventViews turns a timeline newest first, and divides it into what shows and what is folded away.
func eventViews(timeline []report.Event, now time.Time) (recent, older []eventView) {
	var events []eventView
	for _, event := range slices.Backward(timeline) {
		events = append(events, eventView{event, classOf(event), timeOfDay(event.At, now)})
	}
	fold := min(len(events), recentEvents)
	return events[:fold], events[fold:]
}

func classOf(event report.Event) string {
	switch {
	case event.Kind == report.EventProblem:
		return report.StatusOf(event.Severity).Key()
	case event.Kind == report.EventCleared:
		return report.StatusHealthy.Key()
	case event.Kind == report.EventWarning:
		return report.StatusImpaired.Key()
	case event.Kind == report.EventChanged:
		return "changed"
	case !event.From.Known:
		return "moved"
	case event.To.Value > event.From.Value:
		return "up"
	}
	return "down"
}
