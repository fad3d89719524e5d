package source

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Excludes are globs for the files and folders to leave out.
type Excludes []string

// ParseExcludes reads globs as .gitignore does: one with no slash but at its end matches at any depth.
func ParseExcludes(globs []string) (Excludes, error) {
	var excludes Excludes
	for _, glob := range globs {
		pattern := strings.TrimSuffix(filepath.ToSlash(glob), "/")
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("--exclude %q is not a glob; write one such as 'legacy/**' or '*.old.yaml'", glob)
		}
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		excludes = append(excludes, strings.TrimPrefix(path.Clean(pattern), "/"))
	}
	return excludes, nil
}

// match reports whether a relative path, or a folder above it, is excluded.
func (e Excludes) match(relative string) bool {
	for at := filepath.ToSlash(relative); at != "."; at = path.Dir(at) {
		for _, pattern := range e {
			if doublestar.MatchUnvalidated(pattern, at) {
				return true
			}
		}
	}
	return false
}

// Excludes reports whether the user left a path out. A glob may begin at the
// working directory, at a folder that was named, or at the root, as the path was written.
func (t *Tree) Excludes(file string) bool {
	if len(t.excludes) == 0 {
		return false
	}
	absolute, _ := filepath.Abs(file)
	for _, start := range append([]string{"."}, t.named...) {
		start, _ = filepath.Abs(start)
		if relative, err := filepath.Rel(start, absolute); err == nil && filepath.IsLocal(relative) {
			if t.excludes.match(relative) {
				return true
			}
		}
	}
	written := strings.TrimPrefix(filepath.ToSlash(filepath.Clean(file)), "/")
	return slices.ContainsFunc(t.excludes, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, written)
	})
}
