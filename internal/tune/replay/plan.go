// Package replay plays a demand through the controller's model, and measures what that costs and misses. It is pure.
package replay

import (
	"maps"
	"math"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
)

// Plan says what to play.
type Plan struct {
	// Phases are in the order of time. The first applies from the start.
	Phases []Phase
	// Running is the HPA as it runs. Its targets, and never a candidate's, say when pods are short.
	Running *snapshot.HPA
	Flags   replicas.Flags
	// Factor multiplies the load that pods share.
	Factor float64
	// Ceiling is the most pods that the quotas hold.
	Ceiling int32
	// Anchored puts the count back on the record's each hour, so that a small difference cannot last for days.
	Anchored bool
	// Cautious judges shortage by the peaks that the controller is guessed to have seen, and not by the measured load.
	Cautious bool
}

// NoCeiling is the Ceiling where no quota applies.
const NoCeiling = math.MaxInt32

// Phase is the settings that hold from one sync on.
type Phase struct {
	From int
	HPA  *snapshot.HPA
	Size Size
}

// Size is what one pod is given, in thousandths.
type Size struct {
	Requests map[record.Resource]float64
	// CPULimit is 0 if nothing bounds the pod.
	CPULimit float64
}

// WithCPU returns the size with another CPU request, for the whole pod or for one container.
func (s Size) WithCPU(resource record.Resource, request float64) Size {
	s.Requests = maps.Clone(s.Requests)
	s.Requests[record.PodCPU] += request - s.Requests[resource]
	s.Requests[resource] = request
	if s.CPULimit > 0 { // the API server takes no limit below the request
		s.CPULimit = max(s.CPULimit, s.Requests[record.PodCPU])
	}
	return s
}

// With returns the plan with one HPA in every phase.
func (p Plan) With(hpa *snapshot.HPA) Plan {
	var phases []Phase
	for _, phase := range p.Phases {
		phases = append(phases, Phase{phase.From, hpa, phase.Size})
	}
	p.Phases = phases
	return p
}

// Last is the phase that holds at the end.
func (p Plan) Last() Phase { return p.Phases[len(p.Phases)-1] }

// Capacity is the most of a running metric's load that one pod takes without being short:
// its CPU request, or the target and its tolerance if that is higher or the metric is another.
func (p Plan) Capacity(m *snapshot.Metric, size Size) float64 {
	request := size.Requests[record.ResourceOf(m)]
	tolerated := m.Target * (1 + p.Flags.ToleranceOf(p.Running).Up)
	if m.Goal == snapshot.Utilization {
		tolerated *= request / 100
	}
	if !m.Measures(snapshot.CPU) {
		return tolerated
	}
	capacity := max(request, tolerated)
	if size.CPULimit > 0 { // use stops at the limit, so it could never be seen to pass it
		return min(capacity, demand.AtLimit*size.CPULimit)
	}
	return capacity
}

// TargetAmount is the load that a target means each pod to have.
func TargetAmount(m *snapshot.Metric, size Size) float64 {
	if m.Goal == snapshot.Utilization {
		return m.Target * size.Requests[record.ResourceOf(m)] / 100
	}
	return m.Target
}

// yardstick says when one load is too much for the pods.
type yardstick struct {
	values   record.Series
	isShared bool
	capacity float64
}

// yardsticks leaves out memory that stays the same for each pod: no number of pods would relieve it.
func (p Plan) yardsticks(d *demand.Demand, size Size) []yardstick {
	var all []yardstick
	for i := range p.Running.Metrics {
		m := &p.Running.Metrics[i]
		load, capacity := d.Of(m), p.Capacity(m, size)
		values := load.Values
		if p.Cautious {
			values = load.Seen
		}
		if values != nil && load.Spread != demand.PerPod && capacity > 0 {
			all = append(all, yardstick{values, load.Spread == demand.Shared, capacity})
		}
	}
	return all
}

// CanBeShort reports whether any of the running metrics could show a shortage.
func (p Plan) CanBeShort(d *demand.Demand) bool { return len(p.yardsticks(d, p.Last().Size)) > 0 }

// servingPods is half a pod when none is ready, so that the strain stays finite.
func servingPods(ready int32) float64 {
	if ready == 0 {
		return 0.5
	}
	return float64(ready)
}

// strain is the load on each ready pod over what it is given, for the metric that has most. Above 1 is short.
func strain(yardsticks []yardstick, sync int, factor float64, ready int32) (most float64) {
	for _, y := range yardsticks {
		load, capacity := float64(y.values[sync]), y.capacity
		if y.isShared {
			load *= factor
			capacity *= servingPods(ready)
		}
		if value := load / capacity; value > most {
			most = value
		}
	}
	return most
}
