package explain

import (
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Identify fills in the part of a report that needs no judgement.
func Identify(e *snapshot.Evidence) report.Report {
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

func (v *View) reportMetric(m *Metric) report.Metric {
	measured := report.Metric{Type: string(m.Type), Name: m.Name, Target: m.Written}
	if m.Goal == snapshot.Utilization {
		measured.Target = m.Show(m.Target)
	}
	if m.Value.Known {
		measured.Current = m.Show(m.Value.Value)
	}
	if v.IsUsable(m) {
		measured.Ratio = report.Some(m.Value.Value / m.Target)
	}
	if m.Proposal != nil {
		v.explainMetric(m, &measured)
	}
	return measured
}

// Measure fills in the figures, leaving out whatever the status only has left over.
func (v *View) Measure(r *report.Report, scaleIsUnusable bool) {
	able, active := v.Status.Able, v.Status.Active
	if scaleIsUnusable || able.False() || able.True() || v.TargetState == snapshot.TargetReadable {
		r.ScaleError = report.Some(scaleIsUnusable || able.False())
	}
	decided := active.True() || active.Failed(ScalingDisabled) || able.Reason == "SucceededRescale"
	if able.True() && decided {
		r.Replicas.Desired = report.Some(v.Status.Desired)
	}
	if v.PodsAreReplicas() {
		r.Replicas.Current, r.Replicas.Ready = report.Some(v.Live), report.Some(v.Ready)
	}
	if reachable, known := v.Reachable(); known {
		r.Replicas.Reachable = report.Some(reachable)
	}
	r.Metrics = make([]report.Metric, len(v.Metrics))
	for i := range v.Metrics {
		r.Metrics[i] = v.reportMetric(&v.Metrics[i])
	}
	r.Decision = v.reportDecision()
	if scaleIsUnusable {
		r.DropLeftovers()
	}
}
