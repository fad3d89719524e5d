package history

import (
	"slices"
	"time"

	"hpa-doctor/internal/replicas"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// keptForBehavior bounds each of the two lists. Past it, the end of a window or a policy may be unknown.
const keptForBehavior = 32

// behavior is what the controller itself remembers for an HPA's windows and policies.
type behavior struct {
	proposals     []snapshot.PastProposal
	rescales      []snapshot.Rescale
	rescalesSince time.Time
}

func (b *behavior) record(step snapshot.Step, now time.Time) {
	if !step.Before.Written() { // the controller starts with no steps, and the count that it finds as a proposal
		*b = behavior{proposals: []snapshot.PastProposal{{Replicas: step.After.Current}}}
	}
	if step.After.LastScale == step.Before.LastScale {
		return
	}
	if !ownRescale(step) { // the status of the step itself was missed
		b.rescales, b.rescalesSince = nil, now
		return
	}
	at := step.After.LastScale.Time()
	period := max(replicas.Up(step.HPA).LongestPeriod(), replicas.Down(step.HPA).LongestPeriod())
	for len(b.rescales) >= keptForBehavior || len(b.rescales) > 0 && at.Sub(b.rescales[0].At) >= period {
		b.rescalesSince, b.rescales = b.rescales[0].At, b.rescales[1:]
	}
	b.rescales = append(b.rescales, snapshot.Rescale{At: at, Change: step.After.Desired - step.After.Current})
}

// proposed keeps only the latest stretch of each count, since a window looks no further.
func (b *behavior) proposed(decision *report.Decision, now time.Time) {
	if decision != nil && decision.HeldBy == report.HeldByUnknown { // the controller may have proposed anything
		b.proposals = nil
		return
	}
	proposes := decision != nil && decision.HeldBy != report.HeldByFailingMetric
	if last := len(b.proposals) - 1; last >= 0 && b.proposals[last].Ended == 0 {
		if proposes && b.proposals[last].Replicas == decision.Proposal {
			return
		}
		b.proposals[last].Ended = snapshot.StampAt(now)
	}
	if !proposes {
		return
	}
	sameCount := func(p snapshot.PastProposal) bool { return p.Replicas == decision.Proposal }
	b.proposals = slices.DeleteFunc(b.proposals, sameCount)
	b.proposals = append(newest(b.proposals, keptForBehavior-1), snapshot.PastProposal{Replicas: decision.Proposal})
}

func newest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
