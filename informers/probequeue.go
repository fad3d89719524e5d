package informers

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// read is one request of a round.
type read struct {
	// Key is an HPA's. With no name it stands for a namespace, and with neither for the cluster.
	snapshot.Key
	suspect bool
	// probe is nil unless the read is for one HPA.
	probe *store.Probe
	// pods is about how many samples it brings.
	pods int
}

func readFor(probe *store.Probe) read {
	return read{Key: probe.HPA, suspect: probe.Suspect, probe: probe, pods: probe.Pods}
}

// probeQueue remembers when each read last had its turn.
type probeQueue struct {
	mu    sync.Mutex
	turns map[snapshot.Key]time.Time
}

// choose picks the reads of a round: suspects first, the rest in rotation. A fifth of the budget
// is kept for the rotation, so that an outage does not starve it. It forgets what is no longer wanted.
func (q *probeQueue) choose(wanted []read, budget int) []read {
	q.mu.Lock()
	defer q.mu.Unlock()
	turns := make(map[snapshot.Key]time.Time, len(wanted))
	for _, r := range wanted {
		turns[r.Key] = q.turns[r.Key]
	}
	q.turns = turns
	// The order matters even when all fit: it puts each read one interval after its last.
	wanted = slices.SortedFunc(slices.Values(wanted), func(a, b read) int {
		byTurn := turns[a.Key].Compare(turns[b.Key])
		return cmp.Or(byTurn, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	if len(wanted) <= budget {
		return wanted
	}
	var suspects, others []read
	for _, r := range wanted {
		if r.suspect && len(suspects) < budget-budget/5 {
			suspects = append(suspects, r)
		} else {
			others = append(others, r)
		}
	}
	return append(suspects, others[:budget-len(suspects)]...)
}

// run makes reads at the pace. Each goes to the back as it starts, so those never reached go first next time.
func (q *probeQueue) run(ctx context.Context, pace pace, reads []read, do func(context.Context, read)) {
	pace.run(ctx, len(reads), func(ctx context.Context, i int) {
		q.mu.Lock()
		q.turns[reads[i].Key] = time.Now()
		q.mu.Unlock()
		do(ctx, reads[i])
	})
}
