package replay

import (
	"cmp"
	"math"
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/demand"
	"hpa-doctor/internal/tune/record"
)

// Score sums up a replay, over the syncs at which the load is known.
type Score struct {
	Syncs, ShortSyncs int
	// PodSyncs is the sum of the replica counts.
	PodSyncs int
	Peak     int32
}

// Limits end a replay early, so that a search spends little on a candidate that has already lost.
type Limits struct{ Until, ShortSyncs, PodSyncs int }

// Until sets only the sync before which a replay ends.
func Until(sync int) Limits { return Limits{sync, math.MaxInt, math.MaxInt} }

// Measure plays a plan, and reports whether it stayed within the limits.
func Measure(d *demand.Demand, plan Plan, limits Limits) (Score, bool) {
	return newPlayer(d, plan).play(limits)
}

// Play plays a plan, and keeps each sync.
func Play(d *demand.Demand, plan Plan) *Trace {
	p := newPlayer(d, plan)
	p.trace = newTrace(d, plan)
	p.play(Until(d.Syncs.Len))
	return p.trace
}

// player is one replay under way.
type player struct {
	demand     *demand.Demand
	plan       Plan
	controller *replicas.Controller
	trace      *Trace

	// These are of the present phase.
	hpa        *snapshot.HPA
	inputs     []input
	yardsticks []yardstick
	loads      []replicas.Load

	began bool
	count int32
	pods  pods
	// serving and warming count the pods that were ready, and still warming up, during the last sync.
	serving, warming int32
	// outcome is the last sync's.
	outcome replicas.Outcome
}

// input is the load behind one of the HPA's metrics.
type input struct {
	*demand.Load
	request float64
	isCPU   bool
	// isMean means that the controller sees a mean over the pods, and not a total.
	isMean bool
}

func newPlayer(d *demand.Demand, plan Plan) *player {
	return &player{demand: d, plan: plan, controller: replicas.New(plan.Phases[0].HPA, plan.Flags), pods: newPods(d)}
}

func (p *player) enter(phase Phase) {
	p.hpa, p.inputs = phase.HPA, p.inputs[:0]
	p.controller.Configure(phase.HPA)
	for i := range phase.HPA.Metrics {
		m := &phase.HPA.Metrics[i]
		request := phase.Size.Requests[record.ResourceOf(m)]
		p.inputs = append(p.inputs, input{p.demand.Of(m), request, m.Measures(snapshot.CPU), m.PerPod()})
	}
	p.loads = make([]replicas.Load, len(p.inputs))
	p.yardsticks = p.plan.yardsticks(p.demand, phase.Size)
}

func (p *player) play(limits Limits) (score Score, within bool) {
	const anchorEvery = int(time.Hour / replicas.SyncPeriod)
	d, phases := p.demand, p.plan.Phases
	playing := false
	for sync := range limits.Until {
		for len(phases) > 0 && (p.hpa == nil || phases[0].From <= sync) {
			p.enter(phases[0])
			phases = phases[1:]
		}
		recorded, known := d.Replicas.At(sync)
		switch {
		case known && recorded == 0: // something else took it to zero, as KEDA does, and would have done so anyway
			p.count, playing = 0, false
			if p.trace != nil {
				p.trace.moments[sync].known = true
			}
			continue
		case !known || !p.knowsLoad(sync):
			playing = false
			continue
		case !playing:
			p.resume(sync, int32(recorded))
			playing = true
		case p.plan.Anchored && sync%anchorEvery == 0:
			p.setAllReady(int32(recorded))
		}
		p.sync(sync)
		pressure := strain(p.yardsticks, sync, p.plan.Factor, p.serving)
		if p.trace != nil {
			m := &p.trace.moments[sync]
			m.known, m.hold, m.strain = true, p.hold(), float32(pressure)
			m.replicas, m.ready = p.count, p.serving
		}
		if sync < d.First {
			continue
		}
		score.Syncs++
		score.PodSyncs += int(p.count)
		score.Peak = max(score.Peak, p.count)
		if pressure > 1 {
			score.ShortSyncs++
		}
		if score.ShortSyncs > limits.ShortSyncs || score.PodSyncs > limits.PodSyncs {
			return score, false
		}
	}
	return score, true
}

