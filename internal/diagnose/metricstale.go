package diagnose

import (
	"fmt"
	"slices"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

const staleAfter = 10 * time.Minute

func metricStale(v *facts) []finding {
	i := slices.IndexFunc(v.Metrics, func(m explain.Metric) bool { return m.FromSamples() })
	if v.Samples == nil || !v.RealPods || v.HPA.Missing || i < 0 {
		return nil
	}
	sampled, stale, newest := 0, 0, snapshot.Stamp(0)
	for _, pod := range v.Pods {
		sample := v.Samples.Of(pod.Name)
		if sample == nil || !pod.Live() || sample.Taken == 0 {
			continue
		}
		sampled++
		if v.Samples.At.Sub(sample.Taken.Time()) > staleAfter {
			stale, newest = stale+1, max(newest, sample.Taken)
		}
	}
	// One node that is slow to report does not decide an average.
	if stale == 0 || 2*stale < sampled {
		return nil
	}
	adapter, culprit := v.AdapterOf(&v.Metrics[i])
	return []finding{{
		reason: reason.MetricStale, scope: v.scopeOf((*snapshot.Metric).FromSamples), culprit: culprit,
		needs: snapshot.Pods | snapshot.PodSamples | snapshot.TargetScale,
		message: fmt.Sprintf("The samples for %d of %s were taken at %s or before. The controller does not look at "+
			"their age, and scales on old load.",
			stale, prose.Count(sampled, "pod"), newest.Time().UTC().Format(time.RFC3339)),
		fix: remedy.Advise("Restart the pods behind %s, and check the clocks of the nodes.", adapter),
		Timing: Timing{Since: times.Latest(newest.Time().Add(staleAfter), v.HPA.Created.Time()),
			ProbedAt: v.Samples.At},
	}}
}
