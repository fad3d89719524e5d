package store

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// maxOwnerDepth ends the walk up the owners even if they form a cycle.
const maxOwnerDepth = 6

// cronJobRun matches the name of a Job made by a CronJob, which ends in minutes since 1970.
var cronJobRun = regexp.MustCompile(`^(.+)-\d{8}$`)

// ownersOf yields a pod's owners, the nearest first.
func (ns *namespace) ownersOf(pod *snapshot.Pod) iter.Seq[snapshot.Ref] {
	return func(yield func(snapshot.Ref) bool) {
		owner := pod.Owner
		for depth := 0; depth < maxOwnerDepth && owner != (snapshot.Ref{}) && yield(owner); depth++ {
			owner = ns.ownerOf(owner, pod)
		}
	}
}

// trace walks up from a pod, and stops early at the target.
func (ns *namespace) trace(pod *snapshot.Pod, target snapshot.Ref) (outermost snapshot.Ref, reachesTarget bool) {
	for outermost = range ns.ownersOf(pod) {
		if outermost.Canonical() == target {
			return outermost, true
		}
	}
	return outermost, false
}

// ownerOf returns the owner of one of a pod's owners, or zero. Where the object is not at hand, its name may tell.
func (ns *namespace) ownerOf(ref snapshot.Ref, pod *snapshot.Pod) snapshot.Ref {
	if w := ns.workloads[ref.Canonical()]; w != nil {
		return w.Owner
	}
	switch ref.Kind {
	case "ReplicaSet":
		if name, ok := strings.CutSuffix(ref.Name, "-"+pod.Labels.Get("pod-template-hash")); ok {
			return snapshot.Ref{Group: "apps", Kind: "Deployment", Name: name}
		}
	case "Job":
		if run := cronJobRun.FindStringSubmatch(ref.Name); run != nil {
			return snapshot.Ref{Group: "batch", Kind: "CronJob", Name: run[1]}
		}
	}
	return snapshot.Ref{}
}

// selectedPods returns the pods that an HPA's calculation uses, sorted by name.
func (ns *namespace) selectedPods(a *autoscaler, kind snapshot.Kind) []snapshot.SelectedPod {
	if kind.IsBuiltin() && len(ns.activeOn(a.selector)) > mostSharers {
		return ns.ownPods(a.selector, a.hpa.Target)
	}
	var pods []snapshot.SelectedPod
	target, anyOwn := a.hpa.Target.Canonical(), false
	for group := range ns.pods.matching(a.selector) {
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
	slices.SortFunc(pods, podsByName)
	if !anyOwn && kind.Source() == 0 {
		adoptOneWorkload(pods, target.Name)
	}
	return pods
}

// mostSharers is how many HPAs may select one pod before each is shown only its own target's pods.
// The controller stops them all anyway, and the work would grow with the square of their number.
const mostSharers = 20

// ownPods returns only the target's pods among those of a selector, sorted by name.
func (ns *namespace) ownPods(s *selector, target snapshot.Ref) []snapshot.SelectedPod {
	if s.byOwner == nil {
		s.byOwner = multimap[snapshot.Ref, *snapshot.Pod]{}
		for group := range ns.pods.matching(s) {
			for _, pod := range ns.pods.groups[group] {
				for owner := range ns.ownersOf(pod) {
					s.byOwner.add(owner.Canonical(), pod)
				}
			}
		}
	}
	var pods []snapshot.SelectedPod
	for _, pod := range s.byOwner[target.Canonical()] {
		pods = append(pods, snapshot.SelectedPod{Pod: pod, Workload: target, Own: true, File: ns.fileOf(target)})
	}
	slices.SortFunc(pods, podsByName)
	return pods
}

func podsByName(a, b snapshot.SelectedPod) int { return strings.Compare(a.Name, b.Name) }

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
		scores[pod.Workload]++
		if pod.Workload.Name == name {
			scores[pod.Workload] += len(pods)
		}
		if scores[pod.Workload] > scores[best] {
			best = pod.Workload
		}
	}
	// Some operators make one object of another custom kind for each replica.
	perReplica := strings.Contains(best.Group, ".") && best.Name != name
	for i := range pods {
		w := pods[i].Workload
		pods[i].Own = w == best || perReplica && w.Group == best.Group && w.Kind == best.Kind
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
