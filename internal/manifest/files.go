package manifest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/kustomize/api/konfig"

	"hpa-doctor/internal/report"
)

var (
	extensions         = []string{".yaml", ".yml", ".json"}
	skippedFolders     = []string{".git", ".hg", ".svn", ".terraform", "node_modules"}
	kustomizationNames = konfig.RecognizedKustomizationFileNames()
	contentLine        = regexp.MustCompile(`(?m)^\s*([^\s#.-]|- )`)
	unsafePath         = regexp.MustCompile(`(?s)^-.*|.*[^\w./:-].*`) // one that a shell would not take as it is
	fixtureFolders     = []string{"testdata", "fixtures", "__fixtures__"}
)

// source is a file, or a folder that may have a kustomization.
type source struct {
	path, realPath, dir string
	words               []string // of its path
	// named means on the command line. More is expected of such a file than of one that was found in a folder.
	named    bool
	aside    bool   // nobody is likely to apply it: it is a test's fixture, or lies below a kustomization
	unlisted bool   // it lies beside a kustomization, which does not use it
	chart    string // the folder of the chart that it is a part of
	overlay  *kustomization

	objects         []*object
	group           *group
	mayScale, blank bool
	err             error
}

// firstFile returns the first of the names that is a file in a folder, or "".
func firstFile(dir string, names ...string) string {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return name
		}
	}
	return ""
}

// realPath is the same for all paths that lead to one file.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute)
}

// find lists what is at a path, each thing once however many paths and links lead to it.
func (r *reader) find(s source) {
	info, err := os.Stat(s.path)
	inChart := slices.Contains([]string{"Chart.yaml", "templates", "charts"}, filepath.Base(s.path))
	if parent := filepath.Join(s.path, ".."); inChart && s.chart == "" && firstFile(parent, "Chart.yaml") != "" {
		s.chart = parent
	}
	wanted := slices.Contains(extensions, strings.ToLower(filepath.Ext(s.path)))
	switch {
	case s.named && s.path == "-":
		s.path = StdinName
		r.once(&s, &r.files)
	case err == nil && info.IsDir():
		r.search(s)
	case s.named && err == nil && slices.Contains(kustomizationNames, info.Name()):
		r.once(&source{path: filepath.Dir(s.path), named: true}, &r.folders)
	case s.named || wanted && (err != nil || info.Mode().IsRegular()): // a pipe in a folder would hang
		r.once(&s, &r.files)
	}
}

func (r *reader) once(s *source, list *[]*source) (first bool) {
	s.realPath = realPath(s.path)
	if known := r.sources[s.realPath]; known != nil {
		known.named = known.named || s.named
		return false
	}
	s.dir = filepath.Dir(s.realPath)
	s.words = strings.FieldsFunc(strings.TrimSuffix(s.path, filepath.Ext(s.path)), unicode.IsPunct)
	r.sources[s.realPath], *list = s, append(*list, s)
	return true
}

func (r *reader) search(dir source) {
	name := filepath.Base(dir.path)
	if !dir.named && slices.Contains(skippedFolders, name) || !r.once(&dir, &r.folders) {
		return
	}
	inside := source{chart: dir.chart, aside: dir.aside || !dir.named && slices.Contains(fixtureFolders, name)}
	inside.aside = inside.aside || firstFile(dir.path, kustomizationNames...) != ""
	entries, err := os.ReadDir(dir.path)
	if err != nil {
		r.cannotRead(&dir, err)
	}
	for _, entry := range entries {
		inside.path = filepath.Join(dir.path, entry.Name())
		r.find(inside)
	}
}

// pathCause leaves out the path, which the message has already.
func pathCause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

func (r *reader) cannotRead(s *source, err error) {
	if strings.Contains(s.path, "://") {
		err = errors.New("URLs are not read; download it, or pipe it to -f -")
	}
	if failure := remark(report.Position{File: s.path}, "cannot read it: %v", pathCause(err)); s.named {
		r.Errors = append(r.Errors, failure)
	} else {
		r.skipped[failure] = false
	}
}

func inParallel(total int, work func(i int)) {
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), total, work)
}

