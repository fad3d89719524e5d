package remedy

import (
	"testing"

	"hpa-doctor/internal/fixture"
)

func TestLoweringAMemoryTarget(t *testing.T) {
	at := func(percent string) func(service) {
		return func(s service) {
			s.PodSpec(smallPod)
			s.Metrics(`{type: Resource, resource: {name: memory, target: {averageUtilization: 120}}}`)
			s.Syncs(percent)
		}
	}
	table(t, func(p *Planner) Fix { return p.LowerTarget(&p.Metrics[0], 100) }, []row{
		{"the pods are below the new one", at("60"), []string{`"value":80`}},
		{"they are above it", at("90"), []string{"at 90% already", noCommand}},
	})
}

func TestDampingFlapping(t *testing.T) {
	waits := func(seconds string) func(service) {
		return func(s service) {
			fixture.Decode(&s.HPA.Spec.Behavior, "scaleDown: {stabilizationWindowSeconds: "+seconds+"}")
		}
	}
	table(t, (*Planner).DampFlapping, []row{
		{"no window", waits("0"), []string{`"stabilizationWindowSeconds":900`}},
		{"a long one", waits("2400"), []string{`"stabilizationWindowSeconds":3600`}},
		{"the longest", waits("3600"), []string{noCommand}},
	})
}
