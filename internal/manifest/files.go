package manifest

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/application"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/kustomize"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
)

func (r *reader) cannotRead(s *found, err error) {
	if strings.Contains(s.Path, "://") {
		err = errors.New("URLs are not read; download it, or pipe it to -f -")
	}
	if failure := document.Remarkf(report.Position{File: s.Path}, "cannot read it: %v", source.PathCause(err)); s.Named {
		r.Errors = append(r.Errors, failure)
	} else {
		r.skipped[failure] = false
	}
}

func (r *reader) readFile(s *found) {
	var text []byte
	if s.Path == report.StdinName {
		text, s.Err = document.Load(r.Stdin)
	} else {
		text, s.Err = document.LoadFile(s.Path)
	}
	s.mayScale, s.blank = admission.MayScale(text), !contentLine.Match(text)
	switch {
	case s.Err != nil || !s.Named && (s.Chart != "" || s.unlisted):
	case document.Contains(text, "\x00"):
		s.Err = errors.New("it is binary, compressed, or UTF-16 with no byte order mark")
	case s.Named || s.mayScale || document.Contains(text, "kind"):
		s.Objects = admission.Origin{Source: s.Source, Namespace: r.Namespace}.ReadDocuments(document.Split(text, report.Position{File: s.Path, Line: 1}))
	}
}

func (r *reader) readFiles() {
	admission.InParallel(len(r.files), func(i int) {
		r.Progress("file", i+1, len(r.files))
		r.readFile(r.files[i])
	})
	foundAny := slices.ContainsFunc(r.files, func(s *found) bool { return len(s.Objects) > 0 })
	for _, s := range r.files {
		switch {
		case s.Err != nil:
			r.cannotRead(s, s.Err)
		case s.Named && !foundAny && !s.blank:
			r.cannotRead(s, errors.New("not Kubernetes objects; from kubectl get, use -o yaml or -o json"))
		case s.Chart != "" && !s.Named:
			const format = "a chart has to be rendered first: helm template %s | hpa-doctor check -f -"
			at := report.Position{File: filepath.Join(s.Chart, "Chart.yaml")}
			note := document.Remarkf(at, format, unsafePath.ReplaceAllString(filepath.ToSlash(s.Chart), "FOLDER"))
			r.skipped[note] = r.skipped[note] || s.mayScale
		case s.unlisted && s.mayScale:
			r.skipped[document.Remarkf(report.Position{File: s.Path}, "left out, as no kustomization lists it")] = false
		}
	}
}

// loadOverlays returns the kustomizations that no other includes, and takes what they list out of the files.
func (r *reader) loadOverlays() []*found {
	l := kustomize.NewLoader()
	for _, dir := range r.folders {
		if dir.Err != nil {
			r.cannotRead(dir, dir.Err)
		}
		if dir.Chart == "" {
			dir.overlay = l.Load(dir.Path, dir.RealPath)
		}
	}
	for _, s := range r.files {
		s.unlisted = !s.Named && l.HasLoaded(s.Dir)
	}
	included := func(s *found) bool { return !s.Named && l.Uses(s.RealPath) }
	r.files = slices.DeleteFunc(r.files, included)
	return slices.DeleteFunc(r.folders, func(dir *found) bool { return dir.overlay == nil || included(dir) })
}

// buildOverlays builds those that may hold an autoscaler, or the target that one in a plain file lacks.
func (r *reader) buildOverlays(overlays []*found) {
	plain := admission.NewSet()
	for _, s := range r.files {
		plain.Add(s.Objects...)
	}
	lacksTarget := plain.Has(func(o *admission.Object) bool { return o.Scales() && plain.ByKey[o.Target] == nil })
	var telling sync.Mutex
	admission.InParallel(len(overlays), func(i int) {
		r.Progress("overlay", i+1, len(overlays))
		s, built := overlays[i], []kustomize.Object(nil)
		scales, gaps := s.overlay.Survey(admission.MayScale)
		if mayBeTarget, _ := s.overlay.Survey(kustomize.Matters); scales {
			built, gaps = s.overlay.Build()
		} else if mayBeTarget && lacksTarget {
			built, _ = s.overlay.Build()
		}
		s.Built = true
		s.Partial, s.Unsettled = len(gaps) > 0, kustomize.HasGap(gaps, kustomize.Unapplied)
		for _, object := range built {
			in := admission.Origin{Source: s.Source, Namespace: r.Namespace, Locate: object.Locate}
			s.Objects = append(s.Objects, in.ReadValue(object.Value, "", nil)...)
		}
		telling.Lock()
		defer telling.Unlock()
		r.Objects += s.overlay.ObjectCount()
		for _, gap := range gaps {
			if gap.Severity == kustomize.Refused || gap.Severity == kustomize.Broken && (s.Named || scales) {
				r.Errors = append(r.Errors, gap.Remark)
			} else {
				r.skipped[gap.Remark] = r.skipped[gap.Remark] || scales
			}
		}
	})
}

var (
	contentLine = regexp.MustCompile(`(?m)^\s*([^\s#.-]|- )`)
	unsafePath  = regexp.MustCompile(`(?s)^-.*|.*[^\w./:-].*`) // one that a shell would not take as it is
)

// found is a file or a folder, and what was read from it.
type found struct {
	*application.Part
	unlisted        bool // it lies beside a kustomization, which does not use it
	overlay         *kustomize.Kustomization
	mayScale, blank bool
}

func asFound(sources []*source.Source) (list []*found) {
	for _, s := range sources {
		list = append(list, &found{Part: &application.Part{Source: s}})
	}
	return list
}

func parts(list []*found) (parts []*application.Part) {
	for _, s := range list {
		parts = append(parts, s.Part)
	}
	return parts
}
