package e2e

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"hpa-doctor/internal/optional"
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

func findingsOf(r report.Report) (findings []scenario.Finding) {
	for _, problem := range r.Problems {
		findings = append(findings, scenario.FindingOf(problem))
	}
	return findings
}

func (v view) find(namespace, name string) (report.Report, error) {
	for _, r := range v.reports[namespace] {
		if r.Name == name {
			return r, nil
		}
	}
	return report.Report{}, fmt.Errorf("%s/%s has no report", namespace, name)
}

// eachHPA applies a judgement to the report of each of a scenario's HPAs.
func (v view) eachHPA(s scenario.Scenario, judge func(report.Report) error) error {
	for _, name := range s.HPANames() {
		r, err := v.find(s.Name, name)
		if err != nil {
			return err
		}
		if err := judge(r); err != nil {
			return fmt.Errorf("%w, for %s", err, describe(r))
		}
	}
	return nil
}

// matches returns nil when a scenario's HPAs show what they should, and no other alarm.
func (v view) matches(s scenario.Scenario) error {
	return v.eachHPA(s, func(r report.Report) error {
		if slices.ContainsFunc(findingsOf(r), s.IsFalseAlarm) {
			return fmt.Errorf("want only %v", s.Expect)
		}
		return s.CheckFindings(r)
	})
}

func (v view) hasExpected(s scenario.Scenario) error { return v.eachHPA(s, s.CheckFindings) }

// explains checks the words and the metrics that go with a scenario's problems.
func (v view) explains(s scenario.Scenario) error {
	return v.eachHPA(s, func(r report.Report) error { return errors.Join(s.CheckWords(r), v.pageAgrees(r, s.Gauges)) })
}

func (v view) pageAgrees(r report.Report, gauges map[string]optional.Value[float64]) error {
	labels := []string{"namespace", r.Namespace, "horizontalpodautoscaler", r.Name}
	want := map[string]optional.Value[float64]{"broken": optional.Some(0.0)}
	if r.Worst() == reason.Critical {
		want["broken"] = optional.Some(1.0)
	}
	maps.Copy(want, gauges)
	for gauge, value := range want {
		var got optional.Value[float64]
		got.Value, got.Known = v.page.Sum("hpa_doctor_"+gauge, labels...)
		if got != value {
			return fmt.Errorf("hpa_doctor_%s is %+v, want %+v", gauge, got, value)
		}
	}
	for _, problem := range r.Problems {
		own := []string{"reason", string(problem.Reason), "severity", string(problem.Severity)}
		if sum, _ := v.page.Sum("hpa_doctor_problem", slices.Concat(labels, own)...); sum != 1 {
			return fmt.Errorf("hpa_doctor_problem lacks %s", scenario.FindingOf(problem))
		}
	}
	if series := v.page.Select("hpa_doctor_problem", labels...); len(series) > len(r.Problems) {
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
			if problem.Severity != reason.Info || slices.Contains(s.Expect, scenario.FindingOf(problem)) {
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
		text += fmt.Sprintf("\n  %s: %s", scenario.FindingOf(problem), problem.Message)
	}
	for _, problem := range r.Pending {
		text += fmt.Sprintf("\n  pending %s: %s", scenario.FindingOf(problem), problem.Message)
	}
	if len(r.Unchecked) > 0 {
		text += fmt.Sprintf("\n  unchecked: %v", r.Unchecked)
	}
	return text
}
