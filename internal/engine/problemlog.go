package engine

import (
	"slices"

	"hpa-doctor/internal/report"
)

// logProblems writes a line for each problem that starts, changes its severity or ends, so that the log
// tells what happened once the timeline is gone. Before is nil for a new HPA, and after for a deleted one.
func (e *Engine) logProblems(before, after *report.Report) {
	if e.options.OneShot { // its output is the report itself
		return
	}
	for _, p := range problemsOf(before) {
		switch {
		case after == nil:
			e.logProblem("A problem ended, as its HPA is gone.", before, p)
		case !after.Shows(p.Reason):
			e.logProblem("A problem ended.", before, p)
		}
	}
	for _, p := range problemsOf(after) {
		sameSeverity := func(old report.Problem) bool { return old.Reason == p.Reason && old.Severity == p.Severity }
		switch {
		case before == nil || !before.Shows(p.Reason):
			e.logProblem("A problem started.", after, p, "evidence", p.Message)
		case !slices.ContainsFunc(before.Problems, sameSeverity):
			e.logProblem("A problem changed its severity.", after, p, "evidence", p.Message)
		}
	}
}

func problemsOf(r *report.Report) []report.Problem {
	if r == nil {
		return nil
	}
	return r.Problems
}

// logProblem logs at the level info whatever the severity: hpa-doctor itself is well.
func (e *Engine) logProblem(message string, r *report.Report, p report.Problem, more ...any) {
	attributes := []any{
		"hpa", r.Namespace + "/" + r.Name, "reason", string(p.Reason), "severity", string(p.Severity),
		"culprit", p.Culprit, "since", *p.Since,
	}
	e.options.Logger.Info(message, append(attributes, more...)...)
}
