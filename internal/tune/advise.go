package tune

import (
	"fmt"
	"math"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/advice"
	"hpa-doctor/internal/tune/record"
	"hpa-doctor/internal/tune/replay"
)

// advise searches for better settings, and puts the outcome into words.
func (s *study) advise(replayed *replay.Trace) {
	d, hpa, floor := s.demand, s.subject.HPA, s.subject.Floor()
	fewest, _, _ := d.Replicas.Range(d.First, d.Syncs.Len)
	rules := advice.Rules{
		Floor: floor.Replicas, KeepMin: fewest == 0, KeepMax: s.subject.MaxIsMeant(), MaxShort: s.options.MaxShort,
	}
	plan := s.present
	if len(plan.Phases) > 1 {
		plan.Phases = []replay.Phase{plan.Last()}
		replayed = replay.Play(d, plan)
	}
	found := advice.Search(d, plan, rules)
	s.Advice = &Advice{}
	if found.HPA == nil {
		s.Advice.Brief, s.Advice.Summary = s.whyNoAdvice(found)
		s.Notes = append(s.Notes, s.Advice.Summary)
	} else {
		present := replayed.Totals()
		hpa, plan = found.HPA, plan.With(found.HPA)
		replayed = replay.Play(d, plan)
		s.Advised = s.runOf(replayed, plan, s.subject.Settings(hpa))
		s.describe(found, present, replayed.Totals())
	}
	if hpa.Min == floor.Replicas && floor.Reason != "" && found.Verdict != advice.TooLittleHistory {
		s.Notes = append(s.Notes, floor.Reason)
	}
	s.adviseRequest(plan, replayed)
}

func (s *study) whyNoAdvice(found advice.Advice) (brief, summary string) {
	switch found.Verdict {
	case advice.TooLittleHistory:
		return "none: under three days",
			fmt.Sprintf("Advice takes three days of history, and this has %s.", SpanText(hours(s.ReplayedHours)))
	case advice.NoLoadToShare:
		return "none: memory stays the same", "There is no advice, since each pod's memory stays the same however many run. " +
			"Nothing that this HPA measures says how few pods are enough."
	case advice.Unconfirmed:
		text := fmt.Sprintf("No settings were found that are short for at most %s of both the earlier and the later days.",
			percent(found.Allowed))
		if ceiling, quota := s.subject.Ceiling(); s.Replayed.PeakReplicas >= ceiling {
			text += fmt.Sprintf(" ResourceQuota %s holds only %s, so raise that first.", quota, prose.Count(ceiling, "pod"))
		}
		return "none found against its shortage", text
	}
	return "leave it as it is", "Leave it as it is. No settings were found that save a tenth without being short for longer."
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
		a.Summary = fmt.Sprintf("It is short too often. Other settings cut that from %s to %s, and %s.", before, after, cost)
	case advised.Short == 0:
		a.Summary = fmt.Sprintf("Other settings %s, and are never short.", cost)
	default:
		a.Summary = fmt.Sprintf("Other settings %s, and are short for %s, against %s now.", cost, after, before)
	}
	fix := s.subject.Fix(found.HPA)
	a.Fix = strings.TrimSpace(fix.Advice + " " + fix.Lasting)
	for _, command := range fix.Commands {
		a.Commands = append(a.Commands, command.Line(s.subject.KubectlFlags))
	}
	if ceiling, quota := s.subject.Ceiling(); found.HPA.Max > max(ceiling, s.subject.HPA.Max) {
		s.note("ResourceQuota %s holds only %s, so raise that along with the maximum.", quota, prose.Count(ceiling, "pod"))
	}
}

// adviseRequest is for an HPA that idles at its minimum, where no setting of its own can save any more.
func (s *study) adviseRequest(plan replay.Plan, trace *replay.Trace) {
	const (
		mostOfTheTime = 0.9
		// The request carries all but the highest hundredth of the load. The HPA adds pods for that.
		carried = 0.99
		// worthwhile is the share of today's request from which a change is not worth a rollout.
		worthwhile      = 0.5
		smallestRequest = 50
		// leastHours takes in a day's peak.
		leastHours = 23
	)
	lead := advice.Lead(s.demand, plan)
	hpa, size := plan.Last().HPA, plan.Last().Size
	if lead < 0 || !hpa.Metrics[lead].Measures(snapshot.CPU) || s.ReplayedHours < leastHours {
		return
	}
	var syncs, atMinimum float64
	for _, count := range trace.Counts() {
		syncs++
		if count == hpa.Min {
			atMinimum++
		}
	}
	m := &hpa.Metrics[lead]
	request := size.Requests[record.ResourceOf(m)]
	busy := record.Quantile(s.demand.Of(m).Values[s.demand.First:].Known(), carried) / float64(hpa.Min)
	enough := max(smallestRequest, 10*math.Ceil(busy*request/replay.TargetAmount(m, size)/10))
	if atMinimum < mostOfTheTime*syncs || request == 0 || enough > worthwhile*request {
		return
	}
	smaller := &SmallerRequest{prose.Amount(snapshot.CPU, enough), round((request-enough)/1000*float64(hpa.Min), 3)}
	s.Advice.Request = smaller
	s.note("It idles at its minimum of %d, so the CPU request is the waste: a pod requests %s, and uses under %s for "+
		"99%% of the time. A request of %s would free %s cores more, if the pods can start on that. Try it with --cpu-request=%[4]s.",
		hpa.Min, prose.Amount(snapshot.CPU, request), roughCPU(busy), smaller.CPU, CoresText(smaller.SavedCores))
}
