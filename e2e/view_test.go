package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// view is what an exporter says at one moment.
type view struct {
	reports map[string][]report.Report // by namespace
	page    testbed.Page
}

func findingOf(problem report.Problem) scenario.Finding {
	return scenario.Finding{Reason: problem.Reason, Severity: problem.Severity}
}

func findingsOf(r report.Report) (findings []scenario.Finding) {
	for _, problem := range r.Problems {
		findings = append(findings, findingOf(problem))
	}
	return findings
}

func isFalseAlarm(s scenario.Scenario, finding scenario.Finding) bool {
	harmless := finding.Severity == reason.Info && finding.Reason != reason.DiagnosisFailed
	return !harmless && !slices.Contains(s.Expect, finding) && !slices.Contains(s.Allow, finding.Reason)
}

func (v view) find(namespace, name string) (report.Report, error) {
	for _, r := range v.reports[namespace] {
		if r.Name == name {
			return r, nil
		}
	}
	return report.Report{}, fmt.Errorf("%s/%s has no report", namespace, name)
}

func (v view) matches(s scenario.Scenario) error {
	for _, name := range s.HPANames() {
		r, err := v.find(s.Name, name)
		if err != nil {
			return err
		}
		shown := findingsOf(r)
		lacks := slices.ContainsFunc(s.Expect, func(f scenario.Finding) bool { return !slices.Contains(shown, f) })
		if lacks || slices.ContainsFunc(shown, func(f scenario.Finding) bool { return isFalseAlarm(s, f) }) {
			return fmt.Errorf("want %v on %s", s.Expect, describe(r))
		}
	}
	return nil
}

// explains checks the words and the metrics that go with a scenario's problems.
func (v view) explains(s scenario.Scenario) error {
	for _, r := range v.reports[s.Name] {
		var words strings.Builder
		for _, problem := range r.Problems {
			if problem.Culprit == "" || problem.Message == "" || problem.Fix == "" || problem.Since == nil || !strings.HasSuffix(problem.Fix, problem.Command) {
				return fmt.Errorf("a problem is incomplete: %+v", problem)
			}
			words.WriteString(problem.Message + " " + problem.Fix + " ")
		}
		for _, name := range s.Names {
			if name != r.Name && !strings.Contains(words.String(), name) {
				return fmt.Errorf("no message or fix names %q: %s", name, words.String())
			}
		}
		if err := v.pageAgrees(r, s.Gauges); err != nil {
			return fmt.Errorf("%w, for %s", err, describe(r))
		}
	}
	return nil
}

func (v view) pageAgrees(r report.Report, gauges map[string]report.Optional[float64]) error {
	labels := []string{"namespace", r.Namespace, "horizontalpodautoscaler", r.Name}
	want := map[string]report.Optional[float64]{"broken": report.Some(0.0)}
	if r.Worst() == reason.Critical {
		want["broken"] = report.Some(1.0)
	}
	maps.Copy(want, gauges)
	for gauge, value := range want {
		if sum, present := v.page.Sum("hpa_doctor_"+gauge, labels...); sum != value.Value || present != value.Known {
			return fmt.Errorf("hpa_doctor_%s is %v (present: %t), want %v (present: %t)", gauge, sum, present, value.Value, value.Known)
		}
	}
	series := v.page.Select("hpa_doctor_problem", labels...)
	for _, problem := range r.Problems {
		series = slices.DeleteFunc(series, func(s testbed.Series) bool { return s.Labels["reason"] == string(problem.Reason) })
		if sum, _ := v.page.Sum("hpa_doctor_problem", append(labels, "reason", string(problem.Reason), "severity", string(problem.Severity))...); sum != 1 {
			return fmt.Errorf("hpa_doctor_problem lacks %s", findingOf(problem))
		}
	}
	if len(series) > 0 {
		return fmt.Errorf("hpa_doctor_problem has more than the report: %v", series)
	}
	return nil
}

// isClearOf returns nil when a scenario's namespace has HPAs, and none shows an alarm or what the scenario expected.
func (v view) isClearOf(s scenario.Scenario) error {
	reports := v.reports[s.Name]
	if len(reports) == 0 {
		return fmt.Errorf("%s has no report", s.Name)
	}
	for _, r := range reports {
		for _, problem := range r.Problems {
			if problem.Severity != reason.Info || slices.Contains(s.Expect, findingOf(problem)) {
				return fmt.Errorf("after the repair, %s", describe(r))
			}
		}
		if err := v.pageAgrees(r, nil); err != nil {
			return err
		}
	}
	return nil
}

// sourceIs returns nil when hpa_doctor_source_up has a value for a source.
func (v view) sourceIs(source string, want float64) error {
	if got, present := v.page.Sum("hpa_doctor_source_up", "source", source); !present || got != want {
		return fmt.Errorf("hpa_doctor_source_up of %s is not %v: %v", source, want, v.page["hpa_doctor_source_up"])
	}
	return nil
}

func (v view) allSourcesUp() error {
	for _, series := range v.page["hpa_doctor_source_up"] {
		if series.Value != 1 {
			return fmt.Errorf("source %s is down", series.Labels["source"])
		}
	}
	return v.sourceIs("pods", 1)
}

func describe(r report.Report) string {
	text := fmt.Sprintf("%s/%s, which has %d problems", r.Namespace, r.Name, len(r.Problems))
	for _, problem := range r.Problems {
		text += fmt.Sprintf("\n  %s: %s", findingOf(problem), problem.Message)
	}
	for _, problem := range r.Pending {
		text += fmt.Sprintf("\n  pending %s: %s", findingOf(problem), problem.Message)
	}
	if len(r.Unchecked) > 0 {
		text += fmt.Sprintf("\n  unchecked: %v", r.Unchecked)
	}
	return text
}
