package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
)

// simulation plays a workload second by second, pod by pod. Of tune it shares only the controller's model.
type simulation struct {
	*workload
	state
	controller *replicas.Controller
	revision   int
	podsMade   int

	// used is each pod's CPU since the last samples. samples are metrics-server's, from sampledAt.
	used, samples map[*pod]float64
	sampledAt     time.Time
}

// simulate shows each second to a watcher, if there is one, and returns the count of each second.
func simulate(w *workload, watch func(*state)) []int32 {
	const samplePhase, syncPhase = 3, 9
	period := int(replicas.SyncPeriod.Seconds())
	text := strings.TrimSuffix(w.settings.hpa(w), "---")
	hpa := fixture.Decode(&autoscalingv2.HorizontalPodAutoscaler{}, text)
	s := &simulation{
		workload:   w,
		state:      state{now: epoch.Add(-time.Hour), desired: int32(w.settings.min)},
		controller: replicas.New(snapshot.TrimHPA(hpa), replicas.DefaultFlags(0)),
		used:       map[*pod]float64{},
	}
	s.follow()
	counts := make([]int32, len(w.load))
	for second, load := range w.load {
		s.now = epoch.Add(time.Duration(second) * time.Second)
		s.disturb()
		s.serve(load)
		switch second % period {
		case samplePhase:
			s.sample()
		case syncPhase:
			s.sync()
		}
		s.follow()
		counts[second] = s.desired
		if watch != nil {
			watch(&s.state)
		}
	}
	return counts
}

func (s *simulation) disturb() {
	isDue := func(every time.Duration) bool { return every > 0 && s.now.Sub(epoch)%every == every/2 }
	if isDue(s.rolloutEvery) {
		s.revision++
	}
	if isDue(s.restartEvery) {
		s.pods[0].restarts++
		s.pods[0].cpuSeconds = 0
	}
}

func (s *simulation) serve(load float64) {
	share := load / float64(max(1, s.readyPods()))
	for _, p := range s.pods {
		use := share
		switch {
		case !p.isReady(s.now):
			use = s.burn
		case s.now.Sub(p.ready) < warmupLasts:
			use += s.warmup
		}
		if most := cmp.Or(s.limit, s.ceiling); most > 0 {
			use = min(use, most)
		}
		s.used[p] += use / replicas.SyncPeriod.Seconds()
		p.cpuSeconds += use / 1000
	}
}

func (s *simulation) sample() {
	s.samples, s.used, s.sampledAt = s.used, map[*pod]float64{}, s.now
}

func (s *simulation) sync() {
	var load replicas.Load
	request, factor := s.measured()
	one, windowBegan := replicas.Alike(1, request), s.sampledAt.Add(-replicas.SyncPeriod)
	for _, p := range s.pods {
		switch {
		case p.created.After(windowBegan):
			load.Missing = load.Missing.Plus(one)
		case !p.isReady(windowBegan):
			load.Starting = load.Starting.Plus(one)
		default:
			load.Ready = load.Ready.Plus(one)
			load.Total += factor * s.samples[p]
		}
	}
	if load.Ready.Pods > 0 {
		s.reported = load.Total / float64(load.Ready.Pods)
	}
	if s.measure == requestRate {
		rate := s.load[int(s.now.Sub(epoch).Seconds())] / cpuPerRequest
		load, s.reported = replicas.Load{Total: 1000 * rate}, rate/float64(len(s.pods))
	}
	scale := snapshot.Scale{Spec: s.desired, Status: int32(len(s.pods))}
	s.desired = s.controller.Sync(s.now.Sub(epoch), scale, []replicas.Load{load}).Replicas
}

// follow brings the pods to the count. A rollout adds a quarter, and takes an old pod away for each that turns ready.
func (s *simulation) follow() {
	owner := s.name
	if s.kind != "StatefulSet" {
		owner = fmt.Sprintf("%s-7d4b%d", s.name, 2+s.revision)
	}
	wanted := int(s.desired)
	isOld := func(p *pod) bool { return p.owner != owner }
	for isRolling := len(s.pods) > 0 && isOld(s.pods[0]); isRolling && s.readyPods() > wanted; {
		s.pods = s.pods[1:]
		isRolling = isOld(s.pods[0])
	}
	if current := slices.IndexFunc(s.pods, func(p *pod) bool { return !isOld(p) }); len(s.pods) > 0 && current != 0 {
		old := current
		if current < 0 {
			old = len(s.pods)
		}
		wanted += min(old, (wanted+3)/4)
	}
	for len(s.pods) < wanted {
		s.podsMade++
		name := fmt.Sprintf("%s-p%04d", owner, s.podsMade)
		s.pods = append(s.pods, &pod{name: name, owner: owner, created: s.now, ready: s.now.Add(s.startup)})
	}
	s.pods = s.pods[:wanted]
}
