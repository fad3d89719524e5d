package terminal

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var now = time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)

func problem(r reason.Reason, culprit, message, advice, command string, age time.Duration) report.Problem {
	p := report.Problem{Reason: r, Severity: r.Spec().Severity, Culprit: culprit, Message: message, Fix: advice, Command: command, Since: new(now.Add(-age))}
	if command != "" {
		p.Fix += "\n" + command
	}
	return p
}

func hpa(namespace, name string, problems ...report.Problem) *report.Report {
	return &report.Report{
		Namespace: namespace, Name: name, Problems: append([]report.Problem{}, problems...), Target: report.Target{Kind: "Deployment", Name: name},
		Replicas: report.Replicas{Min: 1, Max: 10, Current: report.Some[int32](2)}, Metrics: []report.Metric{{Name: "cpu", Target: "50%", Current: "42%"}},
	}
}

func fleet() *Result {
	outage := problem(reason.MetricsAPIUnavailable, "v1beta1.external.metrics.k8s.io", "The APIService is not Available.", "Get its pods ready.", "", 14*time.Minute)
	partial := outage
	partial.Severity = reason.Warning
	young := hpa("shop", "search")
	young.Pending = []report.Problem{problem(reason.TargetNotFound, "search", "There is no Deployment search.", "Create it.", "", 20*time.Second)}
	r := &Result{Scope: "all namespaces", Now: now, HPAs: []*report.Report{
		hpa("ads", "bidder", problem(reason.MaxedOut, "bidder", "Load asks for 14 replicas and maxReplicas is 10.", "Raise maxReplicas.", "", 50*time.Hour)),
		hpa("ads", "parked", problem(reason.ScaledToZero, "parked", "Deployment parked is at zero replicas.", "Nothing, if that is intended.", "", time.Hour)),
		hpa("mail", "mixed", partial), hpa("mail", "sender", outage), hpa("shop", "cart"), hpa("shop", "orders", outage), young,
		hpa("shop", "web", problem(reason.MissingRequests, "proxy", "Container proxy has no cpu request in 2 pods of Deployment web, so cpu utilization cannot be worked out.",
			"Set resources.requests.cpu.", `kubectl -n shop patch deployments.apps/web --type=strategic -p '{"spec":{"template":{"spec":{"containers":[]}}}}'`, 3*time.Hour)),
	}}
	r.JustScaled = r.HPAs[:2]
	r.Unread = []report.Source{{Name: "events", Error: "timed out"}, {Name: "resourcequotas", Error: "forbidden: needs list"}}
	return r
}

func files() *Result {
	in := manifest.Read([]string{"-"}, manifest.Options{Stdin: strings.NewReader("---\n# Source: shop/templates/web.yaml\napiVersion: v1\nkind: Service\n---\na: [\n---\nstray: 1\n")})
	pinned := problem(reason.ReplicasPinned, "web", "The manifest sets replicas to 3.", "Remove spec.replicas.", "", 0)
	pinned.Since, pinned.Position = nil, report.Position{File: manifest.StdinName, Line: 4}
	absent := problem(reason.TargetNotInInput, "api", "Deployment api is not in the input.", "Pass its manifest too.", "", 0)
	absent.Since, absent.Position = nil, report.Position{File: "my app/hpa.yaml", Line: 6}
	custom := hpa("default", "pool")
	custom.Target.Kind, custom.Unchecked = "Pool", []string{"scale"}
	return &Result{Scope: "the input", Input: in, HPAs: []*report.Report{hpa("default", "api", absent), hpa("default", "fine"), custom, hpa("default", "web", pinned)}}
}

func noNodes() *Result {
	r := &Result{Scope: "namespace shop", Now: now}
	for i := range 12 {
		name := fmt.Sprintf("app-%02d", i)
		r.HPAs = append(r.HPAs, hpa("shop", name, problem(reason.PodsUnschedulable, name, name+" fits on no node.", "Add nodes for "+name+".", "", time.Duration(i)*time.Minute)))
	}
	return r
}

func printed(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for name, write := range map[string]func(io.Writer) error{
		"fleet.txt":      func(w io.Writer) error { return Text(Screen{Writer: w}, fleet(), Detail{}) },
		"colour.txt":     func(w io.Writer) error { return Text(Screen{w, true, 80}, fleet(), Detail{}) },
		"wide.txt":       func(w io.Writer) error { return Text(Screen{Writer: w}, fleet(), Detail{Wide: true, Info: true}) },
		"widespread.txt": func(w io.Writer) error { return Text(Screen{Writer: w}, noNodes(), Detail{}) },
		"files.txt": func(w io.Writer) error {
			screen := Screen{Writer: w}
			return errors.Join(Notes(screen, files(), false), Text(screen, files(), Detail{}), Errors(screen, files()))
		},
	} {
		got, path := printed(t, write), filepath.Join("testdata", name)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); go test -update rewrites it:\n%s", path, err, got)
		}
	}
}

