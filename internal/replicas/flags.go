package replicas

import "time"

// SyncPeriod is the default time between two syncs of one HPA.
const SyncPeriod = 15 * time.Second

const defaultDownWindow = 5 * time.Minute

// Flags are the settings and the release of kube-controller-manager. The settings cannot be read from a cluster.
type Flags struct {
	// Tolerance and DownWindow apply where an HPA does not set its own.
	Tolerance  float64
	DownWindow time.Duration
	// CPUInitialization is how long after its start a pod's CPU counts only if the pod was ready.
	CPUInitialization time.Duration
	// ReadinessDelay is how soon after its start a pod must have turned unready to count as never ready.
	ReadinessDelay time.Duration
	// Minor is the minor release, or 0 for a recent one.
	Minor int
}

// DefaultFlags returns the defaults of a minor release, or for 0 of a recent one.
func DefaultFlags(minor int) Flags {
	return Flags{
		Tolerance: 0.1, DownWindow: defaultDownWindow,
		CPUInitialization: 5 * time.Minute, ReadinessDelay: 30 * time.Second, Minor: minor,
	}
}

func (f Flags) since(minor int) bool { return f.Minor == 0 || f.Minor >= minor }
