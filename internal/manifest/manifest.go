// Package manifest reads Kubernetes objects from files into snapshots. It plays
// the API server's part: it decodes, validates, converts and applies defaults.
// What is wrong with an HPA is for the checks to say, as it is for a live cluster.
package manifest

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/store"
)

// StdinName stands for standard input in positions.
const StdinName = "<stdin>"

// Options says how to read.
type Options struct {
	// Namespace is for objects that name none. Empty means default.
	Namespace string
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Remark is something to tell about a place in the input. Line is 0 for a whole file, and File "" for all of them.
type Remark struct {
	report.Position
	Message string `json:"message"`
}

// Input is what some files hold.
type Input struct {
	// Clusters holds one cluster, or one for each variant when files define the same object differently.
	Clusters []*store.Cluster
	// Newest is the latest timestamp of a dumped object, or zero.
	Newest time.Time
	// Errors are what could not be read, or what the API server would reject.
	Errors []Remark
	// Notes are what was skipped, or read in a way that may surprise.
	Notes []Remark
	// Objects counts the objects of any kind.
	Objects int

	// dumped marks the HPAs that come from a live cluster, and templates says what Helm rendered where.
	dumped    map[report.Position]bool
	templates map[string][]Remark
}

// Read reads files, folders and standard input. It goes on after an error.
func Read(paths []string, options Options) *Input {
	r := &reader{
		Input:     &Input{dumped: map[report.Position]bool{}, templates: map[string][]Remark{}},
		namespace: cmp.Or(options.Namespace, metav1.NamespaceDefault), stdin: options.Stdin, visited: map[string]bool{},
	}
	r.readAll(paths)
	r.assemble()
	for _, remarks := range []*[]Remark{&r.Errors, &r.Notes} {
		slices.SortStableFunc(*remarks, func(a, b Remark) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
		*remarks = slices.Compact(*remarks)
	}
	return r.Input
}

// Dumped reports whether the HPA at a position is a copy of a live object, as opposed to a manifest.
func (in *Input) Dumped(hpa report.Position) bool { return in.dumped[hpa] }

// Template returns the chart's file from which Helm rendered a position, or "".
func (in *Input) Template(at report.Position) string {
	starts := in.templates[at.File]
	after, _ := slices.BinarySearchFunc(starts, at.Line+1, func(start Remark, line int) int { return start.Line - line })
	if after == 0 {
		return ""
	}
	return starts[after-1].Message
}

// reader gathers an Input.
type reader struct {
	*Input
	namespace string
	stdin     io.Reader
	visited   map[string]bool
	objects   []*object
}

func (r *reader) fail(at report.Position, format string, args ...any) {
	r.Errors = append(r.Errors, Remark{at, fmt.Sprintf(format, args...)})
}

func (r *reader) note(at report.Position, format string, args ...any) {
	r.Notes = append(r.Notes, Remark{at, fmt.Sprintf(format, args...)})
}

func place(at report.Position) string { return fmt.Sprintf("%s:%d", at.File, at.Line) }
