package explain

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// outlook says what stands between the proposal and the count, or else what would move the count.
func (v *View) outlook() string {
	d := &v.Decision
	if d.Hold == report.HeldByUnknown {
		return v.whyUnknown()
	}
	if d.isInDoubt() && (d.least <= d.Count && d.Count <= d.most) {
		return ""
	}
	if v.podsAreRefused() {
		return v.whyRefused()
	}
	switch d.Hold {
	case report.HeldByFailingMetric:
		return fmt.Sprintf("It removes no pods while %s has no value.", v.failingMetrics())
	case report.HeldByMinReplicas:
		return fmt.Sprintf("The minimum is %d.", v.HPA.Min)
	case report.HeldByMaxReplicas:
		return fmt.Sprintf("The maximum is %d.", v.HPA.Max)
	case report.HeldByScaleUpWindow, report.HeldByScaleDownWindow:
		return v.whenWindowEnds()
	case report.HeldByScaleUpPolicy:
		return v.whenPolicyEnds(v.up(), "add")
	case report.HeldByScaleDownPolicy:
		return v.whenPolicyEnds(v.down(), "remove")
	}
	switch {
	case d.Lead.Proposal.Replicas > d.Count:
		return "The count at most doubles in one step, and the next step follows within seconds."
	case Change(v.Status) != 0:
		return ""
	case v.isMadeUp(d.Lead):
		return "The count follows the load again once the trigger works."
	}
	return strings.TrimSpace(v.whatAddsPods() + " " + v.whatRemovesPods())
}

func (v *View) whyUnknown() string {
	switch lead := v.Decision.Lead; {
	case v.Status.Able.False():
		return "The HPA controller could not set a new count."
	case lead.UsesPods() && !v.seesPods():
		return "The HPA controller decided otherwise, and the pods that may explain why were not read."
	case lead.FromSamples() && v.Samples == nil:
		return "The HPA controller decided otherwise, and the pods' usage, which may explain why, was not read."
	}
	return "The HPA controller decided otherwise, for a reason that hpa-doctor cannot see."
}

func (v *View) whyRefused() string {
	refusal, _ := v.Refusal()
	quota := cmp.Or(prose.Extract(FullQuota, refusal.Message), prose.Extract(DemandingQuota, refusal.Message))
	if quota != "" {
		return "ResourceQuota " + quota + " refuses the new pods."
	}
	return "The cluster refuses to create the new pods."
}

func (v *View) failingMetrics() string {
	var names []string
	for i := range v.Metrics {
		if m := &v.Metrics[i]; !m.Value.Known {
			names = append(names, v.PlainName(m))
		}
	}
	return strings.Join(names, " or ")
}

// whatAddsPods needs any one metric to pass its turning point.
func (v *View) whatAddsPods() string {
	if v.Decision.Count >= v.HPA.Max {
		return "It is at its maximum."
	}
	if v.up().Disabled() {
		return v.describeDisabled(v.up())
	}
	var conditions []string
	for i := range v.Metrics {
		if m := &v.Metrics[i]; m.Proposal != nil && m.Proposal.GrowsAbove.Known {
			above, _ := m.turningValues()
			conditions = append(conditions, v.subject(m)+" is above "+above)
		}
	}
	if len(conditions) == 0 {
		return ""
	}
	return "It adds pods when " + strings.Join(conditions, " or ") + lasting(v.up()) + "."
}

// whatRemovesPods needs every metric to be below its turning point. It names those that are not.
func (v *View) whatRemovesPods() string {
	switch {
	case v.Decision.Count <= v.HPA.Min:
		return "It is at its minimum."
	case v.down().Disabled():
		return v.describeDisabled(v.down())
	case v.failingMetrics() != "":
		return fmt.Sprintf("It removes no pods while %s has no value.", v.failingMetrics())
	}
	var conditions []string
	for i := range v.Metrics {
		m := &v.Metrics[i]
		if m.Proposal == nil || m.Proposal.Replicas < v.Decision.Count {
			continue
		}
		_, below := m.turningValues()
		switch {
		case below != "":
			conditions = append(conditions, v.subject(m)+" is below "+below)
		case len(m.Proposal.Missing) > 0:
			return "It removes no pods while so many are not measured."
		default:
			conditions = append(conditions, v.subject(m)+" is 0")
		}
	}
	return "It removes pods when " + prose.List(conditions) + lasting(v.down()) + "."
}

// subject spares the reader a long name that the sentence before has given.
func (v *View) subject(m *Metric) string {
	if len(v.Metrics) == 1 && (!m.FromSamples() || m.Container != "") {
		return "that"
	}
	return v.PlainName(m)
}

func lasting(way direction) string {
	if way.Window == 0 {
		return ""
	}
	return " for " + prose.Duration(way.Window)
}

func (v *View) whenWindowEnds() string {
	d := &v.Decision
	way, goal, _ := v.awaitedStep()
	load, step, state := v.subject(d.Lead), "starts to drop", "low"
	if len(v.Metrics) > 1 {
		load = "the load"
	}
	switch {
	case way.sign > 0:
		step, state = "adds pods", "high"
	case d.isInDoubt():
	case goal == d.Lead.Proposal.Replicas:
		step = fmt.Sprintf("drops to %d", goal)
	case goal == v.HPA.Min:
		step = fmt.Sprintf("drops to its minimum of %d", goal)
	}
	sentence := fmt.Sprintf("It %s once %s has stayed %s for %s", step, load, state, prose.Duration(way.Window))
	switch by := v.reachedBy(way, goal); {
	case by.IsZero() && way.WindowIsFlag:
		return sentence + ", unless the cluster sets another time."
	case by.IsZero():
		return sentence + "."
	case goal < d.Count-1 && !d.Until.IsZero() && by.Sub(d.Until) > time.Minute:
		return fmt.Sprintf("%s, by %s at the latest. The first pod goes at about %s.",
			sentence, v.deadline(by), v.deadline(d.Until))
	default:
		return fmt.Sprintf("%s, by %s at the latest.", sentence, v.deadline(by))
	}
}

func (v *View) whenPolicyEnds(way direction, verb string) string {
	if way.Disabled() {
		return v.describeDisabled(way)
	}
	pace := fmt.Sprintf("It may %s only %s", verb, DescribePolicies(way.Rules))
	if v.Decision.Until.IsZero() {
		return pace + "."
	}
	return fmt.Sprintf("%s, and takes the next step by %s.", pace, v.deadline(v.Decision.Until.Add(v.round())))
}

func (v *View) describeDisabled(way direction) string {
	never, field, pause := "It never removes pods", "scaleDown", snapshot.PausedScaleIn
	if way.sign > 0 {
		never, field, pause = "It never adds pods", "scaleUp", snapshot.PausedScaleOut
	}
	if v.ThroughScaler() && v.Scaler.Has(pause) {
		return fmt.Sprintf("%s while its ScaledObject has the annotation %s.", never, pause)
	}
	return fmt.Sprintf("%s, since behavior.%s is disabled.", never, field)
}

// DescribePolicies is such as "4 pods every 15 seconds or 100% every 15 seconds, whichever is more".
func DescribePolicies(rules replicas.Rules) string {
	var each []string
	for _, policy := range rules.Policies {
		step := pods(policy.Value)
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
