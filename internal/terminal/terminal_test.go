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

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/snapshot"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var now = time.Date(2026, 1, 31, 12, 0, 0, 0, time.UTC)

func problem(r reason.Reason, culprit, message, advice string, age time.Duration) report.Problem {
	return report.Problem{
		Reason: r, Severity: r.Spec().Severity, Culprit: culprit,
		Message: message, Fix: advice, Since: new(now.Add(-age)),
	}
}

func withCommand(p report.Problem, command string) report.Problem {
	p.Fix, p.Command = p.Fix+"\n"+command, command
	return p
}

func hpa(namespace, name string, problems ...report.Problem) *report.Report {
	return &report.Report{
		Namespace: namespace, Name: name, Problems: append([]report.Problem{}, problems...),
		Target:   report.Target{Kind: "Deployment", Name: name},
		Replicas: report.Replicas{Min: 1, Max: 10, Current: optional.Some[int32](2)},
		Metrics:  []report.Metric{{Name: "cpu", Target: "50%", Current: "42%", PlainTarget: "50%", PlainCurrent: "42%"}},
	}
}

// heldByAWindow is healthy, and has a second metric that has only just lost its value.
func heldByAWindow() *report.Report {
	r := hpa("shop", "cart")
	r.Decision = &report.Decision{
		Proposal: 1, HeldBy: report.HeldByScaleDownWindow,
		Summary: "Runs 6 pods. CPU needs 1 pod. It drops to 1 once CPU has stayed low for 5 minutes.",
	}
	r.Metrics = []report.Metric{{
		Name: "cpu", Target: "50%", Current: "5%", PlainTarget: "50%", PlainCurrent: "5%",
		Proposal: optional.Some[int32](1), Notes: []string{"Still starting, so left out: cart-1."},
	}, {Name: "queue", Target: "30", PlainTarget: "30 a pod"}}
	return r
}

func fleet() *report.Outcome {
	outage := problem(reason.MetricsAPIUnavailable, "v1beta1.external.metrics.k8s.io",
		"The APIService is not Available.", "Get its pods ready.", 14*time.Minute)
	partial := outage
	partial.Severity = reason.Warning
	maxedOut := problem(reason.MaxedOut, "bidder",
		"Load asks for 14 replicas and maxReplicas is 10.", "Raise maxReplicas.", 50*time.Hour)
	parked := problem(reason.ScaledToZero, "parked",
		"Deployment parked is at zero replicas.", "Nothing, if that is intended.", time.Hour)
	noRequest := problem(reason.MissingRequests, "proxy",
		"Container proxy has no cpu request in 2 pods of Deployment web, so cpu utilization cannot be worked out.",
		"Set resources.requests.cpu.", 3*time.Hour)
	noRequest = withCommand(noRequest,
		`kubectl -n shop patch deployments.apps/web --type=strategic `+
			`-p '{"spec":{"template":{"spec":{"containers":[]}}}}'`)
	young := hpa("shop", "search")
	young.Pending = []report.Problem{
		problem(reason.TargetNotFound, "search", "There is no Deployment search.", "Create it.", 20*time.Second),
	}
	r := &report.Outcome{Scope: "all namespaces", Now: now, HPAs: []*report.Report{
		hpa("ads", "bidder", maxedOut), hpa("ads", "parked", parked),
		hpa("mail", "mixed", partial), hpa("mail", "sender", outage),
		heldByAWindow(), hpa("shop", "orders", outage), young, hpa("shop", "web", noRequest),
	}}
	r.JustScaled = r.HPAs[:2]
	r.Unread = []snapshot.SourceStatus{{Name: "events", Error: "timed out"}, {Name: "resourcequotas", Forbidden: true}}
	return r
}

func named() *report.Outcome {
	failing := problem(reason.ScalerFailing, "mailer", "Its trigger does not parse.", "Correct it.", time.Hour)
	noHPA := hpa("shop", "keda-hpa-mailer", failing)
	noHPA.HPAMissing, noHPA.OwnerKind, noHPA.OwnerName = true, "ScaledObject", "mailer"
	return &report.Outcome{Scope: "namespace shop", Now: now, HPAs: []*report.Report{heldByAWindow(), noHPA}}
}

