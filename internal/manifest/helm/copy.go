package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/manifest/source"
)

// kubeVersionLine limits the clusters that a chart is for. The user's is unknown, so it is taken to be one of them.
var kubeVersionLine = regexp.MustCompile(`(?m)^kubeVersion:.*(\n[ \t]+\S.*)*`)

// copyTo writes the files that were looked through, so that Helm sees no others.
func (c *Chart) copyTo(dir string) error {
	for name, from := range c.onDisk {
		to := filepath.Join(dir, filepath.FromSlash(name))
		content, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		if name == source.ChartFile {
			content = kubeVersionLine.ReplaceAll(content, nil)
		}
		if err := writeFile(to, content); err != nil {
			return err
		}
	}
	return nil
}

// stubUnused writes an empty chart for each dependency that is switched off and has
// not been downloaded. Helm insists on having those, and then renders none of them.
func (c *Chart) stubUnused(dir string, given Values, sets []string) error {
	values := Merge(c.defaults(""), given)
	dependencies := c.metadata("").Dependencies
	isUsed := func(d dependency) bool {
		isSet := slices.ContainsFunc(sets, func(set string) bool { return strings.Contains(set, d.switchPath()) })
		return isSet || !d.isOff(values)
	}
	for _, needed := range dependencies {
		usedUnderAnyAlias := slices.ContainsFunc(dependencies, func(d dependency) bool {
			return d.Name == needed.Name && isUsed(d)
		})
		if usedUnderAnyAlias || c.subchart("", needed.Name) != "" || !plainName.MatchString(needed.Name) {
			continue
		}
		stub := fmt.Appendf(nil, "{apiVersion: v2, name: %q, version: 0.0.0}", needed.Name)
		if err := writeFile(filepath.Join(dir, "charts", needed.Name, source.ChartFile), stub); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
