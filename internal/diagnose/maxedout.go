package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/replicas"
)

func maxedOut(v *facts) []finding {
	if !explain.LimitedBy(v.Status, replicas.TooManyReplicas) || v.Status.Desired < v.HPA.Max {
		return nil
	}
	var overMax []*explain.Metric
	for i := range v.Metrics {
		if m := &v.Metrics[i]; m.Demand() > v.HPA.Max && !isDraining(v, m) {
			overMax = append(overMax, m)
		}
	}
	return v.eachMetric(func(m *explain.Metric) []finding {
		if !slices.Contains(overMax, m) {
			return nil
		}
		return []finding{{
			reason: reason.MaxedOut, severity: shortageSeverity(v, m), culprit: v.HPA.Name,
			fix:     v.fix.RelieveMax(m, overMax),
			message: fmt.Sprintf("%s, capped at %d.", describeDemand(v, m), v.HPA.Max),
			Timing:  demandTiming(v, m, max(v.Status.Limited.Changed, v.Status.LastScale)),
		}}
	})
}

// shortageSeverity is critical where half the capacity or more is missing, unless a wrong setting
// only makes it look so.
func shortageSeverity(v *facts, m *explain.Metric) reason.Severity {
	if m.Demand()/2 >= v.HPA.Max && !v.fix.SuspectsSetting(m) {
		return reason.Critical
	}
	return reason.Warning
}