func (r *reader) readFile(s *source) {
	var text []byte
	if s.path == StdinName {
		text, s.err = load(r.Stdin)
	} else {
		text, s.err = loadFile(s.path)
	}
	s.mayScale, s.blank = mayScale(text), !contentLine.Match(text)
	switch {
	case s.err != nil || !s.named && (s.chart != "" || s.unlisted):
	case contains(text, "\x00"):
		s.err = errors.New("it is binary, compressed, or UTF-16 with no byte order mark")
	case s.named || s.mayScale || contains(text, "kind"):
		s.objects = r.readDocuments(s, split(text, report.Position{File: s.path, Line: 1}))
	}
}

func (r *reader) readFiles() {
	inParallel(len(r.files), func(i int) {
		r.Progress("file", i+1, len(r.files))
		r.readFile(r.files[i])
	})
	foundAny := slices.ContainsFunc(r.files, func(s *source) bool { return len(s.objects) > 0 })
	for _, s := range r.files {
		switch {
		case s.err != nil:
			r.cannotRead(s, s.err)
		case s.named && !foundAny && !s.blank:
			r.cannotRead(s, errors.New("not Kubernetes objects; from kubectl get, use -o yaml or -o json"))
		case s.chart != "" && !s.named:
			const format = "a chart has to be rendered first: helm template %s | hpa-doctor check -f -"
			at := report.Position{File: filepath.Join(s.chart, "Chart.yaml")}
			note := remark(at, format, unsafePath.ReplaceAllString(filepath.ToSlash(s.chart), "FOLDER"))
			r.skipped[note] = r.skipped[note] || s.mayScale
		case s.unlisted && s.mayScale:
			r.skipped[remark(report.Position{File: s.path}, "left out, as no kustomization lists it")] = false
		}
	}
}

// loadOverlays returns the kustomizations that no other includes, and takes what they list out of the files.
func (r *reader) loadOverlays() []*source {
	l := &loader{map[string]*kustomization{}, map[string]*listedFile{}, map[string]bool{}}
	for _, dir := range r.folders {
		if dir.chart == "" {
			dir.overlay = l.load(dir.path, dir.realPath)
		}
	}
	for _, s := range r.files {
		s.unlisted = !s.named && l.loaded[s.dir] != nil
	}
	included := func(s *source) bool { return !s.named && l.used[s.realPath] }
	r.files = slices.DeleteFunc(r.files, included)
	return slices.DeleteFunc(r.folders, func(dir *source) bool { return dir.overlay == nil || included(dir) })
}

// buildOverlays builds those that may hold an autoscaler, or the target that one in a plain file lacks.
func (r *reader) buildOverlays(overlays []*source) {
	plain := newGroup()
	for _, s := range r.files {
		plain.add(s.objects...)
	}
	lacksTarget := plain.has(func(o *object) bool { return o.scales() && plain.byKey[o.target] == nil })
	var telling sync.Mutex
	inParallel(len(overlays), func(i int) {
		r.Progress("overlay", i+1, len(overlays))
		s, built := overlays[i], []builtObject(nil)
		scales, gaps := s.overlay.survey(mayScale)
		if mayBeTarget, _ := s.overlay.survey(matters); scales {
			built, gaps = s.overlay.build()
		} else if mayBeTarget && lacksTarget {
			built, _ = s.overlay.build()
		}
		s.group = newGroup()
		s.group.partial, s.group.unsettled = len(gaps) > 0, reaches(gaps, unapplied)
		for _, object := range built {
			in := origin{source: s, namespace: r.Namespace, locate: object.locate}
			s.objects = append(s.objects, in.readValue(object.value, "", nil)...)
		}
		telling.Lock()
		defer telling.Unlock()
		r.Objects += max(0, s.overlay.parts-len(s.overlay.closure))
		for _, found := range gaps {
			if found.severity == refused || found.severity == broken && (s.named || scales) {
				r.Errors = append(r.Errors, found.Remark)
			} else {
				r.skipped[found.Remark] = r.skipped[found.Remark] || scales
			}
		}
	})
}