func files() *report.Outcome {
	in := &report.Outcome{
		Notes: []report.Remark{{Position: snapshot.Position{File: "values.yaml"}, Message: "skipped"}},
		Errors: []report.Remark{
			{Position: snapshot.Position{File: report.StdinName, Line: 6}, Message: "a [ is open"},
		},
	}
	pinned := problem(reason.ReplicasPinned, "web", "The manifest sets replicas to 3.", "Remove spec.replicas.", 0)
	pinned.Since = nil
	pinned.Position = snapshot.Position{File: report.StdinName, Line: 4, Template: "shop/templates/web.yaml"}
	pinned.Copies = []snapshot.Position{{File: "base/web.yaml", Line: 7, Overlay: "live"}}
	absent := problem(reason.TargetNotInInput, "api",
		"Deployment api is not in the input.", "Pass its manifest too.", 0)
	absent.Since, absent.Position = nil, snapshot.Position{File: "my app/hpa.yaml", Line: 6}
	custom := hpa("default", "pool")
	custom.Target.Kind, custom.Unchecked = "Pool", []string{"scale"}
	return &report.Outcome{Scope: "the input", FromFiles: true, Notes: in.Notes, Errors: in.Errors, HPAs: []*report.Report{
		hpa("default", "api", absent), hpa("default", "fine"), custom, hpa("default", "web", pinned),
	}}
}

// noNodes has twelve HPAs that ran out of nodes together, and one that did hours before.
func noNodes() *report.Outcome {
	r := &report.Outcome{Scope: "namespace shop", Now: now}
	add := func(name string, age time.Duration) {
		noNode := problem(reason.PodsUnschedulable, name, name+" fits on no node.", "Add nodes for "+name+".", age)
		r.HPAs = append(r.HPAs, hpa("shop", name, noNode))
	}
	for i := range 12 {
		add(fmt.Sprintf("app-%02d", i), time.Duration(i)*time.Minute)
	}
	add("gpu", 5*time.Hour)
	return r
}

// asText prints a result as plain text.
func asText(r *report.Outcome, detail Detail) func(io.Writer) error {
	return func(w io.Writer) error { return Text(Screen{Writer: w}, r, detail) }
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
		"fleet.txt":      asText(fleet(), Detail{}),
		"colour.txt":     func(w io.Writer) error { return Text(Screen{w, true, 80}, fleet(), Detail{}) },
		"wide.txt":       asText(fleet(), Detail{Wide: true, Info: true}),
		"named.txt":      asText(named(), Detail{Info: true, Explain: true}),
		"widespread.txt": asText(noNodes(), Detail{}),
		"files.txt": func(w io.Writer) error {
			screen := Screen{Writer: w}
			return errors.Join(Notes(screen, files(), Detail{}), Text(screen, files(), Detail{}), Errors(screen, files()))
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
	empty := &report.Outcome{Scope: "namespace shop"}
	if got := printed(t, asText(empty, Detail{Wide: true})); got != "No HPA in namespace shop.\n" {
		t.Errorf("text %q", got)
	}
	if got := printed(t, func(w io.Writer) error { return JSON(w, empty) }); got != "{\n  \"hpas\": []\n}\n" {
		t.Errorf("JSON %q", got)
	}
}

const hostile = "a\x1b[2J\x1b]0;title\a\u009b31m\u202e\u2066\r\n\x7f\U000e0041b"

func TestTextFromOutsideStaysText(t *testing.T) {
	p := withCommand(problem(reason.MissingRequests, hostile, hostile, hostile, 0), "kubectl delete 'x\x1b[' 'y; z'")
	p.File, p.Overlay, p.Template = hostile, hostile, hostile
	one := hpa(hostile, hostile, p)
	one.Pending, one.Target.Name, one.Metrics[0].Name = one.Problems, hostile, hostile
	one.Decision, one.Metrics[0].Notes = &report.Decision{Summary: hostile}, []string{hostile}
	remarks := []report.Remark{{Position: p.Position, Message: hostile}}
	r := &report.Outcome{Scope: hostile, HPAs: []*report.Report{one}, Errors: remarks, Notes: remarks}
	out := printed(t, func(w io.Writer) error {
		screen := Screen{Writer: w}
		(&Progress{Screen: screen}).Show(hostile, hostile)
		return errors.Join(
			Text(screen, r, Detail{Explain: true}), Text(screen, r, Detail{Wide: true}),
			Notes(screen, r, Detail{ForPrograms: true}), Errors(screen, r), JSON(w, r), YAML(w, r), SARIF(w, r, ""))
	})
	if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && !safetext.Printable(string(r)) }); i >= 0 {
		t.Errorf("it prints %q", out[i:])
	}
	if text := printed(t, asText(r, Detail{})); strings.Contains(text, "kubectl delete") {
		t.Errorf("it prints a command that names another object:\n%s", text)
	}
	var back listing
	err := json.Unmarshal([]byte(printed(t, func(w io.Writer) error { return JSON(w, r) })), &back)
	if err != nil || back.HPAs[0].Name != hostile {
		t.Errorf("JSON changed the text: %v", err)
	}
}

