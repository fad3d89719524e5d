package explain

import (
	"cmp"
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/times"
)

// span is the stretch of time in which something happened.
type span struct{ from, to time.Time }

// lastSync says when the controller last looked at the HPA. A sync that finds nothing new writes nothing,
// so that may be rounds after the last write.
type lastSync struct {
	span
	// seen is the same by the watch, which sees a change up to a second late.
	seen span
	// written is when the status was written, or zero. next is when there will have been another sync.
	written, next time.Time
}

const (
	// roundDrift is how much longer than the sync period a round takes at most, in a controller that keeps up.
	roundDrift = 250 * time.Millisecond
	// mostRoundsCounted is how many rounds after a write the time of a sync can still be told.
	mostRoundsCounted = 8
	// stampError covers a timestamp's lost fraction, or the time from a sync's reads to its write.
	stampError = time.Second
)

// round is the time between two syncs.
func (v *View) round() time.Duration {
	if (v.Past.Round - replicas.SyncPeriod).Abs() <= 2*stampError {
		return replicas.SyncPeriod
	}
	return cmp.Or(v.Past.Round, replicas.SyncPeriod)
}

func (v *View) timeLastSync() lastSync {
	now, round := v.Now, v.round()
	if v.Samples != nil { // a quiet watch's clock lags
		now = times.Latest(now, v.Samples.At)
	}
	written := v.HPA.StatusWritten.Time()
	switch {
	case Change(v.Status) != 0:
		written = times.Latest(written, v.Status.LastScale.Time())
	case written.IsZero():
		written = v.Past.StatusChanged.Truncate(time.Second)
	}
	end := written.Add(stampError - time.Nanosecond)
	rounds := max(0, int(now.Sub(end)/(round+roundDrift)))
	sync := lastSync{written: written}
	switch {
	case !written.IsZero() && (rounds == 0 || Change(v.Status) != 0): // the sync after a rescale always writes
		sync.span = span{written.Add(-stampError), end}
		if seen := v.Past.StatusChanged; seen.Sub(written).Abs() <= 3*stampError {
			sync.seen = span{seen, seen}
		}
	case round == replicas.SyncPeriod && rounds <= mostRoundsCounted:
		soonest, latest := time.Duration(rounds)*round, time.Duration(rounds)*(round+roundDrift)
		sync.span = span{written.Add(soonest), end.Add(latest)}
	default:
		sync.span = span{now.Add(-round - stampError), now}
	}
	if sync.seen.to.IsZero() {
		sync.seen = span{sync.from, sync.to.Add(stampError)}
	}
	sync.next = sync.to.Add(round + roundDrift)
	return sync
}

// likelyScenes returns the states in which the last sync may have found the target, the likeliest first.
func (v *View) likelyScenes() (scenes []scene) {
	if !v.seesPods() {
		return []scene{v.assumedScene()}
	}
	sets, seen := v.Past.PodSets, v.Decision.sync.seen
	if Change(v.Status) != 0 {
		for _, set := range slices.Backward(sets) {
			followsStep := v.Target.ReadAt.IsZero() && set.Scale.Spec != v.Status.Current
			if set.Seen.Before(seen.to) && !followsStep {
				return v.scenesOf(set)
			}
		}
		return v.rewoundScenes(v.presentPods())
	}
	if len(sets) == 0 {
		return v.rewoundScenes(v.presentPods())
	}
	for i, set := range slices.Backward(sets) {
		replaced := i+1 < len(sets) && sets[i+1].Seen.Before(seen.from)
		if !replaced && !set.Seen.After(seen.to) {
			scenes = append(scenes, v.scenesOf(set)...)
		}
	}
	if len(scenes) == 0 { // the watch began later
		return v.rewoundScenes(sets[0])
	}
	return v.withCountsBetween(scenes)
}

