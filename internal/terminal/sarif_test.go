package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"testing"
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
	if err := json.Unmarshal([]byte(printed(t, func(w io.Writer) error { return SARIF(w, files(), "1.0.0") })), &log); err != nil || log.Version != "2.1.0" {
		t.Fatal(err, log)
	}
	var got []string
	run := log.Runs[0]
	for _, r := range run.Results {
		at := r.Locations[0].PhysicalLocation
		got = append(got, fmt.Sprintf("%s %s=%s %s:%d", r.Level, r.RuleID, run.Tool.Driver.Rules[r.RuleIndex].ID, at.ArtifactLocation.URI, at.Region.StartLine))
	}
	want := []string{"warning ReplicasPinned=ReplicasPinned stdin:4", "note TargetNotInInput=TargetNotInInput my%20app/hpa.yaml:6", "error InvalidInput=InvalidInput stdin:6"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q; the first says %q", got, want, run.Results[0].Message.Text)
	}
	if inside, _ := filepath.Abs("deploy/hpa.yaml"); fileURI(inside) != "deploy/hpa.yaml" {
		t.Errorf("%s is %s", inside, fileURI(inside))
	}
}
