package informers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// maxSampleFailures ends a round early, so that a failing metrics API is not pressed further.
const maxSampleFailures = 20

// readSamples asks the resource metrics API for each HPA's pods, as the controller does.
func (p *prober) readSamples(ctx context.Context, pace pace, reads []read) {
	source := snapshot.PodSamples.Name()
	switch api := p.cluster.API(snapshot.ResourceAPI); {
	case len(reads) == 0 || api.Known && api.Service == nil:
		p.markSamples(nil, nil)
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.probeErrors, source)
		return
	case api.Known && !api.Available():
		failure := fmt.Errorf("APIService %s is not Available", api.Service.Name)
		p.markSamples(nil, failure)
		p.setProbeError(source, failure)
		return
	}
	connected, cancel, err := p.connectivity.await(ctx)
	if err != nil {
		return
	}
	defer cancel()
	round, giveUp := context.WithCancel(connected)
	defer giveUp()

	var mu sync.Mutex
	failures, outcomes := 0, map[string]error{} // by scope, where one answer shows that the API works
	p.queue.run(round, pace, reads, func(ctx context.Context, i int) {
		err, scope := p.readSample(ctx, reads[i].probe), ""
		if !p.clusterWide() {
			scope = reads[i].Namespace
		}
		mu.Lock()
		defer mu.Unlock()
		if _, seen := outcomes[scope]; err == nil || !seen && ctx.Err() == nil {
			outcomes[scope] = explainError(err, "list", metricsv1beta1.Resource("pods"), scope)
		}
		if err == nil {
			return
		}
		if failures++; failures >= maxSampleFailures || errors.Is(err, context.DeadlineExceeded) {
			giveUp()
		}
	})
	if connected.Err() != nil {
		return
	}
	var failure error
	for _, scope := range p.scopes {
		failure = cmp.Or(failure, outcomes[scope])
	}
	p.markSamples(outcomes, nil)
	p.setProbeError(source, failure)
}

// markSamples tells the snapshot in which scopes samples cannot be read. A scope with no outcome fares as otherwise says.
func (p *prober) markSamples(outcomes map[string]error, otherwise error) {
	for _, scope := range p.scopes {
		p.cluster.SetUnread(snapshot.PodSamples, scope, cmp.Or(outcomes[scope], otherwise) != nil)
	}
}

func (p *prober) readSample(ctx context.Context, probe *store.Probe) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	at := time.Now()
	list, err := p.clients.samples.PodMetricses(probe.HPA.Namespace).List(ctx, metav1.ListOptions{LabelSelector: probe.Selector})
	if err == nil {
		p.cluster.Put(snapshot.TrimSamples(probe.HPA, probe.Selector, at, list))
	}
	return err
}
