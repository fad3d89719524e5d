package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"hpa-doctor/internal/prose"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// This file puts a metric's name and values into words.

// Label is the metric's name as its spec has it.
func (m *Metric) Label() string {
	switch {
	case m.Container != "":
		return m.Name + " of container " + m.Container
	case m.FromSamples():
		return m.Name
	case m.Selector != "":
		return string(m.Type) + " metric " + m.Name + "{" + m.Selector + "}"
	}
	return string(m.Type) + " metric " + m.Name
}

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

// Show writes a value of the metric as kubectl would, and as a manifest takes it.
func (m *Metric) Show(value float64) string {
	if m.Goal == snapshot.Utilization {
		return strconv.FormatFloat(value, 'f', 0, 64) + "%"
	}
	return prose.Amount(m.Name, value)
}

// Plain writes a value as a person would: 13.3, where kubectl prints 13334m. The target keeps all its digits.
func (m *Metric) Plain(value float64) string {
	switch {
	case m.Goal == snapshot.Utilization:
		return prose.Decimal(value, 1) + "%"
	case m.FromSamples():
		return plainAmount(m.Name, value)
	case math.Abs(value) >= 1e15:
		return prose.Amount(m.Name, math.Round(value))
	case value == m.Target:
		return prose.Decimal(value/1000, 3)
	}
	return threeDigits(value / 1000)
}

// plainAmount keeps millicores below one core, where that is how a request is written.
func plainAmount(resource string, thousandths float64) string {
	switch {
	case resource != snapshot.CPU || thousandths < 1000:
		return prose.Amount(resource, math.Round(thousandths))
	case thousandths == 1000:
		return "1 core"
	}
	return threeDigits(thousandths/1000) + " cores"
}

// threeDigits rounds only decimal places away.
func threeDigits(value float64) string {
	places := 3
	for size := math.Abs(value); size >= 1 && places > 0; size /= 10 {
		places--
	}
	return prose.Decimal(value, places)
}

// plainEach is Plain, and says so where the value is one for each pod.
func (m *Metric) plainEach(value float64) string {
	if m.Goal == snapshot.AverageValue {
		return m.Plain(value) + report.EachPod
	}
	return m.Plain(value)
}

// DescribeLoad is such as "CPU at 9% of each pod's 100m request (target 75%)". The metric must have a value.
func (v *View) DescribeLoad(m *Metric) string { return v.PlainName(m) + " at " + v.level(m) }

func (v *View) level(m *Metric) string {
	value := m.plainEach(m.Value.Value)
	switch {
	case m.Goal == snapshot.Utilization:
		value += " of " + v.describeRequest(m)
	case !m.UsesPods() && m.Proposal != nil && m.Proposal.Counted > 1:
		value = m.Plain(m.Proposal.Total) + " in all, or " + value
	}
	return fmt.Sprintf("%s (target %s)", value, m.plainEach(m.Target))
}

// describeRequest names what a percentage is of. It gives no amount unless the pods have one and the same.
func (v *View) describeRequest(m *Metric) string {
	var each float64
	for _, pod := range v.Pods {
		request, ok := replicas.Request(pod.Pod, m.Metric, v.HonoursPodLevel())
		switch {
		case !pod.Live():
			continue
		case !ok || each != 0 && request != each:
			return "what the pods request"
		}
		each = request
	}
	switch amount := plainAmount(m.Name, each); {
	case each == 0:
		return "what the pods request"
	case m.Container != "":
		return "the " + amount + " that it requests"
	default:
		return "the " + amount + " that each pod requests"
	}
}

// turningValues leaves out a lower point of zero, below which no value lies.
func (m *Metric) turningValues() (above, below string) {
	if ratio := m.Proposal.GrowsAbove; ratio.Known {
		above = m.plainEach(ratio.Value * m.Target)
	}
	if ratio := m.Proposal.ShrinksBelow; ratio.Value > 0 {
		below = m.plainEach(ratio.Value * m.Target)
	}
	return above, below
}

// notesOn says how the pods enter a metric's calculation, where the summary does not.
func (v *View) notesOn(m *Metric) (notes []string) {
	p := m.Proposal
	note := func(pods []*snapshot.Pod, treatment string) {
		if len(pods) > 0 {
			notes = append(notes, treatment+": "+prose.ListOf(pods, func(pod *snapshot.Pod) string { return pod.Name })+".")
		}
	}
	switch {
	case m.PerPod() && m.Value.Value > m.Target:
		note(p.Missing, "Not measured, so counted as idle")
		note(p.Unready, "Still starting, so counted as idle")
	case m.PerPod():
		note(p.Missing, "Not measured, so counted at "+m.Plain(replicas.FullValue(m.Metric))+" to be safe")
		note(p.Unready, "Still starting, so left out")
	case m.Goal == snapshot.Value:
		notes = append(notes,
			"The target is not an amount for each pod, so the count settles only if more pods lower the value.")
		note(p.Unready, "Not ready, so left out")
	}
	note(p.Ignored, "Failed or being deleted, so left out")
	return notes
}
