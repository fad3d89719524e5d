package informers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"hpa-doctor/internal/snapshot"
)

const (
	// maxSampleFailures ends a round early, so that a failing metrics API is not pressed further.
	maxSampleFailures = 20
	// timePerSample is what each pod adds to the time limit of a read.
	timePerSample = time.Millisecond
)

var samplesResource = resourceOf(snapshot.PodSamples.Resource().Kind)

// readSamples asks the resource metrics API for the pods of every HPA that scales on them.
func (p *prober) readSamples(ctx context.Context, pace pace, budget int) {
	source, api := snapshot.PodSamples.Name(), p.cluster.API(snapshot.ResourceAPI)
	wanted := p.samplePlanner(budget).plan(p.cluster.Probes())
	switch {
	case len(wanted) == 0 || api.Known && api.Service == nil:
		p.markSamplesUnread(false)
		p.forgetProbe(source)
		return
	case api.Known && !api.Available():
		p.markSamplesUnread(true)
		p.setProbeError(source, fmt.Errorf("APIService %s is not Available", api.Service.Name))
		return
	case p.samples.backoff.active():
		return
	}
	connected, cancel, err := p.connectivity.await(ctx)
	if err != nil {
		return
	}
	defer cancel()
	failures := 0
	giveUp := func(err error) bool {
		failures++
		return failures >= maxSampleFailures || errors.Is(err, context.DeadlineExceeded)
	}
	reads := p.samples.queue.choose(wanted, budget)
	outcomes, throttled := p.readEach(connected, &p.samples, pace, reads, p.readSample, giveUp)
	if !p.connectivity.isOutage(connected, firstFailure(outcomes)) {
		err := p.settleSampleScopes(outcomes)
		if p.leaveForFollowing(budget - len(reads)); err != nil || throttled != nil {
			p.leaveForFollowing(0)
		}
		p.setProbeError(source, cmp.Or(err, explainThrottling(throttled)))
	}
}

func (p *prober) samplePlanner(budget int) samplePlanner {
	planner := samplePlanner{podCounts: p.cluster.PodCounts(), budget: budget}
	if p.clusterWide() {
		for _, count := range planner.podCounts {
			planner.clusterPods += count * max(1, p.options.TotalShards)
		}
	}
	return planner
}

func (p *prober) markSamplesUnread(unread bool) {
	for _, scope := range p.scopes {
		p.cluster.SetUnread(snapshot.PodSamples, scope, unread)
	}
}

// settleSampleScopes marks the scopes in which every read failed, and returns the error of the first.
func (p *prober) settleSampleScopes(outcomes []outcome) (first error) {
	errs := map[string]error{}
	for _, o := range outcomes {
		scope := p.scopeOf(o.Namespace)
		if _, seen := errs[scope]; o.err == nil || !seen {
			errs[scope] = explain(o.err, "list", samplesResource.GroupResource(), scope)
		}
	}
	for _, scope := range p.scopes {
		p.cluster.SetUnread(snapshot.PodSamples, scope, errs[scope] != nil)
		first = cmp.Or(first, errs[scope])
	}
	return first
}

// readSample asks for JSON, which can be trimmed pod by pod as it arrives.
func (p *prober) readSample(ctx context.Context, r read) error {
	request := p.clients.json.Get().AbsPath("/apis", samplesResource.Group, samplesResource.Version).
		Namespace(r.Namespace).Resource(samplesResource.Resource)
	if r.probe != nil {
		request = request.Param("labelSelector", r.probe.Selector)
	}
	at := p.clock.now()
	limit := p.clients.timeout + time.Duration(min(r.pods, maxPodsPerRead))*timePerSample
	return within(ctx, limit, func(ctx context.Context) error {
		body, err := request.Stream(ctx)
		if err != nil {
			return err
		}
		defer body.Close()
		byNamespace, err := snapshot.DecodeSamples(body)
		switch {
		case err != nil:
			return err
		case r.probe != nil:
			p.cluster.Put(&snapshot.Samples{HPA: r.Key, Selector: r.probe.Selector, At: at, Pods: byNamespace[r.Namespace]})
		default:
			p.cluster.DistributeSamples(r.Namespace, at, byNamespace)
		}
		return nil
	})
}
