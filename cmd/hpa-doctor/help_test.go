package main

import (
	"strings"
	"testing"
)

func TestABadArgumentSaysWhatToTry(t *testing.T) {
	for args, want := range map[string]string{
		"chekc -A":                 "did you mean hpa-doctor check?",
		"-n shop":                  "did you mean hpa-doctor check?",
		"check --nope":             "see hpa-doctor check --help",
		"--grace-period=soon":      "see hpa-doctor --help",
		"frobnicate":               "see hpa-doctor --help",
		"check --ignore MaxxedOut": `"MaxxedOut" is not a reason; did you mean MaxedOut?`,
		"check --ignore all":       "such as ReplicasPinned",
		"check --set a=b":          "they need -f",
	} {
		status, err := run(t.Context(), "hpa-doctor", strings.Fields(args))
		if status != exitFailure || err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
