package informers

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"hpa-doctor/internal/snapshot"
)

const (
	// mostFollowReads bounds the reads that follow syncs, in one round.
	mostFollowReads = 120
	// followEvery is short, since the next scrape may replace the samples that the controller saw.
	followEvery = 200 * time.Millisecond
)

// followSyncs reads the samples of HPAs whose pods are starting, just after the controller has. Which of those pods
// it counted depends on the age of their samples. A read that fails or has no room only leaves the decision in doubt.
func (p *prober) followSyncs(ctx context.Context) {
	for ctx.Err() == nil {
		sleep(ctx, followEvery, nil)
		probes := p.cluster.TakeDueSamples(p.clock.now())
		if len(probes) == 0 || !p.connectivity.isUp() || !p.cluster.Reads(snapshot.PodSamples) {
			continue
		}
		noPace().run(ctx, len(probes), func(ctx context.Context, i int) {
			if p.following.Limit() > 0 && p.following.Allow() && p.readSample(ctx, readFor(&probes[i])) != nil {
				p.leaveForFollowing(0) // until a round has shown that the API answers
			}
		})
	}
}

// leaveForFollowing spreads what a round has left of its budget over the interval.
func (p *prober) leaveForFollowing(reads int) {
	steady := max(0, min(reads, mostFollowReads)-unpacedReads)
	p.following.SetLimit(rate.Limit(float64(steady) / p.options.ProbeInterval.Seconds()))
}
