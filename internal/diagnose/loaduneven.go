package diagnose

import (
	"fmt"
	"math"
	"slices"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

func loadUneven(v *facts) []finding {
	return v.eachCPUMetric(func(m *explain.Metric) []finding {
		split := splitByLoad(v, m)
		hot, idle := len(split.hot.pods), len(split.idle)
		if idle == 0 || 2*idle < split.others {
			return nil
		}
		// A high mean hides nothing, unless so many pods idle that more would not help.
		if m.IsHigh(m.Value.Value) && 2*idle < hot+split.others {
			return nil
		}
		message := fmt.Sprintf("CPU is at its limit in %s (%s), and at %s or less in %s. "+
			"The HPA sees only the mean: %s.",
			prose.List(split.hotNames()), describeSaturation(split.hot.longest),
			prose.Amount(snapshot.CPU, split.idleUsage), prose.Count(idle, "other pod"), v.DescribeLoad(m))
		advice := remedy.Advise("Spread the load: balance each request instead of each connection, or give "+
			"connections a maximum age. If one pod has to do this work, as a leader or for a hot key, raise the CPU "+
			"limit of %s. Added pods would idle too.", v.TargetName())
		if revision, ok := split.hotRevision(); ok {
			message += fmt.Sprintf(" Only the pods of %s are at their limit.", revision)
			advice = remedy.Advise("Give %s more pods or less of the traffic. "+
				"If its version costs more for each request, roll back or raise its CPU limit.", revision)
		}
		return []finding{{
			reason: reason.LoadUneven, culprit: v.HPA.Target.Name, message: message, fix: advice,
			needs: fromSamples, Timing: saturatedTiming(v, split.hot),
		}}
	})
}

// loadSplit sorts the settled pods by how busy they are.
type loadSplit struct {
	hot saturatedPods
	// others counts the pods that are not hot. Those that use under half of what any hot pod does are idle.
	others int
	idle   []snapshot.SelectedPod
	// idleUsage is the most that an idle pod uses.
	idleUsage float64
}

func splitByLoad(v *facts, m *explain.Metric) (split loadSplit) {
	leastHot := math.Inf(1)
	for pod, sample := range v.SettledSamples() {
		saturation, isHot := saturationOf(v, m, pod)
		if !isHot {
			split.others++
			continue
		}
		split.hot.add(pod, saturation)
		used, _ := sample.Usage(snapshot.CPU, m.Container)
		leastHot = min(leastHot, used)
	}
	if len(split.hot.pods) == 0 {
		return split
	}
	for pod, sample := range v.SettledSamples() {
		used, sampled := sample.Usage(snapshot.CPU, m.Container)
		if sampled && used < leastHot/2 {
			split.idle, split.idleUsage = append(split.idle, pod), max(split.idleUsage, used)
		}
	}
	return split
}

// saturationOf leaves out a small sidecar that is at its limit in a pod with little to do.
func saturationOf(v *facts, m *explain.Metric, pod snapshot.SelectedPod) (trend.Saturation, bool) {
	for _, s := range v.trend.SaturatedIn(pod.Name) {
		measured := m.Container == "" || s.Container == "" || s.Container == m.Container
		if measured && (s.Container == pod.Containers[0].Name || wouldScaleOn(v, m, pod)) {
			return s, true
		}
	}
	return trend.Saturation{}, false
}

// hotRevision returns the ReplicaSet that owns all the hot pods and none of the idle ones, such as a canary.
func (s *loadSplit) hotRevision() (snapshot.Ref, bool) {
	owner := s.hot.pods[0].Owner
	owned := func(pod snapshot.SelectedPod) bool { return pod.Owner == owner }
	foreign := func(pod snapshot.SelectedPod) bool { return pod.Owner != owner }
	apart := !slices.ContainsFunc(s.hot.pods, foreign) && !slices.ContainsFunc(s.idle, owned)
	return owner, apart && owner.Kind == "ReplicaSet"
}

func (s *loadSplit) hotNames() (names []string) {
	for _, pod := range s.hot.pods {
		names = append(names, pod.Name)
	}
	return names
}
