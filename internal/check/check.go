// Package check diagnoses a cluster, or files, once. It decides what to read,
// how long to wait, and which HPAs the answer is about.
package check

import (
	"errors"
	"time"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/terminal"
)

// Options is what Cluster and Files share.
type Options struct {
	Selection Selection
	// Namespace is where to look, unless AllNamespaces is set. In files it is also that of objects that name none.
	Namespace     string
	AllNamespaces bool
	Engine        engine.Options
	Progress      *terminal.Progress
}

// quietWait is how long a check may take before it shows progress.
const quietWait = time.Second

var errInterrupted = errors.New("interrupted")

func seconds(d time.Duration) string { return d.Round(time.Second).String() }
