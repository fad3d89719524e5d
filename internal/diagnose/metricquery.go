package diagnose

import (
	"fmt"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

func metricNotFound(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		f := finding{reason: reason.MetricNotFound, severity: byMetric, culprit: m.Name, needs: snapshot.Events}
		said := m.Complaint()
		saidAbsent := said == explain.NoValues || said == explain.BareNotFound || said == explain.NoUsableValues
		switch {
		case m.FromSamples() && !isServed(m.Name) && !m.Value.Known:
			f.message = fmt.Sprintf("The resource metrics API carries only cpu and memory, and the metric asks for %q.",
				m.Name)
			f.fix = v.fix.OnHPA(remedy.Advise("Name cpu or memory, in lower case, or get %s from an adapter "+
				"as a Pods metric.",
				m.Name))
			f.Since = v.HPA.SpecWritten.Time()
		case !m.FromSamples() && saidAbsent:
			adapter, service := v.AdapterOf(m)
			f.cause.Key = service
			f.message = fmt.Sprintf("There is no value for %s from %s: %s.", m.Label(), adapter,
				prose.Quoted(m.Message))
			f.fix = remedy.Advise("Check that this is the adapter you mean, since each API has only one. "+
				"Then check the name and selector of %s against its rules, and that the series exists at the source.",
				m.Name)
			f.Timing = sinceAPIUp(v, m)
		default:
			return nil
		}
		return []finding{f}
	})
}

func metricQueryFailed(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		said, up := m.Complaint(), v.APIs[m.API()].Available()
		soundsDown := said == explain.APIUnavailable || said == explain.BareNotFound && m.FromSamples()
		if said != explain.QueryFailed && (!up || !soundsDown) {
			return nil
		}
		adapter, service := v.AdapterOf(m)
		culprit := service
		if !m.FromSamples() {
			culprit = m.Name
		}
		f := finding{reason: reason.MetricQueryFailed, severity: byMetric, culprit: culprit, needs: snapshot.Events}
		f.cause = adapterCause(v, m, service)
		f.message = fmt.Sprintf("The query for %s fails at %s: %s.", m.Label(), adapter, prose.Quoted(m.Message))
		f.fix = remedy.Advise("Read the log of the pods behind %s, and repair the query for %s or its source.",
			adapter, m.Name)
		if said == explain.APIUnavailable {
			f.fix = remedy.Advise("The APIService is Available as long as one pod answers. "+
				"Check that all the endpoints of %s are the adapter's own pods and can serve, and read their logs.",
				adapter)
		}
		f.Timing = sinceAPIUp(v, m)
		return []finding{f}
	})
}

// adapterCause leaves out the controller's own words before the adapter's, which differ with the type of metric.
func adapterCause(v *facts, m *explain.Metric, service string) report.Cause {
	_, answer, found := strings.Cut(m.Message, "metrics API: ")
	if !found {
		answer = m.Message
	}
	cause := report.CauseOfError(answer, v.HPA.Namespace, v.HPA.Name, v.HPA.Target.Name, m.Name)
	if !cause.Certain {
		cause.Key = service + " " + cause.Key
	}
	return cause
}
