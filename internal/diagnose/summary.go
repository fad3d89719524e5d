package diagnose

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// This file puts the decision into words for someone who has never read the HPA's documentation.

// explainDecision returns nil when no metric has a value.
func (v *facts) explainDecision() *report.Decision {
	d := &v.decision
	if d.lead == nil {
		return nil
	}
	explained := &report.Decision{
		Proposal: d.lead.proposal.Replicas, Metric: d.lead.index, HeldBy: d.hold, Load: v.load(d.lead),
	}
	if !d.until.IsZero() {
		explained.Until = new(d.until.UTC())
	}
	summary := fmt.Sprintf("%s %s %s. %s", v.describeCount(), capitalized(explained.Load), v.need(), v.whyHeld())
	explained.Summary = strings.TrimSpace(summary)
	return explained
}

func (v *facts) describeCount() string {
	switch set := v.decision.count; {
	case replicas.Rescaled(v.status):
		return fmt.Sprintf("Scales from %d to %d.", v.status.Current, set)
	case v.podsAreReplicas() && v.live < set:
		return fmt.Sprintf("Wants %d, and has %d.", set, v.live)
	default:
		return fmt.Sprintf("Runs %d.", set)
	}
}

// load is such as "CPU at 5% of a 50% target". The metric must have a proposal.
func (v *facts) load(m *metric) string {
	name, value, target := v.plainName(m), m.plain(m.value.Value), m.plain(m.Target)
	switch {
	case m.Goal == snapshot.Utilization:
		return fmt.Sprintf("%s at %s of %s %s target", name, value, articleFor(m.Target), target)
	case m.PerPod():
		return fmt.Sprintf("%s at %s a pod against a target of %s", name, value, target)
	case m.Goal == snapshot.AverageValue:
		return fmt.Sprintf("%s at %s in all against a target of %s a pod", name, m.plain(m.proposal.Total), target)
	}
	return fmt.Sprintf("%s at %s against a target of %s", name, value, target)
}

// need says what the leading metric asks for.
func (v *facts) need() string {
	d, p := &v.decision, v.decision.lead.proposal
	unrounded := math.Ceil(p.Share*100-1e-6) / 100
	switch rounded := math.Ceil(p.Share); {
	case d.hold == report.HeldByTolerance:
		return "is within the tolerance, so nothing changes"
	case d.hold == report.HeldByUnmeasuredPods:
		return fmt.Sprintf("would need %d", p.IfMeasured)
	case p.IfMeasured != p.Replicas:
		return fmt.Sprintf("needs %d, and would need %d if every pod were ready and measured", p.Replicas, p.IfMeasured)
	case p.Replicas == d.count && rounded == float64(d.count) && unrounded < rounded:
		return fmt.Sprintf("needs %s, which rounds up to %d", decimal(unrounded, 2), p.Replicas)
	}
	return fmt.Sprintf("needs %d", p.Replicas)
}

// whyHeld says what stands between the proposal and the count, or else what would move the count.
func (v *facts) whyHeld() string {
	d := &v.decision
	switch d.hold {
	case report.HeldByLoad, report.HeldByTolerance:
		return v.whatWouldMoveIt()
	case report.HeldByUnmeasuredPods:
		return v.whyPodsCancel()
	case report.HeldByFailingMetric:
		return fmt.Sprintf("There is no value for %s, which forbids scaling down.", v.failingMetrics())
	case report.HeldByMinReplicas:
		return fmt.Sprintf("The minimum is %d.", v.HPA.Min)
	case report.HeldByMaxReplicas:
		return fmt.Sprintf("The maximum is %d.", v.HPA.Max)
	case report.HeldByScaleUpWindow:
		return v.heldByWindow("scale-up", replicas.Up(v.HPA))
	case report.HeldByScaleDownWindow:
		return v.heldByWindow("scale-down", replicas.Down(v.HPA))
	case report.HeldByScaleUpPolicy:
		return v.heldByPolicy("up", replicas.Up(v.HPA))
	case report.HeldByScaleDownPolicy:
		return v.heldByPolicy("down", replicas.Down(v.HPA))
	}
	return v.whyUnknown()
}

func (v *facts) whyUnknown() string {
	switch lead := v.decision.lead; {
	case v.status.Able.False():
		return "The controller could not write a new count."
	case lead.UsesPods() && !v.seesPods():
		return "The controller's answer differs, and the pods that may explain it were not read."
	case lead.FromSamples() && v.Samples == nil:
		return "The controller's answer differs, and the pod samples that may explain it were not read."
	}
	return "The controller's answer differs, for a reason that hpa-doctor cannot see."
}

func (v *facts) whatWouldMoveIt() string {
	d := &v.decision
	switch {
	case d.lead.proposal.Replicas > d.count:
		return "Each sync may double the count until it gets there."
	case replicas.Rescaled(v.status):
		return ""
	}
	above, below := d.lead.turningValues()
	var turns []string
	if above != "" && d.count < v.HPA.Max {
		turns = append(turns, "for more above "+above)
	}
	if below != "" && d.count > v.HPA.Min {
		turns = append(turns, "for fewer below "+below)
	}
	if len(turns) == 0 {
		return ""
	}
	return "It asks " + list(turns) + "."
}

func (v *facts) whyPodsCancel() string {
	m, p := v.decision.lead, v.decision.lead.proposal
	switch {
	case !m.PerPod():
		return fmt.Sprintf("The controller multiplies by the %s alone, which cancels the step.",
			count(p.Counted, "ready pod"))
	case m.value.Value < m.Target:
		return fmt.Sprintf("The controller counts %s with no sample as full, which cancels the step.",
			count(len(p.Missing), "pod"))
	}
	return fmt.Sprintf("The controller counts %s as idle, which cancels the step.",
		count(len(p.Missing)+len(p.Unready), "unready or unmeasured pod"))
}

