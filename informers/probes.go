package informers

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hpa-doctor/internal/snapshot"
)

// prober reads, in rounds, what cannot be watched.
type prober struct {
	*Watcher
	queue *probeQueue
	// scaleSources holds the sources that the last round's scale reads stood for.
	scaleSources map[string]bool
	// sampling is set while samples are being read. A metrics API that hangs then delays nothing but the next samples.
	sampling atomic.Bool
}

func (w *Watcher) keepProbing(ctx context.Context) {
	p, steady := &prober{Watcher: w, queue: newProbeQueue()}, paceFor(w.options.ProbeInterval)
	for pace := noPace(); ; pace = steady {
		for !w.watching() {
			if !sleep(ctx, 20*time.Millisecond, nil) {
				return
			}
		}
		began := time.Now()
		p.round(ctx, pace)
		if !sleep(ctx, w.options.ProbeInterval-time.Since(began), nil) {
			return
		}
	}
}

func (w *Watcher) watching() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, connectionErr := w.connectivity.state(); !w.status.watching && connectionErr == nil {
		w.review(time.Now(), nil, map[string]error{})
	}
	return w.status.watching
}

func (p *prober) wanted() (reads []read) {
	if !p.clusterWide() {
		for _, namespace := range p.scopes {
			reads = append(reads, read{readKey: readKey{namespaceRead, snapshot.Key{Name: namespace}}})
		}
	}
	probes := p.cluster.Probes()
	for i := range probes {
		if probe := &probes[i]; probe.Kind != nil {
			reads = append(reads, read{readKey{scaleRead, probe.HPA}, probe})
		}
		if probe := &probes[i]; probe.Selector != "" {
			reads = append(reads, read{readKey{samplesRead, probe.HPA}, probe})
		}
	}
	return reads
}

func isSamples(r read) bool { return r.kind == samplesRead }

// round reads scales before samples, since a custom target's scale holds the selector for its samples.
func (p *prober) round(ctx context.Context, pace pace) {
	wanted := p.wanted()
	p.queue.keepOnly(wanted)
	p.followCustomKinds(ctx, wanted)
	reads := p.queue.take(slices.DeleteFunc(p.queue.choose(slices.Clone(wanted), maxReadsPerRound), isSamples)...)
	p.readScales(ctx, pace, reads, wanted)
	p.reach(&p.status.scalesRead)

	if !p.sampling.CompareAndSwap(false, true) {
		return
	}
	samples := slices.DeleteFunc(p.wanted(), func(r read) bool { return !isSamples(r) })
	samples = p.queue.take(p.queue.choose(samples, maxReadsPerRound-len(reads))...)
	go func() {
		defer p.sampling.Store(false)
		p.readSamples(ctx, pace, samples)
		p.reach(&p.status.probed)
	}()
}

// followCustomKinds watches the custom kinds that HPAs name, where RBAC allows it, and no others.
func (p *prober) followCustomKinds(ctx context.Context, wanted []read) {
	const retryForbidden = 10 * time.Minute
	named := map[snapshot.Kind]bool{}
	for _, r := range wanted {
		if r.kind == scaleRead && !r.probe.Kind.IsBuiltin() {
			named[*r.probe.Kind] = true
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(func(key watchKey, running *watch) bool {
		if running.source != 0 {
			return false
		}
		if _, _, failure := running.health(time.Now()); apierrors.IsForbidden(failure) {
			p.retryAfter[key] = time.Now().Add(retryForbidden)
			return true
		}
		for kind := range named {
			if resourceOf(kind).GroupResource() == key.resource {
				return false
			}
		}
		return true
	})
	for kind := range named {
		p.ensure(ctx, p.customSpec(kind))
	}
}
