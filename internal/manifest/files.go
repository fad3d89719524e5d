package manifest

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/helm"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// fileFacts is what is known of a file besides its objects.
type fileFacts struct {
	// unlisted means that it lies beside or below a kustomization, which does not use it.
	unlisted          bool
	definesAutoscaler bool
	// switchesAutoscalingOn means that it is a file of values that do so, outside any chart.
	switchesAutoscalingOn bool
	// blank means that it has only comments and separators, and empty that it has not even those.
	blank, empty bool
}

var (
	contentLine = regexp.MustCompile(`(?m)^\s*([^\s#.-]|- )`)
	valuesPath  = regexp.MustCompile(`(?i)values|helmfile|fleet\.ya?ml$`)
)

// readFiles reads the files that no kustomization lists. It takes the folders that have one.
func (r *reader) readFiles(kustomized map[*source.Source]bool) {
	var files []*unit
	for _, s := range r.tree.Files {
		if !s.Named && r.loader.Uses(s.RealPath) {
			continue
		}
		u := r.newUnit(s)
		for folder := s.Parent; folder != nil && !s.Named; folder = folder.Parent {
			u.file.unlisted = u.file.unlisted || kustomized[folder]
		}
		files = append(files, u)
	}
	inParallel(r, "file", files, r.readFile)
	r.units = append(files, r.units...)
}

func (r *reader) readFile(u *unit) {
	var text []byte
	if u.Path == report.StdinName {
		text, u.Err = document.Load(r.options.Stdin)
	} else {
		text, u.Err = document.LoadFile(u.Path)
	}
	u.file.definesAutoscaler = document.DefinesAutoscaler(text)
	u.file.blank = !contentLine.Match(text)
	u.file.empty = len(bytes.TrimSpace(text)) == 0
	switch {
	case u.Err != nil:
	case u.InChart && !u.Named && document.Contains(text, "{{"): // the chart may render it
	case u.file.unlisted:
		// The Application that applies a kustomization often lies beside it.
		if document.MayDeliverFolder(text) {
			u.addText(u.Path, text)
			u.Objects = slices.DeleteFunc(u.Objects, func(o *admission.Object) bool {
				return o.Ref.Group != "argoproj.io" || !o.Delivers()
			})
		}
	case document.Contains(text, "\x00"):
		u.Err = errors.New("it is binary, compressed, or UTF-16 with no byte order mark")
	case u.Named || document.MentionsAutoscaler(text) || document.Contains(text, "kind"):
		u.addText(u.Path, text)
	}
	if len(u.Objects) == 0 && !u.InChart && valuesPath.MatchString(u.Path) && document.SpeaksOfScalingOrGit(text) {
		values, _ := helm.ParseValues(text, snapshot.Position{})
		u.file.switchesAutoscalingOn = helm.SwitchesAutoscalingOn(values)
	}
}

// reviewFiles tells of the files that gave no objects, of those that no delivery has replaced.
func (r *reader) reviewFiles() {
	foundAny := len(r.tree.Charts) > 0 || slices.ContainsFunc(r.units, func(u *unit) bool {
		return u.Built || len(u.Objects) > 0
	})
	for _, u := range r.units {
		at := snapshot.Position{File: u.Path}
		switch {
		case u.Err != nil:
			r.cannotRead(u.Source)
		case u.Built:
		case u.Named && (u.file.empty || u.file.blank && (!foundAny || u.Path == report.StdinName)):
			r.fail(at, "it is empty; if a command made it, that command may have failed")
		case u.Named && len(u.Objects) == 0 && !u.file.blank && (!foundAny || u.Path == report.StdinName):
			r.fail(at, "cannot read it: not Kubernetes objects; from kubectl get, use -o yaml or -o json")
		case u.file.unlisted && u.file.definesAutoscaler:
			r.skip("file", at, "it has an autoscaler, and was left out, as no kustomization lists it")
		case u.InChart && len(u.Objects) == 0 && u.file.definesAutoscaler && !valuesPath.MatchString(u.Path):
			r.skip("file", at, "it has an autoscaler, and was left out, as it is a template that Helm does not render")
		}
	}
}

func (r *reader) cannotRead(s *source.Source) {
	cause := source.PathCause(s.Err)
	if strings.Contains(s.Path, "://") {
		cause = errors.New("URLs are not read; download it, or pipe it to -f -")
	}
	failure := document.Remarkf(snapshot.Position{File: s.Path}, "cannot read it: %v", cause)
	if s.Named {
		r.Errors = append(r.Errors, failure)
	} else {
		r.skipUnreadable("file", failure)
	}
}

// reviewObjects tells what is wrong in named files, and leaves out the patches that nothing lists.
func (r *reader) reviewObjects() {
	whole := map[snapshot.Ref]bool{}
	for u, o := range r.objects() {
		whole[o.Ref] = whole[o.Ref] || !o.Rejected && !u.Built
		if o.Ref.Kind != "" && u.overlay == nil { // not what is only guessed, or counted with its overlay
			r.Objects++
		}
		r.Newest = max(snapshot.StampAt(r.Newest), o.Newest).Time()
		switch {
		case u.Named && !u.Built:
			r.Errors = append(r.Errors, o.Errors...)
		case o.Key == (admission.Key{}) && len(o.Notes) > 0:
			r.skipUnreadable("file", o.Notes[0])
		}
	}
	hasOverlays := slices.ContainsFunc(r.units, func(u *unit) bool { return u.overlay != nil })
	for _, u := range r.units {
		if u.Named || u.Built {
			continue
		}
		u.Objects = slices.DeleteFunc(u.Objects, func(o *admission.Object) bool {
			return o.Fragment && (whole[o.Ref] || o.Dump || hasOverlays && o.Scales())
		})
	}
	for _, o := range r.objects() {
		switch {
		case o.Kept != nil && o.Rejected:
			r.Errors = append(r.Errors, o.Errors...)
		case o.Kept != nil:
			r.Kept = append(r.Kept, o.Kept)
		}
	}
}
