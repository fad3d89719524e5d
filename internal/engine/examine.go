package engine

import (
	"reflect"
	"slices"
	"time"

	"hpa-doctor/internal/diagnose"
	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/history"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// examine diagnoses one HPA, or forgets it if it is gone, and reports whether its report changed.
func (e *Engine) examine(key snapshot.Key, now time.Time) bool {
	evidence := e.cluster.Evidence(key)
	if evidence == nil {
		return e.forget(key)
	}
	if evidence.Unread&snapshot.HPAs != 0 { // its namespace is out of reach, so the last report stands
		if state := e.states[key]; state != nil {
			state.memory.Forget(now)
		}
		return false
	}
	state := e.stateOf(evidence.HPA, now)
	d := e.diagnose(state, evidence, now)
	r := e.judge(state, evidence, &d)

	state.uses = [len(state.uses)]bool{}
	for i := range evidence.HPA.Metrics {
		state.uses[evidence.HPA.Metrics[i].API()] = true
	}
	state.due = state.nextDue(e.options.Grace, now)
	suspect := slices.ContainsFunc(d.Candidates, needsProbes)
	if suspect || state.suspect {
		state.suspect = suspect
		e.cluster.SetSuspect(key, suspect)
	}
	if state.report == nil {
		e.sorted = nil
	}
	if reflect.DeepEqual(state.report, r) { // front ends render a report once, and know it by its address
		return false
	}
	e.logProblems(state.report, r)
	state.report = r
	return true
}

func (e *Engine) forget(key snapshot.Key) bool {
	if e.states[key] == nil {
		return false
	}
	e.states[key].trends.Close()
	e.logProblems(e.states[key].report, nil)
	delete(e.states, key)
	e.sorted = nil
	e.controller.SetHPAs(len(e.states))
	return true
}

// diagnose builds an HPA's report, all but for what takes watching: which findings show, and the timeline.
func (e *Engine) diagnose(state *hpaState, evidence *snapshot.Evidence, now time.Time) diagnose.Diagnosis {
	evidence.Now, evidence.Grace = now, e.options.Grace
	evidence.Past = state.memory.Recall(evidence)
	d := diagnose.Diagnose(evidence, state.trends.Observe, e.options.KubectlFlags)
	if len(d.Panics) == 0 && len(state.panics) > 0 {
		d.Panics, d.Candidates = state.panics, append(d.Candidates, diagnose.Failure())
	}
	state.panics = nil
	d.Report.Labels = allowedLabels(evidence, e.options.Labels)
	if e.options.OneShot && awaitsSamples(evidence) {
		d.Report.Unchecked = append(d.Report.Unchecked, snapshot.PodSamples.Name())
	}

	e.panics.Add(float64(len(d.Panics)))
	if len(d.Panics) > 0 && !state.panicked {
		e.options.Logger.Error("A check panicked. This is a bug in hpa-doctor.",
			"hpa", evidence.HPA.String(), "panic", d.Panics[0])
	}
	state.panicked = len(d.Panics) > 0
	return d
}

// judge completes a report from the history, and the history from the report.
func (e *Engine) judge(state *hpaState, evidence *snapshot.Evidence, d *diagnose.Diagnosis) *report.Report {
	r, hpa := new(d.Report), evidence.HPA
	r.Problems, r.Pending = state.history.Judge(d, history.Moment{
		Now: evidence.Now, Unread: evidence.Unread, StartingUp: !e.settled, StatusWritten: statusWritten(hpa),
	})
	if slices.ContainsFunc(r.Problems, func(p report.Problem) bool { return history.Stalls(p.Reason) }) {
		r.DropLeftovers()
	}
	e.cluster.FollowSyncs(hpa.Key, d.Decision.SamplesDue)
	if r.Decision == nil {
		d.Decision = explain.Decision{}
	}
	state.memory.Decided(&d.Decision, evidence.Now)
	state.history.Decided(evidence, r.Decision)
	r.Timeline, r.WatchedSince = state.history.Timeline(e.timelineLimit())
	r.Sanitize()
	return r
}

// timelineLimit shares a fixed number of events out among the HPAs.
func (e *Engine) timelineLimit() int {
	const inAll, mostEach = 48_000, 60
	return min(inAll/len(e.states), mostEach)
}

func statusWritten(hpa *snapshot.HPA) time.Time {
	return max(hpa.StatusWritten, hpa.Status.LastScale).Time()
}

// needsProbes leaves out deliberate states, of which a cluster may have thousands.
func needsProbes(f diagnose.Candidate) bool { return f.Severity != reason.Info }

// awaitsSamples reports whether an HPA's pod samples could be read, and have not had their turn.
func awaitsSamples(e *snapshot.Evidence) bool {
	usesSamples := slices.ContainsFunc(e.HPA.Metrics, func(m snapshot.Metric) bool { return m.FromSamples() })
	hasPods := e.Target.Selects && e.Target.Scale.Spec > 0 && !e.HPA.Missing
	readable := e.Unread&snapshot.PodSamples == 0 && e.APIs[snapshot.ResourceAPI].Available()
	return usesSamples && hasPods && readable && e.Samples == nil
}

// allowedLabels prefers the HPA's own label to its namespace's.
func allowedLabels(e *snapshot.Evidence, allowed []string) (labels map[string]string) {
	for _, name := range allowed {
		value, ok := e.HPA.Labels.Lookup(name)
		if !ok && e.Namespace != nil {
			value, ok = e.Namespace.Labels.Lookup(name)
		}
		if !ok {
			continue
		}
		if labels == nil {
			labels = map[string]string{}
		}
		labels[name] = value
	}
	return labels
}
