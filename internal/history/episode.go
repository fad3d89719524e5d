package history

import (
	"time"

	"hpa-doctor/internal/diagnose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

// episode is one reason's time on an HPA, from the first finding until it clears.
type episode struct {
	last   diagnose.Candidate
	unread snapshot.Source
	shown  bool
	span
	// worst is the part of the episode in which the finding has had its reason's worst severity.
	worst span
	// milder is the severity that it had before, if any.
	milder reason.Severity
}

// span is a stretch of time in which something holds, short gaps aside.
type span struct {
	began time.Time
	// unseen is how much of it fell in blind spells.
	unseen time.Duration
	// goneAt is zero while it holds.
	goneAt     time.Time
	longestGap time.Duration
}

func (s *span) holds(now time.Time) {
	if s.began.IsZero() {
		s.began = now
	}
	if !s.goneAt.IsZero() {
		s.longestGap, s.goneAt = max(s.longestGap, now.Sub(s.goneAt)), time.Time{}
	}
}

// lapses notes that it does not hold now, and reports whether that has lasted long enough to end it.
func (s *span) lapses(now time.Time, toleratedGap time.Duration) bool {
	if s.goneAt.IsZero() {
		s.goneAt = now
	}
	return now.Sub(s.goneAt) >= toleratedGap
}

// reaches returns when it will have been seen to hold for that long.
func (s *span) reaches(age time.Duration) time.Time { return s.began.Add(s.unseen + age) }

// pause takes a blind spell out of the time that it has held, or been gone.
func (s *span) pause(blind time.Duration) {
	if !s.began.IsZero() {
		s.unseen += blind
	}
	if !s.goneAt.IsZero() {
		s.goneAt = s.goneAt.Add(blind)
	}
}

func (e *episode) pause(blind time.Duration) {
	e.span.pause(blind)
	e.worst.pause(blind)
}

// toleratedGap is how long a gap an episode outlives. It is a quarter of the grace
// period, and up to half for a fault that is still young or is known to come and go.
func (e *episode) toleratedGap(grace time.Duration) time.Duration {
	if !e.shown {
		return grace / 2
	}
	return max(grace/4, min(grace/2, e.longestGap*3/2))
}

func (e *episode) observe(f diagnose.Candidate, at Moment, grace time.Duration) {
	e.last, e.unread = f, at.Unread
	e.holds(at.Now)
	if !e.shown {
		e.date(f.Timing, at)
	}
	spec := f.Reason.Spec()
	if f.Severity == spec.Severity {
		e.worst.holds(at.Now)
	} else if !e.worst.began.IsZero() && e.worst.lapses(at.Now, grace/4) {
		e.worst = span{}
	}
	// The first moments do not count, since the parts of one fault seldom arrive together.
	settled := e.shown && spec.MayInform || at.Now.Sub(e.began) >= grace/4
	isIgnored := f.Severity == reason.Info && !spec.MayInform
	if e.worst.began.IsZero() && settled && !isIgnored {
		e.milder = f.Severity
	}
}

// date moves the start back as far as timestamps may be believed, and on as far as things make progress.
func (e *episode) date(timing diagnose.Timing, at Moment) {
	if (at.StartingUp || timing.Witnessed) && !timing.Since.IsZero() && timing.Since.Before(e.began) {
		e.began = timing.Since
	}
	if timing.NotBefore.After(e.began) {
		e.began, e.unseen = timing.NotBefore, 0
	}
}

// severity gives a rise in severity the same grace as a problem: the metric that still works may merely blink.
func (e *episode) severity(now time.Time, grace time.Duration) reason.Severity {
	switch {
	case e.last.Severity == reason.Info || e.worst.began.IsZero():
		return e.last.Severity
	case e.milder != "" && now.Before(e.worst.reaches(grace)):
		return e.milder
	}
	return e.last.Reason.Spec().Severity
}

// stillShowsAsInfo reports whether a finding that has become an alarm waits out its grace.
func (e *episode) stillShowsAsInfo(now time.Time, grace time.Duration) bool {
	return e.last.Severity != reason.Info && e.severity(now, grace) == reason.Info
}

// OneShotConfirm is how long a one-shot run watches a status that lags: in two syncs, a living controller reacts.
func OneShotConfirm(grace time.Duration) time.Duration {
	return min(trend.RoundLimit(grace), 35*time.Second)
}

// graceFor is how long a reason has to last.
func (o Options) graceFor(r reason.Reason) time.Duration {
	switch spec := r.Spec(); {
	case spec.Incomplete:
		return 0
	case o.OneShot && spec.Recurring: // its turns were seen one by one
		return 0
	case o.OneShot && Stalls(r):
		return OneShotConfirm(o.Grace)
	case spec.StatusLags || r == reason.NeverReconciled: // a wait for the next sync is no problem
		return trend.RoundLimit(o.Grace)
	}
	return o.Grace
}

// Stalls reports whether a reason means that nobody writes the status at all.
func Stalls(r reason.Reason) bool {
	spec := r.Spec()
	return spec.StatusLags && spec.Severity == reason.Critical
}

func (e *episode) hasLasted(options Options, now time.Time) bool {
	grace, probedAt := options.graceFor(e.last.Reason), e.last.Timing.ProbedAt
	confirmed := grace == 0 || probedAt.IsZero() || probedAt.After(e.began)
	return confirmed && !e.last.Timing.AwaitsSync && !now.Before(e.reaches(grace))
}

// hiddenBy reports whether a shown problem was found through a source that has since been lost.
func (e *episode) hiddenBy(unread snapshot.Source) bool {
	return e.shown && e.last.Needs&unread&^e.unread != 0
}

// timers lists when the episode may change by itself. It polls too, unless it is one of the many deliberate states.
func (e *episode) timers(options Options, now time.Time) []time.Time {
	grace := options.Grace
	var poll time.Time
	if e.last.Severity != reason.Info {
		poll = now.Add(max(grace/8, time.Millisecond))
	}
	shows, clears := e.reaches(options.graceFor(e.last.Reason)), e.goneAt.Add(e.toleratedGap(grace))
	return []time.Time{poll, shows, e.worst.reaches(grace), clears}
}
