package recording_test

import (
	"os"
	"slices"
	"testing"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/recording"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed/scenario"
)

func read(t *testing.T, path string) []recording.Recording {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	recordings, err := recording.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return recordings
}

// TestReplay holds the checks against what a real control plane did with each scenario. It needs none itself.
func TestReplay(t *testing.T) {
	final, shown := map[string][]*report.Report{}, map[string][]report.Problem{} // by namespace
	for _, part := range read(t, "testdata/scenarios.json.gz") {
		seen := map[*report.Report]bool{}
		fleet, err := part.Replay(engine.Options{}, func(fleet *report.Fleet) {
			for _, r := range fleet.HPAs {
				if !seen[r] {
					seen[r] = true
					shown[r.Namespace] = append(shown[r.Namespace], r.Problems...)
				}
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range fleet.HPAs {
			final[r.Namespace] = append(final[r.Namespace], r)
		}
	}
	// A scenario needs no recording, since the end-to-end suite plays them all.
	recorded := slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool { return final[s.Name] == nil })
	if len(recorded) == 0 {
		t.Fatal("the recording holds no scenario")
	}
	for _, s := range recorded {
		t.Run(s.Name, func(t *testing.T) {
			for _, p := range shown[s.Name] {
				if s.IsFalseAlarm(scenario.FindingOf(p)) {
					t.Fatalf("false alarm %s: %s", scenario.FindingOf(p), p.Message)
				}
			}
			for _, r := range final[s.Name] {
				if err := s.CheckFindings(*r); err != nil {
					t.Fatalf("%s: %v: problems %+v, pending %+v", r.Name, err, r.Problems, r.Pending)
				}
				if err := s.CheckWords(*r); err != nil {
					t.Error(err)
				}
				if len(s.Expect) == 0 && r.Decision != nil && r.Decision.HeldBy == report.HeldByUnknown {
					t.Errorf("the count of a healthy HPA is not explained: %s", r.Decision.Summary)
				}
			}
		})
	}
}
