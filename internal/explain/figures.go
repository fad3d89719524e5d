package explain

import (
	"hpa-doctor/internal/optional"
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
	if m.Goal != snapshot.NoGoal {
		measured.PlainTarget = m.plainEach(m.Target)
	}
	if m.Value.Known {
		measured.Current, measured.PlainCurrent = m.Show(m.Value.Value), m.plainEach(m.Value.Value)
	}
	if v.AverageIsGarbage(m) && m.Value.Known {
		measured.PlainCurrent = "not available at zero pods"
	}
	if v.IsUsable(m) {
		measured.Ratio = optional.Some(m.Value.Value / m.Target)
	}
	if p := m.Proposal; p != nil {
		measured.Proposal, measured.Load = optional.Some(p.Replicas), v.DescribeLoad(m)
		measured.GrowsAbove, measured.ShrinksBelow = p.GrowsAbove, p.ShrinksBelow
		measured.GrowsAboveValue, measured.ShrinksBelowValue = m.turningValues()
		measured.Notes = v.notesOn(m)
	}
	return measured
}

// Measure fills in the figures, leaving out whatever the status only has left over.
func (v *View) Measure(r *report.Report, scaleIsUnusable bool) {
	able, active := v.Status.Able, v.Status.Active
	if scaleIsUnusable || able.False() || able.True() || v.TargetState == snapshot.TargetReadable {
		r.ScaleError = optional.Some(scaleIsUnusable || able.False())
	}
	decided := active.True() || active.Failed(ScalingDisabled) || able.Reason == succeededRescale
	if able.True() && decided {
		r.Replicas.Desired = optional.Some(v.Status.Desired)
	}
	if v.PodsAreReplicas() {
		r.Replicas.Current, r.Replicas.Ready = optional.Some(v.Live), optional.Some(v.Ready)
	}
	if reachable, known := v.Reachable(); known {
		r.Replicas.Reachable = optional.Some(reachable)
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
