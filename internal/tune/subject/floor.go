package subject

import (
	"cmp"
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"hpa-doctor/internal/prose"
)

// usualZones is how many zones a cluster is taken to have when its nodes cannot be seen.
const usualZones = 3

// Floor is the lowest minimum that advice may have.
type Floor struct {
	Replicas int32
	// Reason is a sentence on what needs so many. It is "" for the usual floor of two.
	Reason string
}

// Floor is never above the present minimum: it keeps advice from doing harm, and is no advice itself.
func (s *Subject) Floor() Floor {
	if len(s.objects.unread) > 0 {
		return Floor{s.HPA.Min, fmt.Sprintf("The minimum was not lowered: this user may not list %s, "+
			"which may call for it.", prose.List(s.objects.unread))}
	}
	floor := Floor{Replicas: 2}
	raise := func(replicas int32, format string, args ...any) {
		if replicas > floor.Replicas {
			floor = Floor{replicas, fmt.Sprintf(format, args...)}
		}
	}
	var podLabels labels.Labels = s.NextPod().Labels
	if t := s.objects.templateOf(s.HPA.Namespace, s.Wanted(nil).Owners[0]); t != nil {
		podLabels = t.labels
		if t.spreadsOverZones > 0 {
			zones := max(t.spreadsOverZones, cmp.Or(s.objects.zones, usualZones))
			raise(zones, "The minimum goes no lower, so that the pods can spread over %s.", prose.Count(zones, "zone"))
		}
	}
	for _, budget := range s.objects.budgets[s.HPA.Namespace] {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err == nil && selector.Matches(podLabels) {
			raise(fewestToEvict(budget, s.HPA.Min),
				"The minimum goes no lower, or PodDisruptionBudget %s would keep nodes from being drained.",
				budget.Name)
		}
	}
	floor.Replicas = min(floor.Replicas, s.HPA.Min)
	return floor
}

// fewestToEvict is the least count, up to a limit, at which a budget still lets one pod go.
// A maxUnavailable rounds up, so it does that at any count or at none.
func fewestToEvict(budget *policyv1.PodDisruptionBudget, limit int32) int32 {
	for pods := int32(1); pods < limit; pods++ {
		needed, err := intstr.GetScaledValueFromIntOrPercent(budget.Spec.MinAvailable, int(pods), true)
		if err != nil || needed < int(pods) {
			return pods
		}
	}
	return limit
}
