package diagnose

import (
	"slices"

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
	has := func(reasons ...reason.Reason) bool {
		return slices.ContainsFunc(found, func(f finding) bool { return slices.Contains(reasons, f.reason) })
	}
	unusable := has(reason.TargetKindUnknown, reason.TargetNotScalable, reason.TargetNotFound, reason.ScaleReplicasUnset, reason.ScaleSelectorInvalid)
	able, active := v.status.Able, v.status.Active
	if unusable || able.False() || able.True() || v.state == snapshot.TargetReadable {
		r.ScaleError = report.Some(unusable || able.False())
	}
	if !unusable && able.True() && (active.True() || active.Failed(scalingDisabled) || able.Reason == "SucceededRescale") {
		r.Replicas.Desired = report.Some(v.status.Desired)
	}
	// A custom kind that counts replicas and selects no pods scales something else.
	if v.realPods && (!v.isCustom() || len(v.Pods) > 0 || v.Target.Scale.Status == 0) {
		r.Replicas.Current, r.Replicas.Ready = report.Some(v.live), report.Some(v.ready)
	}
	r.Metrics = make([]report.Metric, len(v.metrics))
	for i := range v.metrics {
		m := &v.metrics[i]
		r.Metrics[i] = report.Metric{Type: string(m.Type), Name: m.Name, Target: m.Written}
		if m.Goal == snapshot.Utilization {
			r.Metrics[i].Target = m.show(m.Target)
		}
		if m.value.Known && !unusable {
			r.Metrics[i].Current = m.show(m.value.Value)
			if m.Target > 0 && !v.averageIsGarbage(m) {
				r.Metrics[i].Ratio = report.Some(m.value.Value / m.Target)
			}
		}
	}
	if has(reason.MissingRequests) {
		r.MissingRequests = v.countMissingRequests()
	}
}

// countMissingRequests counts a pod once for each container and resource, however many metrics need it.
func (v *facts) countMissingRequests() (counts []report.MissingRequest) {
	type lack struct{ container, resource, pod string }
	seen := map[lack]bool{}
	for i := range v.metrics {
		m := &v.metrics[i]
		for _, s := range v.shortfalls(m) {
			at := slices.IndexFunc(counts, func(c report.MissingRequest) bool { return c.Container == s.container && c.Resource == m.Name })
			if at < 0 {
				at, counts = len(counts), append(counts, report.MissingRequest{Container: s.container, Resource: m.Name})
			}
			for _, pod := range s.pods {
				if key := (lack{s.container, m.Name, pod.Name}); !seen[key] {
					seen[key] = true
					counts[at].Pods++
				}
			}
		}
	}
	return counts
}
