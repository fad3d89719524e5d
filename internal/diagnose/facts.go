package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

// facts is all that a check may use.
type facts struct {
	*explain.View
	trend trend.Trends
	fix   remedy.Planner
}

func (v *facts) ignores(r reason.Reason) bool {
	named := func(name string) bool { return strings.EqualFold(name, string(r)) }
	return slices.ContainsFunc(v.HPA.Ignore, named) ||
		v.Scaler != nil && slices.ContainsFunc(v.Scaler.HPA().Ignore, named) ||
		v.Namespace != nil && slices.ContainsFunc(v.Namespace.Ignore, named)
}

func (v *facts) hpaPosition() snapshot.Position {
	if v.HPA.File == nil {
		return snapshot.Position{}
	}
	return v.HPA.File.Start
}

func (v *facts) refPosition() snapshot.Position {
	if v.HPA.File == nil {
		return snapshot.Position{}
	}
	return v.HPA.File.Target
}

// eachMetric runs a check on every metric, and fills in what its findings have in common.
func (v *facts) eachMetric(check func(m *explain.Metric) []finding) []finding {
	var all []finding
	for i := range v.Metrics {
		m := &v.Metrics[i]
		for _, f := range check(m) {
			f.scope |= metricScope(i)
			f.position = cmp.Or(f.position, m.Position)
			all = append(all, f)
		}
	}
	return all
}

// scopeOf returns the scope of the metrics that meet a condition.
func (v *facts) scopeOf(matches func(*snapshot.Metric) bool) (s scope) {
	for i := range v.Metrics {
		if matches(v.Metrics[i].Metric) {
			s |= metricScope(i)
		}
	}
	return s
}

// specTiming dates a fault that lies in the HPA's spec and the pods together.
func specTiming(v *facts) Timing {
	var oldest snapshot.Stamp
	for _, pod := range v.Pods {
		if pod.Own && pod.Live() && (oldest == 0 || pod.Created < oldest) {
			oldest = pod.Created
		}
	}
	return Timing{Since: max(oldest, v.HPA.SpecWritten).Time()}
}

func isServed(resource string) bool { return resource == snapshot.CPU || resource == snapshot.Memory }

func isExternal(m *snapshot.Metric) bool { return m.Type == snapshot.ExternalMetric }
