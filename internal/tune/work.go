package tune

import (
	"cmp"
	"fmt"
	"slices"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
	"hpa-doctor/internal/tune/subject"
)

// work is the tuning of one HPA, before its record is read.
type work struct {
	subject *subject.Subject
	options *Options
	wanted  record.Wanted
	// tried is nil without a trial, or with untried.
	tried   *subject.Tried
	untried error
}

func newWork(s *subject.Subject, options *Options) *work {
	w := &work{subject: s, options: options}
	w.tried, w.untried = options.Trial.For(s)
	w.wanted = s.Wanted(w.triedMetrics())
	return w
}

func (w *work) triedMetrics() []snapshot.Metric {
	if w.tried == nil {
		return nil
	}
	return w.tried.HPA.Metrics
}

func (w *work) newTuning() *Tuning {
	return &Tuning{Namespace: w.subject.HPA.Namespace, Name: w.subject.HPA.Name, Trust: None, Notes: []string{}}
}

func (w *work) unread(err error) *Tuning {
	t := w.newTuning()
	t.Notes = append(t.Notes, err.Error()+".")
	return t
}

// study is the tuning of one HPA, with its record.
type study struct {
	*work
	*Tuning
	record *record.Record
	demand *demand.Demand
	// recorded has the settings of the time. present has today's HPA, and the requests of the time.
	// The last phase of both is today's.
	recorded, present replay.Plan
}

func (w *work) tune(r *record.Record) *Tuning {
	s := &study{work: w, Tuning: w.newTuning(), record: r}
	if r.Replicas != nil {
		s.prepare()
		s.replayAll()
	}
	if s.Ran == nil && len(r.Faults) == 0 {
		s.note("Prometheus has no kube_horizontalpodautoscaler_status_desired_replicas for it in that time.")
	}
	s.Notes = slices.Concat(s.Notes[:0:0], r.Faults, s.Notes, r.Notes)
	return s.Tuning
}

func (s *study) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

func (s *study) prepare() {
	if s.subject.HasPodLevelRequests() {
		clear(s.record.Requests)
		s.record.Notes = append(s.record.Notes,
			"No series holds pod-level requests, so the pods are taken to have always had today's.")
	}
	today := s.todaysSize()
	s.demand = demand.From(s.record, demand.Question{
		From: s.options.From, To: s.options.To, Metrics: s.subject.HPA.Metrics, More: s.triedMetrics(),
		Requests: today.Requests, CPULimit: today.CPULimit, OneByOne: s.subject.IsOrdered(),
	})
	// What the quota holds depends on its other users. It held at least the pods that really ran.
	ceiling, _ := s.subject.Ceiling()
	_, mostReady, _ := s.demand.Ready.Range(0, s.demand.Syncs.Len)
	s.recorded = replay.Plan{
		Phases: s.phases(today), Running: s.subject.HPA, Flags: replicas.DefaultFlags(s.subject.Minor),
		Factor: 1, Ceiling: max(ceiling, int32(mostReady)),
	}
	s.present = s.recorded.With(s.subject.HPA)
}

func (s *study) replayAll() {
	hpa := s.subject.HPA
	lacks := s.lacks(hpa)
	var asRecorded *replay.Trace
	if len(lacks) == 0 {
		asRecorded = replay.Play(s.demand, s.recorded)
	}
	ran := replay.Ran(s.demand, s.recorded, asRecorded)
	if s.RecordedHours = round(ran.Totals().Known.Hours(), 3); s.RecordedHours == 0 {
		return
	}
	s.Ran = s.runOf(ran, s.recorded, s.subject.Settings(hpa))
	s.ShortIsKnown = s.recorded.CanBeShort(s.demand) && (len(lacks) == 0 || s.Ran.ShortMinutes > 0)
	if len(lacks) == 0 && asRecorded.Totals().Known == 0 {
		s.ShortIsKnown = false
		lacks = []string{"Prometheus never has both its load and its number of pods in that time."}
	}
	if len(lacks) > 0 {
		s.Notes = append(s.Notes, lacks...)
		return
	}
	s.judge(asRecorded)
	if s.Trust == Good {
		replay.RestorePeaks(s.demand, s.recorded, s.record.StateScrape)
	}
	replayed := replay.Play(s.demand, s.present)
	s.Replayed = s.runOf(replayed, s.present, s.subject.Settings(hpa))
	if s.Trust == Good {
		s.advise()
	}
	s.try()
	s.noteHistory(replayed)
}

