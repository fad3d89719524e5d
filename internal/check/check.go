// Package check diagnoses a cluster, or files, once. It decides what to read,
// how long to wait, and which HPAs the answer is about.
package check

import (
	"errors"
	"time"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/selection"
)

// Options is what Cluster and Files share.
type Options struct {
	Selection selection.Selection
	// Namespace is where to look, unless AllNamespaces is set. In files it is also that of objects that name none.
	Namespace     string
	AllNamespaces bool
	// Ignore holds the reasons whose problems are left out.
	Ignore []reason.Reason
	// Values and Set are as for Helm, and Exclude holds globs of the paths to leave out. They are for files.
	Values, Set, Exclude []string

	Engine   engine.Options
	Progress Progress
}

// Progress tells the user of a wait.
type Progress interface {
	// Show tells the stage, and a detail that keeps changing.
	Show(stage, detail string)
	// Rewrites reports whether each Show replaces the last, so that a detail costs no line.
	Rewrites() bool
	Clear()
}

// quietWait is how long a check may take before it shows progress.
const quietWait = time.Second

var errInterrupted = errors.New("interrupted")

func seconds(d time.Duration) string { return d.Round(time.Second).String() }
