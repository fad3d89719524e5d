package informers

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// reservedForSamples is the part of a round's budget that reads of scales leave alone.
const reservedForSamples = maxReadsPerRound / 5

// prober reads, in rounds, what cannot be watched.
type prober struct {
	*Watcher
	scales, samples probeSchedule
	// scaleSources holds the sources that the last round's scale reads stood for.
	scaleSources map[string]bool
	// sampling is set while samples are being read. A metrics API that hangs then delays nothing but the next samples.
	sampling atomic.Bool
	// following paces the reads between rounds.
	following *rate.Limiter
}

// probeSchedule says which reads of one kind are next, and whether they have to wait.
type probeSchedule struct {
	queue   probeQueue
	backoff backoff
}

func (w *Watcher) keepProbing(ctx context.Context) {
	p, steady := &prober{Watcher: w, following: rate.NewLimiter(1, unpacedReads)}, paceFor(w.options.ProbeInterval)
	go p.followSyncs(ctx)
	for pace := noPace(); ; pace = steady {
		for ctx.Err() == nil && !w.watching() {
			sleep(ctx, 20*time.Millisecond, nil)
		}
		if ctx.Err() != nil {
			return
		}
		began := time.Now()
		p.round(ctx, pace)
		sleep(ctx, w.options.ProbeInterval-time.Since(began), nil)
	}
}

func (w *Watcher) watching() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if lastContact, err := w.connectivity.state(); err == nil && !w.sync.watching {
		w.reviewWatches(time.Now(), lastContact, true)
	}
	return w.sync.watching
}

// round reads scales before samples, since a custom target's scale holds the selector for its samples.
func (p *prober) round(ctx context.Context, pace pace) {
	probes := p.cluster.Probes()
	p.followCustomKinds(ctx, probes)
	spent := p.readScales(ctx, pace, probes, maxReadsPerRound-reservedForSamples)
	p.reach(&p.sync.scalesRead)

	alreadySampling := p.sampling.Swap(true)
	if alreadySampling {
		return
	}
	go func() {
		defer p.sampling.Store(false)
		p.readSamples(ctx, pace, maxReadsPerRound-spent)
		p.reach(&p.sync.probed)
	}()
}

// outcome is how one read ended.
type outcome struct {
	read
	err error
}

func firstFailure(outcomes []outcome) error {
	for _, o := range outcomes {
		if o.err != nil {
			return o.err
		}
	}
	return nil
}

// readEach makes reads until the server throttles one, or giveUp says so of a failure.
// It returns the outcomes of those that ended before that, and the error if it was throttled.
func (p *prober) readEach(
	ctx context.Context, schedule *probeSchedule, pace pace, reads []read,
	do func(context.Context, read) error, giveUp func(error) bool,
) (outcomes []outcome, throttled error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var mu sync.Mutex
	answered := false
	schedule.queue.run(ctx, pace, reads, func(ctx context.Context, r read) {
		err := do(ctx, r)
		mu.Lock()
		defer mu.Unlock()
		if err != nil && errors.Is(ctx.Err(), context.Canceled) {
			return
		}
		outcomes = append(outcomes, outcome{r, err})
		switch {
		case err == nil:
			answered = true
		case apierrors.IsTooManyRequests(err):
			throttled = err
			stop()
		case giveUp(err):
			stop()
		}
	})
	schedule.backoff.note(throttled, answered, p.options.ProbeInterval)
	return outcomes, throttled
}
