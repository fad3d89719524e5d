package explain

import (
	"math"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// Proposal is what one metric asks for, and why.
type Proposal struct {
	// Value is the metric as the status shows it, in the unit of its target.
	Value float64
	// Total is the value before the controller shared it out.
	Total float64
	// Share is the ratio to the target times the counted pods: the need before tolerance and rounding.
	Share    float64
	Replicas int32
	// IfMeasured is what it would ask for if every pod were ready and like the counted ones.
	IfMeasured int32
	// Hold is Load, Tolerance or UnmeasuredPods. It explains a proposal that is the present count.
	Hold report.Hold
	replicas.TurningPoints

	Counted int
	// Unready and Missing are the pods that have no usable value. Ignored ones have failed or are being deleted.
	Unready, Missing, Ignored []*snapshot.Pod
	// Lacking is how many more pods, at the least, must have no value of a Pods metric. Which ones cannot be told.
	Lacking int
}

// propose explains what the model makes of a load. It fails where the controller would.
func propose(m *snapshot.Metric, load *replicas.Load, scale snapshot.Scale, t replicas.Tolerance) (Proposal, bool) {
	count, ok := replicas.Propose(m, load, scale, t)
	if !ok {
		return Proposal{}, false
	}
	p := Proposal{
		Value: load.Value(m, scale), Total: load.Total, Replicas: count, Counted: int(load.Ready.Pods),
		TurningPoints: replicas.TurningPointsOf(m, load, scale, t),
	}
	ratio := p.Value / m.Target
	p.Share = ratio * float64(p.Counted)
	needed := ratio * float64(podsThatMatter(m, load, scale, ratio))
	switch {
	case !m.UsesPods():
		p.Counted, p.Share = int(scale.Status), load.Total/m.Target
		needed, ratio = p.Share, p.Share/float64(scale.Status)
	case !m.PerPod() && scale.Spec == 0:
		p.Share, needed = ratio, ratio
	}
	switch p.IfMeasured = replicas.RoundUp(needed); {
	case p.IfMeasured == count:
		p.Hold = report.HeldByLoad
	case t.Covers(ratio):
		p.IfMeasured, p.Hold = count, report.HeldByTolerance
	default:
		p.Hold = report.HeldByUnmeasuredPods
	}
	return p, true
}

// podsThatMatter counts the ready pods, and the others that change what the ratio asks for.
func podsThatMatter(m *snapshot.Metric, load *replicas.Load, scale snapshot.Scale, ratio float64) int32 {
	ready := load.Ready.Pods
	switch {
	case !m.PerPod():
		return max(ready, min(ready+load.Starting.Pods, scale.Spec))
	case ratio > 1:
		return ready + load.Missing.Pods + load.Starting.Pods
	}
	return ready + load.Missing.Pods
}

// totalsBehind returns the least and the most that the ready pods may have used, given the status's rounded figures.
func totalsBehind(m *Metric, load *replicas.Load, scale snapshot.Scale) (least, most float64) {
	ready := load.Ready
	if m.Goal != snapshot.Utilization {
		ready = load.Sampled()
	}
	value, pods := m.Value.Value, float64(ready.Pods)
	switch {
	case !m.UsesPods():
		total := roundestTotal(value, float64(scale.Status))
		return total, total
	case !m.PerPod():
		return value, value
	case m.Goal != snapshot.Utilization:
		return value * pods, value*pods + math.Copysign(pods-1, value)
	}
	const floatingPoint = 1e-14
	least = ready.TotalAt(m.Metric, value) * (1 + floatingPoint)
	most = ready.TotalAt(m.Metric, value+1) * (1 - floatingPoint)
	// The average is the finer figure, but fits the percentage only if the requests are those that were used.
	fromAverage := m.average.Value * pods
	if !m.average.Known || fromAverage > most || fromAverage+pods <= least {
		return least, least
	}
	return max(least, fromAverage), max(least, min(most, fromAverage+pods-1))
}

// roundestTotal undoes the controller's division, which rounds up to a thousandth. Of the totals
// that give this average it takes the roundest: 16.667 for each of three pods is 50, not 50.001.
func roundestTotal(average, pods float64) float64 {
	most := average * pods
	for _, unit := range [...]float64{1000, 100, 10} {
		if round := math.Floor(most/unit) * unit; round > most-pods {
			return round
		}
	}
	return most
}

// Calculator asks what the next sync would make of the pods as they are now. A caller may change its fields.
type Calculator struct {
	Flags replicas.Flags
	Pods  []snapshot.SelectedPod
	view  *View
}

// Calculator returns one whose tolerance is wider by a margin, where the HPA leaves that to the controller's flag.
func (v *View) Calculator(toleranceMargin float64) Calculator {
	c := Calculator{Flags: v.Flags, Pods: v.Pods, view: v}
	c.Flags.Tolerance += toleranceMargin
	return c
}

func (c Calculator) scale() snapshot.Scale {
	return snapshot.Scale{Spec: c.view.Wanted, Status: c.view.Target.Scale.Status}
}

// FromStatus works a metric out from the value that the controller reported.
func (c Calculator) FromStatus(m *Metric) (Proposal, bool) {
	v := c.view
	now := scene{
		view: v, flags: c.Flags, when: span{v.Now, v.Now}, scale: c.scale(), pods: barePods(c.Pods), samples: v.Samples,
	}
	if proposals := now.proposals(m); len(proposals) > 0 {
		return proposals[0], true
	}
	return Proposal{}, false
}

// FromSamples works a resource metric out from the pod samples alone.
func (c Calculator) FromSamples(m *snapshot.Metric) (Proposal, bool) {
	load := observe(c.Flags, c.view.Now, m, c.Pods, c.view.Samples)
	return propose(m, &load, c.scale(), c.Flags.ToleranceOf(c.view.HPA))
}

func observe(
	flags replicas.Flags, at time.Time, m *snapshot.Metric, pods []snapshot.SelectedPod, samples *snapshot.Samples,
) replicas.Load {
	sampleOf := func(pod *snapshot.Pod) replicas.Sample { return replicas.SampleOf(samples, pod, m) }
	return flags.Observe(at, m, pods, sampleOf)
}

func barePods(selected []snapshot.SelectedPod) []*snapshot.Pod {
	pods := make([]*snapshot.Pod, len(selected))
	for i := range selected {
		pods[i] = selected[i].Pod
	}
	return pods
}
