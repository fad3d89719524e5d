package helm

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/snapshot"
)

// Rendered is a document of Helm's output.
type Rendered struct {
	Value any
	// start is in the template, or in Chart.yaml for a template that is not a file of its own.
	start snapshot.Position
	lines []string // of the template, without indentation
}

func (c *Chart) split(output []byte) (all []*Rendered, err error) {
	lines := map[string][]string{}
	template := ""
	for _, d := range document.Split(output, snapshot.Position{Line: 1}) {
		template = cmp.Or(d.Start.Template, template)
		d.Parse()
		isDefinition := document.Contains(d.Text, "kind: CustomResourceDefinition")
		if d.Fault != nil && document.BearsOnAutoscaler(d.Text) && !isDefinition {
			return nil, fmt.Errorf("%s: %s", template, d.Fault.Message)
		}
		name := c.fileOf(template)
		if lines[name] == nil {
			for line := range strings.Lines(string(c.texts[name])) {
				lines[name] = append(lines[name], strings.Trim(line, " \t\r\n"))
			}
		}
		start := snapshot.Position{File: c.onDisk[name], Line: 1, Template: template}
		all = append(all, &Rendered{Value: d.Value, start: start, lines: lines[name]})
	}
	return all, nil
}

// fileOf returns the file of a template that Helm names CHART/charts/ALIAS/templates/FILE, or else Chart.yaml.
func (c *Chart) fileOf(template string) string {
	_, rest, _ := strings.Cut(template, "/")
	if c.onDisk[rest] != "" {
		return rest
	}
	prefix := ""
	for strings.HasPrefix(rest, "charts/") {
		var name string
		name, rest, _ = strings.Cut(strings.TrimPrefix(rest, "charts/"), "/")
		for _, needed := range c.metadata(prefix).Dependencies {
			if needed.Alias == name {
				name = needed.Name
			}
		}
		prefix = c.subchart(prefix, name)
	}
	if prefix != "" && c.onDisk[prefix+rest] != "" {
		return prefix + rest
	}
	return source.ChartFile
}

// Locate returns the line of the template that most likely wrote a path. Helm keeps no record of
// that, so it goes down the template from the object's kind, to each key of the path in turn.
func (r *Rendered) Locate(path string) snapshot.Position {
	line := r.next(0, "kind: "+document.Get[string](r.Value, "kind"))
	value := r.Value
	for _, step := range document.Steps(path) {
		items := document.Get[[]any](value)
		index, err := strconv.Atoi(step)
		switch {
		case step == "apiVersion":
		case err == nil && index >= 0 && index < len(items):
			value = items[index]
			line = r.nextItem(line, document.Get[string](value, "name"))
		default:
			value = document.Get[any](value, step)
			line = r.next(line, step+":")
		}
	}
	at := r.start
	at.Line += line
	return at
}

// next returns the index of the first line from one on that begins with a text, or that one.
func (r *Rendered) next(from int, start string) int {
	offset := slices.IndexFunc(r.lines[from:], func(line string) bool {
		return strings.HasPrefix(strings.TrimPrefix(line, "- "), start)
	})
	return from + max(0, offset)
}

// nextItem finds an item by its name, and settles for the first of the list if a template wrote that.
func (r *Rendered) nextItem(from int, name string) int {
	offset := slices.Index(r.lines[from:], "- name: "+name)
	if offset < 0 {
		offset = slices.IndexFunc(r.lines[from:], func(line string) bool { return strings.HasPrefix(line, "- ") })
	}
	return from + max(0, offset)
}

var errorPlace = regexp.MustCompile(`([\w.-]+/(?:charts/[\w.-]+/)*templates/[\w./-]+):(\d+)`)

// Locate returns the line of the template that an error of Helm's names, or else Chart.yaml.
func (c *Chart) Locate(err error) snapshot.Position {
	if place := errorPlace.FindStringSubmatch(err.Error()); place != nil {
		if name := c.fileOf(place[1]); name != source.ChartFile {
			line, _ := strconv.Atoi(place[2])
			return snapshot.Position{File: c.onDisk[name], Line: line}
		}
	}
	return c.Position()
}

// Position is that of Chart.yaml.
func (c *Chart) Position() snapshot.Position {
	return snapshot.Position{File: filepath.Join(c.Dir, source.ChartFile)}
}
