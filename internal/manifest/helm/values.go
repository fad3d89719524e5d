package helm

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/source"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Values are a chart's settings.
type Values = map[string]any

// ReadValues reads a values file.
func ReadValues(file string) (Values, *report.Remark) {
	text, err := document.LoadFile(file)
	if err != nil {
		return nil, new(document.Remarkf(snapshot.Position{File: file}, "cannot read it: %v", source.PathCause(err)))
	}
	return ParseValues(text, snapshot.Position{File: file, Line: 1})
}

// ParseValues merges the documents of a text, as Helm does.
func ParseValues(text []byte, start snapshot.Position) (Values, *report.Remark) {
	values := Values{}
	for _, d := range document.Split(text, start) {
		d.Parse()
		if d.Fault != nil {
			return nil, d.Fault
		}
		fields, isMap := d.Value.(Values)
		if !isMap && d.Value != nil {
			return nil, new(document.Remarkf(d.Start, "values have to be a map, as in autoscaling: {enabled: true}"))
		}
		values = Merge(values, fields)
	}
	return values, nil
}

// Merge returns one set of values with another laid over it. It changes neither.
func Merge(base, over Values) Values {
	merged := Values{}
	maps.Copy(merged, base)
	for key, value := range over {
		if inner, isMap := value.(Values); isMap {
			value = Merge(document.Get[Values](merged, key), inner)
		}
		merged[key] = value
	}
	return merged
}

// setStep matches a key, in which a backslash escapes a dot, or an index.
var setStep = regexp.MustCompile(`\[(\d{1,3})\]|(?:\\.|[^.\[\\])+`)

// Set returns the values with one more, at a path as --set takes it: a.b[0].c.
func Set(values Values, path string, value any) Values {
	steps := setStep.FindAllStringSubmatch(path, maxDepth)
	if changed, isMap := setAt(values, steps, value).(Values); isMap {
		return changed
	}
	return values
}

func setAt(old any, steps [][]string, value any) any {
	if len(steps) == 0 {
		return value
	}
	if index, err := strconv.Atoi(steps[0][1]); err == nil {
		items := slices.Clone(document.Get[[]any](old))
		for len(items) <= index {
			items = append(items, nil)
		}
		items[index] = setAt(items[index], steps[1:], value)
		return items
	}
	fields := Merge(document.Get[Values](old), nil)
	key := strings.ReplaceAll(steps[0][0], `\`, "")
	fields[key] = setAt(fields[key], steps[1:], value)
	return fields
}

// Typed returns what --set makes of a text.
func Typed(text string) any {
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && (text == "0" || text[0] != '0') {
		return number
	}
	return text
}

// DefineAutoscaler reports whether values hold a whole autoscaler, as a chart's list of extra objects may.
func DefineAutoscaler(values any) bool {
	text, _ := json.Marshal(values)
	return document.Contains(text, "scaleTargetRef")
}

// autoscalingKey matches the names that charts give to their autoscaler's values.
var autoscalingKey = regexp.MustCompile(`(?i)^(enable|use|create)?` +
	`(auto_?scal(e|er|ing)|hpa|horizontal(Pod)?Autoscal(er|ing)|scaledObjects?|keda(Autoscaling)?)` +
	`(Enabled)?$`)

// SwitchesAutoscalingOn guesses from values alone, for a chart that cannot be seen.
func SwitchesAutoscalingOn(values any) bool { return DefineAutoscaler(values) || hasSwitchOn(values) }

func hasSwitchOn(values any) bool {
	if items, isList := values.([]any); isList {
		return slices.ContainsFunc(items, hasSwitchOn)
	}
	fields := document.Get[Values](values)
	if fields["enabled"] == false {
		return false
	}
	for key, value := range fields {
		if autoscalingKey.MatchString(key) && isSwitchedOn(value) || hasSwitchOn(value) {
			return true
		}
	}
	return false
}

func isSwitchedOn(value any) bool {
	fields, isMap := value.(Values)
	if !isMap {
		return value == true || value == "true"
	}
	for _, key := range []string{"enabled", "enable", "create"} {
		if on, given := fields[key]; given {
			return on != false && on != "false" && on != nil // a variable may be either
		}
	}
	return fields["maxReplicas"] != nil || fields["maxReplicaCount"] != nil || fields["minReplicas"] != nil
}