// withCountsBetween adds the scale's counts of pods that came and went between two looks. A total is divided by that.
func (v *View) withCountsBetween(scenes []scene) []scene {
	const mostBetween = 50
	last, first := scenes[0].scale.Status, scenes[len(scenes)-1].scale.Status
	low, high := min(first, last), max(first, last)
	if high-low > mostBetween || !slices.ContainsFunc(v.Metrics, func(m Metric) bool { return !m.UsesPods() }) {
		return scenes
	}
	for between := scenes[0]; low+1 < high; low++ {
		between.scale.Status = low + 1
		scenes = append(scenes, between)
	}
	return scenes
}

func (v *View) presentPods() snapshot.PodSet {
	return snapshot.PodSet{Seen: v.Now, Scale: v.Target.Scale, Pods: barePods(v.Pods)}
}

// scenesOf returns one scene, or two if the scale's count of pods was not seen together with the pods.
func (v *View) scenesOf(set snapshot.PodSet) []scene {
	s := scene{view: v, flags: v.Flags, when: v.Decision.sync.span, pods: set.Pods, samples: v.Decision.samples}
	s.scale = snapshot.Scale{Spec: v.Status.Current, Status: set.Scale.Status}
	if v.ProbedBefore(v.Status.LastScale.Time()) && Change(v.Status) == 0 {
		s.scale.Status = v.Status.Current
	}
	if isOutdated := set.Seen.IsZero() || v.ProbedBefore(v.PodsChanged()); !isOutdated || !v.PodsAreReplicas() {
		return []scene{s}
	}
	byPods := s
	byPods.scale.Status = 0
	for _, pod := range set.Pods {
		if pod.Live() {
			byPods.scale.Status++
		}
	}
	if byPods.scale == s.scale {
		return []scene{s}
	}
	return []scene{byPods, s}
}

// rewoundScenes is for a sync that no watch saw. Timestamps tell which pods came since, but those that went leave
// no trace. So wherever some may have gone, the full count of ready pods is possible too.
func (v *View) rewoundScenes(later snapshot.PodSet) []scene {
	sync, change := v.Decision.sync, Change(v.Status)
	cameSince := func(pod *snapshot.Pod) bool {
		return pod.Created.Time().After(sync.to) || change > 0 && pod.Created >= v.Status.LastScale
	}
	changedSince := func(pod *snapshot.Pod) bool {
		return max(pod.Created, pod.ReadyChanged, pod.DeleteBy).Time().After(sync.to)
	}
	rewound := later
	rewound.Pods = slices.DeleteFunc(slices.Clone(later.Pods), cameSince)
	if change != 0 {
		rewound.Seen, rewound.Scale.Status = time.Time{}, v.Status.Current
	}
	switch {
	case change < 0 && slices.ContainsFunc(rewound.Pods, v.isSettling):
		return append([]scene{v.assumedScene()}, v.scenesOf(rewound)...)
	case change < 0:
		return []scene{v.assumedScene()}
	case slices.ContainsFunc(rewound.Pods, changedSince), change == 0 && len(rewound.Pods) < len(later.Pods):
		return append(v.scenesOf(rewound), v.assumedScene())
	}
	return v.scenesOf(rewound)
}

// assumedScene takes each replica for one pod that is ready and measured.
func (v *View) assumedScene() scene {
	found := v.Status.Current
	return scene{view: v, flags: v.Flags, scale: snapshot.Scale{Spec: found, Status: found}, assumesPods: true}
}

// unlikelyScenes allows for other readiness flags and sync periods, and for what no watch can see.
func (v *View) unlikelyScenes() []scene {
	if !v.seesPods() {
		return nil
	}
	scenes := slices.Concat(v.likelyScenes(), v.rewoundScenes(v.presentPods()), v.scenesOf(v.presentPods()))
	for i := range scenes {
		scenes[i].doubtsNewPods = true
	}
	found := v.Status.Current
	if v.Live != found || v.Wanted != found || v.Now.Sub(v.PodsChanged()) < releaseSlack {
		scenes = append(scenes, v.assumedScene())
	}
	return scenes
}

func (v *View) seesPods() bool { return v.RealPods && v.TargetState == snapshot.TargetReadable }
