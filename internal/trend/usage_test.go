package trend

import (
	"testing"
	"time"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
)

// busyAndHealthy is ten pods with CPU limits that they do not reach.
func busyAndHealthy() *explain.View {
	s := fixture.New(fixture.Namespace, "web")
	s.Now = fixture.Epoch.Add(-time.Hour)
	s.PodSpec(`containers: [{name: app, resources: {requests: {cpu: 100m}, limits: {cpu: 200m}}}]`)
	for len(s.Pods) < 10 {
		s.AddPod(fixture.Ready)
	}
	s.Now = fixture.Epoch
	s.Uses(50)
	return explain.Read(s.Cluster().Evidence(s.Key()))
}

func TestAHealthyHPAAllocatesNothingForUsage(t *testing.T) {
	e, record := busyAndHealthy(), &usageRecord{}
	allocations := testing.AllocsPerRun(10, func() {
		e.Samples.At = e.Samples.At.Add(time.Minute)
		record.observe(e)
	})
	if allocations > 0 || record.sampledAt.IsZero() {
		t.Errorf("%v allocations for samples read at %v", allocations, record.sampledAt)
	}
}

func BenchmarkUsageOfNewSamples(b *testing.B) {
	e, record := busyAndHealthy(), &usageRecord{}
	for b.Loop() {
		e.Samples.At = e.Samples.At.Add(time.Minute)
		record.observe(e)
	}
}
