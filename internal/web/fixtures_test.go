package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"hpa-doctor/internal/optional"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

var asOf = time.Now().Truncate(time.Second)

const setRequests = "kubectl -n shop set resources deployment/checkout -c 'envoy' --requests=cpu=100m"

// hpaWith returns a report that is sound but for the given reasons, each at its usual severity.
func hpaWith(namespace, name string, reasons ...reason.Reason) *report.Report {
	hpa := &report.Report{
		Namespace: namespace, Name: name, Problems: []report.Problem{},
		Target:   report.Target{APIVersion: "apps/v1", Kind: "Deployment", Name: name},
		Replicas: report.Replicas{Min: 2, Max: 10, Desired: count(4), Current: count(4), Ready: count(3)},
		Metrics: []report.Metric{{
			Type: "Resource", Name: "cpu", Target: "80%", Current: "64%", Ratio: optional.Some(0.8), Proposal: count(4),
			PlainTarget: "80%", PlainCurrent: "64%",
			ShrinksBelow: optional.Some(0.75), ShrinksBelowValue: "60%",
			GrowsAbove: optional.Some(1.1), GrowsAboveValue: "88%",
		}},
		Decision: &report.Decision{
			Proposal: 4, HeldBy: report.HeldByLoad, Summary: "Runs 4. CPU at 64% of an 80% target needs 4.",
		},
		WatchedSince: asOf.Add(-time.Hour),
	}
	for _, r := range reasons {
		hpa.Problems = append(hpa.Problems, problemOf(r))
	}
	report.SortProblems(hpa.Problems)
	return hpa
}

func count(n int32) optional.Value[int32] { return optional.Some(n) }

func scaled(ago time.Duration, from, to int32) report.Event {
	text := fmt.Sprintf("Scaled from %d to %d.", from, to)
	return report.Event{At: asOf.Add(-ago), Kind: report.EventScaled, From: count(from), To: count(to), Text: text}
}

func problemEvent(ago time.Duration, kind report.EventKind, r reason.Reason) report.Event {
	text := fmt.Sprintf("%s: %s.", r, kind)
	return report.Event{At: asOf.Add(-ago), Kind: kind, Reason: r, Severity: r.Spec().Severity, Text: text}
}

// afterAPeak gives an HPA a past in which it hit its maximum, and a window that holds it now.
func afterAPeak(hpa *report.Report) {
	hpa.Decision.HeldBy, hpa.Decision.Until = report.HeldByScaleDownWindow, new(asOf.Add(30*time.Minute))
	hpa.Timeline = []report.Event{
		scaled(48*time.Minute, 2, 10),
		problemEvent(45*time.Minute, report.EventProblem, reason.MaxedOut),
		problemEvent(30*time.Minute, report.EventCleared, reason.MaxedOut),
		scaled(15*time.Minute, 10, 4),
	}
}

// withoutHPA turns a report into that of a ScaledObject for which KEDA has made no HPA.
func withoutHPA(hpa *report.Report) {
	hpa.HPAMissing, hpa.OwnerKind, hpa.OwnerName, hpa.Decision = true, "ScaledObject", "mailer", nil
	hpa.Replicas.Desired = optional.Value[int32]{}
	hpa.Metrics = []report.Metric{{Type: "External", Name: "s0-rabbitmq", Target: "5", PlainTarget: "5 a pod"}}
}

func usualSeverity(r reason.Reason) reason.Severity {
	if r == reason.MaxedOut { // it is critical only far past the maximum
		return reason.Warning
	}
	return r.Spec().Severity
}

func problemOf(r reason.Reason) report.Problem {
	return report.Problem{
		Reason: r, Severity: usualSeverity(r), Culprit: "envoy", Since: new(asOf.Add(-10 * time.Minute)),
		Message: "Evidence of " + string(r) + ".", Fix: r.Spec().Remedy + "\n" + setRequests, Command: setRequests,
	}
}

func changed(hpa *report.Report, change func(*report.Report)) *report.Report {
	change(hpa)
	return hpa
}

func withPending(hpa *report.Report, r reason.Reason) *report.Report {
	hpa.Pending = append(hpa.Pending, problemOf(r))
	return hpa
}

func withUnchecked(hpa *report.Report, sources ...string) *report.Report {
	hpa.Unchecked = sources
	return hpa
}

func fleetOf(hpas ...*report.Report) *report.Fleet {
	slices.SortFunc(hpas, report.ByName)
	return &report.Fleet{HPAs: hpas, Ready: true, AsOf: asOf, Sources: []snapshot.SourceStatus{{Name: "pods", Up: true}}}
}