// lacks says, for each metric that cannot be replayed, why not.
func (s *study) lacks(hpa *snapshot.HPA) []string {
	var lacks []string
	for i := range hpa.Metrics {
		m := &hpa.Metrics[i]
		switch load := s.demand.Of(m); {
		case m.Goal == snapshot.NoGoal || m.Target <= 0:
			lacks = append(lacks, fmt.Sprintf("Its metric %s has no target that can be replayed.", m.Name))
		case load.Values == nil:
			lacks = append(lacks, load.Lacks)
		case m.Goal == snapshot.Utilization && s.present.Last().Size.Requests[record.ResourceOf(m)] <= 0:
			lacks = append(lacks, fmt.Sprintf("Its target is a percentage of the pods' %s request, and neither "+
				"the pods nor kube_pod_container_resource_requests show one.", subject.MetricTitle(m)))
		}
	}
	return slices.Compact(lacks)
}

func (s *study) try() {
	if s.untried != nil {
		s.noteOnTrial("Nothing was tried: %s.", s.untried)
	}
	if s.tried == nil {
		return
	}
	if lacks := s.lacks(s.tried.HPA); len(lacks) > 0 {
		s.noteOnTrial("Nothing was tried. %s", lacks[0])
		return
	}
	for i := range s.tried.HPA.Metrics {
		if m := &s.tried.HPA.Metrics[i]; s.demand.Of(m).FollowsCount {
			s.noteOnTrial("Nothing was tried, since other settings would have met other values of %s.",
				subject.MetricTitle(m))
			return
		}
	}
	plan := s.present.With(s.tried.HPA)
	plan.Factor = cmp.Or(s.options.Trial.Load, 1)
	plan.Ceiling, s.quota.name = s.subject.Ceiling()
	if s.tried.Resize != nil {
		today := plan.Last().Size
		size := s.tried.Resize(today)
		plan.Phases = []replay.Phase{{HPA: s.tried.HPA, Size: size}}
		if before := today.Requests[record.PodCPU]; before > 0 {
			plan.Ceiling, s.quota.name = s.subject.CeilingAt(size.Requests[record.PodCPU] / before)
		}
	}
	s.quota.running, s.quota.ceiling = s.subject.Created(), plan.Ceiling
	s.Tried = s.runOf(replay.Play(s.demand, plan), plan, s.tried.Settings)
	if s.Tried.PeakReplicas > plan.Ceiling {
		s.noteOnTrial("In the trial it asks for up to %d pods, and ResourceQuota %s holds %d.",
			s.Tried.PeakReplicas, s.quota.name, plan.Ceiling)
	}
}

// runOf keeps what the outputs need of a trace.
func (s *study) runOf(trace *replay.Trace, plan replay.Plan, settings subject.Settings) *Run {
	const worstShortages, columns = 5, 672
	d, totals, shortages := s.demand, trace.Totals(), trace.Shortages()
	run := &Run{
		PodHours:      round(totals.PodHours, 4),
		CoreHours:     round(totals.CoreHours, 4),
		ShortMinutes:  totals.Short.Minutes(),
		PeakReplicas:  totals.Peak,
		Settings:      settings,
		ShortageCount: len(shortages),
		Shortages:     append([]replay.Shortage{}, shortages[:min(len(shortages), worstShortages)]...),
		HPA:           plan.Last().HPA,
		Chart:         make([]Column, min(columns, d.Syncs.Len-d.First)),
	}
	for i := range run.Shortages {
		run.Shortages[i].Peak = round(run.Shortages[i].Peak, 2)
	}
	if request := plan.Last().Size.Requests[record.PodCPU]; request > 0 {
		run.CPURequest = prose.Amount(snapshot.CPU, request)
	}
	for sync, count := range trace.Counts() {
		if len(run.Steps) == 0 || run.Steps[len(run.Steps)-1].Replicas != count {
			run.Steps = append(run.Steps, Step{snapshot.StampAt(d.Syncs.Time(sync)), count})
		}
		c := &run.Chart[(sync-d.First)*len(run.Chart)/(d.Syncs.Len-d.First)]
		c.Add(Column{Known: true, Short: trace.IsShort(sync), Replicas: count, Needed: float32(trace.Needed(sync))})
	}
	run.Steps = slices.Clone(run.Steps) // drops the spare capacity
	return run
}
