// Package helm renders charts with the user's own helm. A chart may come from anyone, so Helm
// gets a copy of it that has been looked through, no network, no plugin, no cluster, and limits.
package helm

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/snapshot"
)

// Chart is a chart's folder with its subcharts. Paths within it have slashes, and are as Helm sees them.
type Chart struct {
	// Dir is its folder.
	Dir string
	// Err is why it must not be given to Helm.
	Err error
	// LocalDependencies are the real paths of the charts that it takes from the same repository.
	LocalDependencies []string

	onDisk        map[string]string // where each file is
	texts         map[string][]byte // of the templates and values, those in archives too
	size          int64
	hasAutoscaler bool
	// inRepository keeps links from showing a template the rest of the disk.
	inRepository func(realPath string) bool
}

// metadata is what is needed of Chart.yaml.
type metadata struct {
	Name         string       `json:"name"`
	Type         string       `json:"type"`
	Dependencies []dependency `json:"dependencies"`
}

type dependency struct {
	Name       string `json:"name"`
	Alias      string `json:"alias"`
	Repository string `json:"repository"`
	Condition  string `json:"condition"`
}

// switchPath is that of the value which switches the dependency on or off.
func (d dependency) switchPath() string {
	first, _, _ := strings.Cut(d.Condition, ",")
	return strings.TrimSpace(first)
}

func (d dependency) isOff(values Values) bool { return document.At(values, d.switchPath()) == false }

// metadata returns that of the chart, or of the subchart under a prefix. Helm tells what is wrong with it.
func (c *Chart) metadata(prefix string) (m metadata) {
	for _, name := range []string{source.ChartFile, "requirements.yaml"} {
		fields, _ := ParseValues(c.texts[prefix+name], snapshot.Position{})
		text, _ := json.Marshal(fields)
		_ = json.Unmarshal(text, &m)
	}
	return m
}

// subchart returns the prefix of the subchart with a name, whatever its folder is called, or "".
func (c *Chart) subchart(prefix, name string) string {
	for file := range c.texts {
		folder, base := path.Split(file)
		isSubchart := base == source.ChartFile && path.Dir(path.Clean(folder)) == prefix+"charts"
		if isSubchart && c.metadata(folder).Name == name {
			return folder
		}
	}
	return ""
}

// Name is the chart's own.
func (c *Chart) Name() string { return c.metadata("").Name }

// IsLibrary reports whether only other charts can render its templates.
func (c *Chart) IsLibrary() bool { return c.metadata("").Type == "library" }

// HasAutoscaler reports whether some values could make it render an autoscaler.
func (c *Chart) HasAutoscaler() bool { return c.hasAutoscaler }

// Has reports whether any of its templates or values passes a test.
func (c *Chart) Has(test func(text []byte) bool) bool {
	for name, text := range c.texts {
		if path.Base(name) != "NOTES.txt" && test(text) {
			return true
		}
	}
	return false
}

// HasTemplate leaves out the values, which may only be passed on to another chart.
func (c *Chart) HasTemplate(test func(text []byte) bool) bool {
	for name, text := range c.texts {
		if base := path.Base(name); base != "NOTES.txt" && base != "values.yaml" && test(text) {
			return true
		}
	}
	return false
}

// AbsentAutoscaler names a dependency that has not been downloaded, and in which values switch autoscaling on.
func (c *Chart) AbsentAutoscaler(given Values) string {
	values := Merge(c.defaults(""), given)
	var absent []string
	for _, needed := range c.metadata("").Dependencies {
		key := cmp.Or(needed.Alias, needed.Name)
		if !needed.isOff(values) && c.subchart("", needed.Name) == "" {
			if SwitchesAutoscalingOn(values[key]) {
				return needed.Name
			}
			absent = append(absent, needed.Name)
		}
		delete(values, key)
	}
	if len(absent) == 0 || !SwitchesAutoscalingOn(values) {
		return ""
	}
	// A library reads the chart's own values, and most often gives its templates its own name.
	for _, name := range absent {
		if c.Has(func(text []byte) bool { return document.Contains(text, `"`+name+".") }) {
			return name
		}
	}
	return absent[0]
}

func (c *Chart) defaults(prefix string) Values {
	values, _ := ParseValues(c.texts[prefix+"values.yaml"], snapshot.Position{}) // Helm tells what is wrong with them
	return values
}
