package snapshot

import (
	"time"

	"hpa-doctor/internal/report"
)

// SyncStatus says how well a Cluster reflects the real one.
type SyncStatus struct {
	// Current means that the Cluster can be diagnosed: every source is either up to date or marked unread.
	Current bool
	// Probed means that the first round of probes is over.
	Probed bool
	// AsOf is when the API server was last heard from, by the cluster's clock.
	AsOf time.Time
	// ClockOffset is how far the cluster's clock is ahead of this machine's.
	ClockOffset time.Duration
	Sources     []report.Source
}
