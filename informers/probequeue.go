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

// maxReadsPerRound bounds the probes, whatever the cluster's size.
const maxReadsPerRound = 250

// readKind orders the reads that have waited equally long: without its scale nothing is known of an HPA.
type readKind uint8

const (
	namespaceRead readKind = iota
	scaleRead
	samplesRead
)

type readKey struct {
	kind readKind
	snapshot.Key
}

type read struct {
	readKey
	probe *store.Probe
}

// probeQueue remembers when each read last had its turn.
type probeQueue struct {
	mu    sync.Mutex
	turns map[readKey]time.Time
}

func newProbeQueue() *probeQueue { return &probeQueue{turns: map[readKey]time.Time{}} }

// choose picks the reads of a round: suspects first, the rest in rotation. A fifth
// of the budget is kept for the rotation, so that an outage does not starve it.
func (r *probeQueue) choose(wanted []read, budget int) []read {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The order matters even when all fit: it puts each read one interval after its last.
	slices.SortFunc(wanted, func(a, b read) int {
		return cmp.Or(r.turns[a.readKey].Compare(r.turns[b.readKey]), cmp.Compare(a.kind, b.kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	if len(wanted) <= budget {
		return wanted
	}
	var chosen, others []read
	for _, candidate := range wanted {
		if candidate.probe != nil && candidate.probe.Suspect && len(chosen) < budget-budget/5 {
			chosen = append(chosen, candidate)
		} else if len(others) < budget {
			others = append(others, candidate)
		}
	}
	return append(chosen, others[:min(len(others), budget-len(chosen))]...)
}

// take sends reads to the back of the queue, made or not: samples that cannot be read would otherwise stay first and use up the budget.
func (r *probeQueue) take(reads ...read) []read {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	for _, taken := range reads {
		r.turns[taken.readKey] = now
	}
	return reads
}

// run makes reads at the pace. Each goes to the back once more as it starts, so those that a round never reached go ahead of it next time.
func (r *probeQueue) run(ctx context.Context, pace pace, reads []read, read func(ctx context.Context, i int)) {
	pace.run(ctx, len(reads), func(ctx context.Context, i int) {
		r.take(reads[i])
		read(ctx, i)
	})
}

// keepOnly forgets the reads that are no longer wanted.
func (r *probeQueue) keepOnly(wanted []read) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := map[readKey]time.Time{}
	for _, w := range wanted {
		if at, ok := r.turns[w.readKey]; ok {
			kept[w.readKey] = at
		}
	}
	r.turns = kept
}