func TestNoHPA(t *testing.T) {
	empty := &Result{Scope: "namespace shop"}
	if got := printed(t, func(w io.Writer) error { return Text(Screen{Writer: w}, empty, Detail{Wide: true}) }); got != "No HPA in namespace shop.\n" {
		t.Errorf("text %q", got)
	}
	if got := printed(t, func(w io.Writer) error { return JSON(w, empty) }); got != "{\n  \"hpas\": []\n}\n" {
		t.Errorf("JSON %q", got)
	}
}

const hostile = "a\x1b[2J\x1b]0;title\a\u009b31m\u202e\u2066\r\n\x7f\U000e0041b"

func TestClean(t *testing.T) {
	for text, want := range map[string]string{hostile: "a  b", "naïve “日本語”": "naïve “日本語”", "cut \x1b]8;;off": "cut ]8;;off", "bad \x9b": "bad \ufffd"} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTextFromOutsideStaysText(t *testing.T) {
	p := problem(reason.MissingRequests, hostile, hostile, hostile, "kubectl get 'x\x1b[' 'y; z'", 0)
	p.File = hostile
	one := hpa(hostile, hostile, p)
	one.Pending, one.Target.Name, one.Metrics[0].Name = one.Problems, hostile, hostile
	remarks := []manifest.Remark{{Position: p.Position, Message: hostile}}
	r := &Result{Scope: hostile, HPAs: []*report.Report{one}, Input: &manifest.Input{Errors: remarks, Notes: remarks}}
	out := printed(t, func(w io.Writer) error {
		screen := Screen{Writer: w}
		(&Progress{Screen: screen}).Show(hostile, hostile)
		return errors.Join(Text(screen, r, Detail{}), Text(screen, r, Detail{Wide: true}), Notes(screen, r, true), Errors(screen, r), JSON(w, r), YAML(w, r), SARIF(w, r, ""))
	})
	if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && acts(r) }); i >= 0 {
		t.Errorf("it prints %q", out[i:])
	}
	if !strings.Contains(out, "kubectl get 'x\ufffd[' 'y; z'\n") {
		t.Errorf("the command lost its quotes:\n%s", out)
	}
	var back listing
	if err := json.Unmarshal([]byte(printed(t, func(w io.Writer) error { return JSON(w, r) })), &back); err != nil || back.HPAs[0].Name != hostile {
		t.Errorf("JSON changed the text: %v", err)
	}
}

func TestYAMLSaysWhatJSONDoes(t *testing.T) {
	var fromJSON, fromYAML any
	err := errors.Join(
		json.Unmarshal([]byte(printed(t, func(w io.Writer) error { return JSON(w, files()) })), &fromJSON),
		yaml.Unmarshal([]byte(printed(t, func(w io.Writer) error { return YAML(w, files()) })), &fromYAML))
	if err != nil || !reflect.DeepEqual(fromJSON, fromYAML) {
		t.Errorf("%v\n%v\n%v", err, fromJSON, fromYAML)
	}
}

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
	if !reflect.DeepEqual(got, want) || !strings.HasSuffix(run.Results[0].Message.Text, "Rendered from shop/templates/web.yaml.") {
		t.Errorf("got %q, want %q; the first says %q", got, want, run.Results[0].Message.Text)
	}
	if inside, _ := filepath.Abs("deploy/hpa.yaml"); fileURI(inside) != "deploy/hpa.yaml" {
		t.Errorf("%s is %s", inside, fileURI(inside))
	}
}

func TestProgress(t *testing.T) {
	for width, want := range map[int]string{0: "Reading\nWatching\n", 12: "\r\x1b[KReading, 1s\r\x1b[KReading, 2s\r\x1b[KWatching, 3\r\x1b[K"} {
		var out bytes.Buffer
		p := Progress{Screen: Screen{Writer: &out, Width: width}}
		p.Show("Reading", ", 1s")
		p.Show("Reading", ", 2s")
		p.Show("Watching", ", 3s")
		if p.Clear(); out.String() != want {
			t.Errorf("width %d: %q, want %q", width, &out, want)
		}
	}
}

func TestSummaryCountsByTheReportsStatus(t *testing.T) {
	failed := hpa("a", "failed", problem(reason.DiagnosisFailed, "failed", "A check panicked.", "", "", 0))
	parked := hpa("a", "parked", problem(reason.ScaledToZero, "parked", "At zero.", "", "", 0))
	young := hpa("a", "young")
	young.Pending = parked.Problems
	r := &Result{Scope: "namespace a", Now: now, HPAs: []*report.Report{failed, hpa("a", "fine"), parked, young}}
	got := printed(t, func(w io.Writer) error { return Text(Screen{Writer: w}, r, Detail{}) })
	for _, want := range []string{
		"Too young to tell: a/young: ScaledToZero",
		": 1 with no problem in what could be checked, 1 too young to tell, 1 with info only, 1 healthy.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
