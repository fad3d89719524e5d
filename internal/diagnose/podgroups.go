package diagnose

import (
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
)

// podGroup is some pods of one workload, or one bare pod.
type podGroup struct {
	// name is such as "Job migrate" or "pod debug". culprit is the part of it that does not change with each run.
	name, culprit string
	own           bool
	pods          []snapshot.SelectedPod
	oldest        snapshot.Stamp
}

func (g *podGroup) describe() string {
	switch pod := g.pods[0]; {
	case pod.Workload == snapshot.Ref{} && !g.own:
		return g.name
	case pod.Predicted:
		return "the pods of " + g.name
	}
	return prose.Count(len(g.pods), "pod") + " of " + g.name
}

// groupPods groups the chosen pods by workload.
func groupPods(pods []snapshot.SelectedPod, chosen func(snapshot.SelectedPod) bool) []*podGroup {
	var groups []*podGroup
	byKey := map[string]*podGroup{}
	for _, pod := range pods {
		if !chosen(pod) {
			continue
		}
		name, culprit := pod.Workload.String(), pod.Workload.Name
		if pod.Workload == (snapshot.Ref{}) {
			name, culprit = "pod "+pod.Name, pod.Name
			if pod.Generated {
				culprit = strings.TrimRight(pod.Name[:max(0, len(pod.Name)-generatedSuffix)], "-")
			}
		}
		key := name
		if pod.Own {
			key = "" // the target's pods are one group, whoever makes them
		}
		group := byKey[key]
		if group == nil {
			group = &podGroup{name: name, culprit: culprit, own: pod.Own, oldest: pod.Created}
			byKey[key], groups = group, append(groups, group)
		}
		group.pods, group.oldest = append(group.pods, pod), min(group.oldest, pod.Created)
	}
	return groups
}

// generatedSuffix is how many characters the API server appends to a generateName.
const generatedSuffix = 5
