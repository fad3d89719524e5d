package informers

import (
	"cmp"
	"context"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/scale"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// readScales reads the scales and namespaces that are not watched. It returns how much of the budget that took.
func (p *prober) readScales(ctx context.Context, pace pace, probes []store.Probe, budget int) int {
	if p.scales.backoff.active() {
		return 0
	}
	connected, cancel, err := p.connectivity.await(ctx)
	if err != nil {
		return 0
	}
	defer cancel()
	wanted := p.scaleReads(probes)
	reads := p.scales.queue.choose(wanted, budget)
	bounded, stop := context.WithTimeout(connected, p.clients.timeout+pace.longestWait(len(reads)))
	defer stop()
	never := func(error) bool { return false }
	outcomes, throttled := p.readEach(bounded, &p.scales, pace, reads, p.readScaleOrNamespace, never)
	if !p.connectivity.isOutage(connected, firstFailure(outcomes)) {
		p.settleScaleSources(wanted, outcomes, throttled)
	}
	return len(reads)
}

func (p *prober) scaleReads(probes []store.Probe) (reads []read) {
	if !p.clusterWide() {
		for _, namespace := range p.scopes {
			reads = append(reads, read{Key: snapshot.Key{Namespace: namespace}})
		}
	}
	for i := range probes {
		if probes[i].Kind != nil {
			reads = append(reads, readFor(&probes[i]))
		}
	}
	return reads
}

// settleScaleSources records how each kind fared. One that had no turn stays as it was.
func (p *prober) settleScaleSources(wanted []read, outcomes []outcome, throttled error) {
	errs, needed := map[string]error{}, map[string]bool{}
	for _, r := range wanted {
		if r.probe != nil {
			needed[r.probe.Kind.Qualified()] = true
		}
	}
	for _, o := range outcomes {
		if o.probe != nil {
			source := o.probe.Kind.Qualified()
			errs[source] = cmp.Or(errs[source], o.err)
		}
	}
	for source := range needed {
		if err, wasRead := errs[source]; wasRead || throttled != nil {
			p.setProbeError(source, cmp.Or(err, explainThrottling(throttled)))
		}
	}
	for source := range p.scaleSources {
		if !needed[source] {
			p.forgetProbe(source)
		}
	}
	p.scaleSources = needed
}

func (p *prober) readScaleOrNamespace(ctx context.Context, r read) error {
	if r.probe == nil {
		return p.readNamespace(ctx, r.Namespace)
	}
	return p.readScale(ctx, r.probe)
}

// discovered tells the scale client the version that discovery has already settled on.
type discovered schema.GroupVersionResource

func (d discovered) ResourceFor(schema.GroupVersionResource) (schema.GroupVersionResource, error) {
	return schema.GroupVersionResource(d), nil
}

// readScale reads as the controller does, through the client that converts older forms such as OpenShift's.
// It returns an error only when the read says nothing about the target.
func (p *prober) readScale(ctx context.Context, probe *store.Probe) error {
	at, namespace, resource := p.clock.now(), probe.HPA.Namespace, resourceOf(*probe.Kind)
	client := scale.New(p.clients.json, discovered(resource), dynamic.LegacyAPIPathResolverFunc, nil)
	answer, err := client.Scales(namespace).Get(ctx, resource.GroupResource(), probe.Target.Name, metav1.GetOptions{})
	if p.connectivity.isOutage(ctx, err) {
		return cmp.Or(ctx.Err(), err)
	}
	result := snapshot.TrimScale(namespace, probe.Target, at, answer, err)
	if !apierrors.IsTooManyRequests(err) { // else the last read stands
		p.cluster.Put(result)
	}
	switch {
	case result.Outcome != snapshot.ScaleUnread:
		return nil
	case statusCode(err) == http.StatusInternalServerError: // a fault in the object, which the controller meets too
		return nil
	case apierrors.IsNotFound(err): // the kind itself is gone
		signal(p.rediscover)
		return nil
	}
	subresource := schema.GroupResource{Group: resource.Group, Resource: resource.Resource + "/scale"}
	return explain(err, "get", subresource, p.scopeOf(namespace))
}

// readNamespace stands in for a watch, which a Role cannot allow. It is a bonus, so no source fails with it.
func (p *prober) readNamespace(ctx context.Context, name string) error {
	namespace := &corev1.Namespace{}
	err := p.clients.core.Get().Resource("namespaces").Name(name).Do(ctx).Into(namespace)
	if err != nil {
		p.options.Logger.Debug("A namespace's labels and annotations cannot be read.", "namespace", name, "err", err)
		return err
	}
	kept, err := snapshot.Trim(namespace)
	if err == nil {
		p.cluster.Put(kept)
	}
	return err
}
