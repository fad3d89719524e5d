package scenario

import (
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// Finding is a problem without its words.
type Finding struct {
	Reason   reason.Reason
	Severity reason.Severity
}

// FindingOf drops a problem's words.
func FindingOf(problem report.Problem) Finding { return Finding{problem.Reason, problem.Severity} }

func (f Finding) String() string { return string(f.Reason) + "/" + string(f.Severity) }

// Alarms returns the warnings and criticals in Expect. A healthy scenario has none.
func (s Scenario) Alarms() []Finding {
	return slices.DeleteFunc(slices.Clone(s.Expect), func(f Finding) bool { return f.Severity == reason.Info })
}

// IsFalseAlarm says whether a finding must never show.
func (s Scenario) IsFalseAlarm(f Finding) bool {
	harmless := f.Severity == reason.Info && f.Reason != reason.DiagnosisFailed
	return !harmless && !slices.Contains(s.Expect, f) && !slices.Contains(s.Allow, f.Reason)
}

// CheckFindings returns nil when a report shows all that is expected.
func (s Scenario) CheckFindings(r report.Report) error {
	for _, want := range s.Expect {
		if !slices.ContainsFunc(r.Problems, func(p report.Problem) bool { return FindingOf(p) == want }) {
			return fmt.Errorf("%s does not show", want)
		}
	}
	if r.HPAMissing != s.NoHPA {
		return fmt.Errorf("hpaMissing is %t", r.HPAMissing)
	}
	if s.HeldBy != "" && (r.Decision == nil || r.Decision.HeldBy != s.HeldBy) {
		return fmt.Errorf("the count should be held by %s, and the decision is %+v", s.HeldBy, r.Decision)
	}
	return nil
}

// CheckWords returns nil when a report's problems are complete, and say and print what they should.
func (s Scenario) CheckWords(r report.Report) error {
	words := r.Name
	for _, p := range r.Problems {
		lacksPart := p.Culprit == "" || p.Message == "" || p.Fix == "" || p.Since == nil
		if lacksPart || !strings.HasSuffix(p.Fix, p.Command) {
			return fmt.Errorf("a problem is incomplete: %+v", p)
		}
		words += " " + p.Message + " " + p.Fix
	}
	for _, name := range s.Names {
		if !strings.Contains(words, name) {
			return fmt.Errorf("no message or fix names %q: %s", name, words)
		}
	}
	for _, text := range append([]string{Password}, s.Never...) {
		if strings.Contains(words, text) {
			return fmt.Errorf("a message or fix says %q: %s", text, words)
		}
	}
	commands, wanted := s.Commands(r), s.Repair.Printed || s.Repair.Unaided
	if s.HasRepair() && r.Name == s.HPANames()[0] && wanted != (len(commands) > 0) {
		return fmt.Errorf("it prints %d commands, and should print one: %t: %s", len(commands), wanted, words)
	}
	return nil
}

// Commands returns what a report prints for the expected problems.
func (s Scenario) Commands(r report.Report) (commands []string) {
	for _, p := range r.Problems {
		if p.Command != "" && slices.Contains(s.Expect, FindingOf(p)) {
			commands = append(commands, p.Command)
		}
	}
	return commands
}

func critical(reasons ...reason.Reason) []Finding {
	findings := make([]Finding, len(reasons))
	for i, r := range reasons {
		findings[i] = Finding{r, reason.Critical}
	}
	return findings
}

func warning(r reason.Reason) []Finding { return []Finding{{r, reason.Warning}} }
func info(r reason.Reason) []Finding    { return []Finding{{r, reason.Info}} }

type gauges = map[string]optional.Value[float64]

var absent optional.Value[float64]

func is(value float64) optional.Value[float64] { return optional.Some(value) }
