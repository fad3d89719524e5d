package diagnose

import (
	"hpa-doctor/internal/replicas"
)

const (
	onePodAtATime = `policies: [{type: Pods, value: 1, periodSeconds: 600}]`
	latencyTarget = `{type: External, external: {metric: {name: latency}, target: {type: Value, value: 600m}}}`
)

// syncsWith is a sync of that many pods, which the given condition reasons explain.
func syncsWith(s service, pods int32, value string, reasons ...string) {
	s.GrowsTo(pods)
	s.Syncs(value)
	for _, why := range reasons {
		if why == replicas.ScaleUpStabilized || why == replicas.ScaleDownStabilized {
			s.Condition(able, true, why, "")
		} else {
			s.Condition(limited, true, why, "")
		}
	}
}
