package history

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// recall starts the timeline from what the cluster still knows of the time before it was watched.
// Events may load later than HPAs do, so it starts over when more of them turn up.
func (t *timeline) recall(e *snapshot.Evidence) {
	records := 1 // lastScaleTime
	for _, events := range [][]*snapshot.Event{e.HPAEvents, e.RescaleEvents} {
		for _, event := range events {
			if event.First.Time().Before(t.started) {
				records++
			}
		}
	}
	if records <= t.recalledFrom {
		return
	}
	t.recalledFrom = records
	t.events = slices.DeleteFunc(slices.Clone(t.events), func(event report.Event) bool { return event.Recalled })
	warnings, steps := earlierWarnings(e.HPAEvents, t.started), earlierSteps(e.RescaleEvents, t.firstScale)
	for _, event := range slices.Concat(warnings, steps) {
		event.Recalled = true
		t.add(event)
	}
}

// earlierSteps lists the steps up to the HPA's lastScaleTime as first seen. The watch has the later ones.
// Kubernetes folds equal events into one, which dates only the first and the last.
func earlierSteps(events []*snapshot.Event, lastScale snapshot.Stamp) (steps []report.Event) {
	if lastScale == 0 {
		return nil
	}
	// The controller writes the event just before the status.
	const sameSync = 2
	lastIsKnown := false
	for _, event := range slices.Backward(events) {
		rescale, ok := event.Rescale()
		if !ok {
			continue
		}
		for _, at := range slices.Compact([]snapshot.Stamp{event.First, event.Last}) {
			if at > lastScale {
				continue
			}
			text := fmt.Sprintf("Scaled to %d%s.", rescale.Size, plainCause(rescale.Why))
			if at == event.Last && event.Count > 2 {
				text += fmt.Sprintf(" That made %d times since %s.", event.Count, prose.ClockTime(event.First.Time()))
			}
			steps = append(steps, report.Event{
				At: at.Time(), Kind: report.EventScaled, To: optional.Some(rescale.Size), Text: text,
			})
			lastIsKnown = lastIsKnown || at+sameSync >= lastScale
		}
	}
	if !lastIsKnown {
		const text = "The HPA changed the count. The cluster keeps only the time of that."
		steps = append(steps, report.Event{At: lastScale.Time(), Kind: report.EventScaled, Text: text})
	}
	return steps
}

// metricAboveTarget finds the metric's name in the controller's reason for a step.
var metricAboveTarget = regexp.MustCompile(`^(?:(\S+) (?:container )?resource|\S+ (metric [^\s(]+)).* above target$`)

func plainCause(why string) string {
	if names := metricAboveTarget.FindStringSubmatch(why); names != nil {
		return ", as " + plainResource(cmp.Or(names[1], names[2])) + " was above its target"
	}
	switch {
	case strings.Contains(why, "below target"):
		return ", as every metric was below its target"
	case strings.Contains(why, "MinReplicas"):
		return ", its minimum"
	case strings.Contains(why, "MaxReplicas"):
		return ", its maximum"
	}
	return ""
}

// earlierWarnings gives the latest warning of each kind of failure. It leaves out the controller's
// own words, which often blame the wrong thing.
func earlierWarnings(newestFirst []*snapshot.Event, watchedSince time.Time) (warnings []report.Event) {
	var seen []string
	for _, event := range newestFirst {
		failure := plainFailure(event.Reason)
		if failure == "" || slices.Contains(seen, failure) || !event.Last.Time().Before(watchedSince) {
			continue
		}
		seen = append(seen, failure)
		text := fmt.Sprintf("The HPA %s (event %s).", failure, event.Reason)
		if event.Count > 1 {
			text += fmt.Sprintf(" That made %d times since %s.", event.Count, prose.ClockTime(event.First.Time()))
		}
		warnings = append(warnings, report.Event{At: event.Last.Time(), Kind: report.EventWarning, Text: text})
	}
	return warnings
}

// plainFailure is "" for an event that only repeats another.
func plainFailure(reason string) string {
	switch {
	case reason == "FailedGetScale":
		return "could not read its workload"
	case reason == "FailedRescale":
		return "could not change the count"
	case strings.HasPrefix(reason, "FailedGet") && strings.HasSuffix(reason, "Metric"):
		return "could not read a metric"
	case strings.Contains(reason, "Selector"):
		return "could not tell which pods are its own"
	}
	return ""
}
