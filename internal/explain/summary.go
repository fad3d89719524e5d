package explain

import (
	"fmt"
	"math"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// reportDecision returns nil when no metric has a value.
func (v *View) reportDecision() *report.Decision {
	d := &v.Decision
	if d.Lead == nil {
		return nil
	}
	explained := &report.Decision{
		Proposal: d.Lead.Proposal.Replicas, Metric: d.Lead.Index, HeldBy: d.Hold, Load: v.DescribeLoad(d.Lead),
	}
	if !d.until.IsZero() {
		explained.Until = new(d.until.UTC())
	}
	summary := fmt.Sprintf("%s %s %s. %s", v.describeCount(), prose.Capitalized(explained.Load), v.need(), v.whyHeld())
	explained.Summary = strings.TrimSpace(summary)
	return explained
}

func (v *View) describeCount() string {
	switch set := v.Decision.Count; {
	case replicas.Rescaled(v.Status):
		return fmt.Sprintf("Scales from %d to %d.", v.Status.Current, set)
	case v.PodsAreReplicas() && v.Live < set:
		return fmt.Sprintf("Wants %d, and has %d.", set, v.Live)
	default:
		return fmt.Sprintf("Runs %d.", set)
	}
}

// DescribeLoad is such as "CPU at 5% of a 50% target". The metric must have a proposal.
func (v *View) DescribeLoad(m *Metric) string {
	name, value, target := v.PlainName(m), m.Plain(m.Value.Value), m.Plain(m.Target)
	switch {
	case m.Goal == snapshot.Utilization:
		return fmt.Sprintf("%s at %s of %s %s target", name, value, prose.ArticleFor(m.Target), target)
	case m.PerPod():
		return fmt.Sprintf("%s at %s a pod against a target of %s", name, value, target)
	case m.Goal == snapshot.AverageValue:
		return fmt.Sprintf("%s at %s in all against a target of %s a pod", name, m.Plain(m.Proposal.Total), target)
	}
	return fmt.Sprintf("%s at %s against a target of %s", name, value, target)
}

// need says what the leading metric asks for.
func (v *View) need() string {
	d, p := &v.Decision, v.Decision.Lead.Proposal
	unrounded := math.Ceil(p.Share*100-1e-6) / 100
	switch rounded := math.Ceil(p.Share); {
	case d.Hold == report.HeldByTolerance:
		return "is within the tolerance, so nothing changes"
	case d.Hold == report.HeldByUnmeasuredPods:
		return fmt.Sprintf("would need %d", p.IfMeasured)
	case p.IfMeasured != p.Replicas:
		return fmt.Sprintf("needs %d, and would need %d if every pod were ready and measured", p.Replicas, p.IfMeasured)
	case p.Replicas == d.Count && rounded == float64(d.Count) && unrounded < rounded:
		return fmt.Sprintf("needs %s, which rounds up to %d", prose.Decimal(unrounded, 2), p.Replicas)
	}
	return fmt.Sprintf("needs %d", p.Replicas)
}

// whyHeld says what stands between the proposal and the count, or else what would move the count.
func (v *View) whyHeld() string {
	d := &v.Decision
	switch d.Hold {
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

func (v *View) whyUnknown() string {
	switch lead := v.Decision.Lead; {
	case v.Status.Able.False():
		return "The controller could not write a new count."
	case lead.UsesPods() && !v.seesPods():
		return "The controller's answer differs, and the pods that may explain it were not read."
	case lead.FromSamples() && v.Samples == nil:
		return "The controller's answer differs, and the pod samples that may explain it were not read."
	}
	return "The controller's answer differs, for a reason that hpa-doctor cannot see."
}

func (v *View) whatWouldMoveIt() string {
	d := &v.Decision
	switch {
	case d.Lead.Proposal.Replicas > d.Count:
		return "Each sync may double the count until it gets there."
	case replicas.Rescaled(v.Status):
		return ""
	}
	above, below := d.Lead.turningValues()
	var turns []string
	if above != "" && d.Count < v.HPA.Max {
		turns = append(turns, "for more above "+above)
	}
	if below != "" && d.Count > v.HPA.Min {
		turns = append(turns, "for fewer below "+below)
	}
	if len(turns) == 0 {
		return ""
	}
	return "It asks " + prose.List(turns) + "."
}

func (v *View) whyPodsCancel() string {
	m, p := v.Decision.Lead, v.Decision.Lead.Proposal
	switch {
	case !m.PerPod():
		return fmt.Sprintf("The controller multiplies by the %s alone, which cancels the step.",
			prose.Count(p.Counted, "ready pod"))
	case m.Value.Value < m.Target:
		return fmt.Sprintf("The controller counts %s with no sample as full, which cancels the step.",
			prose.Count(len(p.Missing), "pod"))
	}
	return fmt.Sprintf("The controller counts %s as idle, which cancels the step.",
		prose.Count(len(p.Missing)+len(p.Unready), "unready or unmeasured pod"))
}

func (v *View) failingMetrics() string {
	var names []string
	for i := range v.Metrics {
		if m := &v.Metrics[i]; !m.Value.Known {
			names = append(names, v.PlainName(m))
		}
	}
	return prose.List(names)
}

func (v *View) heldByWindow(direction string, rules replicas.Rules) string {
	held := fmt.Sprintf("The %s window keeps %d", direction, v.Decision.Count)
	switch {
	case !v.Decision.until.IsZero():
		return held + " until " + prose.ClockTime(v.Decision.until) + "."
	case rules.WindowIsFlag:
		return held + " until that has lasted its length, " + prose.Duration(rules.Window) + " by default."
	}
	return held + " until that has lasted " + prose.Duration(rules.Window) + "."
}

func (v *View) heldByPolicy(direction string, rules replicas.Rules) string {
	if rules.Disabled() {
		return "Scaling " + direction + " is disabled."
	}
	held := fmt.Sprintf("The scale-%s policy allows %s", direction, DescribePolicies(rules))
	if v.Decision.until.IsZero() {
		return held + "."
	}
	return held + ", and the next step at " + prose.ClockTime(v.Decision.until) + "."
}

// explainMetric fills in what a metric with a proposal asks for.
func (v *View) explainMetric(m *Metric, into *report.Metric) {
	p := m.Proposal
	into.Proposal, into.GrowsAbove, into.ShrinksBelow = report.Some(p.Replicas), p.GrowsAbove, p.ShrinksBelow
	into.GrowsAboveValue, into.ShrinksBelowValue = m.turningValues()
	into.Notes = v.notesOn(m)
}

// turningValues leaves out a lower point of zero, below which no value lies.
func (m *Metric) turningValues() (above, below string) {
	unit := ""
	if !m.PerPod() && m.Goal == snapshot.AverageValue {
		unit = " a pod"
	}
	if ratio := m.Proposal.GrowsAbove; ratio.Known {
		above = m.Plain(ratio.Value*m.Target) + unit
	}
	if ratio := m.Proposal.ShrinksBelow; ratio.Value > 0 {
		below = m.Plain(ratio.Value*m.Target) + unit
	}
	return above, below
}

// notesOn says how the pods enter a metric's calculation.
func (v *View) notesOn(m *Metric) (notes []string) {
	p := m.Proposal
	note := func(pods []*snapshot.Pod, treatment string) {
		if len(pods) > 0 {
			notes = append(notes, treatment+": "+prose.ListOf(pods, podName)+".")
		}
	}
	switch {
	case m.PerPod():
		full := m.Plain(replicas.FullValue(m.Metric))
		note(p.Missing, "With no sample, so counted as idle on the way up and at "+full+" on the way down")
		note(p.Unready, "Not ready yet, so counted as idle on the way up and left out on the way down")
		note(p.Ignored, "Failed or being deleted, so left out")
	case m.Goal == snapshot.AverageValue:
		notes = append(notes, fmt.Sprintf("The total of %s is divided by %s, so more pods bring it to the target.",
			m.Plain(p.Total), prose.Count(p.Counted, "pod")))
	default:
		notes = append(notes, fmt.Sprintf("The ratio to the target is multiplied by %s, "+
			"so the count settles only if more pods lower the value.", prose.Count(p.Counted, "ready pod")))
		note(p.Unready, "Not ready, so left out")
	}
	if m.UsesPods() && !v.seesPods() {
		notes = append(notes, "The pods were not read, so each is taken to be ready and measured.")
	}
	return notes
}

func podName(pod *snapshot.Pod) string { return pod.Name }

// PlainName leaves out the metric's type, and the selector that KEDA adds to each of its own.
func (v *View) PlainName(m *Metric) string {
	switch {
	case m.Measures(snapshot.CPU):
		return "CPU" + strings.TrimPrefix(m.Label(), m.Name)
	case m.FromSamples():
		return m.Label()
	case m.Selector != "" && !v.HPA.OwnedByKEDA():
		return "metric " + m.Name + "{" + m.Selector + "}"
	}
	return "metric " + m.Name
}

// Plain writes a value as a person would: 5.5, where kubectl prints 5500m.
func (m *Metric) Plain(value float64) string {
	switch {
	case m.Goal == snapshot.Utilization:
		return prose.Decimal(value, 1) + "%"
	case m.FromSamples() || math.Abs(value) >= 1e15:
		return prose.Amount(m.Name, math.Round(value))
	}
	return prose.Decimal(value/1000, 3)
}

// DescribePolicies is such as "4 pods every 15 seconds or 100% every 15 seconds, whichever is more".
func DescribePolicies(rules replicas.Rules) string {
	var each []string
	for _, policy := range rules.Policies {
		step := prose.Count(policy.Value, "pod")
		if policy.Type == autoscalingv2.PercentScalingPolicy {
			step = fmt.Sprintf("%d%%", policy.Value)
		}
		period := prose.Duration(time.Duration(policy.PeriodSeconds) * time.Second)
		each = append(each, step+" every "+strings.TrimPrefix(period, "1 "))
	}
	switch all := strings.Join(each, " or "); {
	case len(each) < 2:
		return all
	case rules.Select == autoscalingv2.MinChangePolicySelect:
		return all + ", whichever is less"
	default:
		return all + ", whichever is more"
	}
}
