package remedy

import (
	"fmt"
	"math"
	"strings"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// MeantThreshold returns the quantity that a target with a mistyped unit almost surely stands for, or "".
func (p *Planner) MeantThreshold(m *explain.Metric) string {
	if !m.FromSamples() || m.Goal != snapshot.AverageValue {
		return ""
	}
	const mebibyte, manyCores, beyondRequest = 1 << 20, 50, 20
	units := m.Target / 1000
	if m.Name == snapshot.Memory && units < mebibyte {
		switch {
		case strings.HasSuffix(m.Written, "Ki"):
			return strings.TrimSuffix(m.Written, "Ki") + "Mi"
		case units < 16: // 1000m is stored as 1
			return fmt.Sprintf("%.0fMi", m.Target)
		}
		return fmt.Sprintf("%.0fMi", math.Ceil(units))
	}
	if m.Name != snapshot.CPU {
		return ""
	}
	var request float64
	if len(p.Pods) > 0 {
		request, _ = replicas.Request(p.Pods[0].Pod, m.Metric, p.HonoursPodLevel())
	}
	switch {
	case strings.HasSuffix(m.Written, "Mi"), strings.HasSuffix(m.Written, "M"):
		return strings.TrimRight(m.Written, "Mi") + "m"
	case units >= manyCores && m.Target > beyondRequest*request:
		return fmt.Sprintf("%.0fm", math.Ceil(units))
	}
	return ""
}

// CorrectUnit is the fix for a target with a mistyped unit.
func (p *Planner) CorrectUnit(m *explain.Metric, meant string) Fix {
	return p.SetMetric(Advise("Write the target with its unit, probably %s.", meant), m, AverageValueField, meant)
}

// LowerTarget is the fix for a target that lies beyond the ceiling that the pods' limits set.
func (p *Planner) LowerTarget(m *explain.Metric, ceiling float64) Fix {
	const headroom = 0.8
	lower := max(1, math.Floor(ceiling*headroom))
	fix := Advise("Lower the target to %s, or at a quiet time raise the %s limits of %s.",
		m.Show(lower), m.Name, p.TargetName())
	if m.Name == snapshot.Memory && m.Value.Value > lower {
		return p.OnHPA(fix.and("The pods are at %s already. If more pods would not lower that, "+
			"the lower target takes the count to its maximum, so raise the limits.", m.Show(m.Value.Value)))
	}
	if m.Goal == snapshot.Utilization {
		return p.SetMetric(fix, m, UtilizationField, lower)
	}
	return p.SetMetric(fix, m, AverageValueField, m.Show(lower))
}
