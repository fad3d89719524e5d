package informers

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hpa-doctor/internal/snapshot"
)

func someReads(n, suspects int) (reads []read) {
	for i := range n {
		reads = append(reads, read{Key: snapshot.Key{Name: fmt.Sprintf("%04d", i)}, suspect: i < suspects})
	}
	return reads
}

func TestRoundsStayWithinBudgetAndStarveNobody(t *testing.T) {
	const rounds = 5
	for _, suspects := range []int{10, 900} {
		var queue probeQueue
		wanted, times := someReads(1000, suspects), map[snapshot.Key]int{}
		for round := range rounds {
			chosen := queue.choose(wanted, maxReadsPerRound)
			if len(chosen) != maxReadsPerRound {
				t.Fatalf("a round makes %d reads", len(chosen))
			}
			for _, r := range chosen {
				queue.turns[r.Key] = time.Unix(int64(round), 0)
				times[r.Key]++
			}
		}
		for _, r := range wanted {
			if n := times[r.Key]; n == 0 || suspects < maxReadsPerRound && r.suspect && n != rounds {
				t.Fatalf("with %d suspects, HPA %s was read %d times in %d rounds", suspects, r.Name, n, rounds)
			}
		}
		queue.choose(wanted[:3], maxReadsPerRound)
		if len(queue.turns) != 3 {
			t.Errorf("the queue keeps %d reads of 3 HPAs", len(queue.turns))
		}
	}
}

func TestReadsThatHangDoNotStarveTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue probeQueue
		var answered sync.Map
		wanted := someReads(3*parallelReads, parallelReads)
		for range 2 {
			ctx, cancel := context.WithTimeout(t.Context(), defaultRequestTimeout)
			reads := queue.choose(wanted, maxReadsPerRound)
			queue.run(ctx, paceFor(time.Minute), reads, func(ctx context.Context, r read) {
				if r.suspect {
					<-ctx.Done()
				} else {
					answered.Store(r.Name, true)
				}
			})
			cancel()
		}
		for _, r := range wanted[parallelReads:] {
			if _, ok := answered.Load(r.Name); !ok {
				t.Errorf("HPA %s was not read in two rounds", r.Name)
			}
		}
	})
}