func TestNoLineIsForgedOrEndless(t *testing.T) {
	for _, gap := range []string{"\n", "\r\n", "\u2028", "\v", strings.Repeat(" ", 80)} {
		forged := "web" + gap + "  Fix       run this" + strings.Repeat("x", 1<<16)
		p := problem(reason.TargetNotFound, forged, forged, "Correct the name.", 0)
		p.File = forged
		one := hpa("shop", "web", p)
		one.Target.Name = forged
		remarks := []report.Remark{{Position: p.Position, Message: forged}}
		r := &report.Outcome{HPAs: []*report.Report{one}, Errors: remarks, Notes: remarks}
		out := printed(t, func(w io.Writer) error {
			screen := Screen{Writer: w}
			return errors.Join(
				Text(screen, r, Detail{}), Text(screen, r, Detail{Wide: true}), Notes(screen, r, Detail{}), Errors(screen, r))
		})
		if n := strings.Count(out, "  Fix   "); n != 2 || len(out) > 12*safetext.MaxText {
			t.Errorf("with %q, two texts have %d fixes in %d bytes", gap, n, len(out))
		}
	}
}

func TestALongCommandIsWhole(t *testing.T) {
	command := "kubectl patch -p '" + strings.Repeat("{  }", safetext.MaxText) + "'"
	p := withCommand(problem(reason.MissingRequests, "app", "No request.", "Set it.", 0), command)
	r := &report.Outcome{HPAs: []*report.Report{hpa("shop", "web", p)}}
	if !strings.Contains(printed(t, asText(r, Detail{})), command+"\n") {
		t.Error("the command was changed")
	}
}

func TestWideListsEveryMemberOfALargeGroup(t *testing.T) {
	r := &report.Outcome{}
	for i := range 1000 {
		r.HPAs = append(r.HPAs, hpa("shop", fmt.Sprint("web-", i), problem(reason.ScaledToZero, "web", "At zero.", "", 0)))
	}
	if out := printed(t, asText(r, Detail{Wide: true})); !strings.Contains(out, "shop/web-999") {
		t.Error("the last one is missing")
	}
}

