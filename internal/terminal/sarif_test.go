package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

func TestSARIF(t *testing.T) {
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level string
				RuleIndex     int
				Message       struct{ Text string }
				Locations     []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	result := files()
	pinned := &result.HPAs[slices.IndexFunc(result.HPAs, isPinned)].Problems[0]
	pinned.Message = "Set {0} [here](x)."
	pinned.Copies = []snapshot.Position{{File: "base/web.yaml", Line: 9, Overlay: "prod"}}
	text := printed(t, func(w io.Writer) error { return SARIF(w, result, "1.0.0") })
	if err := json.Unmarshal([]byte(text), &log); err != nil || log.Version != "2.1.0" {
		t.Fatal(err, log)
	}
	var got []string
	run := log.Runs[0]
	for _, r := range run.Results {
		at := r.Locations[0].PhysicalLocation
		rule := run.Tool.Driver.Rules[r.RuleIndex].ID
		place := fmt.Sprint(at.ArtifactLocation.URI, ":", at.Region.StartLine)
		got = append(got, fmt.Sprintf("%s %s=%s %s", r.Level, r.RuleID, rule, place))
	}
	want := []string{
		"warning ReplicasPinned=ReplicasPinned " + pinned.Template + ":1",
		"warning ReplicasPinned=ReplicasPinned base/web.yaml:9",
		"note TargetNotInInput=TargetNotInInput my%20app/hpa.yaml:6",
		"error InvalidInput=InvalidInput stdin:6",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	message := run.Results[1].Message.Text
	if !strings.Contains(message, "Set {{0}} [here] (x).") || !strings.HasSuffix(message, "In the overlay prod.") {
		t.Errorf("the message is %q", message)
	}
	if inside, _ := filepath.Abs("deploy/hpa.yaml"); fileURI(inside) != "deploy/hpa.yaml" {
		t.Errorf("%s is %s", inside, fileURI(inside))
	}
}

func isPinned(hpa *report.Report) bool {
	return len(hpa.Problems) > 0 && hpa.Problems[0].Reason == reason.ReplicasPinned
}

func TestATemplateIsFoundInTheRepository(t *testing.T) {
	for _, chart := range []string{"shop", "charts/shop", "deploy/helm/shop", "chart", "."} {
		t.Chdir(t.TempDir())
		want := filepath.Join(chart, "templates", "hpa.yaml")
		if err := os.MkdirAll(want, 0o755); err != nil {
			t.Fatal(err)
		}
		if got := findTemplate("shop/templates/hpa.yaml"); got != want {
			t.Errorf("found %s, want %s", got, want)
		}
	}
}

func TestFingerprintsSurviveAnEdit(t *testing.T) {
	fingerprints := func(line int, message string) []string {
		r := files()
		pinned := &r.HPAs[slices.IndexFunc(r.HPAs, isPinned)].Problems[0]
		pinned.Message = message
		east := fmt.Sprint("east, from east.yaml:", line)
		pinned.Position = snapshot.Position{File: "web.yaml", Line: line, Release: east}
		pinned.Copies = []snapshot.Position{
			{File: "web.yaml", Line: line, Release: "west"},
			{File: "web.yaml", Line: line + 9, Release: "west"},
		}
		r.Errors[0].Line, r.Errors[0].Message = line, fmt.Sprint("the [ of line ", line, " is open")
		text := printed(t, func(w io.Writer) error { return SARIF(w, r, "") })
		return regexp.MustCompile(`"hpaDoctor/v1": ".+"`).FindAllString(text, -1)
	}
	before, after := fingerprints(4, "It sets 3."), fingerprints(40, "It sets 5.")
	if !slices.Equal(before, after) || len(slices.Compact(slices.Sorted(slices.Values(before)))) != 5 {
		t.Errorf("want five that differ and stay:\n%q\n%q", before, after)
	}
}
