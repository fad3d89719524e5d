package diagnose

import (
	"fmt"
	"math"
	"slices"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

var sampleChecks = []check{podMetricsMissing, metricStale, metricValueInvalid}

// readyPods counts the selected pods that are ready, and tells when the first became so.
func (v *facts) readyPods() (ready int, first time.Time) {
	if !v.realPods {
		if w := v.Target.Workload; w != nil {
			ready = int(w.Ready)
		}
		return ready, first
	}
	for _, pod := range v.Pods {
		if pod.Ready && pod.Live() {
			ready, first = ready+1, earliest(first, max(pod.Created, pod.ReadyChanged).Time())
		}
	}
	return ready, first
}

func (v *facts) anySampled(m *metric) bool {
	return slices.ContainsFunc(v.Pods, func(pod snapshot.SelectedPod) bool {
		sample := v.Samples.Of(pod.Name)
		if sample == nil || !pod.Ready || !pod.Live() {
			return false
		}
		_, ok := sample.Usage(m.Name, "")
		return ok
	})
}

func podMetricsMissing(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		if !m.FromSamples() || !isServed(m.Name) || m.value.Known {
			return nil
		}
		ready, firstReady := v.readyPods()
		probed := v.realPods && v.Samples != nil && v.Samples.At.After(firstReady)
		sampled := probed && v.anySampled(m)
		timing := v.sinceAPIUp(m)
		switch said := m.complaint(); {
		case ready == 0:
			return nil
		case said == noValues || said == noUsableValues && m.Container == "": // a wrong container name draws the same words
			// Samples read before the complaint do not refute it.
			if sampled && v.Samples.At.After(v.statusChanged()) {
				return nil
			}
		case probed && !sampled: // the controller has not come this far, or blames something else
			timing = Timing{ProbedAt: v.Samples.At}
		default:
			return nil
		}
		if timing.NotBefore = firstReady; !timing.Since.IsZero() {
			timing.Since = latest(timing.Since, firstReady)
		}
		adapter, culprit := v.adapterOf(m)
		return []finding{{
			reason: reason.PodMetricsMissing, severity: byMetric, culprit: culprit, needs: snapshot.Pods | snapshot.TargetScale, Timing: timing,
			message: fmt.Sprintf("%s has %s, and the metrics API answers with no sample for any of them.", v.targetName(), count(ready, "ready pod")),
			fix: advise("Look for failed kubelet scrapes in the log of the pods behind %s. The usual causes are kubelet certificates that it "+
				"does not trust, node addresses that it cannot reach, and a container runtime that reports no statistics.", adapter),
		}}
	})
}

const staleAfter = 10 * time.Minute

func metricStale(v *facts) []finding {
	if v.Samples == nil || !v.realPods {
		return nil
	}
	sampled, stale, newest := 0, 0, snapshot.Stamp(0)
	for _, pod := range v.Pods {
		if sample := v.Samples.Of(pod.Name); sample != nil && pod.Live() && sample.Taken != 0 {
			if sampled++; v.Samples.At.Sub(sample.Taken.Time()) > staleAfter {
				stale, newest = stale+1, max(newest, sample.Taken)
			}
		}
	}
	i := slices.IndexFunc(v.metrics, func(m metric) bool { return m.FromSamples() })
	// One node that is slow to report does not decide an average.
	if stale == 0 || 2*stale < sampled || i < 0 {
		return nil
	}
	adapter, culprit := v.adapterOf(&v.metrics[i])
	return []finding{{
		reason: reason.MetricStale, scope: v.scopeOf((*snapshot.Metric).FromSamples), culprit: culprit, needs: snapshot.Pods | snapshot.PodSamples | snapshot.TargetScale,
		message: fmt.Sprintf("The samples for %d of %s were taken at %s or before. The controller does not look at their age, and scales on old load.",
			stale, count(sampled, "pod"), newest.Time().UTC().Format(time.RFC3339)),
		fix:    advise("Restart the pods behind %s, and check the clocks of the nodes.", adapter),
		Timing: Timing{Since: latest(newest.Time().Add(staleAfter), v.HPA.Created.Time()), ProbedAt: v.Samples.At},
	}}
}

// averageIsGarbage reports whether the controller divided a total by zero replicas to report it. It still scales correctly.
func (v *facts) averageIsGarbage(m *metric) bool {
	if m.PerPod() || m.Goal != snapshot.AverageValue {
		return false
	}
	return v.status.Current == 0 || v.state == snapshot.TargetReadable && v.Target.Scale.Status == 0
}

// isInvalid reports whether a metric's value is the largest or smallest integer, shared out among the replicas.
func (v *facts) isInvalid(m *metric) bool {
	total := math.Abs(m.value.Value)
	if !m.PerPod() && m.Goal == snapshot.AverageValue {
		total *= float64(max(1, v.status.Current, v.Target.Scale.Status))
	}
	return m.value.Known && total >= math.MaxInt64/2
}

func metricValueInvalid(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		if !v.isInvalid(m) || v.averageIsGarbage(m) {
			return nil
		}
		adapter, _ := v.adapterOf(m)
		return []finding{{
			reason: reason.MetricValueInvalid, culprit: m.Name, Timing: Timing{Since: v.statusChanged()},
			message: fmt.Sprintf("%s reads %s. That is what infinity, NaN or an overflow becomes on its way through %s, and the HPA scales on it.", m.label(), m.show(m.value.Value), adapter),
			fix:     advise("Make the query behind %s return a finite number that is not negative. A division by zero is the usual cause.", m.Name),
		}}
	})
}
