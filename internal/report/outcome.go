package report

import (
	"slices"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

// Outcome is the answer of one check, of a cluster or of files.
type Outcome struct {
	// HPAs is sorted ByName.
	HPAs []*Report
	// Scope says where the check looked, as in "namespace shop".
	Scope string
	// Now is the moment from which ages count.
	Now time.Time
	// FromFiles is false for a live cluster.
	FromFiles bool

	// Missing lists the names that were asked for and are not there.
	Missing []Missing
	// Skipped is what may hold an autoscaler and was not checked.
	Skipped []Skipped
	// Ignored holds the problems that --ignore took out of the reports.
	Ignored []Ignored

	// Unread holds the sources of a live cluster that could not be read.
	Unread []snapshot.SourceStatus
	// JustScaled lists the HPAs that scaled a moment ago, and were not watched for long enough to tell why.
	JustScaled []*Report

	// Errors is what could not be read in the files, or what a cluster would reject.
	Errors []Remark
	// Notes may change how the answer is to be read.
	Notes []Remark
	// MinorNotes concern no autoscaler, so they are counted, and listed only on request.
	MinorNotes []Remark
}

// Reaches reports whether any HPA has a problem of that severity, or a worse one.
func (o *Outcome) Reaches(severity reason.Severity) bool {
	return slices.ContainsFunc(o.HPAs, func(hpa *Report) bool { return hpa.Worst().Rank() >= severity.Rank() })
}

// StdinName stands for standard input in a Position.
const StdinName = "<stdin>"

// Remark is something to tell about a place in the input. Line is 0 for a whole file, and File "" for all of them.
type Remark struct {
	snapshot.Position
	Message string `json:"message"`
}

// Skipped is something that may hold an autoscaler. Its message names it, and says why it was not checked.
type Skipped struct {
	// Kind is a singular noun by which to count it, such as "chart", "HelmRelease" or "ScaledJob".
	Kind string `json:"kind"`
	Remark
}

// Ignored is a problem that the user has accepted, and the HPA that has it.
type Ignored struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Problem
}

// Missing is a name that was asked for and is not there.
type Missing struct {
	// Name is such as "shop/wbe", or "for Deployment web".
	Name string
	// Near holds the HPAs that may have been meant, as NAMESPACE/NAME.
	Near []string
}