func TestWhatWasNotCheckedIsCounted(t *testing.T) {
	r := &report.Outcome{Scope: "the input", FromFiles: true, MinorNotes: []report.Remark{{Message: "a bystander"}}}
	for i := range 13 {
		remark := report.Remark{Position: snapshot.Position{File: fmt.Sprint(i, ".yaml")}, Message: "its chart is elsewhere"}
		r.Skipped = append(r.Skipped, report.Skipped{Kind: "HelmRelease", Remark: remark})
	}
	r.Skipped[0].Kind = "chart"
	notes := func(detail Detail) func(io.Writer) error {
		return func(w io.Writer) error { return Notes(Screen{Writer: w}, r, detail) }
	}
	for _, test := range []struct {
		write func(io.Writer) error
		ends  string
		lines int
	}{
		{asText(r, Detail{}), "No HPA was checked in the input; 12 HelmReleases and 1 chart not checked.\n", 1},
		{notes(Detail{}), "note: -o wide adds 1 note on files that hold no autoscaler\n", 12},
		{notes(Detail{Wide: true}), "12.yaml: note: its chart is elsewhere\nnote: a bystander\n", 14},
		{notes(Detail{ForPrograms: true}), "note: also not checked: 3 HelmReleases, which -o wide lists\n", 11},
	} {
		if got := printed(t, test.write); !strings.HasSuffix(got, test.ends) || strings.Count(got, "\n") != test.lines {
			t.Errorf("want %d lines that end in %q:\n%s", test.lines, test.ends, got)
		}
	}
	var back listing
	err := json.Unmarshal([]byte(printed(t, func(w io.Writer) error { return JSON(w, r) })), &back)
	if err != nil || !reflect.DeepEqual(back.Skipped, r.Skipped) {
		t.Errorf("JSON has %+v: %v", back.Skipped, err)
	}
	if got := printed(t, func(w io.Writer) error { return SARIF(w, r, "") }); strings.Count(got, `"ruleId": "NotChecked"`) != 13 {
		t.Errorf("SARIF:\n%s", got)
	}
}

func TestAnIgnoredProblemIsNotHealth(t *testing.T) {
	r := &report.Outcome{
		Scope: "namespace a", HPAs: []*report.Report{hpa("a", "accepted"), hpa("a", "fine")},
		Ignored: []report.Ignored{{Namespace: "a", Name: "accepted"}},
	}
	const want = "2 HPAs in namespace a: 1 healthy, 1 with only ignored problems; 1 problem ignored.\n"
	if got := printed(t, asText(r, Detail{})); got != want {
		t.Errorf("got %q", got)
	}
}

func TestAPlaceSaysEachThingOnce(t *testing.T) {
	const template = "shop/templates/hpa.yaml"
	for want, at := range map[string]snapshot.Position{
		"chart/templates/hpa.yaml:3":           {File: "chart/templates/hpa.yaml", Line: 3, Template: template},
		"templates/hpa.yaml (release east)":    {File: "templates/hpa.yaml", Template: template, Release: "east"},
		"out.yaml:3 (shop/templates/hpa.yaml)": {File: "out.yaml", Line: 3, Template: template},
		"a.yaml (overlay prod; release east)":  {File: "a.yaml", Overlay: "prod", Release: "east"},
	} {
		if got := placeOf(at); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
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

func TestProgress(t *testing.T) {
	for width, want := range map[int]string{
		0:  "Reading\nWatching\n",
		12: "\r\x1b[KReading, 1s\r\x1b[KReading, 2s\r\x1b[KWatching, 3\r\x1b[K",
	} {
		var out bytes.Buffer
		p := Progress{Screen: Screen{Writer: &out, Width: width}}
		p.Show("Reading", ", 1s")
		p.Show("Reading", ", 2s")
		p.Show("Watching", ", 3s")
		p.Clear()
		if out.String() != want {
			t.Errorf("width %d: %q, want %q", width, &out, want)
		}
	}
}

func TestSummaryCountsByTheReportsStatus(t *testing.T) {
	failed := hpa("a", "failed", problem(reason.DiagnosisFailed, "failed", "A check panicked.", "", 0))
	parked := hpa("a", "parked", problem(reason.ScaledToZero, "parked", "At zero.", "", 0))
	young := hpa("a", "young")
	young.Pending = parked.Problems
	r := &report.Outcome{Scope: "namespace a", Now: now, HPAs: []*report.Report{failed, hpa("a", "fine"), parked, young}}
	got := printed(t, asText(r, Detail{}))
	for _, want := range []string{
		"Too young to tell: a/young: ScaledToZero",
		": 1 with no problem in what could be checked, 1 too young to tell, 1 with info only, 1 healthy.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
