package diagnose

import (
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

func memoryHoldsReplicas(v *facts) []finding {
	memory, running := v.trend.Memory, v.Status.Desired
	if memory.Effect == trend.MemoryLowered {
		return nil
	}
	return v.eachMetric(func(m *explain.Metric) []finding {
		if !m.Measures(snapshot.Memory) || m.Proposal == nil || m.Proposal.Replicas < running {
			return nil
		}
		needed, known := neededWithoutMemory(v)
		if !known || needed >= running {
			return nil
		}
		holdsTwice := running >= 2*needed && running > needed+1
		unchanged := memory.Effect == trend.MemoryUnchanged && *memory.Metric == *m.Metric
		// Where the other metrics have risen too, load may be what keeps memory level.
		runsAway := unchanged && m.IsHigh(m.Value.Value) && needed <= memory.Replicas
		holds := fmt.Sprintf("With %s, the HPA keeps %s. The minimum and any other metric ask for only %d.",
			v.DescribeLoad(m), prose.Count(running, "replica"), needed)
		f := finding{reason: reason.MemoryHoldsReplicas, culprit: snapshot.Memory}
		switch {
		case runsAway, unchanged && holdsTwice:
			f.message = fmt.Sprintf("%s Added pods did not lower the memory of each: it was %s with %s.",
				holds, m.Show(memory.Value), prose.Count(memory.Replicas, "replica"))
			f.fix = v.fix.OnHPA(remedy.Advise("A higher maximum only adds idle pods, so %s", releaseMemory(m)))
			f.needs = fromSamples
		case holdsTwice:
			f.severity = reason.Info
			f.message = holds + " No record shows whether added pods lower the memory of each."
			f.fix = v.fix.OnHPA(remedy.Advise("Nothing, if the pods share their data. Otherwise %s",
				releaseMemory(m)))
			f.Since = max(v.Status.LastScale, v.HPA.SpecWritten).Time()
		default:
			return nil
		}
		return []finding{f}
	})
}

// neededWithoutMemory is what the minimum and the other metrics ask for. It is unknown while one of those fails.
func neededWithoutMemory(v *facts) (needed int32, known bool) {
	needed = v.HPA.Min
	for i := range v.Metrics {
		switch m := &v.Metrics[i]; {
		case m.Measures(snapshot.Memory):
		case m.Proposal == nil:
			return 0, false
		default:
			needed = max(needed, m.Proposal.Replicas)
		}
	}
	return max(needed, 1), true
}

// releaseMemory advises how to keep idle memory from deciding the count.
func releaseMemory(m *explain.Metric) string {
	const otherMetric = "scale on what follows load, such as CPU or traffic, and not on memory. "
	if m.Goal == snapshot.Utilization {
		return otherMetric + "Or raise the memory request until an idle pod is at less than half the target."
	}
	return otherMetric + "Or raise the target to over twice what an idle pod uses, and size the request for that pod."
}
