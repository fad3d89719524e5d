package informers

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// timesOf returns when each of n reads started, in order.
func timesOf(ctx context.Context, p pace, n int) (times []time.Time) {
	var mu sync.Mutex
	p.run(ctx, n, func(context.Context, int) {
		mu.Lock()
		defer mu.Unlock()
		times = append(times, time.Now())
	})
	slices.SortFunc(times, time.Time.Compare)
	return times
}

func TestFullRoundsAreSpreadOverTheInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, all := paceFor(time.Minute), []time.Time(nil)
		for range 3 {
			began := time.Now()
			times := timesOf(t.Context(), p, maxReadsPerRound)
			took := time.Since(began)
			if len(times) != maxReadsPerRound || took >= time.Minute || took > p.longestWait(maxReadsPerRound) {
				t.Fatalf("a round made %d reads in %s", len(times), took)
			}
			all = append(all, times...)
			time.Sleep(time.Minute - time.Since(began))
		}
		// A window a little over a minute meets two rounds. Discovery and pings need 15 of the 300.
		const most = 285
		for i, first := range all[:len(all)-most] {
			if span := all[i+most].Sub(first); span <= time.Minute+time.Second {
				t.Fatalf("%d reads within %s", most+1, span)
			}
		}
	})
}

func TestTheFirstRoundAndSmallRoundsDoNotWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		first := timesOf(t.Context(), noPace(), maxReadsPerRound)
		small := timesOf(t.Context(), paceFor(time.Minute), unpacedReads)
		waits := time.Since(began) > 0 || noPace().longestWait(maxReadsPerRound) > 0
		if len(first) != maxReadsPerRound || len(small) != unpacedReads || waits {
			t.Errorf("%d and %d reads took %s", len(first), len(small), time.Since(began))
		}
	})
}

func TestARoundEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		began := time.Now()
		time.AfterFunc(time.Millisecond, cancel)
		times := timesOf(ctx, paceFor(time.Minute), maxReadsPerRound)
		if len(times) != unpacedReads || time.Since(began) != time.Millisecond {
			t.Errorf("%d reads took %s", len(times), time.Since(began))
		}
	})
}

func TestBackoffGrowsWhileNothingIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b backoff
		waitAfter := func(throttled error, anyAnswered bool) time.Duration {
			b.note(throttled, anyAnswered, time.Minute)
			began := time.Now()
			for b.active() {
				time.Sleep(time.Second)
			}
			return time.Since(began)
		}
		throttled := apierrors.NewTooManyRequests("", 1)
		got := []time.Duration{
			waitAfter(throttled, false), waitAfter(throttled, false), waitAfter(throttled, false),
			waitAfter(throttled, false), waitAfter(throttled, false), waitAfter(throttled, true),
			waitAfter(apierrors.NewTooManyRequests("", 180), true), waitAfter(nil, true),
		}
		const m = time.Minute
		if want := []time.Duration{m / 2, m, 2 * m, 4 * m, 4 * m, m / 2, 3 * m, 0}; !slices.Equal(got, want) {
			t.Errorf("it waits %v, want %v", got, want)
		}
	})
}
