package explain

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// keptForBehavior bounds each of the two lists. Past it, the end of a window or a policy may be unknown.
const keptForBehavior = 32

// Memory follows what the controller itself remembers for an HPA's windows and policies.
type Memory struct {
	statusChanged time.Time
	proposals     []snapshot.PastProposal
	rescales      []snapshot.Rescale
	rescalesSince time.Time
	// until is when the last decision expected a window or a policy to let go.
	until time.Time
}

// NewMemory returns the memory of a watch that begins now.
func NewMemory(now time.Time) Memory { return Memory{rescalesSince: now} }

// Past returns what the decision may know of the memory.
func (m *Memory) Past() snapshot.Past {
	return snapshot.Past{
		StatusChanged: m.statusChanged, Proposals: m.proposals, Rescales: m.rescales, RescalesSince: m.rescalesSince,
	}
}

// Due is when a window or a policy should have let go, and the decision has to be made again.
func (m *Memory) Due() time.Time { return m.until.Add(replicas.ReleaseSlack) }

// Forget drops what needs an unbroken watch.
func (m *Memory) Forget(now time.Time) {
	*m = Memory{statusChanged: m.statusChanged, rescalesSince: now}
}

// Add takes in one change that a watch saw.
func (m *Memory) Add(update snapshot.Update, now time.Time) {
	if update.After == nil {
		return
	}
	if !update.Before.Written() { // the controller starts with no steps, and the count that it finds as a proposal
		*m = Memory{proposals: []snapshot.PastProposal{{Replicas: update.After.Current}}}
	}
	m.statusChanged = now
	if update.After.LastScale == update.Before.LastScale {
		return
	}
	if !update.Rescales() { // the status of the step itself was missed
		m.rescales, m.rescalesSince = nil, now
		return
	}
	at := update.After.LastScale.Time()
	period := max(replicas.Up(update.HPA).LongestPeriod(), replicas.Down(update.HPA).LongestPeriod())
	for len(m.rescales) >= keptForBehavior || len(m.rescales) > 0 && at.Sub(m.rescales[0].At) >= period {
		m.rescalesSince, m.rescales = m.rescales[0].At, m.rescales[1:]
	}
	m.rescales = append(m.rescales, snapshot.Rescale{At: at, Change: update.After.Desired - update.After.Current})
}

// Decided takes in the decision that was made of the status, which may be nil.
// It keeps only the latest stretch of each count, since a window looks no further.
func (m *Memory) Decided(decision *report.Decision, now time.Time) {
	m.until = time.Time{}
	if decision != nil && decision.Until != nil {
		m.until = *decision.Until
	}
	if decision != nil && decision.HeldBy == report.HeldByUnknown { // the controller may have proposed anything
		m.proposals = nil
		return
	}
	proposes := decision != nil && decision.HeldBy != report.HeldByFailingMetric
	if last := len(m.proposals) - 1; last >= 0 && m.proposals[last].Ended == 0 {
		if proposes && m.proposals[last].Replicas == decision.Proposal {
			return
		}
		m.proposals[last].Ended = snapshot.StampAt(now)
	}
	if !proposes {
		return
	}
	sameCount := func(p snapshot.PastProposal) bool { return p.Replicas == decision.Proposal }
	m.proposals = slices.DeleteFunc(m.proposals, sameCount)
	m.proposals = append(newest(m.proposals, keptForBehavior-1), snapshot.PastProposal{Replicas: decision.Proposal})
}

func newest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
