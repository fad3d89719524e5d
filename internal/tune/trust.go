package tune

import (
	"math"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
)

const (
	// A replay explains the record if it is this close in pod-hours, and at each step.
	closeInTotal, closeAtEachStep = 0.10, 0.15
	// shortestReplay is two scale-down windows, below which any replay is close.
	shortestReplay = 10 * time.Minute
)

func isClose(fit replay.Fit) bool {
	return math.Abs(fit.Total) <= closeInTotal && fit.EachStep <= closeAtEachStep
}

// judge sets the trust, from a replay of the settings as they were.
func (s *study) judge(asRecorded *replay.Trace) {
	d, known := s.demand, asRecorded.Totals().Known
	s.ReplayedHours, s.StartupSeconds = round(known.Hours(), 3), d.Startup.Seconds()
	for i := range s.subject.HPA.Metrics {
		s.ResolutionSeconds = max(s.ResolutionSeconds, d.Of(&s.subject.HPA.Metrics[i]).Resolution.Seconds())
	}
	fit := s.bestFit(asRecorded)
	s.Fit = &replay.Fit{Total: round(fit.Total, 4), EachStep: round(fit.EachStep, 4)}

	s.Trust = Poor
	switch {
	case len(d.Doubts)+len(s.record.Faults) > 0:
		s.Notes = append(s.Notes, d.Doubts...)
	case known < shortestReplay:
		s.note("Its load is known for only %s, which is too little to test a replay on.", prose.Duration(known))
	case s.ReplayedHours < s.RecordedHours/2:
		s.note("Its load is known for only %s of the time that it ran.", percent(s.ReplayedHours/s.RecordedHours))
	case !isClose(fit) && d.Warmup.CPU > 0:
		s.note("Replaying its settings does not give the record: the count is off by %s on average. "+
			"Its pods burn CPU as they start, which a replay can only estimate.", percent(fit.EachStep))
	case !isClose(fit):
		s.note("Replaying its settings does not give the record: the count is off by %s on average. "+
			"Something else may set the count, a metric may have been failing, the load may change faster than it "+
			"is scraped, or settings that Prometheus does not show, such as behavior, may have been different. "+
			"Run hpa-doctor check, or try a shorter --since.", percent(fit.EachStep))
	default:
		s.Trust = Good
	}
}

// bestFit gives a replay that is not close two more chances, for causes that are no fault of the model.
func (s *study) bestFit(asRecorded *replay.Trace) replay.Fit {
	d, fit := s.demand, asRecorded.FitSince(0)
	if isClose(fit) {
		return fit
	}
	// Within the tolerance, two counts can each last for days on the same load.
	plan := s.recorded
	plan.Anchored = true
	anchored := replay.Play(d, plan)
	if again := anchored.FitSince(0); isClose(again) {
		return again
	}
	// A change that Prometheus does not show, such as one of behavior, makes the time before it no test.
	_, changed := s.changes(samePhase)
	changed = max(changed, d.Syncs.Index(s.subject.HPA.SpecWritten.Time()))
	enough := max(shortestReplay, min(24*time.Hour, s.options.To.Sub(s.options.From)/4))
	if changed > d.First {
		if since := anchored.FitSince(changed); isClose(since) && since.Over >= enough {
			s.note("The replay matches the record only since the HPA was last changed, at %s.",
				moment(d.Syncs.Time(changed)))
			return since
		}
	}
	return fit
}

// noteHistory tells what else in the history bears on the figures.
func (s *study) noteHistory(replayed *replay.Trace) {
	d := s.demand
	s.noteStarts(replayed)
	s.noteUnexplainedShortage()
	sameHPA := func(a, b replay.Phase) bool { return sameVisibleSettings(a.HPA, b.HPA) }
	if count, last := s.changes(sameHPA); count > 0 {
		s.note("Its bounds or its target changed %s, most recently %s. The record is of the settings of the time.",
			timesText(count), s.whenText(last))
	}
	sameRequest := func(a, b replay.Phase) bool {
		return a.Size.Requests[record.PodCPU] == b.Size.Requests[record.PodCPU]
	}
	if count, last := s.changes(sameRequest); count > 0 {
		s.note("The pods' CPU request changed, most recently %s. Advice and its saving are for today's request, "+
			"and the other runs have the requests of the time.", s.whenText(last))
	}
	const noticeable = 0.98
	asked := s.options.To.Sub(s.options.From)
	if s.RecordedHours < noticeable*asked.Hours() {
		s.note("Prometheus has its history for %s of the %s asked for, from %s on. The figures leave the rest out.",
			SpanText(hours(s.RecordedHours)), SpanText(asked), moment(s.Ran.Steps[0].At.Time()))
	}
	if s.ReplayedHours < noticeable*s.RecordedHours {
		s.note("Its load is unknown for %s, in a gap of the data. That time is counted as neither idle nor short.",
			SpanText(hours(s.RecordedHours-s.ReplayedHours)))
	}
	s.Notes = append(s.Notes, d.Notes...)
}

// noteUnexplainedShortage keeps a replay's few short minutes from passing for a cure of the record's many.
func (s *study) noteUnexplainedShortage() {
	const leastMinutes, leastRatio = 15, 3
	ran, replayed := s.Ran.ShortMinutes, s.Replayed.ShortMinutes
	if changes, _ := s.changes(samePhase); changes == 0 && ran >= leastMinutes && ran > leastRatio*replayed {
		s.note("It was short for %s, and the replay of the same settings for %s. A replay has no crashes, and no "+
			"pods that are slower to start than usual, so other settings may not prevent those shortages.",
			MinutesText(ran), MinutesText(replayed))
	}
}

// noteStarts says what pods burn as they start, and what that did to the count.
func (s *study) noteStarts(replayed *replay.Trace) {
	const noticeable = 0.02
	d := s.demand
	if d.Warmup.CPU > 0 {
		without := *d
		without.Warmup = demand.Warmup{}
		extra := replayed.Totals().PodHours/replay.Play(&without, s.present).Totals().PodHours - 1
		if extra >= noticeable {
			s.note("Pods burn CPU as they start, and that drove the count. For about %s after it turns ready, "+
				"a pod uses %s more than the others. The HPA takes that for load and adds pods, which cost %s more "+
				"pod-hours. Make the readiness probe pass only once a pod has warmed up.",
				prose.Duration(d.Warmup.For), roughCPU(d.Warmup.CPU), percent(extra))
			return
		}
	}
	if d.Burn > 0 {
		s.note("A starting pod burns about %s of CPU until it is ready. That is not counted as load.",
			roughCPU(d.Burn))
	}
}

func roughCPU(millicores float64) string {
	return prose.Amount(snapshot.CPU, 10*math.Ceil(millicores/10))
}

func (s *study) whenText(sync int) string {
	if sync >= s.demand.Syncs.Len {
		return "after this period"
	}
	return "at " + moment(s.demand.Syncs.Time(sync))
}
