package source

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hpa-doctor/internal/report"
)

var (
	manifestExtensions = []string{".yaml", ".yml", ".json"}
	skippedFolders     = []string{".git", ".hg", ".svn", ".terraform", "node_modules", "cue.mod"}
	// chartFolders are those of a chart that Helm reads.
	chartFolders = []string{"templates", "charts", "files", "crds"}
)

// Tree is what lies at and below some paths, each thing once however many paths and links lead to it.
type Tree struct {
	// Files are those that were named, and the YAML and JSON files that were found.
	Files []*Source
	// OtherFiles were found, and have another ending.
	OtherFiles []*Source
	Folders    []*Source
	// Charts leaves out the subcharts.
	Charts []*Source
	// Fixtures are the folders of test data, which were not searched.
	Fixtures []*Source
	// Excluded counts what the user left out.
	Excluded int

	excludes Excludes
	named    []string
	byPath   map[string]*Source
}

// Find lists what is at the paths. The path "-" stands for standard input.
func Find(paths []string, excludes Excludes) *Tree {
	t := &Tree{excludes: excludes, named: paths, byPath: map[string]*Source{}}
	for _, path := range paths {
		t.visit(path, nil)
	}
	return t
}

// IsManifest reports whether a file's ending is that of YAML or JSON.
func IsManifest(path string) bool {
	return slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(path)))
}

// IsToolFolder reports whether a folder's name is that of version control or of downloaded code.
func IsToolFolder(name string) bool { return slices.Contains(skippedFolders, name) }

// visit takes a path that was found in a folder, or one that was named if parent is nil.
func (t *Tree) visit(path string, parent *Source) {
	named := parent == nil
	if named && path == "-" {
		t.add(&t.Files, report.StdinName, nil)
		return
	}
	if t.Excludes(path) {
		t.Excluded++
		return
	}
	info, err := os.Stat(path)
	name := filepath.Base(path)
	switch {
	case err == nil && info.IsDir():
		t.visitFolder(path, parent)
	case err == nil && name == ChartFile:
		t.addChart(filepath.Dir(path))
	case err == nil && named && slices.Contains(KustomizationNames, name):
		t.add(&t.Folders, filepath.Dir(path), nil)
	case named:
		t.add(&t.Files, path, nil)
	case err == nil && !info.Mode().IsRegular(): // a pipe would hang
	case IsManifest(path):
		t.add(&t.Files, path, parent)
	case err == nil:
		t.OtherFiles = append(t.OtherFiles, &Source{Path: path, Parent: parent})
	}
}

func (t *Tree) visitFolder(path string, parent *Source) {
	name, above := filepath.Base(path), filepath.Join(path, "..")
	found := parent != nil
	switch {
	case found && IsToolFolder(name):
	case slices.Contains(chartFolders, name) && IsChart(above):
		t.addChart(above)
	case found && isFixtureFolder(path):
		t.Fixtures = append(t.Fixtures, New(path))
	default:
		if folder := t.add(&t.Folders, path, parent); folder != nil {
			t.search(folder)
		}
	}
}

func (t *Tree) search(folder *Source) {
	folder.InChart = folder.InChart || IsChart(folder.Path)
	var entries []os.DirEntry
	entries, folder.Err = os.ReadDir(folder.Path)
	for _, entry := range entries {
		t.visit(filepath.Join(folder.Path, entry.Name()), folder)
	}
}

// add returns nil for what is listed already.
func (t *Tree) add(list *[]*Source, path string, parent *Source) *Source {
	s := New(path)
	s.Parent, s.Named = parent, parent == nil
	s.InChart = parent != nil && parent.InChart
	if known := t.byPath[s.RealPath]; known != nil {
		known.Named = known.Named || s.Named
		return nil
	}
	t.byPath[s.RealPath] = s
	*list = append(*list, s)
	return s
}

func (t *Tree) addChart(dir string) {
	file := filepath.Join(dir, ChartFile)
	id := filepath.Join(RealPath(dir), ChartFile)
	if t.byPath[id] == nil && !t.Excludes(file) {
		t.byPath[id] = New(dir)
		t.Charts = append(t.Charts, t.byPath[id])
	}
}
