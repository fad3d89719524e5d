package snapshot

import (
	"time"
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
	Sources     []SourceStatus
}

// SourceStatus is the state of one thing that hpa-doctor reads, named resource.group.
type SourceStatus struct {
	Name string
	Up   bool
	// Error says why it is down. For a forbidden source it names the RBAC rule that is missing.
	Error string
	// Loading means that it is not up yet, and nothing has failed.
	Loading bool
	// Forbidden means that it is down for lack of an RBAC rule.
	Forbidden bool
}

// Failing reports whether the source is down, and not merely loading.
func (s SourceStatus) Failing() bool { return !s.Up && !s.Loading }
