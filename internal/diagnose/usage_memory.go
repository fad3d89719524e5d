package diagnose

import (
	"fmt"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func memoryHoldsReplicas(v *facts) []finding {
	trend, running := v.Usage.Memory, v.status.Desired
	if trend.Effect == snapshot.MemoryLowered {
		return nil
	}
	return v.eachMetric(func(m *metric) []finding {
		if !m.Measures(snapshot.Memory) || m.proposal == nil || m.proposal.Replicas < running {
			return nil
		}
		needed, known := v.neededWithoutMemory()
		if !known || needed >= running {
			return nil
		}
		holdsTwice := running >= 2*needed && running > needed+1
		unchanged := trend.Effect == snapshot.MemoryUnchanged && *trend.Metric == *m.Metric
		// Where the other metrics have risen too, load may be what keeps memory level.
		runsAway := unchanged && v.isHigh(m, m.value.Value) && needed <= trend.Replicas
		holds := fmt.Sprintf("Only %s holds %s: the minimum and any other metric ask for %d.",
			v.load(m), count(running, "replica"), needed)
		f := finding{reason: reason.MemoryHoldsReplicas, culprit: snapshot.Memory}
		switch {
		case runsAway, unchanged && holdsTwice:
			f.message = fmt.Sprintf("%s Added pods did not lower it: it was %s with %s.",
				holds, m.show(trend.Value), count(trend.Replicas, "replica"))
			f.fix = v.onHPA(advise("A higher maximum only adds idle pods, so %s", m.releaseMemory()))
			f.needs = fromSamples
		case holdsTwice:
			f.severity = reason.Info
			f.message = holds + " No record shows whether added pods lower the memory of each."
			f.fix = v.onHPA(advise("Nothing, if the pods share their data. Otherwise %s",
				m.releaseMemory()))
			f.Since = max(v.status.LastScale, v.HPA.SpecWritten).Time()
		default:
			return nil
		}
		return []finding{f}
	})
}

// neededWithoutMemory is what the minimum and the other metrics ask for. It is unknown while one of those fails.
func (v *facts) neededWithoutMemory() (needed int32, known bool) {
	needed = v.HPA.Min
	for i := range v.metrics {
		switch m := &v.metrics[i]; {
		case m.Measures(snapshot.Memory):
		case m.proposal == nil:
			return 0, false
		default:
			needed = max(needed, m.proposal.Replicas)
		}
	}
	return max(needed, 1), true
}

// releaseMemory advises how to keep idle memory from deciding the count.
func (m *metric) releaseMemory() string {
	const otherMetric = "scale on what follows load, such as CPU or traffic, and not on memory. "
	if m.Goal == snapshot.Utilization {
		return otherMetric + "Or raise the memory request until an idle pod is at less than half the target."
	}
	return otherMetric + "Or raise the target to over twice what an idle pod uses, and size the request for that pod."
}
