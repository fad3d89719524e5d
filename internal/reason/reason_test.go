package reason

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/diff"
)

var update = flag.Bool("update", false, "rewrite testdata/supersedes.txt")

// The order of the catalogue decides what a reason that ends the diagnosis hides, so moving an entry must show here.
func TestWhatSupersedesWhat(t *testing.T) {
	var pairs strings.Builder
	for _, cause := range All() {
		for _, other := range All() {
			switch {
			case slices.Contains(cause.Supersedes, other.Reason):
				fmt.Fprintln(&pairs, cause.Reason, "supersedes", other.Reason)
			case cause.Ends && cause.Precedes(other):
				fmt.Fprintln(&pairs, cause.Reason, "ends before", other.Reason)
			}
		}
	}
	const path = "testdata/supersedes.txt"
	if *update {
		if err := os.WriteFile(path, []byte(pairs.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	pinned, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if change := diff.Diff(strings.Split(string(pinned), "\n"), strings.Split(pairs.String(), "\n")); change != "" {
		t.Errorf("if this is meant, run the test with -update:\n%s", change)
	}
}

func TestNoTwoReasonsSupersedeEachOther(t *testing.T) {
	var visit func(path []Reason)
	visit = func(path []Reason) {
		for _, next := range path[len(path)-1].Spec().Supersedes {
			if slices.Contains(path, next) {
				t.Fatalf("both would be dropped: %v leads back to %s", path, next)
			}
			visit(append(slices.Clip(path), next))
		}
	}
	for _, spec := range All() {
		visit([]Reason{spec.Reason})
	}
}
