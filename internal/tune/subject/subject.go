// Package subject is one HPA as it runs today, with all that limits what tune may advise for it,
// and the patch that carries advice out.
package subject

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
)

// Subject is one HPA to tune.
type Subject struct {
	remedy.Planner
	objects *Objects
}

// New joins an HPA's evidence with the objects that were read beside it.
func New(e *snapshot.Evidence, objects *Objects, kubectlFlags []string) *Subject {
	return &Subject{remedy.Planner{View: explain.Read(e), KubectlFlags: kubectlFlags}, objects}
}

// Wanted says whose record to read. More metrics are those of a trial.
func (s *Subject) Wanted(more []snapshot.Metric) record.Wanted {
	w := record.Wanted{
		HPA:     s.HPA.Key,
		Owners:  []snapshot.Ref{s.HPA.Target},
		Metrics: slices.Concat(s.HPA.Metrics, more),
	}
	if kind := s.Target.Kind.Kind; kind != "" { // the HPA may have it in lower case
		w.Owners[0].Kind = kind
	}
	for _, maker := range s.Target.Makers { // such as the StatefulSet behind an operator's own kind
		if maker.Kind != "ReplicaSet" && !slices.Contains(w.Owners, maker.Ref) {
			w.Owners = append(w.Owners, maker.Ref)
		}
	}
	return w
}

func metricOf(r record.Resource) *snapshot.Metric {
	return &snapshot.Metric{MetricID: snapshot.MetricID{Name: r.Name, Container: r.Container}}
}

// Size is what a pod is given today, by the newest pod or else the template.
func (s *Subject) Size(resources []record.Resource) replay.Size {
	pod := &snapshot.Pod{PodTemplate: s.NextPod()}
	size := replay.Size{Requests: map[record.Resource]float64{}}
	for _, r := range resources {
		size.Requests[r], _ = replicas.Request(pod, metricOf(r), true) // where one is missing, the rest still cost
	}
	if limit, bounded := replicas.Limit(pod, metricOf(record.PodCPU)); bounded {
		size.CPULimit = limit
	}
	return size
}

// HasPodLevelRequests reports whether the pods have requests of their own, which kube-state-metrics does not show.
func (s *Subject) HasPodLevelRequests() bool {
	return replicas.UsesPodLevel(&snapshot.Pod{PodTemplate: s.NextPod()}, metricOf(record.PodCPU), true)
}

// Ceiling is the most pods that the quotas hold, and the quota that holds fewest.
func (s *Subject) Ceiling() (pods int32, quota string) {
	if s.QuotaCeiling == nil {
		return replay.NoCeiling, ""
	}
	return s.QuotaCeiling.Replicas, s.QuotaCeiling.Quota.Name
}

// CeilingAt is Ceiling for pods whose CPU request is a multiple of today's.
func (s *Subject) CeilingAt(multiple float64) (pods int32, quota string) {
	// Pods of twice the request in a quota are like today's pods in half the room.
	e := *s.Evidence
	e.Attached = nil
	each := s.Size([]record.Resource{record.PodCPU}).Requests[record.PodCPU]
	for _, q := range s.Quotas() {
		scaled := *q
		scaled.Hard = maps.Clone(q.Hard)
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceRequestsCPU} {
			if hard, limited := q.Hard[name]; limited {
				used := q.Used[name]
				others := max(0, float64(used.MilliValue())-each*float64(s.Created()))
				hard = hard.DeepCopy()
				hard.SetMilli(int64(math.Round(others + (float64(hard.MilliValue())-others)/multiple)))
				scaled.Hard[name] = hard
			}
		}
		e.Attached = append(e.Attached, &scaled)
	}
	return New(&e, s.objects, nil).Ceiling()
}

// MaxIsMeant reports whether someone has said that the HPA may sit at its maximum.
func (s *Subject) MaxIsMeant() bool {
	ignored := slices.Concat(s.HPA.Ignore, cmp.Or(s.Namespace, &snapshot.Namespace{}).Ignore)
	return slices.Contains(ignored, "MaxedOut")
}
