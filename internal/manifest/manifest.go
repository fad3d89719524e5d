// Package manifest reads Kubernetes objects from files into stores. It plays
// the API server's part: it decodes, validates, converts and applies defaults.
// What is wrong with an HPA is for the checks to say, as it is for a live cluster.
package manifest

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// StdinName stands for standard input in positions.
const StdinName = report.StdinName

// The limits, which docs/check.md states.
const (
	maxFileBytes   = 512 << 20
	maxObjectBytes = 3 << 20 // the most that an API server takes
	maxDocuments   = 500_000 // of a file, or items of a List
	maxParts       = 5000    // objects, patches and bases of one build, a base counting each time that it is included
	maxVersions    = 64      // of the target with which one autoscaler is checked
	maxErrors      = 100
)

// Options says how to read.
type Options struct {
	Namespace string    // for objects that name none; empty means default
	Stdin     io.Reader // read for the path "-"
	// Progress, if set, is told of each file or overlay as it is begun, from several goroutines.
	Progress func(noun string, number, total int)
}

// Remark is something to tell about a place in the input. Line is 0 for a whole file, and File "" for all of them.
type Remark = report.Remark

func remark(at report.Position, format string, args ...any) Remark {
	return Remark{at, fmt.Sprintf(format, args...)}
}

func quote(text string) string { return fmt.Sprintf("%.80q", text) }

// Input is what some files hold.
type Input struct {
	Clusters []*store.Cluster         // one for each application: some autoscalers, and what is applied with them
	Errors   []Remark                 // in a named file, in an autoscaler, or in something that one depends on
	Notes    []Remark                 // on what was left out, or read in a way that changes an answer
	Objects  int                      // of any kind
	Dumped   map[report.Position]bool // the autoscalers that are copies of live objects, as opposed to manifests
	Newest   time.Time                // the latest timestamp of a dumped object, or zero
}

type reader struct {
	Input
	Options
	sources        map[string]*source
	files, folders []*source
	skipped        map[Remark]bool // a note on each part that was not checked: true if it may hold an autoscaler
}

// Read reads files, folders and standard input. It goes on after an error. Kustomize may warn on os.Stderr.
func Read(paths []string, options Options) *Input {
	r := &reader{Options: options, sources: map[string]*source{}, skipped: map[Remark]bool{}}
	r.Namespace, r.Dumped = cmp.Or(r.Namespace, "default"), map[report.Position]bool{}
	if r.Progress == nil {
		r.Progress = func(string, int, int) {}
	}
	for _, path := range paths {
		r.find(source{path: path, named: true})
	}
	overlays := r.loadOverlays()
	r.readFiles()
	r.sift(len(overlays) > 0)
	r.buildOverlays(overlays)
	for _, app := range r.applications(overlays) {
		r.Clusters = append(r.Clusters, r.cluster(app))
	}
	r.tellSkipped()
	r.Errors, r.Notes = sorted(r.Errors), sorted(r.Notes)
	if count := len(r.Errors); count > maxErrors {
		r.Errors = r.Errors[:maxErrors+1]
		r.Errors[maxErrors].Message = fmt.Sprintf("and %d more errors", count-maxErrors)
	}
	return &r.Input
}

// sift tells what is wrong in named files, and leaves out the patches that nothing lists.
func (r *reader) sift(hasOverlays bool) {
	whole := map[snapshot.Ref]bool{}
	for _, s := range r.files {
		for _, o := range s.objects {
			whole[o.ref] = whole[o.ref] || !o.rejected
			r.Objects += min(1, len(o.ref.Kind)) // not what is only guessed
			if s.named {
				r.Errors = append(r.Errors, o.errors...)
			} else if o.key == (key{}) && len(o.notes) > 0 {
				r.skipped[o.notes[0]] = false
			}
			r.Newest = max(snapshot.StampAt(r.Newest), o.newest).Time()
		}
	}
	for _, s := range r.files {
		s.objects = slices.DeleteFunc(s.objects, func(o *object) bool {
			return o.fragment && !s.named && (whole[o.ref] || o.dump || s.aside || hasOverlays && o.scales())
		})
	}
}

// tellSkipped also keeps an input of which nothing could be checked from passing for clean.
func (r *reader) tellSkipped() {
	var missed []Remark
	for note, mayScale := range r.skipped {
		r.Notes = append(r.Notes, note)
		if mayScale || r.Objects == 0 {
			missed = append(missed, note)
		}
	}
	if len(missed) > 0 && len(r.Clusters)+len(r.Errors) == 0 {
		first := sorted(missed)[0]
		r.Notes = slices.DeleteFunc(r.Notes, func(note Remark) bool { return note == first })
		r.Errors = []Remark{remark(first.Position, "nothing could be checked: %s", first.Message)}
	}
}

// sorted also says once what several overlays have in common.
func sorted(remarks []Remark) []Remark {
	compare := func(a, b Remark) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(remarks, compare)
	return slices.CompactFunc(remarks, func(a, b Remark) bool { return compare(a, b) == 0 })
}
