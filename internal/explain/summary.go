package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// This file puts the decision into words for someone who has never read the HPA's documentation.
// It names one count that the metrics ask for, the proposal, and no other that they might have.

// reportDecision returns nil when no metric has a value.
func (v *View) reportDecision() *report.Decision {
	d := &v.Decision
	if d.Lead == nil {
		return nil
	}
	explained := &report.Decision{
		Proposal: d.Lead.Proposal.Replicas, Metric: d.Lead.Index, HeldBy: v.heldBy(), Load: v.DescribeLoad(d.Lead),
	}
	explained.Estimated = explained.HeldBy == report.HeldByUnknown || v.assumption() != ""
	if !d.Until.IsZero() && explained.HeldBy == d.Hold {
		explained.Until = new(d.Until.UTC())
	}
	sentences := []string{v.describeCount(), v.describeNeed(), v.outlook(), v.describeSleep(), v.describeAge()}
	explained.Summary = strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
	return explained
}

func pods(n int32) string { return prose.Count(n, "pod") }

func (v *View) describeCount() string {
	d := &v.Decision
	switch change := Change(v.Status); {
	case change > 0 && d.Hold == report.HeldByScaleDownWindow:
		return fmt.Sprintf("Scales from %d to %s, for a peak in the last %s that has since passed.",
			v.Status.Current, pods(d.Count), strings.TrimPrefix(prose.Duration(v.down().Window), "1 "))
	case change != 0:
		return fmt.Sprintf("Scales from %d to %s.", v.Status.Current, pods(d.Count))
	case v.PodsAreReplicas() && v.Live < d.Count:
		return fmt.Sprintf("Wants %s, and has %d.", pods(d.Count), v.Live)
	}
	return "Runs " + pods(d.Count) + "."
}

// describeNeed gives the value of the metric that asks for most, and what it asks for.
func (v *View) describeNeed() string {
	d, m, p := &v.Decision, v.Decision.Lead, v.Decision.Lead.Proposal
	state := prose.Capitalized(v.PlainName(m)) + " is at " + v.level(m)
	if v.isMadeUp(m) {
		state = fmt.Sprintf("The trigger behind %s fails, so KEDA makes up a value of %s", v.PlainName(m), v.level(m))
	}
	switch unrounded := math.Ceil(p.Share*100-1e-6) / 100; {
	case d.Hold == report.HeldByUnknown:
		return fmt.Sprintf("%s, which by hpa-doctor's calculation needs %s.", state, pods(p.Replicas))
	case d.isInDoubt():
		return fmt.Sprintf("%s, which needs %s, depending on which of the changing pods were counted.", state, d.doubt())
	case p.Hold == report.HeldByTolerance:
		return fmt.Sprintf("%s. That is within %s of the target, so it asks for %s.", state, v.tolerated(m), v.asks(p))
	case p.Hold == report.HeldByUnmeasuredPods:
		return fmt.Sprintf("%s, but %s, so it asks for %s%s.", state, whyPodsCount(m), v.asks(p), v.assumption())
	case p.Replicas == d.Count && math.Ceil(p.Share) == float64(d.Count) && unrounded < float64(d.Count):
		return fmt.Sprintf("%s, which needs %s pods, rounded up to %d%s.",
			state, prose.Decimal(unrounded, 2), p.Replicas, v.assumption())
	}
	return fmt.Sprintf("%s, which needs %s%s.", state, pods(p.Replicas), v.assumption())
}

func (d *Decision) doubt() string {
	if d.most == d.least+1 {
		return fmt.Sprintf("%d or %s", d.least, pods(d.most))
	}
	return fmt.Sprintf("%d to %s", d.least, pods(d.most))
}

func (v *View) asks(p *Proposal) string {
	if p.Replicas == v.Status.Current && Change(v.Status) == 0 {
		return "no change"
	}
	return pods(p.Replicas)
}

// tolerated is the tolerance on the side of the target that the value is on.
func (v *View) tolerated(m *Metric) string {
	edge := m.High
	if m.Value.Value < m.Target {
		edge = m.Low
	}
	return prose.Decimal(100*math.Abs(edge/m.Target-1), 1) + "%"
}

// whyPodsCount says what the controller makes of the pods that it cannot measure.
func whyPodsCount(m *Metric) string {
	p := m.Proposal
	subject := func(n int, state string) string {
		if n == 1 {
			return "1 pod that is " + state + " counts"
		}
		return fmt.Sprintf("%d pods that are %s count", n, state)
	}
	treatment := " as idle"
	if m.Value.Value < m.Target {
		treatment = " as busy"
	}
	switch {
	case !m.PerPod():
		return "only the " + prose.Count(p.Counted, "ready pod") + " can be counted"
	case p.Lacking > 0:
		return "some pods seem not to report it, and those count" + treatment
	case m.Value.Value < m.Target || len(p.Unready) == 0:
		return subject(len(p.Missing), "not measured") + treatment
	case len(p.Missing) == 0:
		return subject(len(p.Unready), "still starting") + treatment
	}
	return subject(len(p.Missing)+len(p.Unready), "starting or not measured") + treatment
}

// assumption is a clause on what the proposal takes for granted and the status cannot confirm, or "".
func (v *View) assumption() string {
	d, m := &v.Decision, v.Decision.Lead
	switch {
	case v.confirms(m.Proposal.Replicas) && !v.mayHideWindow(), d.Hold == report.HeldByUnknown:
		return ""
	case m.UsesPods() && !v.seesPods():
		return " if every pod is ready and measured"
	case m.Type == snapshot.PodsMetric:
		return " if every running pod reports it"
	case m.FromSamples() && v.Samples == nil:
		return " if every running pod is measured"
	}
	return ""
}

// describeAge is for values that no sample can be held against. The controller writes only what has changed.
func (v *View) describeAge() string {
	const old = 5 * time.Minute
	changed := v.Decision.sync.written
	checkable := slices.ContainsFunc(v.Metrics, func(m Metric) bool { return m.FromSamples() })
	if checkable || v.Offline || changed.IsZero() || v.Now.Sub(changed) < old {
		return ""
	}
	return fmt.Sprintf("The value dates from %s: either it is steady, or the HPA controller has stopped.",
		v.moment(changed))
}

// moment has the date only if it is far from now.
func (v *View) moment(t time.Time) string {
	if v.Now.Sub(t).Abs() > 12*time.Hour {
		return t.UTC().Format("2 January, 15:04 MST")
	}
	return t.UTC().Format("15:04 MST")
}

// deadline rounds up, so that what is promised by then is done by then.
func (v *View) deadline(t time.Time) string {
	return v.moment(t.Add(time.Minute - 1).Truncate(time.Minute))
}
