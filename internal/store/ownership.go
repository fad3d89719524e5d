package store

import (
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// maxOwnerDepth ends the walk up the owners even if they form a cycle.
const maxOwnerDepth = 6

// cronJobRun matches the name of a Job made by a CronJob, which ends in minutes since 1970.
var cronJobRun = regexp.MustCompile(`^(.+)-\d{8}$`)

// trace walks up from a pod, and stops early at the target.
func (ns *namespace) trace(pod *snapshot.Pod, target snapshot.Ref) (outermost snapshot.Ref, reachesTarget bool) {
	owner := pod.Owner
	for range maxOwnerDepth {
		if owner == (snapshot.Ref{}) || owner.Canonical() == target {
			return owner, owner != (snapshot.Ref{})
		}
		next := snapshot.Ref{}
		if w := ns.workloads[owner.Canonical()]; w != nil {
			next = w.Owner
		} else if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels.Get("pod-template-hash")); ok && owner.Kind == "ReplicaSet" {
			next = snapshot.Ref{Group: "apps", Kind: "Deployment", Name: name} // the ReplicaSet is not at hand, but its name tells
		} else if owner.Kind == "Job" && cronJobRun.MatchString(owner.Name) {
			next = snapshot.Ref{Group: "batch", Kind: "CronJob", Name: cronJobRun.FindStringSubmatch(owner.Name)[1]}
		}
		if next == (snapshot.Ref{}) {
			break
		}
		owner = next
	}
	return owner, false
}

// selectedPods returns the pods that an HPA's calculation uses, sorted by name.
func (ns *namespace) selectedPods(a *autoscaler, kind snapshot.Kind) []snapshot.SelectedPod {
	var pods []snapshot.SelectedPod
	target, anyOwn := a.hpa.Target.Canonical(), false
	for group := range ns.pods.matching(a) {
		pods = slices.Grow(pods, len(ns.pods.groups[group]))
		var last snapshot.SelectedPod
		for _, pod := range ns.pods.groups[group] {
			if last.Pod == nil || last.Owner != pod.Owner {
				last.Workload, last.Own = ns.trace(pod, target)
				last.File = ns.fileOf(last.Workload)
			}
			last.Pod, anyOwn = pod, anyOwn || last.Own
			pods = append(pods, last)
		}
	}
	slices.SortFunc(pods, func(a, b snapshot.SelectedPod) int { return strings.Compare(a.Name, b.Name) })
	if !anyOwn && kind.Source() == 0 {
		adoptOneWorkload(pods, target.Name)
	}
	return pods
}

func (ns *namespace) fileOf(ref snapshot.Ref) *snapshot.WorkloadFile {
	if w := ns.workloads[ref.Canonical()]; w != nil {
		return w.File
	}
	return nil
}

// adoptOneWorkload gives a custom target the pods of one workload when no owner
// reference leads to it: the workload of its name, else the one with the most live pods.
func adoptOneWorkload(pods []snapshot.SelectedPod, name string) {
	scores := map[snapshot.Ref]int{}
	var best snapshot.Ref
	for _, pod := range pods {
		if !pod.Live() {
			continue
		}
		if scores[pod.Workload]++; pod.Workload.Name == name {
			scores[pod.Workload] += len(pods)
		}
		if scores[pod.Workload] > scores[best] {
			best = pod.Workload
		}
	}
	for i := range pods {
		pods[i].Own = pods[i].Workload == best
	}
}

// makers returns the target and the workloads below it or behind its pods.
func (ns *namespace) makers(target snapshot.Ref, pods []snapshot.SelectedPod) []*snapshot.Workload {
	refs := []snapshot.Ref{target.Canonical()}
	for _, pod := range pods {
		if pod.Own && pod.Workload != (snapshot.Ref{}) && !slices.Contains(refs, pod.Workload.Canonical()) {
			refs = append(refs, pod.Workload.Canonical())
		}
	}
	var makers []*snapshot.Workload
	for i := 0; i < len(refs); i++ {
		if w := ns.workloads[refs[i]]; w != nil {
			makers = append(makers, w)
		}
		for _, child := range ns.byOwner[refs[i]] {
			if child.Scale != nil && child.Scale.Spec > 0 && !slices.Contains(refs, child.Canonical()) {
				refs = append(refs, child.Canonical())
			}
		}
	}
	return makers
}