func (v *facts) failingMetrics() string {
	var names []string
	for i := range v.metrics {
		if m := &v.metrics[i]; !m.value.Known {
			names = append(names, v.plainName(m))
		}
	}
	return list(names)
}

func (v *facts) heldByWindow(direction string, rules replicas.Rules) string {
	held := fmt.Sprintf("The %s window keeps %d", direction, v.decision.count)
	switch {
	case !v.decision.until.IsZero():
		return held + " until " + clockTime(v.decision.until) + "."
	case rules.WindowIsFlag:
		return held + " until that has lasted its length, " + duration(rules.Window) + " by default."
	}
	return held + " until that has lasted " + duration(rules.Window) + "."
}

func (v *facts) heldByPolicy(direction string, rules replicas.Rules) string {
	if rules.Disabled() {
		return "Scaling " + direction + " is disabled."
	}
	held := fmt.Sprintf("The scale-%s policy allows %s", direction, describePolicies(rules))
	if v.decision.until.IsZero() {
		return held + "."
	}
	return held + ", and the next step at " + clockTime(v.decision.until) + "."
}

// explainMetric fills in what a metric with a proposal asks for.
func (v *facts) explainMetric(m *metric, into *report.Metric) {
	p := m.proposal
	into.Proposal, into.GrowsAbove, into.ShrinksBelow = report.Some(p.Replicas), p.GrowsAbove, p.ShrinksBelow
	into.GrowsAboveValue, into.ShrinksBelowValue = m.turningValues()
	into.Notes = v.notesOn(m)
}

// turningValues leaves out a lower point of zero, below which no value lies.
func (m *metric) turningValues() (above, below string) {
	unit := ""
	if !m.PerPod() && m.Goal == snapshot.AverageValue {
		unit = " a pod"
	}
	if ratio := m.proposal.GrowsAbove; ratio.Known {
		above = m.plain(ratio.Value*m.Target) + unit
	}
	if ratio := m.proposal.ShrinksBelow; ratio.Value > 0 {
		below = m.plain(ratio.Value*m.Target) + unit
	}
	return above, below
}

// notesOn says how the pods enter a metric's calculation.
func (v *facts) notesOn(m *metric) (notes []string) {
	p := m.proposal
	note := func(pods []*snapshot.Pod, treatment string) {
		if len(pods) > 0 {
			notes = append(notes, treatment+": "+listOf(pods, podName)+".")
		}
	}
	switch {
	case m.PerPod():
		full := m.plain(replicas.FullValue(m.Metric))
		note(p.Missing, "With no sample, so counted as idle on the way up and at "+full+" on the way down")
		note(p.Unready, "Not ready yet, so counted as idle on the way up and left out on the way down")
		note(p.Ignored, "Failed or being deleted, so left out")
	case m.Goal == snapshot.AverageValue:
		notes = append(notes, fmt.Sprintf("The total of %s is divided by %s, so more pods bring it to the target.",
			m.plain(p.Total), count(p.Counted, "pod")))
	default:
		notes = append(notes, fmt.Sprintf("The ratio to the target is multiplied by %s, "+
			"so the count settles only if more pods lower the value.", count(p.Counted, "ready pod")))
		note(p.Unready, "Not ready, so left out")
	}
	if m.UsesPods() && !v.seesPods() {
		notes = append(notes, "The pods were not read, so each is taken to be ready and measured.")
	}
	return notes
}

func podName(pod *snapshot.Pod) string { return pod.Name }

// plainName leaves out the metric's type, and the selector that KEDA adds to each of its own.
func (v *facts) plainName(m *metric) string {
	switch {
	case m.Measures(snapshot.CPU):
		return "CPU" + strings.TrimPrefix(m.label(), m.Name)
	case m.FromSamples():
		return m.label()
	case m.Selector != "" && !v.HPA.OwnedByKEDA():
		return "metric " + m.Name + "{" + m.Selector + "}"
	}
	return "metric " + m.Name
}

// plain writes a value as a person would: 5.5, where kubectl prints 5500m.
func (m *metric) plain(value float64) string {
	switch {
	case m.Goal == snapshot.Utilization:
		return decimal(value, 1) + "%"
	case m.FromSamples() || math.Abs(value) >= 1e15:
		return amount(m.Name, math.Round(value))
	}
	return decimal(value/1000, 3)
}

// decimal writes at most that many decimal places.
func decimal(value float64, places int) string {
	scale := math.Pow10(places)
	return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64)
}

// articleFor goes by how a percentage is spoken.
func articleFor(percent float64) string {
	if percent == 11 || percent == 18 || strings.HasPrefix(decimal(percent, 0), "8") {
		return "an"
	}
	return "a"
}

func capitalized(text string) string {
	letters := []rune(text)
	return strings.ToUpper(string(letters[:1])) + string(letters[1:])
}

func clockTime(t time.Time) string { return t.UTC().Format("15:04:05 MST") }

// duration is in the largest unit that gives a whole number, or at least two of it.
func duration(d time.Duration) string {
	switch {
	case d >= 2*time.Hour || d == time.Hour:
		return count(int(d.Round(time.Hour).Hours()), "hour")
	case d >= 2*time.Minute || d == time.Minute:
		return count(int(d.Round(time.Minute).Minutes()), "minute")
	}
	return count(int(d.Round(time.Second).Seconds()), "second")
}
