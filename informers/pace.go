package informers

import (
	"context"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
)

const (
	// maxReadsPerRound bounds the probes, whatever the cluster's size.
	maxReadsPerRound = 250
	parallelReads    = 4
	// unpacedReads may go at once, so that the rounds of a small cluster are over at once.
	unpacedReads = 20
	// longestBackoff is in probe intervals.
	longestBackoff    = 4
	longestRetryAfter = 5 * time.Minute
)

// pace spreads a round's reads over the interval. In bursts, a minute that met two rounds would hold twice the budget.
type pace struct{ limiter *rate.Limiter }

// noPace is for reads that readiness and `check` wait for, such as the first round.
func noPace() pace { return pace{rate.NewLimiter(rate.Inf, 0)} }

// paceFor leaves a tenth of the interval spare, so that a full round ends before the next is due.
func paceFor(interval time.Duration) pace {
	return pace{rate.NewLimiter(rate.Every((interval-interval/10)/(maxReadsPerRound-unpacedReads)), unpacedReads)}
}

// longestWait is the most that the pace adds to n reads.
func (p pace) longestWait(n int) time.Duration {
	return time.Duration(float64(n) / float64(p.limiter.Limit()) * float64(time.Second))
}

// run makes n reads, a few at a time, and starts no more once the context ends.
func (p pace) run(ctx context.Context, n int, read func(ctx context.Context, i int)) {
	workqueue.ParallelizeUntil(ctx, parallelReads, n, func(i int) {
		if p.limiter.Wait(ctx) == nil {
			read(ctx, i)
		}
	})
}

// backoff has rounds left out while the server throttles them.
type backoff struct {
	pause time.Duration
	until time.Time
}

func (b *backoff) active() bool { return time.Now().Before(b.until) }

// note takes in how a round ended. The pause doubles for as long as nothing is answered.
func (b *backoff) note(throttled error, anyAnswered bool, interval time.Duration) {
	if throttled == nil || anyAnswered {
		b.pause = 0
	}
	if throttled != nil {
		b.pause = max(interval/2, min(2*b.pause, longestBackoff*interval))
		b.until = time.Now().Add(max(b.pause, retryAfter(throttled)))
	}
}

// retryAfter returns the wait that an error asks for, within reason.
func retryAfter(err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return min(time.Duration(seconds)*time.Second, longestRetryAfter)
}
