package diagnose

import (
	"fmt"
	"slices"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
)

func containerSaturated(v *facts) []finding {
	return v.eachCPUMetric(func(m *metric) (found []finding) {
		if m.Container != "" || v.isHigh(m, m.value.Value) {
			return nil
		}
		for name, saturated := range v.saturatedByContainer() {
			inMostPods := 2*len(saturated.pods) > int(v.ready)
			if !inMostPods || v.scalesOnContainer(name) || v.wouldScaleOn(m, saturated.pods...) {
				continue
			}
			evidence := describeSaturation(saturated.longest)
			message := fmt.Sprintf("Container %s is at its CPU limit in %d of %s (%s). "+
				"The HPA sums over each pod's containers, sees %s, and adds no pod.",
				name, len(saturated.pods), count(v.ready, "ready pod"), evidence, v.load(m))
			found = append(found, finding{
				reason: reason.ContainerSaturated, culprit: name, message: message, fix: v.relieveContainer(name),
				needs: fromSamples, Timing: v.saturatedTiming(saturated),
			})
		}
		return found
	})
}

// saturatedByContainer leaves out a pod's only container, which no sum can hide.
func (v *facts) saturatedByContainer() map[string]saturatedPods {
	byName := map[string]saturatedPods{}
	for pod := range v.SettledSamples() {
		for _, saturation := range v.Usage.SaturatedIn(pod.Name) {
			if saturation.Container != "" && len(pod.Containers) > 1 {
				saturated := byName[saturation.Container]
				saturated.add(pod, saturation)
				byName[saturation.Container] = saturated
			}
		}
	}
	return byName
}

func (v *facts) scalesOnContainer(name string) bool {
	measuresIt := func(m metric) bool { return m.Measures(snapshot.CPU) && m.Container == name }
	return slices.ContainsFunc(v.metrics, measuresIt)
}

func (v *facts) relieveContainer(name string) fix {
	const resize = "raise its CPU limit, or lower the other containers' requests to what they use"
	if !v.Since(27) {
		return advise("For container %s, %s. ContainerResource metrics need Kubernetes 1.27.", name, resize)
	}
	how := "a ContainerResource metric"
	if v.HPA.OwnedByKEDA() {
		how = "containerName in the cpu trigger, which makes it a ContainerResource metric"
	}
	advice := advise("If the CPU of container %s follows load, scale on it with %s. Otherwise %s.", name, how, resize)
	return v.onHPA(advice)
}
