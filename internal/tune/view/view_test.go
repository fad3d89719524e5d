package view_test

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/terminal"
	"hpa-doctor/internal/tune"
	"hpa-doctor/internal/tune/demo"
	"hpa-doctor/internal/tune/tunetest"
	"hpa-doctor/internal/tune/view"
)

// result is the demo's first day, with a trial.
func result(t *testing.T) *tune.Result {
	manifests, _ := io.ReadAll(demo.Manifests())
	subjects, _ := tunetest.Read(t, string(manifests))
	options := tune.Options{From: tunetest.Monday, To: tunetest.Monday.Add(24 * time.Hour)}
	options.Trial.Load = 2
	r, err := tune.Fleet(t.Context(), demo.NewHistory(subjects), subjects, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// printAll returns each output by its name.
func printAll(t *testing.T, r *tune.Result) map[string]string {
	outputs := map[string]string{}
	for name, write := range map[string]func(io.Writer) error{
		"fleet":  func(w io.Writer) error { return view.Text(terminal.Screen{Writer: w}, r, "the demo", false) },
		"detail": func(w io.Writer) error { return view.Text(terminal.Screen{Writer: w}, r, "the demo", true) },
		"narrow": func(w io.Writer) error { return view.Text(terminal.Screen{Writer: w, Width: 10}, r, "it", true) },
		"html":   func(w io.Writer) error { return view.HTML(w, r, "the demo") },
		"json":   func(w io.Writer) error { return view.JSON(w, r) },
		"yaml":   func(w io.Writer) error { return view.YAML(w, r) },
	} {
		var out bytes.Buffer
		if err := write(&out); err != nil {
			t.Fatal(name, err)
		}
		outputs[name] = out.String()
	}
	return outputs
}

func TestEachOutputTellsTheSame(t *testing.T) {
	r := result(t)
	outputs := printAll(t, r)
	for name, phrases := range map[string][]string{
		"fleet":  {"At 2 times the load", "Total", "measured every 30 seconds", "length of a queue"},
		"detail": {"TRIED ×2", "The HPA was at its maximum.", "measured every 30 seconds", "^^^"},
		"html":   {"At 2 times the load", "The HPA was at its maximum.", "measured every 30 seconds", "<svg"},
	} {
		for _, phrase := range phrases {
			if !strings.Contains(outputs[name], phrase) {
				t.Errorf("%s lacks %q", name, phrase)
			}
		}
	}
	for _, fetches := range []string{"<script", "<link", "src=", "url("} {
		if strings.Contains(outputs["html"], fetches) {
			t.Errorf("the page has %s", fetches)
		}
	}

	// JSON and YAML are written piece by piece, and have to equal the whole.
	for _, r := range []*tune.Result{r, {Period: r.Period, HPAs: []*tune.Tuning{}}} {
		whole, _ := json.Marshal(r)
		var want any
		_ = json.Unmarshal(whole, &want)
		outputs := printAll(t, r)
		var fromJSON, fromYAML any
		if err := json.Unmarshal([]byte(outputs["json"]), &fromJSON); err != nil || !reflect.DeepEqual(fromJSON, want) {
			t.Errorf("the JSON of %d HPAs differs: %v", len(r.HPAs), err)
		}
		if err := yaml.Unmarshal([]byte(outputs["yaml"]), &fromYAML); err != nil || !reflect.DeepEqual(fromYAML, want) {
			t.Errorf("the YAML of %d HPAs differs: %v", len(r.HPAs), err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const hostile = "<img src=x>\x1b[2J\u202e\nforged"
	r := result(t)
	r.Source += hostile
	for _, tuning := range r.HPAs {
		tuning.Name += hostile
		tuning.Notes = []string{hostile}
		tuning.Advice = &tune.Advice{Summary: hostile, Brief: hostile, Fix: hostile, Commands: []string{hostile}}
		tuning.Ran.HPA.Metrics[0].Container = hostile
	}
	for name, output := range printAll(t, r) {
		isForged := strings.Contains(output, "\nforged") && name != "narrow" // there every word is wrapped
		if isForged || strings.ContainsAny(output, "\x1b\u202e") {
			t.Errorf("%s has a control character or a forged line", name)
		}
		if name == "html" && strings.Contains(output, "<img") {
			t.Error("the page has a forged element")
		}
	}
}

func TestUnknownShortageIsNoAllClear(t *testing.T) {
	r := result(t)
	for _, tuning := range r.HPAs {
		tuning.ShortIsKnown, tuning.Ran.ShortMinutes, tuning.Tried = false, 0, nil
	}
	if fleet := printAll(t, r)["fleet"]; strings.Contains(fleet, "0 min") {
		t.Errorf("got\n%s", fleet)
	}
}
