package helm

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
)

// The limits, which docs/check.md states.
const (
	maxChartBytes = 100 << 20
	maxChartFiles = 20_000
	maxDepth      = 32 // of folders and archives, which links can make endless
)

// ErrTooLarge is the Err of a chart that was not looked through to its end.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d MiB, %d files or %d levels for a chart",
	maxChartBytes>>20, maxChartFiles, maxDepth)

// Load looks through a chart without running Helm.
func Load(dir string, inRepository func(realPath string) bool) *Chart {
	c := &Chart{Dir: dir, onDisk: map[string]string{}, texts: map[string][]byte{}, inRepository: inRepository}
	c.addFolder(dir, "", source.RealPath(dir), 0)
	c.hasAutoscaler = c.Has(document.DefinesAutoscaler)
	return c
}

// PacksAutoscaler reports whether a file is a packed chart with an autoscaler, as helm package makes one.
func PacksAutoscaler(file string) bool {
	opened, err := os.Open(file)
	if err != nil {
		return false
	}
	defer opened.Close()
	c := &Chart{texts: map[string][]byte{}}
	c.addText(opened, "charts/packed.tgz", 0)
	return c.Has(document.DefinesAutoscaler)
}

func (c *Chart) fail(err error) { c.Err = cmp.Or(c.Err, err) }

func (c *Chart) isFull(depth int) bool {
	full := depth > maxDepth || c.size > maxChartBytes || max(len(c.onDisk), len(c.texts)) > maxChartFiles
	if full {
		c.fail(ErrTooLarge)
		c.size = maxChartBytes + 1 // which ends the search everywhere
	}
	return full
}

// addFolder adds a folder under a prefix. home is the real path of the chart that it belongs to.
func (c *Chart) addFolder(dir, prefix, home string, depth int) {
	const folderBytes = 4 << 10
	c.size += folderBytes
	entries, err := os.ReadDir(dir)
	c.fail(err)
	for _, entry := range entries {
		if !c.isFull(depth) && !source.IsToolFolder(entry.Name()) {
			c.addEntry(filepath.Join(dir, entry.Name()), prefix+entry.Name(), home, depth)
		}
	}
	if c.texts[prefix+source.ChartFile] != nil {
		c.addLocalDependencies(dir, prefix, depth)
	}
}

func (c *Chart) addEntry(file, name, home string, depth int) {
	resolved := source.RealPath(file)
	info, err := os.Stat(file)
	switch {
	case err != nil: // a link to nothing
	case info.IsDir() && source.IsChart(file):
		c.addFolder(file, name+"/", resolved, depth+1)
	case !source.Within(resolved, home) && !c.inRepository(resolved):
		c.fail(fmt.Errorf("%s is a link that leads out of the repository", name))
	case info.IsDir():
		c.addFolder(file, name+"/", home, depth+1)
	case info.Mode().IsRegular():
		c.onDisk[name] = file
		c.size += info.Size()
		if c.isFull(depth) || !isArchive(name) && !isSource(name) {
			return
		}
		opened, err := os.Open(file)
		if err != nil {
			c.fail(err)
			return
		}
		defer opened.Close()
		c.addText(opened, name, depth)
	}
}

var (
	sourcePath  = regexp.MustCompile(`^(charts/[^/]+/)*((templates|files)/.*|(Chart|values|requirements)\.yaml)$`)
	archivePath = regexp.MustCompile(`^(charts/[^/]+/)*charts/[^/]+\.tgz$`)
)

func isSource(name string) bool { return sourcePath.MatchString(name) }

func isArchive(name string) bool { return archivePath.MatchString(name) }

func (c *Chart) addText(content io.Reader, name string, depth int) {
	switch {
	case isArchive(name):
		if err := c.addArchive(content, path.Dir(name), depth+1); err != nil {
			c.fail(fmt.Errorf("%s: %w", name, err))
		}
	case isSource(name):
		text, err := document.Load(content)
		c.texts[name] = text
		c.fail(err)
	}
}

func (c *Chart) addArchive(content io.Reader, dir string, depth int) error {
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		const headerBytes = 512
		c.size += headerBytes + min(header.Size, maxChartBytes)
		if c.isFull(depth) {
			return nil
		}
		c.addText(archive, path.Join(dir, header.Name), depth)
	}
}

// addLocalDependencies does what helm dependency build would, for those that need no download.
func (c *Chart) addLocalDependencies(dir, prefix string, depth int) {
	for _, needed := range c.metadata(prefix).Dependencies {
		relative, isLocal := strings.CutPrefix(needed.Repository, "file://")
		folder := filepath.Join(dir, relative)
		if !isLocal || !source.IsChart(folder) {
			continue
		}
		c.LocalDependencies = append(c.LocalDependencies, source.RealPath(folder))
		if c.subchart(prefix, needed.Name) == "" && plainName.MatchString(needed.Name) {
			c.addFolder(folder, prefix+"charts/"+needed.Name+"/", source.RealPath(folder), depth+1)
		}
	}
}

var plainName = regexp.MustCompile(`^\w[\w.-]*$`)
