package engine

import (
	"reflect"
	"slices"
	"time"

	"hpa-doctor/internal/diagnose"
	"hpa-doctor/internal/history"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// examine diagnoses one HPA, or forgets it if it is gone, and reports whether its report changed.
func (e *Engine) examine(key snapshot.Key, now time.Time) bool {
	evidence, p := e.cluster.Evidence(key), e.states[key]
	if evidence == nil {
		if p != nil {
			delete(e.states, key)
			e.sorted = nil
		}
		return p != nil
	}
	if evidence.Unread&snapshot.HPAs != 0 { // its namespace is out of reach, so the last report stands
		return false
	}
	if p == nil || p.uid != evidence.HPA.UID {
		p = &hpaState{key: key, uid: evidence.HPA.UID, history: history.New(e.options.Grace)}
		e.states[key], e.sorted = p, nil
	}
	evidence.Now, evidence.Past = now, p.history.Past(now)
	evidence.Grace = e.options.Grace
	evidence.Usage = p.usage.Observe(evidence, e.options.Grace)
	d := diagnose.Diagnose(evidence, e.options.KubectlFlags)
	e.notePanics(p, d.Panics)

	r := d.Report
	r.Labels = allowedLabels(evidence, e.options.Labels)
	r.Problems, r.Pending = p.history.Judge(&d, history.Moment{Now: now, Unread: evidence.Unread, StartingUp: !e.settled, Confirm: e.options.Confirm})
	if shows(&r, reason.ControllerStalled) {
		dropLeftovers(&r)
	}

	p.uses = [len(p.uses)]bool{}
	for i := range evidence.HPA.Metrics {
		p.uses[evidence.HPA.Metrics[i].API()] = true
	}
	p.due = p.history.Due(now)
	if suspect := slices.ContainsFunc(d.Findings, needsProbes); suspect || p.suspect {
		p.suspect = suspect
		e.cluster.SetSuspect(key, suspect)
	}
	if p.report != nil && reflect.DeepEqual(p.report, &r) {
		return false
	}
	p.report = &r
	return true
}

// needsProbes leaves out deliberate states, of which a cluster may have thousands.
func needsProbes(f diagnose.Finding) bool { return f.Reason.Spec().Severity != reason.Info }

func shows(r *report.Report, wanted reason.Reason) bool {
	return r != nil && slices.ContainsFunc(r.Problems, func(p report.Problem) bool { return p.Reason == wanted })
}

// dropLeftovers takes out the figures that come from a status which nobody writes any more.
func dropLeftovers(r *report.Report) {
	r.Replicas.Desired = report.Optional[int32]{}
	for i := range r.Metrics {
		r.Metrics[i].Current, r.Metrics[i].Ratio = "", report.Optional[float64]{}
	}
}

func (e *Engine) notePanics(p *hpaState, panics []string) {
	e.panics.Add(float64(len(panics)))
	if len(panics) > 0 && !shows(p.report, reason.DiagnosisFailed) {
		e.options.Logger.Error("A check panicked. This is a bug in hpa-doctor.", "hpa", p.key.String(), "panic", panics[0])
	}
}

// allowedLabels prefers the HPA's own label to its namespace's.
func allowedLabels(e *snapshot.Evidence, allowed []string) (labels map[string]string) {
	for _, name := range allowed {
		value, ok := e.HPA.Labels.Lookup(name)
		if !ok && e.Namespace != nil {
			value, ok = e.Namespace.Labels.Lookup(name)
		}
		if ok && labels == nil {
			labels = map[string]string{}
		}
		if ok {
			labels[name] = value
		}
	}
	return labels
}
