package history

import (
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// timeline is an autoscaler's recent steps, settings and problems. Published reports share
// its events, so each change makes a new slice.
type timeline struct {
	events []report.Event
	// since is the moment from which no event is missing.
	since time.Time
	// count is the target's replicas as last seen.
	count optional.Value[int32]
	// writers changed the count since the status last did.
	writers []string
	// unexplained is the HPA's latest step, which waits for the decision that names its cause.
	unexplained *report.Event
	// settings is the spec as last seen.
	settings settings
	// firstScale is the HPA's lastScaleTime when watching began.
	firstScale snapshot.Stamp
	// started is when watching began. It is zero until the first status is seen.
	started time.Time
	// recalledFrom counts the cluster's records that the earlier events were made of.
	recalledFrom int
}

// watch takes in the first status that is seen.
func (t *timeline) watch(first *snapshot.Status) {
	if t.started.IsZero() {
		t.started, t.firstScale = t.since, first.LastScale
	}
}

// Timeline returns the newest events, oldest first, and since when they are complete. It forgets those past the limit.
func (h *History) Timeline(limit int) ([]report.Event, time.Time) {
	t := &h.timeline
	if dropped := len(t.events) - limit; dropped > 0 {
		if last := t.events[dropped-1].At; last.After(t.since) {
			t.since = last
		}
		t.events = slices.Clone(t.events[dropped:])
	}
	return t.events, t.since
}

func eventTime(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// add keeps the order of time: a problem enters once it shows, and is dated from its start.
func (t *timeline) add(event report.Event) {
	event.At = eventTime(event.At)
	at := len(t.events)
	for at > 0 && t.events[at-1].At.After(event.At) {
		at--
	}
	t.events = slices.Concat(t.events[:at], []report.Event{event}, t.events[at:])
}

func scaled(at time.Time, from, to int32, text string) report.Event {
	return report.Event{At: at, Kind: report.EventScaled, From: optional.Some(from), To: optional.Some(to), Text: text}
}

func (t *timeline) record(update snapshot.Update, now time.Time) {
	before, after := update.Before, update.After
	t.watch(before)
	t.explain(0, nil)
	if !t.count.Known && before.Able.True() {
		t.count = optional.Some(explain.Count(before))
	}
	t.noteSettings(update.HPA, now)
	if after.Able.Failed("FailedGetScale") { // its counts are left over
		return
	}
	if t.count.Known && t.count.Value != after.Current {
		t.add(t.unseenStep(update, now))
	}
	t.count, t.writers = optional.Some(after.Current), nil
	if explain.Rescales(update) {
		text := fmt.Sprintf("Scaled from %d to %d", after.Current, after.Desired)
		step := scaled(after.LastScale.Time(), after.Current, after.Desired, text)
		if after.Current < update.HPA.Min || after.Current > update.HPA.Max { // the controller reads no metric then
			step.Text += fmt.Sprintf(", into its range of %d to %d.", update.HPA.Min, update.HPA.Max)
			t.add(step)
		} else {
			t.unexplained = &step
		}
		t.count = optional.Some(after.Desired)
	}
}

// unseenStep is a change of the count that a sync found. It is dated no later than that sync's own step.
func (t *timeline) unseenStep(update snapshot.Update, now time.Time) report.Event {
	from, to := t.count.Value, update.After.Current
	if explain.Rescales(update) {
		now = update.After.LastScale.Time()
	}
	who := "The count went"
	switch {
	case len(t.writers) > 0:
		who = prose.List(t.writers) + " scaled it"
	case update.After.LastScale == update.Before.LastScale:
		who = "Something other than the HPA scaled it"
	}
	return scaled(now, from, to, fmt.Sprintf("%s from %d to %d.", who, from, to))
}

// explain enters the step that waits, with its cause if the decision is of the same sync.
func (t *timeline) explain(lastScale snapshot.Stamp, decision *report.Decision) {
	if t.unexplained == nil {
		return
	}
	event := *t.unexplained
	switch {
	case decision == nil || decision.HeldBy == report.HeldByUnknown || !lastScale.Time().Equal(event.At):
	case decision.HeldBy == report.HeldByScaleDownWindow && event.To.Value > event.From.Value:
		event.Text += ", for a recent peak that had already passed"
	default:
		event.Text += ", with " + decision.Load
	}
	event.Text += "."
	t.add(event)
	t.unexplained = nil
}

func (t *timeline) began(problem *report.Problem, at time.Time) {
	t.addProblem(report.EventProblem, problem, at, fmt.Sprintf("%s began (%s).", problem.Reason, problem.Culprit))
}

func (t *timeline) cleared(problem *report.Problem, at time.Time) {
	t.addProblem(report.EventCleared, problem, at, fmt.Sprintf("%s cleared.", problem.Reason))
}

func (t *timeline) addProblem(kind report.EventKind, problem *report.Problem, at time.Time, text string) {
	t.add(report.Event{At: at, Kind: kind, Text: text, Reason: problem.Reason, Severity: problem.Severity})
}
