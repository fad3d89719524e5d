package explain

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// mostKept bounds each list. Past it, the end of a window or a policy may be unknown.
const mostKept = 32

// Memory follows what the controller remembers for an HPA's windows and policies, and the pods that its last sync saw.
type Memory struct {
	past snapshot.Past
	// timers holds when the last decision goes out of date with no event to say so.
	timers    [3]time.Time
	unsettled bool
}

// NewMemory returns the memory of a watch that begins now.
func NewMemory(now time.Time) Memory { return Memory{past: snapshot.Past{RescalesSince: now}} }

// Recall takes in the pods of the evidence, and returns what the decision may know of the past.
func (m *Memory) Recall(e *snapshot.Evidence) snapshot.Past {
	sets := m.past.PodSets
	switch last := len(sets) - 1; {
	case !e.PodsKnown():
		m.past.PodSets = nil
	case last >= 0 && sets[last].Scale == e.Target.Scale && slices.EqualFunc(sets[last].Pods, e.Pods, countsAlike):
		for i := range e.Pods { // so that the store's old copies can go
			sets[last].Pods[i] = e.Pods[i].Pod
		}
	default:
		present := snapshot.PodSet{Seen: e.Now, Scale: e.Target.Scale, Pods: barePods(e.Pods)}
		m.past.PodSets = append(m.past.PodSets, present)
	}
	return m.past
}

// countsAlike reports whether two versions of a pod are the same to the controller.
func countsAlike(a *snapshot.Pod, b snapshot.SelectedPod) bool {
	sameState := a.Phase == b.Phase && a.Ready == b.Ready && a.ReadyChanged == b.ReadyChanged && a.Running == b.Running
	return a == b.Pod || a.Name == b.Name && sameState && a.DeleteBy == b.DeleteBy && a.Equal(b.PodTemplate)
}

// Timers returns when the decision has to be made again.
func (m *Memory) Timers() []time.Time { return m.timers[:] }

// IsUnsettled reports whether the decision has to be made again at any sign of a sync.
func (m *Memory) IsUnsettled() bool { return m.unsettled }

// Forget drops what needs an unbroken watch.
func (m *Memory) Forget(now time.Time) {
	*m = Memory{past: snapshot.Past{StatusChanged: m.past.StatusChanged, Round: m.past.Round, RescalesSince: now}}
}

// Add takes in one change that a watch saw.
func (m *Memory) Add(update snapshot.Update, now time.Time) {
	if update.After == nil {
		return
	}
	past := &m.past
	m.timeRound(update, now)
	if !update.Before.Written() { // the controller starts with no steps, and the count that it finds as a proposal
		*past = snapshot.Past{PodSets: past.PodSets, Proposals: []snapshot.PastProposal{{Replicas: update.After.Current}}}
	}
	past.StatusChanged = now
	switch {
	case Rescales(update):
		m.addRescale(update)
	case update.After.LastScale != update.Before.LastScale: // the status of the step itself was missed
		past.Rescales, past.RescalesSince = nil, now
	}
}

// timeRound takes the gap between two writes for a round if it is short, or follows a rescale,
// after which the next sync always has something to write. An edit of the spec may bring a sync forward.
func (m *Memory) timeRound(update snapshot.Update, now time.Time) {
	before := m.past.StatusChanged
	edited := !update.HPA.SpecWritten.Time().Before(before.Add(-stampError))
	gap := now.Sub(before)
	if !before.IsZero() && !edited && gap >= stampError && (gap < replicas.SyncPeriod || Change(update.Before) != 0) {
		m.past.Round = gap
	}
}

func (m *Memory) addRescale(update snapshot.Update) {
	past, at := &m.past, update.After.LastScale.Time()
	period := max(replicas.Up(update.HPA).LongestPeriod(), replicas.Down(update.HPA).LongestPeriod())
	for len(past.Rescales) >= mostKept || len(past.Rescales) > 0 && at.Sub(past.Rescales[0].At) >= period {
		past.RescalesSince, past.Rescales = past.Rescales[0].At, past.Rescales[1:]
	}
	past.Rescales = append(past.Rescales, snapshot.Rescale{At: at, Change: Change(update.After)})
}

// Decided takes in the decision that was made of the evidence. It is zero if there is none to go by.
func (m *Memory) Decided(d *Decision, now time.Time) {
	m.forgetPodsBefore(d.sync.seen.from, now)
	m.unsettled = d.Lead != nil && (d.unsettled || len(m.past.PodSets) > 1)
	m.timers = [...]time.Time{d.Until.Add(releaseSlack), d.outdatedAt, {}}
	m.past.Samples = nil
	if m.unsettled {
		m.timers[2], m.past.Samples = d.sync.next, d.samples
	}
	switch {
	case d.isInDoubt() && !d.SamplesDue.IsZero() && now.Sub(d.sync.to) < 2*stampError:
		m.timers[2] = now.Add(2 * stampError) // this sync's samples are on their way
	case d.Hold == report.HeldByUnknown: // the controller may have proposed anything
		m.past.Proposals = nil
	case d.Lead == nil || d.Hold == report.HeldByFailingMetric:
		m.endProposal(now)
	case d.least > d.Count: // of several, the one that keeps the window shut for longest
		m.addProposal(d.least, d.since, now)
	default:
		m.addProposal(d.most, d.since, now)
	}
}

// forgetPodsBefore keeps the set that was current at a sync, with some slack, and all later ones.
func (m *Memory) forgetPodsBefore(sync, now time.Time) {
	const slack, mostSets = 3 * stampError, 4 * mostKept
	if sync.IsZero() {
		sync = now
	}
	sets, outdated := m.past.PodSets, 0
	for outdated+1 < len(sets) && (sets[outdated+1].Seen.Before(sync.Add(-slack)) || len(sets)-outdated > mostSets) {
		outdated++
	}
	if outdated > 0 {
		m.past.PodSets = slices.Clone(sets[outdated:])
	}
}

func (m *Memory) endProposal(now time.Time) {
	if last := len(m.past.Proposals) - 1; last >= 0 && m.past.Proposals[last].Ended == 0 {
		m.past.Proposals[last].Ended = snapshot.StampAt(now)
	}
}

// addProposal keeps only the latest stretch of each count, since a window looks no further.
func (m *Memory) addProposal(count int32, since, now time.Time) {
	past, proposal := &m.past, snapshot.PastProposal{Replicas: count}
	switch kept := len(past.Proposals); {
	case kept == 0:
		past.ProposalsSince = since
	case past.Proposals[kept-1] == proposal:
		return
	case kept >= mostKept:
		past.ProposalsSince, past.Proposals = past.Proposals[0].Ended.Time(), past.Proposals[1:]
	}
	m.endProposal(now)
	sameCount := func(p snapshot.PastProposal) bool { return p.Replicas == count }
	past.Proposals = append(slices.DeleteFunc(past.Proposals, sameCount), proposal)
}
