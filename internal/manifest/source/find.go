package source

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/api/konfig"

	"hpa-doctor/internal/report"
)

// FirstFile returns the first of the names that is a file in a folder, or "".
func FirstFile(dir string, names ...string) string {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return name
		}
	}
	return ""
}

// RealPath is the same for all paths that lead to one file.
func RealPath(path string) string {
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute)
}

// Find lists what is at a path, each thing once however many paths and links lead to it.
func (r *Tree) find(s Source) {
	info, err := os.Stat(s.Path)
	inChart := slices.Contains([]string{"Chart.yaml", "templates", "charts"}, filepath.Base(s.Path))
	if parent := filepath.Join(s.Path, ".."); inChart && s.Chart == "" && FirstFile(parent, "Chart.yaml") != "" {
		s.Chart = parent
	}
	wanted := slices.Contains(extensions, strings.ToLower(filepath.Ext(s.Path)))
	switch {
	case s.Named && s.Path == "-":
		s.Path = report.StdinName
		r.once(&s, &r.Files)
	case err == nil && info.IsDir():
		r.search(s)
	case s.Named && err == nil && slices.Contains(KustomizationNames, info.Name()):
		r.once(&Source{Path: filepath.Dir(s.Path), Named: true}, &r.Folders)
	case s.Named || wanted && (err != nil || info.Mode().IsRegular()): // a pipe in a folder would hang
		r.once(&s, &r.Files)
	}
}

func (r *Tree) once(s *Source, list *[]*Source) (first bool) {
	s.RealPath = RealPath(s.Path)
	if known := r.sources[s.RealPath]; known != nil {
		known.Named = known.Named || s.Named
		return false
	}
	s.Dir = filepath.Dir(s.RealPath)
	s.Words = strings.FieldsFunc(strings.TrimSuffix(s.Path, filepath.Ext(s.Path)), unicode.IsPunct)
	r.sources[s.RealPath], *list = s, append(*list, s)
	return true
}

func (r *Tree) search(dir Source) {
	name := filepath.Base(dir.Path)
	if !dir.Named && slices.Contains(skippedFolders, name) || !r.once(&dir, &r.Folders) {
		return
	}
	inside := Source{Chart: dir.Chart, SetAside: dir.SetAside || !dir.Named && slices.Contains(fixtureFolders, name)}
	inside.SetAside = inside.SetAside || FirstFile(dir.Path, KustomizationNames...) != ""
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		dir.Err = err
	}
	for _, entry := range entries {
		inside.Path = filepath.Join(dir.Path, entry.Name())
		r.find(inside)
	}
}

// PathCause leaves out the path, which the message has already.
func PathCause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

var (
	extensions         = []string{".yaml", ".yml", ".json"}
	skippedFolders     = []string{".git", ".hg", ".svn", ".terraform", "node_modules"}
	KustomizationNames = konfig.RecognizedKustomizationFileNames()
	fixtureFolders     = []string{"testdata", "fixtures", "__fixtures__"}
)

// Source is a file, or a folder that may have a kustomization.
type Source struct {
	Path, RealPath, Dir string
	Words               []string // of its path
	// Named means on the command line. More is expected of such a file than of one that was found in a folder.
	Named    bool
	SetAside bool   // nobody is likely to apply it: it is a test's fixture, or lies below a kustomization
	Chart    string // the folder of the chart that it is a part of
	Built    bool   // its objects are those of a build
	Err      error  // from reading it
}

// Tree lists files and folders.
type Tree struct {
	sources        map[string]*Source
	Files, Folders []*Source
}

// Find lists the files and folders at and below some paths.
func Find(paths []string) *Tree {
	r := &Tree{sources: map[string]*Source{}}
	for _, path := range paths {
		r.find(Source{Path: path, Named: true})
	}
	return r
}
