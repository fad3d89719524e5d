package history

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"hpa-doctor/internal/diagnose"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

func TestAnAlarmHoldsWhileItsCauseRisesFromInfo(t *testing.T) {
	const grace = 2 * time.Minute
	finding := func(r reason.Reason, severity reason.Severity) diagnose.Candidate {
		return diagnose.Candidate{Problem: report.Problem{Reason: r, Severity: severity}}
	}
	weak := &diagnose.Diagnosis{Candidates: []diagnose.Candidate{
		finding(reason.MaxedOut, reason.Warning), finding(reason.MemoryHoldsReplicas, reason.Info),
	}}
	strong := &diagnose.Diagnosis{
		Candidates: []diagnose.Candidate{finding(reason.MemoryHoldsReplicas, reason.Warning)},
		Symptoms:   []diagnose.Symptom{{Reason: reason.MaxedOut, Cause: reason.MemoryHoldsReplicas}},
	}
	h := New(Options{Grace: grace}, fixture.Epoch)
	var got []string
	for minute, d := range []*diagnose.Diagnosis{weak, weak, weak, strong, strong, strong} {
		shown, _ := h.Judge(d, Moment{Now: fixture.Epoch.Add(time.Duration(minute) * time.Minute)})
		for _, p := range shown {
			if p.Severity == reason.Warning {
				got = append(got, fmt.Sprint(minute, " ", p.Reason))
			}
		}
	}
	if want := []string{"2 MaxedOut", "3 MaxedOut", "4 MaxedOut", "5 MemoryHoldsReplicas"}; !slices.Equal(got, want) {
		t.Errorf("the warnings by minute are %q, want %q", got, want)
	}
}
