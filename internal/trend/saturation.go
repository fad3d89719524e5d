package trend

import (
	"slices"
	"strings"
	"time"

	"hpa-doctor/internal/snapshot"
)

// Shares of a CPU limit.
const (
	atLimit = 0.95
	// stillAtLimit keeps a lasting streak going, since throttled usage wavers.
	stillAtLimit = 0.9
	// notEnforced is usage that a node which throttles would not allow.
	notEnforced = 1.25
)

// Saturation is a container that has been at its CPU limit in every sample of late.
type Saturation struct {
	// Container is "" for the limit of the pod as a whole.
	Pod, Container string
	// Used and Limit are in thousandths, as of the latest sample.
	Used, Limit float64
	Samples     int
	// Confirmed is when there were enough samples to call it lasting. It is zero only while all
	// the samples on record show it, and are too few.
	Confirmed time.Time
}

// SaturatedIn returns the saturated containers of one pod.
func (u *Usage) SaturatedIn(pod string) []Saturation {
	byPod := func(s Saturation, name string) int { return strings.Compare(s.Pod, name) }
	first, _ := slices.BinarySearchFunc(u.Saturated, pod, byPod)
	end := first
	for end < len(u.Saturated) && u.Saturated[end].Pod == pod {
		end++
	}
	return u.Saturated[first:end]
}

// streak is a run of samples in which one container was at its CPU limit.
type streak struct {
	Saturation
	tally
	// sinceFirstRead means that no sample on record speaks against it.
	sinceFirstRead bool
}

// extendStreaks returns the streaks that new samples continue or begin, sorted by pod. The others end.
func extendStreaks(before []streak, e *snapshot.Evidence, firstRead bool) (after []streak) {
	for pod, sample := range e.SettledSamples() {
		extend := func(container string, limit float64) {
			used, sampled := sample.Usage(snapshot.CPU, container)
			if !sampled || limit <= 0 || used < stillAtLimit*limit || used > notEnforced*limit {
				return
			}
			s, continues := findStreak(before, pod.Name, container)
			if !s.lasting() && used < atLimit*limit {
				return
			}
			if !continues {
				s.Pod, s.Container, s.sinceFirstRead = pod.Name, container, firstRead
			}
			s.add(sample.Taken)
			s.Used, s.Limit, s.Samples = used, limit, s.samples
			if s.lasting() && s.Confirmed.IsZero() {
				s.Confirmed = e.Samples.At
			}
			after = append(after, s)
		}
		for _, container := range pod.Containers {
			extend(container.Name, container.Limits.CPU)
		}
		if pod.Level != nil {
			extend("", pod.Level.Limits.CPU)
		}
	}
	return after
}

func findStreak(streaks []streak, pod, container string) (streak, bool) {
	byPod := func(s streak, name string) int { return strings.Compare(s.Pod, name) }
	i, _ := slices.BinarySearchFunc(streaks, pod, byPod)
	for ; i < len(streaks) && streaks[i].Pod == pod; i++ {
		if streaks[i].Container == container {
			return streaks[i], true
		}
	}
	return streak{}, false
}

// saturations leaves out the short bursts, which every busy workload has.
func saturations(streaks []streak) (lasting []Saturation) {
	for _, s := range streaks {
		if s.lasting() || s.sinceFirstRead {
			lasting = append(lasting, s.Saturation)
		}
	}
	return lasting
}
