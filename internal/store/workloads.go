package store

import (
	"slices"

	"hpa-doctor/internal/snapshot"
)

func (c *Cluster) putPod(p *snapshot.Pod) {
	c.edit(p.Namespace, func(ns *namespace) {
		old := ns.pods.put(p)
		if old != nil && old.Labels != p.Labels {
			c.touchSelecting(ns, old.Labels)
		}
		ns.notePodOwner(p)
		c.noteOperatorPod(p.Key, p)
		c.touchSelecting(ns, p.Labels)
	})
}

func (c *Cluster) deletePod(p *snapshot.Pod) {
	c.edit(p.Namespace, func(ns *namespace) {
		if old := ns.pods.remove(p.Name); old != nil {
			c.touchSelecting(ns, old.Labels)
			ns.notePodOwner(old)
			c.noteOperatorPod(p.Key, nil)
		}
	})
}

// notePodOwner is for an owner that is known only through its pods, such as a DaemonSet.
func (ns *namespace) notePodOwner(p *snapshot.Pod) {
	if !p.Owner.IsBuiltin() {
		ns.others = nil
	}
}

func (c *Cluster) putWorkload(w *snapshot.Workload) {
	c.edit(w.Namespace, func(ns *namespace) {
		old := ns.dropWorkload(w.Ref)
		ns.workloads[w.Canonical()] = w
		if w.Owner != (snapshot.Ref{}) {
			ns.byOwner.add(w.Owner.Canonical(), w)
		}
		if old != nil && replicasTakenOver(old, w) {
			c.noteRivals(ns, w)
		}
		if old == nil || old.Owner != w.Owner {
			c.touchParked(ns, w)
		}
		c.noteOperatorDeployment(w, true)
		c.noteNamespace(w, true)
		c.workloadChanged(ns, w)
	})
}

// noteRivals is called at the only moment to learn a rival's name: the HPA's next write erases its claim.
func (c *Cluster) noteRivals(ns *namespace, w *snapshot.Workload) {
	for _, a := range ns.byTarget[w.Canonical()] {
		if rivals := a.hpa.Rivals(w); len(rivals) > 0 {
			c.changes.Updates = append(c.changes.Updates, snapshot.Update{HPA: a.hpa, Rivals: rivals})
		}
	}
}

func replicasTakenOver(old, w *snapshot.Workload) bool {
	if old.Scale == nil || w.Scale == nil { // a custom kind shows its managers and not its count
		return !slices.Equal(old.Writers, w.Writers)
	}
	return old.Scale.Spec != w.Scale.Spec
}

func (c *Cluster) deleteWorkload(w *snapshot.Workload) {
	c.edit(w.Namespace, func(ns *namespace) {
		ns.dropWorkload(w.Ref)
		c.touchParked(ns, w)
		c.noteOperatorDeployment(w, false)
		c.noteNamespace(w, false)
		c.workloadChanged(ns, w)
	})
}

func (ns *namespace) dropWorkload(ref snapshot.Ref) *snapshot.Workload {
	old := ns.workloads[ref.Canonical()]
	if old != nil {
		delete(ns.workloads, ref.Canonical())
		ns.byOwner.remove(old.Owner.Canonical(), old)
	}
	return old
}

func (c *Cluster) workloadChanged(ns *namespace, w *snapshot.Workload) {
	c.retarget(ns, w.Ref)
	for _, a := range ns.byTarget[w.Canonical()] {
		a.outdated = a.scaleRead != nil
	}
	for _, a := range ns.byTarget[w.Owner.Canonical()] {
		c.touch(a)
	}
}
