package prom

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

// revision is what a Deployment, a Rollout or a DeploymentConfig adds to its name for each revision.
var revision = regexp.MustCompile(`^-([0-9bcdfghjklmnpqrstvwxz]{5,10}|\d+)$`)

// readOwners finds out whether pods can be joined to their owners, and whose each ReplicaSet is.
func (b *batch) readOwners() {
	b.noOwners = !b.exists(b.podSeries("kube_pod_owner"))
	b.replicaSets = map[string]snapshot.Ref{}
	query := fmt.Sprintf("group by (replicaset, owner_kind, owner_name) (%s)",
		b.series("kube_replicaset_owner", fmt.Sprintf("replicaset=~%q", b.prefixes)))
	b.queryRange(query, b.sparse(), b.wholePeriod(), func(labels model.Metric) func(int, float64) {
		b.replicaSets[string(labels["replicaset"])] = ownerIn(labels)
		return nil
	})
	for _, r := range b.records {
		if b.noOwners && r.UsageScrape > 0 {
			r.Notes = append(r.Notes, "Prometheus has no kube_pod_owner, so its pods were told by their names.")
		}
	}
}

func ownerIn(labels model.Metric) snapshot.Ref {
	return snapshot.Ref{Kind: string(labels["owner_kind"]), Name: string(labels["owner_name"])}
}

// hpasOf returns the HPAs whose pods an owner makes. An owner that was told by a pod's name has no kind.
func (b *batch) hpasOf(labels model.Metric) []int {
	owner := ownerIn(labels)
	above, isListed := b.replicaSets[owner.Name]
	mayBeRevision := slices.Contains([]string{"", "ReplicaSet", "ReplicationController"}, owner.Kind)
	makesPodsOf := func(w snapshot.Ref) bool {
		suffix, hasPrefix := strings.CutPrefix(owner.Name, w.Name)
		isSameKind := strings.EqualFold(owner.Kind, w.Kind) || owner.Kind == "" && w.Kind != "Deployment"
		switch {
		case owner.Name == w.Name && isSameKind:
			return true
		case !mayBeRevision:
			return false
		case isListed:
			return above.Name == w.Name && strings.EqualFold(above.Kind, w.Kind)
		}
		return hasPrefix && w.Kind != "StatefulSet" && revision.MatchString(suffix)
	}
	return b.indexes(func(i int) bool { return slices.ContainsFunc(b.wanted[i].Owners, makesPodsOf) })
}

// sumByOwner runs a query of sums with podMark, and adds up the owners of each of some HPAs.
// An HPA of which the answer has nothing has no entry.
func (b *batch) sumByOwner(
	query string, grid record.Grid, atOnce time.Duration, scale float64, which []int,
) map[int]*record.Usage {
	sums := map[int]*record.Usage{}
	b.queryRange(query, grid, atOnce, func(labels model.Metric) func(int, float64) {
		var groups []*record.Pods
		for _, i := range b.hpasOf(labels) {
			if !slices.Contains(which, i) {
				continue
			}
			if sums[i] == nil {
				sums[i] = &record.Usage{}
			}
			if labels["settled"] == "true" {
				groups = append(groups, &sums[i].Settled)
			} else {
				groups = append(groups, &sums[i].Others)
			}
		}
		return func(step int, marked float64) {
			pods := math.Round(marked / podMark)
			for _, group := range groups {
				group.Add(grid, step, max(0, marked-pods*podMark)*scale, pods)
			}
		}
	})
	return sums
}
