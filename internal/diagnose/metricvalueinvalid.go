package diagnose

import (
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
)

func metricValueInvalid(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		if !v.IsInvalid(m) || v.AverageIsGarbage(m) {
			return nil
		}
		adapter, _ := v.AdapterOf(m)
		return []finding{{
			reason: reason.MetricValueInvalid, culprit: m.Name, Timing: Timing{Since: v.StatusChanged()},
			message: fmt.Sprintf("%s reads %s. That is what infinity, NaN or an overflow becomes on its way "+
				"through %s, and the HPA scales on it.", m.Label(), m.Show(m.Value.Value), adapter),
			fix: remedy.Advise("Make the query behind %s return a finite number that is not negative. "+
				"A division by zero is the usual cause.", m.Name),
		}}
	})
}
