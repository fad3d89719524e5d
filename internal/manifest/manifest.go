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

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/application"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// Options says how to read.
type Options struct {
	Namespace string    // for objects that name none; empty means default
	Stdin     io.Reader // read for the path "-"
	// Progress, if set, is told of each file or overlay as it is begun, from several goroutines.
	Progress func(noun string, number, total int)
}

// Input is what some files hold.
type Input struct {
	Clusters []*store.Cluster         // one for each application: some autoscalers, and what is applied with them
	Errors   []report.Remark          // in a named file, in an autoscaler, or in something that one depends on
	Notes    []report.Remark          // on what was left out, or read in a way that changes an answer
	Objects  int                      // of any kind
	Dumped   map[report.Position]bool // the autoscalers that are copies of live objects, as opposed to manifests
	Newest   time.Time                // the latest timestamp of a dumped object, or zero
}

type reader struct {
	Input
	Options
	files, folders []*found
	skipped        map[report.Remark]bool // a note on each part that was not checked: true if it may hold an autoscaler
}

// Read reads files, folders and standard input. It goes on after an error. Kustomize may warn on os.Stderr.
func Read(paths []string, options Options) *Input {
	r := &reader{Options: options, skipped: map[report.Remark]bool{}}
	r.Namespace, r.Dumped = cmp.Or(r.Namespace, "default"), map[report.Position]bool{}
	if r.Progress == nil {
		r.Progress = func(string, int, int) {}
	}
	tree := source.Find(paths)
	r.files, r.folders = asFound(tree.Files), asFound(tree.Folders)
	overlays := r.loadOverlays()
	r.readFiles()
	r.reviewFiles(len(overlays) > 0)
	r.buildOverlays(overlays)
	apps, errors, notes := application.Group(parts(r.files), parts(overlays), r.Namespace, len(r.skipped) == 0)
	r.Errors, r.Notes = append(r.Errors, errors...), append(r.Notes, notes...)
	for _, app := range apps {
		r.Clusters = append(r.Clusters, admission.Predict(app, r.applied(app), r.Newest))
	}
	r.tellSkipped()
	r.Errors, r.Notes = sorted(r.Errors), sorted(r.Notes)
	if count := len(r.Errors); count > document.MaxErrors {
		r.Errors = r.Errors[:document.MaxErrors+1]
		r.Errors[document.MaxErrors].Message = fmt.Sprintf("and %d more errors", count-document.MaxErrors)
	}
	return &r.Input
}

// reviewFiles tells what is wrong in named files, and leaves out the patches that nothing lists.
func (r *reader) reviewFiles(hasOverlays bool) {
	whole := map[snapshot.Ref]bool{}
	for _, s := range r.files {
		for _, o := range s.Objects {
			whole[o.Ref] = whole[o.Ref] || !o.Rejected
			r.Objects += min(1, len(o.Ref.Kind)) // not what is only guessed
			if s.Named {
				r.Errors = append(r.Errors, o.Errors...)
			} else if o.Key == (admission.Key{}) && len(o.Notes) > 0 {
				r.skipped[o.Notes[0]] = false
			}
			r.Newest = max(snapshot.StampAt(r.Newest), o.Newest).Time()
		}
	}
	for _, s := range r.files {
		s.Objects = slices.DeleteFunc(s.Objects, func(o *admission.Object) bool {
			return o.Fragment && !s.Named && (whole[o.Ref] || o.Dump || s.SetAside || hasOverlays && o.Scales())
		})
	}
}

// tellSkipped also keeps an input of which nothing could be checked from passing for clean.
func (r *reader) tellSkipped() {
	var missed []report.Remark
	for note, mayScale := range r.skipped {
		r.Notes = append(r.Notes, note)
		if mayScale || r.Objects == 0 {
			missed = append(missed, note)
		}
	}
	if len(missed) > 0 && len(r.Clusters)+len(r.Errors) == 0 {
		first := sorted(missed)[0]
		r.Notes = slices.DeleteFunc(r.Notes, func(note report.Remark) bool { return note == first })
		r.Errors = []report.Remark{document.Remarkf(first.Position, "nothing could be checked: %s", first.Message)}
	}
}

// sorted also says once what several overlays have in common.
func sorted(remarks []report.Remark) []report.Remark {
	compare := func(a, b report.Remark) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(remarks, compare)
	return slices.CompactFunc(remarks, func(a, b report.Remark) bool { return compare(a, b) == 0 })
}
