package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func containerSaturated(v *facts) []finding {
	return v.eachCPUMetric(func(m *explain.Metric) (found []finding) {
		if m.Container != "" || m.IsHigh(m.Value.Value) {
			return nil
		}
		for name, saturated := range saturatedByContainer(v) {
			inMostPods := 2*len(saturated.pods) > int(v.Ready)
			if !inMostPods || scalesOnContainer(v, name) || wouldScaleOn(v, m, saturated.pods...) {
				continue
			}
			evidence := describeSaturation(saturated.longest)
			message := fmt.Sprintf("Container %s is at its CPU limit in %d of %s (%s). "+
				"The HPA sums over each pod's containers, sees %s, and adds no pod.",
				name, len(saturated.pods), prose.Count(v.Ready, "ready pod"), evidence, v.DescribeLoad(m))
			found = append(found, finding{
				reason: reason.ContainerSaturated, culprit: name, message: message, fix: v.fix.RelieveContainer(name),
				needs: fromSamples, Timing: saturatedTiming(v, saturated),
			})
		}
		return found
	})
}

// saturatedByContainer leaves out a pod's only container, which no sum can hide.
func saturatedByContainer(v *facts) map[string]saturatedPods {
	byName := map[string]saturatedPods{}
	for pod := range v.SettledSamples() {
		for _, saturation := range v.trend.SaturatedIn(pod.Name) {
			if saturation.Container != "" && len(pod.Containers) > 1 {
				saturated := byName[saturation.Container]
				saturated.add(pod, saturation)
				byName[saturation.Container] = saturated
			}
		}
	}
	return byName
}

func scalesOnContainer(v *facts, name string) bool {
	measuresIt := func(m explain.Metric) bool { return m.Measures(snapshot.CPU) && m.Container == name }
	return slices.ContainsFunc(v.Metrics, measuresIt)
}
