package informers

import (
	"slices"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

const (
	// requestCost is about how many samples cost the servers as much as one more request does.
	requestCost = 50
	// fewHPAs in a namespace are read one by one, just as the controller reads them.
	fewHPAs = 3
	// maxPodsPerRead bounds one answer. The metrics API has no paging, and builds each whole in memory.
	maxPodsPerRead = 50_000
)

// samplePlanner decides how widely to read pod samples.
type samplePlanner struct {
	// podCounts is by namespace.
	podCounts map[string]int
	// clusterPods is about how many pods the cluster has, or 0 if it may not be read as a whole.
	clusterPods int
	budget      int
}

// plan returns reads that cover every HPA. It reads a namespace whole where that is cheaper,
// and then widens until one round holds all the reads, or they can be widened no more.
func (p samplePlanner) plan(probes []store.Probe) []read {
	byNamespace := map[string][]read{}
	for i := range probes {
		if probe := &probes[i]; probe.Selector != "" {
			byNamespace[probe.HPA.Namespace] = append(byNamespace[probe.HPA.Namespace], readFor(probe))
		}
	}
	reads := p.widen(byNamespace, isCheaper)
	if len(reads) > p.budget {
		reads = p.widen(byNamespace, func(_ read, parts []read) bool { return len(parts) > 1 })
	}
	if len(reads) > p.budget && p.clusterPods > 0 && p.clusterPods <= maxPodsPerRead {
		return []read{{pods: p.clusterPods}}
	}
	return reads
}

// widen puts one read of a namespace in place of those of its HPAs, where that is preferred.
func (p samplePlanner) widen(byNamespace map[string][]read, prefer func(whole read, parts []read) bool) (reads []read) {
	for namespace, parts := range byNamespace {
		whole := read{
			Key: snapshot.Key{Namespace: namespace}, pods: p.podCounts[namespace],
			suspect: slices.ContainsFunc(parts, func(r read) bool { return r.suspect }),
		}
		if whole.pods <= maxPodsPerRead && prefer(whole, parts) {
			reads = append(reads, whole)
		} else {
			reads = append(reads, parts...)
		}
	}
	return reads
}

func isCheaper(whole read, parts []read) bool {
	cost := 0
	for _, part := range parts {
		cost += requestCost + part.pods
	}
	return len(parts) > fewHPAs && requestCost+whole.pods < cost
}
