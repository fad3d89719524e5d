package history

import (
	"cmp"
	"slices"
	"time"

	"hpa-doctor/internal/diagnose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Moment is the circumstances of one diagnosis.
type Moment struct {
	Now time.Time
	// Unread holds the sources that the diagnosis had to do without.
	Unread snapshot.Source
	// StartingUp means that hpa-doctor has not been there to watch, so timestamps have to tell a problem's age.
	StartingUp bool
	// StatusWritten is when the controller last wrote the HPA's status, by its timestamps.
	StatusWritten time.Time
}

// Judge takes in a diagnosis, and returns the problems that show and those too young to.
func (h *History) Judge(d *diagnose.Diagnosis, at Moment) (shown, pending []report.Problem) {
	isAbsent := func(e *episode) bool {
		return !slices.ContainsFunc(d.Candidates, func(f diagnose.Candidate) bool { return f.Reason == e.last.Reason })
	}
	blinded := slices.ContainsFunc(h.episodes, func(e *episode) bool { return isAbsent(e) && e.hiddenBy(at.Unread) })
	for _, f := range d.Candidates {
		e := h.episodeOf(f.Reason)
		if e == nil {
			e = &episode{}
			h.episodes = append(h.episodes, e)
		}
		e.observe(f, at, h.options.Grace)
		// The complaint behind a problem that can no longer be seen is nothing new.
		isEcho := blinded && f.Reason.Spec().Fallback
		if !e.shown && !isEcho && e.hasLasted(h.options, at.Now) {
			e.shown = true
			h.timeline.began(&e.last.Problem, e.began)
		}
	}
	for _, e := range slices.Clone(h.episodes) {
		if isAbsent(e) && h.ends(e, d, at) {
			h.end(e, at.Now)
		}
	}
	return h.problems(at)
}

func (h *History) problems(at Moment) (shown, pending []report.Problem) {
	shown = []report.Problem{}
	for _, e := range h.episodes {
		problem := e.last.Problem
		problem.Since = new(eventTime(e.began))
		problem.Severity = e.severity(at.Now, h.options.Grace)
		problem.AwaitsSync = e.last.Timing.AwaitsSync && !at.Now.Before(e.reaches(h.options.Grace))
		switch {
		case e.shown:
			shown = append(shown, problem)
		case e.goneAt.IsZero() && !e.began.After(at.Now) && !h.isOrdinaryLag(e, at):
			pending = append(pending, problem)
		}
	}
	report.SortProblems(shown)
	report.SortProblems(pending)
	return shown, pending
}

// isOrdinaryLag reports whether a status merely waits for the next sync, which is not worth a word.
// A one-shot run has not watched for long enough to tell by the lag's own age.
func (h *History) isOrdinaryLag(e *episode, at Moment) bool {
	switch {
	case !e.last.Reason.Spec().StatusLags:
		return false
	case h.options.OneShot:
		return at.Now.Sub(at.StatusWritten) < min(h.options.Grace, oneSync)
	}
	return at.Now.Sub(e.began) < h.options.Grace/4
}

func (h *History) episodeOf(r reason.Reason) *episode {
	for _, e := range h.episodes {
		if e.last.Reason == r {
			return e
		}
	}
	return nil
}

// ends decides the fate of an episode whose reason was not found this time.
func (h *History) ends(e *episode, d *diagnose.Diagnosis, at Moment) bool {
	held := e.hiddenBy(at.Unread)
	for _, symptom := range d.Symptoms {
		if symptom.Reason != e.last.Reason {
			continue
		}
		// A symptom gives way only when its cause shows, or the HPA would read as healthy in between.
		cause := h.episodeOf(symptom.Cause)
		if cause != nil && cause.shown && !cause.stillShowsAsInfo(at.Now, h.options.Grace) {
			return true
		}
		held = held || e.shown && cause != nil
	}
	if held {
		e.goneAt = time.Time{}
		return false
	}
	return e.lapses(at.Now, e.toleratedGap(h.options.Grace))
}

func (h *History) end(ended *episode, now time.Time) {
	h.episodes = slices.DeleteFunc(h.episodes, func(e *episode) bool { return e == ended })
	if ended.shown {
		h.timeline.cleared(&ended.last.Problem, cmp.Or(ended.goneAt, now))
	}
}

// ForgetPending drops the problems that do not show yet.
func (h *History) ForgetPending() {
	h.episodes = slices.DeleteFunc(h.episodes, func(e *episode) bool { return !e.shown })
}
