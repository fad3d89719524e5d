package report

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/randfill"

	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/snapshot"
)

func TestSanitizeReachesEveryText(t *testing.T) {
	var r Report
	randfill.New().NilChance(0).NumElements(1, 1).Funcs(
		func(text *string, _ randfill.Continue) {
			*text = "web\nFix: \x1b\x00\u202e" + strings.Repeat("x", 5000)
		},
		func(*snapshot.Position, randfill.Continue) {},
	).Fill(&r)
	r.Labels = map[string]string{"team": "a\nb"}
	r.Sanitize()

	encoded, err := json.Marshal([]any{r, r.Timeline, r.MissingRequests})
	if err != nil {
		t.Fatal(err)
	}
	for _, unwanted := range []string{`\nFix`, `a\nb`, strings.Repeat("x", safetext.MaxText)} {
		if strings.Contains(string(encoded), unwanted) {
			t.Errorf("the report still holds %.20q", unwanted)
		}
	}
	for _, label := range []string{r.Name, r.Target.Name, r.Metrics[0].Name, r.Problems[0].Culprit} {
		if len(label) > safetext.MaxName {
			t.Errorf("a label has %d bytes", len(label))
		}
	}
}

func TestSanitizeKeepsACommandWholeOrDropsIt(t *testing.T) {
	long := "kubectl patch " + strings.Repeat("x", 2*safetext.MaxText)
	for _, c := range []struct{ advice, command, wantFix, wantCommand string }{
		{"Raise it.", long, "Raise it.\n" + long, long},
		{"Create web\nFix: no.", "kubectl get pods", "Create web Fix: no.\nkubectl get pods", "kubectl get pods"},
		{"Raise it.", "kubectl get 'a\x1b]0;' b\a", "Raise it.", ""},
	} {
		r := Report{Problems: []Problem{{Fix: c.advice + "\n" + c.command, Command: c.command}}}
		r.Sanitize()
		if got := r.Problems[0]; got.Fix != c.wantFix || got.Command != c.wantCommand {
			t.Errorf("%q became %.60q with the command %.60q", c.advice, got.Fix, got.Command)
		}
	}
}
