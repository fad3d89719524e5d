// Package source finds the files, folders and charts of an input. It reads none of them.
package source

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/api/konfig"
)

// KustomizationNames are the names under which kustomize looks for its file.
var KustomizationNames = konfig.RecognizedKustomizationFileNames()

// ChartFile marks a folder as a Helm chart.
const ChartFile = "Chart.yaml"

// Source is a file or a folder.
type Source struct {
	// Path is as the user would write it.
	Path string
	// RealPath is the same for all paths that lead to it, and Dir is the folder that holds that.
	RealPath, Dir string
	// Words are those of its path.
	Words []string
	// Named means on the command line. More is expected of such a file than of one that was found in a folder.
	Named bool
	// Parent is the folder in which it was found, if it was.
	Parent *Source
	// InChart means below a chart's folder, where any file may be a template.
	InChart bool
	// Err is why it could not be read.
	Err error
}

// New returns the source at a path.
func New(path string) *Source {
	resolved := RealPath(path)
	words := strings.FieldsFunc(strings.TrimSuffix(path, filepath.Ext(path)), unicode.IsPunct)
	return &Source{Path: path, RealPath: resolved, Dir: filepath.Dir(resolved), Words: words}
}

// FirstFile returns the first of the names that is a file in a folder, or "".
func FirstFile(dir string, names ...string) string {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return name
		}
	}
	return ""
}

// IsChart reports whether a folder is a Helm chart.
func IsChart(dir string) bool { return FirstFile(dir, ChartFile) != "" }

// RealPath is the same for all paths that lead to one file.
func RealPath(path string) string {
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute)
}

// Within reports whether one real path is another, or lies below it.
func Within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// PathCause leaves the path out of an error, for a message that has it already.
func PathCause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
