package tune

import (
	"fmt"
	"math"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/advice"
	"hpa-doctor/internal/tune/replay"
)

// advise searches for better settings, and puts the outcome into words.
func (s *study) advise() {
	d, floor := s.demand, s.subject.Floor()
	fewest, _, _ := d.Replicas.Range(d.First, d.Syncs.Len)
	plan := s.present
	plan.Phases = []replay.Phase{plan.Last()}
	found := advice.Search(d, plan, advice.Rules{
		Floor:    floor.Replicas,
		KeepMin:  fewest == 0,
		KeepMax:  s.subject.MaxIsMeant(),
		MaxShort: s.options.MaxShort,
	})
	s.Advice = &Advice{}
	if found.HPA == nil {
		s.Advice.Brief, s.Advice.Summary = s.whyNoAdvice(found)
		s.Notes = append(s.Notes, s.Advice.Summary)
	} else {
		present := replay.Play(d, plan)
		plan = plan.With(found.HPA)
		advised := replay.Play(d, plan)
		s.Advised = s.runOf(advised, plan, s.subject.Settings(found.HPA))
		s.describe(found, present.Totals(), advised.Totals())
	}
	if plan.Last().HPA.Min == floor.Replicas && floor.Reason != "" && found.Verdict != advice.TooLittleHistory {
		s.Notes = append(s.Notes, floor.Reason)
	}
	s.adviseRequest(plan)
}

func (s *study) whyNoAdvice(found advice.Advice) (brief, summary string) {
	switch found.Verdict {
	case advice.TooLittleHistory:
		return "none: under three days",
			fmt.Sprintf("Advice takes three days of history, and this has %s.", SpanText(hours(s.ReplayedHours)))
	case advice.NoLoadToShare:
		return "none: memory stays the same", "There is no advice, since each pod's memory stays the same " +
			"however many run. Nothing that this HPA measures says how few pods are enough."
	case advice.Unconfirmed:
		text := fmt.Sprintf("It is short too often, and no settings were found that keep that under %s of the time "+
			"on both the earlier and the later days.", percent(found.Allowed))
		if ceiling, quota := s.subject.Ceiling(); s.Replayed.PeakReplicas >= ceiling {
			text += fmt.Sprintf(" ResourceQuota %s holds only %s, so raise that first.",
				quota, prose.Count(ceiling, "pod"))
		}
		return "none found that ends the shortage", text
	}
	return "leave it as it is",
		"Leave it as it is. No settings were found that save a tenth without being short for longer."
}

func (s *study) describe(found advice.Advice, present, advised replay.Totals) {
	a := s.Advice
	a.SavedCores = round((present.CoreHours-advised.CoreHours)/s.RecordedHours, 3)
	change := advised.PodHours/present.PodHours - 1
	amount := percent(math.Abs(change))
	if a.SavedCores != 0 {
		amount = fmt.Sprintf("%s requested cores (%s)", CoresText(math.Abs(a.SavedCores)), amount)
	}
	cost := "free " + amount
	if change > 0 {
		cost = "cost " + amount + " more"
	}
	before, after := MinutesText(present.Short.Minutes()), MinutesText(advised.Short.Minutes())
	switch {
	case found.Verdict == advice.Relieves:
		a.Summary = fmt.Sprintf("It is short too often. The advised settings cut that from %s to %s, and %s.",
			before, after, cost)
	case advised.Short == 0:
		a.Summary = fmt.Sprintf("The advised settings %s, and are never short in the replay.", cost)
	default:
		a.Summary = fmt.Sprintf("The advised settings %s. In the replay they are short for %s, and today's for %s.",
			cost, after, before)
	}
	fix := s.subject.Fix(found.HPA)
	a.Fix = strings.TrimSpace(fix.Advice + " " + fix.Lasting)
	for _, command := range fix.Commands {
		a.Commands = append(a.Commands, command.Line(s.subject.KubectlFlags))
	}
	if ceiling, quota := s.subject.Ceiling(); found.HPA.Max > max(ceiling, s.subject.HPA.Max) {
		s.note("ResourceQuota %s holds only %s, so raise that along with the maximum.",
			quota, prose.Count(ceiling, "pod"))
	}
}

// adviseRequest takes the plan with any advised settings.
func (s *study) adviseRequest(plan replay.Plan) {
	request, found := advice.SmallerRequest(s.demand, plan)
	if !found {
		return
	}
	smaller := &SmallerRequest{
		CPU:        prose.Amount(snapshot.CPU, request.Advised),
		SavedCores: round(request.SavedCoreHours/s.RecordedHours, 3),
	}
	s.Advice.Request = smaller
	s.note("With as few as %s it is mostly idle, so the CPU request is the waste: a pod requests %s, and uses "+
		"under %s for 99%% of the time. A request of %s would free another %s cores, if the pods can start on that. "+
		"Try it with --cpu-request=%[4]s.",
		prose.Count(plan.Last().HPA.Min, "pod"), CPUText(prose.Amount(snapshot.CPU, request.Present)),
		CPUText(roughCPU(request.Used)), smaller.CPU, CoresText(smaller.SavedCores))
}
