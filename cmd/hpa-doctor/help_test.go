package main

import (
	"strings"
	"testing"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	app, g := newApplication("hpa-doctor")
	for name := range registerCommands(app, g) {
		if len(examples[name]) == 0 {
			t.Errorf("%s has no example", name)
		}
	}
	for _, list := range examples {
		for _, e := range list {
			app, g := newApplication("hpa-doctor")
			registerCommands(app, g)
			if _, err := app.Parse(strings.Fields(e.args)); err != nil {
				t.Errorf("%s: %v", e.args, err)
			}
		}
	}
}

func TestABadArgumentSaysWhatToTry(t *testing.T) {
	for args, want := range map[string]string{
		"chekc -A":                 "did you mean hpa-doctor check?",
		"-n shop":                  "did you mean hpa-doctor check?",
		"check --nope":             "see hpa-doctor check --help",
		"--grace-period=soon":      "see hpa-doctor --help",
		"frobnicate":               "see hpa-doctor --help",
		"check --ignore MaxxedOut": `"MaxxedOut" is not a reason; did you mean MaxedOut?`,
		"check --ignore all":       "such as ReplicasPinned",
		"check -f . --values -":    "takes a file, and not standard input",
		"check --set a=b":          "they need -f",
	} {
		status, err := run(t.Context(), "hpa-doctor", strings.Fields(args))
		if status != exitFailure || err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
