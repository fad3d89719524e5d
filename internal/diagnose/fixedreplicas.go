package diagnose

import (
	"fmt"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
)

func fixedReplicas(v *facts) []finding {
	if v.HPA.Min != v.HPA.Max || v.LacksHPA() {
		return nil
	}
	return []finding{{
		reason: reason.FixedReplicas, scope: anyMetric, culprit: v.HPA.Name,
		message: fmt.Sprintf("minReplicas and maxReplicas are both %d, so load changes nothing.", v.HPA.Max),
		fix:     v.fix.OnHPA(remedy.Advise("Nothing, if that is intended. To let it scale, raise %s.", v.MaxField())),
		Timing:  Timing{Since: v.HPA.SpecWritten.Time()},
	}}
}