func (p *player) knowsLoad(sync int) bool {
	for i := range p.inputs {
		if _, known := p.inputs[i].Values.At(sync); !known {
			return false
		}
	}
	for i := range p.yardsticks {
		if _, known := p.yardsticks[i].values.At(sync); !known {
			return false
		}
	}
	return true
}

// resume begins a replay, or takes it up after a gap. Neither the record's count nor a shortage from not having
// seen the load before would be the settings' own doing, so it first settles on what they ask for.
func (p *player) resume(sync int, recorded int32) {
	isFirst := !p.began
	p.began = true
	if found := p.demand.FoundReplicas; isFirst && found > 0 {
		p.setAllReady(found)
		return
	}
	p.setAllReady(cmp.Or(p.count, recorded))
	p.observe(sync)
	var count int32
	scale, tolerance := snapshot.Scale{Spec: p.count, Status: p.count}, p.plan.Flags.ToleranceOf(p.hpa)
	for i := range p.loads {
		proposal, _ := replicas.Propose(&p.hpa.Metrics[i], &p.loads[i], scale, tolerance)
		count = max(count, proposal)
	}
	running := p.plan.Running
	asksAsRunning := p.hpa.Min == running.Min && slices.Equal(p.hpa.Metrics, running.Metrics)
	// A window or a policy may hold the count up.
	if !isFirst || asksAsRunning || replicas.Down(p.hpa).Disabled() {
		count = max(count, p.count)
	}
	p.setAllReady(max(p.hpa.Min, min(count, p.hpa.Max)))
}

func (p *player) setAllReady(count int32) {
	p.count = count
	p.pods.reset(min(count, p.plan.Ceiling))
	p.serving, p.warming = p.pods.total, 0
}

// sync lets the controller act on the samples of the last sync, and the pods follow.
func (p *player) sync(sync int) {
	p.observe(sync)
	scale := snapshot.Scale{Spec: p.count, Status: p.pods.total}
	p.controller.SyncInto(&p.outcome, time.Duration(sync)*replicas.SyncPeriod, scale, p.loads)
	if p.outcome.Replicas != p.count {
		p.count = p.outcome.Replicas
		p.pods.resize(sync, min(p.count, p.plan.Ceiling))
	}
	p.serving, p.warming = p.pods.total, 0
	if len(p.pods.young) > 0 {
		p.pods.forget(sync)
		p.serving = p.pods.readyBy(sync)
		p.warming = p.serving - p.pods.readyBy(sync-p.pods.warmup)
	}
}

// observe fills in what the controller finds of each metric.
func (p *player) observe(sync int) {
	ready := p.serving
	for i := range p.inputs {
		in := &p.inputs[i]
		// A sample covers one sync, and is half a sync old on average.
		value := in.Seen.Or(sync-1, float64(in.Seen[sync]))
		value = (value + in.Seen.Or(sync-2, value)) / 2
		counted := ready
		switch {
		case in.Spread == demand.PerPod:
			value *= float64(ready)
		case in.Spread == demand.Undivided:
		case in.isCPU && ready > 0 && len(p.pods.young) > 0:
			counted = min(ready, p.pods.readyBy(sync-sampleDelay))
			countedWarming := max(0, p.warming-(ready-counted))
			value *= p.plan.Factor * float64(counted) / float64(ready)
			value += p.demand.Warmup.CPU * float64(countedWarming)
		default:
			value *= p.plan.Factor
		}
		starting := p.pods.total - counted
		if p.pods.oneByOne && in.isMean { // the rest have yet to be created
			starting = min(starting, ready-counted+1)
		}
		load := &p.loads[i]
		load.Total = value
		load.Ready = replicas.Alike(counted, in.request)
		load.Starting = replicas.Alike(starting, in.request)
	}
}

func (p *player) hold() Hold {
	switch {
	case p.serving >= p.plan.Ceiling && p.serving < p.hpa.Max:
		return HeldByQuota
	case p.serving >= p.hpa.Max:
		return HeldByMax
	case p.outcome.Window == replicas.ScaleUpStabilized:
		return HeldByWindow
	case p.outcome.Limit == replicas.ScaleUpLimit && p.hpa.Behavior != nil:
		return HeldByPolicy
	case p.serving < p.count:
		return HeldByStartup
	}
	return HeldByLag
}
