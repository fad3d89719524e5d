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
