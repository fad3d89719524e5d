package store

import (
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// isAbandoned looks for what serves in place of a parked Deployment. The Canary or Rollout
// itself is not watched, and takes its workloads with it when it is deleted.
func (c *Cluster) isAbandoned(ns *namespace, e *snapshot.Evidence) bool {
	const needed = snapshot.Deployments | snapshot.ReplicaSets | snapshot.Pods
	target := &e.Target
	parked := target.Kind.Source() == snapshot.Deployments && target.Workload != nil && target.Scale.Spec == 0
	if !parked || c.Offline || c.unreadIn(ns)&needed != 0 || target.Workload.Owner.Kind == "Canary" {
		return false
	}
	switch e.ParkedBy() {
	case snapshot.Flagger:
		primary := target.Workload.Canonical()
		primary.Name += snapshot.PrimarySuffix
		return ns.workloads[primary] == nil
	case snapshot.ArgoRollouts:
		isLive := func(pod snapshot.SelectedPod) bool { return pod.Live() }
		return !slices.ContainsFunc(e.Pods, isLive) && !ns.hasRolloutFor(target.Workload)
	}
	return false
}

// hasRolloutFor goes by the Rollout's name, or by its selector, which has to match the Deployment's template.
func (ns *namespace) hasRolloutFor(deployment *snapshot.Workload) bool {
	for owner, sets := range ns.byOwner {
		if owner.Group != rolloutGroup {
			continue
		}
		for _, set := range sets {
			alike := set.Scale != nil && selectsAlike(set.Scale.Selector, deployment.Scale.Selector)
			if owner.Name == deployment.Name || alike {
				return true
			}
		}
	}
	return false
}

const rolloutGroup = "argoproj.io"

// selectsAlike reports whether one selector has all the terms of the other, apart from a revision's hash.
func selectsAlike(a, b string) bool {
	within := func(part, whole string) bool {
		lacking := func(term string) bool {
			return !hasTerm(whole, term) && !strings.Contains(term, "pod-template-hash=")
		}
		return !slices.ContainsFunc(strings.Split(part, ","), lacking)
	}
	return within(a, b) || within(b, a)
}

// touchParked marks the HPAs whose target may be parked in favour of a workload that came or went.
func (c *Cluster) touchParked(ns *namespace, w *snapshot.Workload) {
	if w.Owner.Group != rolloutGroup && !strings.HasSuffix(w.Name, snapshot.PrimarySuffix) {
		return
	}
	for _, a := range ns.autoscalers {
		if a.replicas == 0 {
			c.touch(a)
		}
	}
}
