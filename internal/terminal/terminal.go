// Package terminal prints the outcome of a check: as text for a person, and as
// JSON, YAML or SARIF for programs. Text from a cluster or a file stays text.
package terminal

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// MissingError returns an error if an HPA that was asked for by name is not there.
// listAll is the command that lists those that are.
func MissingError(o *report.Outcome, listAll string) error {
	if len(o.Missing) == 0 {
		return nil
	}
	var names, near []string
	for _, missing := range o.Missing {
		names = append(names, missing.Name)
		near = append(near, missing.Near...)
	}
	advice := "run " + listAll + " without a name for those that are there"
	if len(near) > 0 {
		slices.Sort(near)
		advice = "did you mean " + strings.Join(slices.Compact(near), " or ") + "?"
	}
	return errors.New("no HPA " + strings.Join(names, " or ") + " in " + o.Scope + "; " + advice)
}

// placeOf writes a position as editors and terminals link it.
func placeOf(at snapshot.Position) string {
	place := at.File
	if at.Line > 0 {
		place = fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	var details []string
	if at.Template != "" && !isTemplateItself(at) {
		details = append(details, at.Template)
	}
	if at.Overlay != "" {
		details = append(details, "overlay "+at.Overlay)
	}
	if at.Release != "" {
		details = append(details, "release "+at.Release)
	}
	if len(details) > 0 {
		place += " (" + strings.Join(details, "; ") + ")"
	}
	return Clean(place)
}

// isTemplateItself is false for a file of rendered output. Helm begins a template's path with the chart's name.
func isTemplateItself(at snapshot.Position) bool {
	_, inChart, found := strings.Cut(at.Template, "/")
	return found && strings.HasSuffix("/"+filepath.ToSlash(at.File), "/"+inChart)
}

func nameOf(hpa *report.Report) string { return hpa.Namespace + "/" + hpa.Name }
