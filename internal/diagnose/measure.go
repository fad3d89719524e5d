package diagnose

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// identify fills in the part of a report that needs no judgement.
func identify(e *snapshot.Evidence) report.Report {
	hpa := e.HPA
	r := report.Report{
		Namespace: hpa.Namespace, Name: hpa.Name, OwnerKind: hpa.Owner.Kind, Metrics: []report.Metric{},
		Target:   report.Target{APIVersion: hpa.TargetAPIVersion, Kind: hpa.Target.Kind, Name: hpa.Target.Name},
		Replicas: report.Replicas{Min: hpa.Min, Max: hpa.Max},
	}
	r.OwnerName, r.HPAMissing = hpa.Owner.Name, hpa.Missing
	if hpa.File != nil {
		r.Position = hpa.File.Start
	}
	if !e.Offline {
		r.Unchecked = e.Unread.Names()
	}
	return r
}

// measure fills in the figures, leaving out whatever the status only has left over.
func measure(v *facts, found []finding, r *report.Report) {
	unusable := slices.ContainsFunc(found, func(f finding) bool { return f.reason.Spec().BreaksScale })
	able, active := v.status.Able, v.status.Active
	if unusable || able.False() || able.True() || v.state == snapshot.TargetReadable {
		r.ScaleError = report.Some(unusable || able.False())
	}
	decided := active.True() || active.Failed(scalingDisabled) || able.Reason == "SucceededRescale"
	if able.True() && decided {
		r.Replicas.Desired = report.Some(v.status.Desired)
	}
	if v.podsAreReplicas() {
		r.Replicas.Current, r.Replicas.Ready = report.Some(v.live), report.Some(v.ready)
	}
	if reachable, known := v.reachable(); known {
		r.Replicas.Reachable = report.Some(reachable)
	}
	r.Metrics = make([]report.Metric, len(v.metrics))
	for i := range v.metrics {
		r.Metrics[i] = v.measureMetric(&v.metrics[i])
	}
	r.Decision = v.explainDecision()
	if unusable {
		r.DropLeftovers()
	}
	r.MissingRequests = v.countMissingRequests(found)
}

// podsAreReplicas is false for a custom kind that counts replicas and selects no pods: it scales something else.
func (v *facts) podsAreReplicas() bool {
	return v.realPods && (!v.isCustom() || len(v.Pods) > 0 || v.Target.Scale.Status == 0)
}

func (v *facts) measureMetric(m *metric) report.Metric {
	measured := report.Metric{Type: string(m.Type), Name: m.Name, Target: m.Written}
	if m.Goal == snapshot.Utilization {
		measured.Target = m.show(m.Target)
	}
	if m.value.Known {
		measured.Current = m.show(m.value.Value)
	}
	if v.isUsable(m) {
		measured.Ratio = report.Some(m.value.Value / m.Target)
	}
	if m.proposal != nil {
		v.explainMetric(m, &measured)
	}
	return measured
}

// countMissingRequests counts a pod once for each container and resource, however many metrics need it.
// It is the figure of one reason, and absent without that.
func (v *facts) countMissingRequests(found []finding) (counts []report.MissingRequest) {
	if !slices.ContainsFunc(found, func(f finding) bool { return f.reason == reason.MissingRequests }) {
		return nil
	}
	lacking := map[report.MissingRequest]sets.Set[string]{}
	for i := range v.metrics {
		for _, s := range v.shortfalls(&v.metrics[i]) {
			request := report.MissingRequest{Container: s.container, Resource: v.metrics[i].Name}
			if lacking[request] == nil {
				lacking[request], counts = sets.New[string](), append(counts, request)
			}
			for _, pod := range s.pods {
				lacking[request].Insert(pod.Name)
			}
		}
	}
	for i, request := range counts {
		counts[i].Pods = lacking[request].Len()
	}
	return counts
}
