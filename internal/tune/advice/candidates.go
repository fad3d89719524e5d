package advice

import (
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/replay"
)

// Lead returns the index of the shared metric that asks for most pods over the period, or -1 if none is shared.
func Lead(d *demand.Demand, plan replay.Plan) int {
	phase := plan.Last()
	lead, most := -1, -1.0
	for i := range phase.HPA.Metrics {
		m := &phase.HPA.Metrics[i]
		load, each := d.Of(m), replay.TargetAmount(m, phase.Size)
		if load.Spread != demand.Shared || load.Values == nil || each <= 0 {
			continue
		}
		var pods float64
		for sync := range load.Values {
			pods += load.Values.Or(sync, 0) / each
		}
		if pods > most {
			lead, most = i, pods
		}
	}
	return lead
}

// targets rises through round numbers. The highest stays, with its tolerance, below what a pod is given.
func (s *search) targets() []float64 {
	const lowest, highest, stride = 20, 85, 5 // in percent of what a pod is given
	m, size := &s.present.Metrics[s.lead], s.plan.Last().Size
	given := s.plan.Capacity(m, size) / replay.TargetAmount(m, size) * m.Target
	targets := []float64{m.Target}
	for percent := lowest; percent <= highest; percent += stride {
		target := roundAmount(m, given*float64(percent)/100)
		if m.Goal == snapshot.Utilization {
			target = stride * math.Round(given*float64(percent)/100/stride)
		}
		if target > 0 {
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// roundAmount keeps two digits. A whole number stays whole, since many of KEDA's scalers take no other.
func roundAmount(m *snapshot.Metric, thousandths float64) float64 {
	unit := 1.0
	switch {
	case m.Measures(snapshot.Memory):
		unit = 1000 << 20
	case !m.FromSamples() && math.Mod(m.Target, 1000) == 0:
		unit = 1000
	}
	unit *= math.Pow10(max(0, int(math.Log10(max(1, thousandths/unit)))-1))
	return unit * math.Round(thousandths/unit)
}

// downWindows are tried beside the present one. None is below the default: the replay cannot see what churn costs.
var downWindows = [...]time.Duration{5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour}

type behavior = autoscalingv2.HorizontalPodAutoscalerBehavior

// behaviors starts with the present one. The others differ from it in the scale-down window, and lack what slows
// scaling up. A direction that is disabled stays so, and scale-down policies stay, since they protect connections.
func (s *search) behaviors() []*behavior {
	all := []*behavior{s.present.Behavior}
	base := s.present.Behavior.DeepCopy()
	if base == nil {
		base = &behavior{}
	}
	if up := replicas.Up(s.present); !up.Disabled() && IsSlowed(up) {
		base.ScaleUp = &autoscalingv2.HPAScalingRules{
			StabilizationWindowSeconds: new(int32(0)),
			SelectPolicy:               new(autoscalingv2.MaxChangePolicySelect),
			Policies:                   replicas.Up(&snapshot.HPA{Behavior: &behavior{}}).Policies,
			Tolerance:                  base.ScaleUp.Tolerance,
		}
		all = append(all, base)
	}
	down := replicas.Down(s.present)
	for _, window := range downWindows {
		if window == down.Window || down.Disabled() {
			continue
		}
		other := base.DeepCopy()
		if other.ScaleDown == nil {
			other.ScaleDown = &autoscalingv2.HPAScalingRules{}
		}
		other.ScaleDown.StabilizationWindowSeconds = new(int32(window.Seconds()))
		all = append(all, other)
	}
	return all
}

// IsSlowed reports whether rules add pods more slowly than those that the API server fills in.
func IsSlowed(up replicas.Rules) bool {
	usual := replicas.Up(&snapshot.HPA{Behavior: &behavior{}})
	const few, many, limit = 2, 32, time.Hour
	isSlower := len(up.Policies) > 0 && up.TimeToReach(few, many, limit) > usual.TimeToReach(few, many, limit)
	return up.Window > 0 || isSlower
}