// mixedFleet has an HPA of each status.
func mixedFleet() *report.Fleet {
	return fleetOf(
		hpaWith("auth", "login"),
		hpaWith("batch", "fixed", reason.FixedReplicas),
		withPending(hpaWith("batch", "young"), reason.PodsUnschedulable),
		withUnchecked(hpaWith("batch", "unseen"), "resourcequotas"),
		changed(hpaWith("shop", "cart", reason.MaxedOut), func(h *report.Report) {
			h.Labels, h.Decision.HeldBy = map[string]string{"team": "Basket"}, report.HeldByMaxReplicas
		}),
		changed(hpaWith("shop", "checkout", reason.MissingRequests, reason.VPAConflict), afterAPeak),
	)
}

func manyHPAs(n int, namespace string, reasons ...reason.Reason) []*report.Report {
	hpas := make([]*report.Report, n)
	for i := range hpas {
		hpas[i] = hpaWith(fmt.Sprintf("%s-%04d", namespace, i/10), fmt.Sprintf("app-%05d", i), reasons...)
	}
	return hpas
}

// hostile tries to break out of text, attributes, URLs, scripts, Markdown and the shell.
const hostile = `"'></option></select></title></pre><img id=planted src=planted onerror="window.planted=1">` +
	"<script>window.planted=1</script>\n```\n[planted](planted) {{.}} $(planted) ?a=b#c/../%zz"

// hostileFleet has hostile text in every field that comes from the cluster.
func hostileFleet() *report.Fleet {
	var hpas []*report.Report
	for i := range report.WidespreadFrom {
		problem := problemOf(reason.MetricNotFound)
		problem.Culprit, problem.Message, problem.Fix, problem.Command = hostile, hostile, hostile+"\n"+hostile, hostile
		hpas = append(hpas, &report.Report{
			Namespace: hostile, Name: hostile + strings.Repeat("x", i), OwnerKind: hostile, OwnerName: hostile,
			Problems: []report.Problem{problem}, Pending: []report.Problem{problem}, Unchecked: []string{hostile},
			Target: report.Target{APIVersion: hostile, Kind: hostile, Name: hostile},
			Metrics: []report.Metric{{
				Type: hostile, Name: hostile, Target: hostile, Current: hostile, Ratio: optional.Some(1.0),
				PlainTarget: hostile, PlainCurrent: hostile,
				ShrinksBelowValue: hostile, GrowsAboveValue: hostile, Notes: []string{hostile},
			}},
			Decision: &report.Decision{Summary: hostile, HeldBy: report.HeldByLoad},
			Timeline: []report.Event{{At: asOf, Kind: report.EventScaled, Text: hostile}}, WatchedSince: asOf,
			Labels: map[string]string{hostile: hostile},
		})
	}
	sound := changed(hpaWith(hostile, "sound"), func(h *report.Report) { h.Decision = hpas[0].Decision })
	fleet := fleetOf(append(hpas, sound)...)
	fleet.Sources = []snapshot.SourceStatus{{Name: hostile, Error: hostile}}
	return fleet
}

func optionsFor(fleet *report.Fleet) Options {
	return Options{
		Fleet:   func() *report.Fleet { return fleet },
		Alive:   func() bool { return true },
		Metrics: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the metrics") }),
		Version: "1.2.3",
	}
}

func get(handler http.Handler, target string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, target, nil))
	return response
}

// document is a parsed page.
type document struct{ *html.Node }

func open(t *testing.T, fleet *report.Fleet, target string, wantStatus int) document {
	t.Helper()
	return parse(t, get(Handler(optionsFor(fleet)), target), wantStatus)
}

func parse(t *testing.T, response *httptest.ResponseRecorder, wantStatus int) document {
	t.Helper()
	if response.Code != wantStatus {
		t.Fatalf("status %d, want %d:\n%s", response.Code, wantStatus, response.Body)
	}
	root, err := html.Parse(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return document{root}
}

// all finds the elements that have a tag, a .class or an #id.
func (d document) all(selector string) []document {
	var found []document
	for node := range d.Descendants() {
		element := document{node}
		isClass := selector[0] == '.' && slices.Contains(strings.Fields(element.attribute("class")), selector[1:])
		isID := "#"+element.attribute("id") == selector
		if node.Type == html.ElementNode && (node.Data == selector || isClass || isID) {
			found = append(found, element)
		}
	}
	return found
}

func (d document) attribute(name string) string {
	for _, attribute := range d.Attr {
		if attribute.Key == name {
			return attribute.Val
		}
	}
	return ""
}

// text is all that the matching elements say, with single spaces.
func (d document) text(selector string) string {
	var text strings.Builder
	for _, element := range d.all(selector) {
		for node := range element.Descendants() {
			if node.Type == html.TextNode {
				text.WriteString(node.Data)
			}
		}
		text.WriteString(" ")
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// listed returns the names in the fleet's table.
func (d document) listed() []string {
	var names []string
	for _, heading := range d.all("th") {
		if heading.attribute("scope") == "row" {
			names = append(names, heading.text("b"))
		}
	}
	return names
}

func wantText(t *testing.T, got string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(got, fragment) {
			t.Errorf("%q is missing from:\n%s", fragment, got)
		}
	}
}
