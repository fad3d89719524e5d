// Package terminal prints the outcome of a check: as text for a person, and as
// JSON, YAML or SARIF for programs. Text from a cluster or a file stays text.
package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
)

// Result is the outcome of one check.
type Result struct {
	// HPAs is sorted by name.
	HPAs []*report.Report
	// Scope says where the check looked, as in "namespace shop".
	Scope string
	// Now is the moment from which ages count.
	Now time.Time
	// Unread holds the sources of a live cluster that could not be read.
	Unread []report.Source
	// JustScaled lists the HPAs that scaled a moment ago, and were not watched for long enough to tell why.
	JustScaled []*report.Report
	// Missing lists the names that were asked for and are not there.
	Missing []string
	// Input is nil for a live cluster.
	Input *manifest.Input
}

// Reaches reports whether any HPA has a problem of that severity, or a worse one.
func (r *Result) Reaches(severity reason.Severity) bool {
	return slices.ContainsFunc(r.HPAs, func(hpa *report.Report) bool { return hpa.Worst().Rank() >= severity.Rank() })
}

// MissingError returns an error if an HPA that was asked for by name is not there.
func (r *Result) MissingError() error {
	if len(r.Missing) == 0 {
		return nil
	}
	names := strings.Join(r.Missing, " or ")
	return fmt.Errorf("no HPA %s in %s; run check without a name for those that are there", names, r.Scope)
}

// InputErrors returns what could not be read in the files.
func (r *Result) InputErrors() []manifest.Remark {
	if r.Input == nil {
		return nil
	}
	return r.Input.Errors
}

// place writes a position as editors and terminals link it.
func (r *Result) place(at report.Position) string {
	place := at.File
	if at.Line > 0 {
		place = fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	if at.Template != "" {
		place += " (" + at.Template + ")"
	}
	if at.Overlay != "" {
		place += " (overlay " + at.Overlay + ")"
	}
	return place
}

func nameOf(hpa *report.Report) string { return hpa.Namespace + "/" + hpa.Name }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
