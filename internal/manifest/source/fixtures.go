package source

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
)

var (
	testDataFolder = regexp.MustCompile(`(?i)^_*(test[-_]?(data|cases|resources)|(test[-_]?)?fixtures)_*$|` +
		`^__(snapshots?|tests)__$|^goldens?$`)
	// testPath ends the path of a program's tests. A folder that is only called test may be an environment.
	testPath = regexp.MustCompile(`(?i)/(tests|src/test|test/(e2e|integration|unit))$`)
	// projectFiles mark the root of a program, where test is no environment.
	projectFiles     = []string{"go.mod", "package.json", "pyproject.toml", "setup.py", "Cargo.toml", "Gemfile"}
	chartTestFolders = []string{"ci", "unittests"}
)

// isFixtureFolder reports whether a folder holds the input of tests, whose faults are there on purpose.
func isFixtureFolder(path string) bool {
	name, above := filepath.Base(path), filepath.Join(path, "..")
	switch {
	case testDataFolder.MatchString(name), testPath.MatchString("/" + filepath.ToSlash(path)):
		return true
	case name == "test" || name == "e2e":
		return FirstFile(above, projectFiles...) != ""
	}
	return slices.Contains(chartTestFolders, name) && IsChart(above)
}

// AnyManifest reports whether a YAML or JSON file at any depth of a folder passes a test.
func (t *Tree) AnyManifest(dir string, test func(file string) bool) (found bool) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // what cannot be read does not pass
		if found = IsManifest(path) && !t.Excludes(path) && test(path); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
