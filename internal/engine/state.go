package engine

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/history"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

// hpaState is one autoscaler under observation.
type hpaState struct {
	identity string
	memory   explain.Memory
	trends   *trend.Record
	history  *history.History
	// report is nil until the first diagnosis.
	report  *report.Report
	due     time.Time
	uses    [len(snapshot.APIs)]bool
	suspect bool
	// panics holds what has panicked since the last diagnosis. panicked is whether anything did in that one.
	panics   []string
	panicked bool
}

// stateOf returns the state of an HPA's autoscaler, and starts a new one for a later autoscaler of the same name.
func (e *Engine) stateOf(hpa *snapshot.HPA, now time.Time) *hpaState {
	state := e.states[hpa.Key]
	if state == nil || state.identity != hpa.Identity() {
		if state != nil {
			state.trends.Close()
			e.logProblems(state.report, nil)
		}
		state = &hpaState{
			identity: hpa.Identity(),
			memory:   explain.NewMemory(now),
			trends:   trend.New(trend.Options{Grace: e.options.Grace, OneShot: e.options.OneShot}, e.controller, now),
			history:  history.New(history.Options{Grace: e.options.Grace, OneShot: e.options.OneShot}, now),
		}
		e.states[hpa.Key], e.sorted = state, nil
		e.controller.SetHPAs(len(e.states))
	}
	return state
}

// add takes in one change that a watch saw. A panic is reported with the next diagnosis.
func (s *hpaState) add(update snapshot.Update, now time.Time) {
	defer func() {
		if value := recover(); value != nil {
			s.panics = []string{fmt.Sprintf("%v\n%s", value, debug.Stack())}
		}
	}()
	if s.memory.IsUnsettled() {
		s.due = now
	}
	s.memory.Add(update, now)
	s.trends.Add(update, now)
	s.history.Add(update, now)
}

// resume is for the end of a blind spell. A short one only pauses each grace period:
// the watches catch up, and a cluster that blinks often must still get its pages.
func (s *hpaState) resume(blind time.Duration, now time.Time) {
	const short = 10 * time.Minute
	s.history.Pause(blind)
	s.trends.Interrupt()
	s.memory.Forget(now) // a window may have begun at any time during the spell
	if blind > short {
		s.history.ForgetPending()
		s.trends.Forget()
	}
}

// nextDue returns when to diagnose the HPA again even if nothing changes: as a timer
// runs out, and now and then for what ages without an event, such as an overdue step.
func (s *hpaState) nextDue(grace time.Duration, now time.Time) time.Time {
	const soonest, latest = time.Second, 4 * time.Minute
	due := now.Add(min(max(2*grace, soonest), latest))
	for _, timer := range slices.Concat(s.history.Timers(now), s.trends.Timers(), s.memory.Timers()) {
		if timer.After(now) && timer.Before(due) {
			due = timer
		}
	}
	return due
}
