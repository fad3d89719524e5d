package diagnose

import (
	"fmt"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

// largeShare is how much of a pod's usage has to come from containers that it lacks.
const largeShare = 0.25

// negligible is what a sandbox container may use, which is a large share of an idle pod.
var negligible = snapshot.Amounts{CPU: 5, Memory: 5 << 20 * 1000}

func samplesOvercounted(v *facts) []finding {
	return v.eachMetric(func(m *explain.Metric) []finding {
		if m.Type != snapshot.ResourceMetric || !m.Value.Known {
			return nil
		}
		excess := excessOf(v, m.Name)
		if excess.pods == 0 || 2*excess.pods < v.Ready {
			return nil
		}
		container := "a container with no name"
		if excess.container != "" {
			container = "container " + prose.Quoted(excess.container)
		}
		adapter, culprit := v.AdapterOf(m)
		perPod := func(sum float64) string { return prose.Amount(m.Name, sum/float64(excess.pods)) }
		return []finding{{
			reason: reason.SamplesOvercounted, culprit: culprit,
			needs: fromSamples, Timing: Timing{ProbedAt: v.Samples.At},
			message: fmt.Sprintf("The samples for %d of %s hold %s, which the pods do not have. "+
				"The HPA counts it, and sees %s of %s a pod where the containers use %s.",
				excess.pods, prose.Count(v.Ready, "ready pod"), container, perPod(excess.seen), m.Name,
				perPod(excess.own)),
			fix: remedy.Advise("Keep all but the pods' own containers out of the answers of %s. In "+
				"prometheus-adapter, add "+
				`container!="",container!="POD" to each containerQuery. Every HPA will then see less usage, `+
				"so first review targets that were tuned to these figures. "+
				"A ContainerResource metric is not affected.", adapter),
		}}
	})
}

// excess sums up the pods whose samples are overcounted.
type excess struct {
	pods      int32
	seen, own float64
	// container is the one that adds the most.
	container string
}

func excessOf(v *facts, resource string) (all excess) {
	floor, _ := negligible.Of(resource)
	var largest float64
	for pod, sample := range v.ReadySamples() {
		if pod.Debugged { // its ephemeral container is real, and not among Containers
			continue
		}
		var seen, extra float64
		for _, container := range sample.Containers {
			used, _ := container.Usage.Of(resource)
			seen += used
			if pod.Container(container.Name) != nil {
				continue
			}
			extra += used
			if used > largest {
				largest, all.container = used, container.Name
			}
		}
		if extra > floor && extra >= largeShare*seen {
			all.pods++
			all.seen += seen
			all.own += seen - extra
		}
	}
	return all
}
