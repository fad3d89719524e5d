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

// readyPods lists the selected pods that are ready, and tells when the first became so.
func (v *facts) readyPods() (ready []*snapshot.Pod, first time.Time) {
	for _, pod := range v.Pods {
		if v.realPods && pod.Ready && pod.Live() {
			ready, first = append(ready, pod.Pod), earliest(first, max(pod.Created, pod.ReadyChanged).Time())
		}
	}
	return ready, first
}

func (v *facts) hasSample(pod *snapshot.Pod, m *metric) bool {
	sample := v.Samples.Of(pod.Name)
	if sample == nil {
		return false
	}
	_, ok := sample.Usage(m.Name, "")
	return ok
}

func podMetricsMissing(v *facts) []finding {
	return v.eachMetric(func(m *metric) []finding {
		if !m.FromSamples() || !isServed(m.Name) || m.value.Known || v.HPA.Missing {
			return nil
		}
		pods, firstReady := v.readyPods()
		ready := len(pods)
		if w := v.Target.Workload; w != nil && !v.realPods {
			ready = int(w.Ready)
		}
		probed := v.realPods && v.Samples != nil && v.Samples.At.After(firstReady)
		sampled := probed && slices.ContainsFunc(pods, func(pod *snapshot.Pod) bool { return v.hasSample(pod, m) })
		timing := v.sinceAPIUp(m)
		switch said := m.complaint(); {
		case ready == 0:
			return nil
		// A wrong container name draws the same message.
		case said == noValues || said == noUsableValues && m.Container == "":
			// Samples read before the complaint do not refute it.
			if sampled && v.Samples.At.After(v.statusChanged()) {
				return nil
			}
		case probed && !sampled: // the controller has not come this far, or blames something else
			timing = Timing{ProbedAt: v.Samples.At}
		default:
			return nil
		}
		timing.NotBefore = firstReady
		if !timing.Since.IsZero() {
			timing.Since = latest(timing.Since, firstReady)
		}
		_, culprit := v.adapterOf(m)
		return []finding{{
			reason: reason.PodMetricsMissing, severity: byMetric, culprit: culprit,
			needs: snapshot.Pods | snapshot.TargetScale,
			message: fmt.Sprintf("%s has %s, and the metrics API answers with no sample for any of them.%s",
				v.targetName(), count(ready, "ready pod"), sharedNodes(pods)),
			fix: v.repairScrapes(m), Timing: timing,
		}}
	})
}

func (v *facts) repairScrapes(m *metric) fix {
	adapter, _ := v.adapterOf(m)
	return advise("Look for failed kubelet scrapes in the log of the pods behind %s. The usual causes are kubelet "+
		"certificates that it does not trust, node addresses that it cannot reach, busy nodes that answer only after "+
		"the scrape's timeout, and a container runtime that reports no statistics.", adapter)
}

const staleAfter = 10 * time.Minute

func metricStale(v *facts) []finding {
	i := slices.IndexFunc(v.metrics, func(m metric) bool { return m.FromSamples() })
	if v.Samples == nil || !v.realPods || v.HPA.Missing || i < 0 {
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
	adapter, culprit := v.adapterOf(&v.metrics[i])
	return []finding{{
		reason: reason.MetricStale, scope: v.scopeOf((*snapshot.Metric).FromSamples), culprit: culprit,
		needs: snapshot.Pods | snapshot.PodSamples | snapshot.TargetScale,
		message: fmt.Sprintf("The samples for %d of %s were taken at %s or before. The controller does not look at "+
			"their age, and scales on old load.",
			stale, count(sampled, "pod"), newest.Time().UTC().Format(time.RFC3339)),
		fix:    advise("Restart the pods behind %s, and check the clocks of the nodes.", adapter),
		Timing: Timing{Since: latest(newest.Time().Add(staleAfter), v.HPA.Created.Time()), ProbedAt: v.Samples.At},
	}}
}

// averageIsGarbage reports whether the controller divided a total by zero replicas to report it.
// It still scales correctly.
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
			message: fmt.Sprintf("%s reads %s. That is what infinity, NaN or an overflow becomes on its way "+
				"through %s, and the HPA scales on it.", m.label(), m.show(m.value.Value), adapter),
			fix: advise("Make the query behind %s return a finite number that is not negative. "+
				"A division by zero is the usual cause.", m.Name),
		}}
	})
}
