package informers

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

func TestRoundsStayWithinBudgetAndStarveNobody(t *testing.T) {
	for _, suspects := range []int{10, 900} {
		var wanted []read
		for i := range 1000 {
			wanted = append(wanted, read{readKey{samplesRead, snapshot.Key{Name: fmt.Sprint(i)}}, &store.Probe{Suspect: i < suspects}})
		}
		r, times := newProbeQueue(), map[readKey]int{}
		const rounds = 5
		for round := range rounds {
			chosen := r.choose(slices.Clone(wanted), maxReadsPerRound)
			if len(chosen) != maxReadsPerRound {
				t.Fatalf("a round makes %d reads", len(chosen))
			}
			for _, c := range chosen {
				r.turns[c.readKey], times[c.readKey] = time.Unix(int64(round), 0), times[c.readKey]+1
			}
		}
		for _, w := range wanted {
			if n := times[w.readKey]; n == 0 || suspects < maxReadsPerRound && w.probe.Suspect && n != rounds {
				t.Fatalf("with %d suspects, HPA %s was read %d times in %d rounds", suspects, w.Name, n, rounds)
			}
		}
		if r.keepOnly(wanted[:3]); len(r.turns) != 3 {
			t.Errorf("the queue keeps %d reads of 3 HPAs", len(r.turns))
		}
	}
}

func TestReadsThatHangDoNotStarveTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var wanted []read
		for i := range 3 * parallelReads {
			wanted = append(wanted, read{readKey{scaleRead, snapshot.Key{Name: fmt.Sprintf("%02d", i)}}, &store.Probe{Suspect: i < parallelReads}})
		}
		var answered sync.Map
		r := newProbeQueue()
		for range 2 {
			ctx, cancel := context.WithTimeout(t.Context(), requestTimeout)
			reads := r.take(r.choose(slices.Clone(wanted), maxReadsPerRound)...)
			time.Sleep(time.Millisecond) // this clock stands still otherwise
			r.run(ctx, paceFor(time.Minute), reads, func(ctx context.Context, i int) {
				if reads[i].probe.Suspect {
					<-ctx.Done()
				} else {
					answered.Store(reads[i].Name, true)
				}
			})
			cancel()
		}
		for _, w := range wanted[parallelReads:] {
			if _, ok := answered.Load(w.Name); !ok {
				t.Errorf("HPA %s was not read in two rounds", w.Name)
			}
		}
	})
}

func TestShardsSplitNamespacesEvenly(t *testing.T) {
	for _, total := range []int{2, 3, 4, 8} {
		kept := 0
		for shard := range total {
			options, mine := Options{Shard: shard, TotalShards: total}, 0
			for i := range 1000 {
				if options.keeps(fmt.Sprint("team-", i)) {
					mine++
				}
			}
			if kept += mine; mine < 700/total {
				t.Errorf("shard %d of %d has %d of 1000 namespaces", shard, total, mine)
			}
		}
		if kept != 1000 {
			t.Errorf("%d shards keep %d of 1000 namespaces", total, kept)
		}
	}
}
