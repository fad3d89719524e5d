package source

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Flux and Argo CD give paths from the root of a repository, and the input does not say where that is.

// Resolve finds a path from the root of the repository that holds a file. That is the root of the Git checkout.
// Where the input does not take that in, it may also be any folder of the input above the file.
func (t *Tree) Resolve(file, fromRoot string) (path, root string, found bool) {
	for _, root := range t.roots(file) {
		if path, found := Below(root, root, fromRoot); found {
			return path, root, true
		}
	}
	return "", "", false
}

// Below joins a path to a folder. The result has to exist, and to stay within a root even through links.
func Below(root, dir, relative string) (path string, found bool) {
	path = filepath.Join(dir, filepath.FromSlash(relative))
	_, err := os.Stat(path)
	return path, err == nil && Within(RealPath(path), RealPath(root))
}

func (t *Tree) roots(file string) (roots []string) {
	for dir := range ancestors(file) {
		if t.byPath[RealPath(dir)] != nil {
			roots = append(roots, dir)
		}
	}
	if checkout := gitRoot(file); checkout != "" {
		if t.byPath[RealPath(checkout)] != nil {
			return []string{checkout}
		}
		roots = append(roots, checkout)
	}
	slices.Reverse(roots)
	if len(roots) == 0 && Within(RealPath(file), RealPath(".")) {
		return []string{"."}
	}
	return roots
}

// ancestors yields the folders above a path, the nearest first.
func ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := filepath.Dir(path); yield(dir); dir = filepath.Join(dir, "..") {
			if absolute, err := filepath.Abs(dir); err != nil || absolute == filepath.Dir(absolute) {
				return
			}
		}
	}
}

func gitRoot(path string) string {
	for dir := range ancestors(path) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// InRepository reports whether a real path is in the same repository as a file.
func (t *Tree) InRepository(file, realPath string) bool {
	return slices.ContainsFunc(t.roots(file), func(root string) bool { return Within(realPath, RealPath(root)) })
}

// Manifests lists the YAML and JSON files of a folder and, if deep, of those below it.
// A folder that isWhole accepts is listed in place of its files. Charts and links to folders are left out.
func (t *Tree) Manifests(dir string, deep bool, isWhole func(dir string) bool) (paths []string) {
	entries, _ := os.ReadDir(dir) // the search tells of a folder that cannot be read
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case t.Excludes(path):
		case !entry.IsDir():
			if IsManifest(path) && FirstFile(dir, entry.Name()) != "" {
				paths = append(paths, path)
			}
		case !deep || IsToolFolder(entry.Name()) || testDataFolder.MatchString(entry.Name()) || IsChart(path):
		case isWhole(path):
			paths = append(paths, path)
		default:
			paths = append(paths, t.Manifests(path, deep, isWhole)...)
		}
	}
	return paths
}

// GlobFiles returns the YAML and JSON files that match a glob. Its keys are paths from the root of the repository
// that holds a file.
func (t *Tree) GlobFiles(file, glob string) map[string]string {
	files := map[string]string{}
	for _, root := range t.roots(file) {
		// A bad glob matches nothing.
		matches, _ := doublestar.Glob(os.DirFS(root), path.Clean(glob), doublestar.WithNoFollow())
		for _, match := range matches {
			if path, found := Below(root, root, match); found && IsManifest(match) && FirstFile(root, match) != "" {
				files[match] = path
			}
		}
		if len(files) > 0 {
			break
		}
	}
	return files
}

// GlobFolders returns the folders that match a glob, as paths from the root of the repository that holds a file.
func (t *Tree) GlobFolders(file, glob string) (folders []string) {
	for _, root := range t.roots(file) {
		matches, _ := fs.Glob(os.DirFS(root), path.Clean(glob)) // a bad glob matches nothing
		for _, match := range matches {
			info, err := os.Stat(filepath.Join(root, match))
			if err == nil && info.IsDir() && !strings.HasPrefix(path.Base(match), ".") {
				folders = append(folders, match)
			}
		}
		if len(folders) > 0 {
			break
		}
	}
	return folders
}
