package informers

import (
	"context"
	"errors"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// readScales makes the reads of scales and namespaces, and settles the health of their sources.
func (p *prober) readScales(ctx context.Context, pace pace, reads, wanted []read) {
	connected, cancel, err := p.connectivity.await(ctx)
	if err != nil {
		return
	}
	defer cancel()
	bounded, stop := context.WithTimeout(connected, requestTimeout+pace.longestWait(len(reads)))
	defer stop()
	errs := make([]error, len(reads))
	p.queue.run(bounded, pace, reads, func(ctx context.Context, i int) {
		if reads[i].kind == namespaceRead {
			p.readNamespace(ctx, reads[i].Name)
		} else {
			errs[i] = p.readScale(ctx, reads[i].probe)
		}
	})
	if connected.Err() != nil {
		return
	}
	failures, needed := map[string]error{}, map[string]bool{}
	for i, r := range reads {
		if r.kind == scaleRead && failures[r.probe.Kind.Qualified()] == nil {
			failures[r.probe.Kind.Qualified()] = errs[i]
		}
	}
	for _, r := range wanted {
		if r.kind == scaleRead {
			needed[r.probe.Kind.Qualified()] = true
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for source := range p.scaleSources {
		if !needed[source] {
			delete(p.probeErrors, source)
		}
	}
	for source, failure := range failures {
		p.probeErrors[source] = failure
	}
	p.scaleSources = needed
}

// readScale returns an error only when the read says nothing about the target.
func (p *prober) readScale(ctx context.Context, probe *store.Probe) error {
	at, resource := time.Now(), resourceOf(*probe.Kind)
	scale, err := p.clients.dynamic.Resource(resource).Namespace(probe.HPA.Namespace).Get(ctx, probe.Target.Name, metav1.GetOptions{}, "scale")
	if ctx.Err() != nil {
		return ctx.Err()
	}
	result := snapshot.ReadScale(probe.HPA.Namespace, probe.Target, at, scale, err)
	p.cluster.Put(result)
	// Status 500 is how the server tells of a fault in the object itself, which the controller meets too.
	var answer apierrors.APIStatus
	if result.Outcome != snapshot.ScaleUnread || errors.As(err, &answer) && answer.Status().Code == http.StatusInternalServerError {
		return nil
	}
	if apierrors.IsNotFound(err) { // the kind itself is gone
		signal(p.rediscover)
		return nil
	}
	scope := ""
	if !p.clusterWide() {
		scope = probe.HPA.Namespace
	}
	return explainError(err, "get", schema.GroupResource{Group: resource.Group, Resource: resource.Resource + "/scale"}, scope)
}

// readNamespace stands in for a watch, which a Role cannot allow. It is a bonus, so a refusal is no failure.
func (p *prober) readNamespace(ctx context.Context, name string) {
	namespace := &corev1.Namespace{}
	if err := p.clients.core.Get().Resource("namespaces").Name(name).Do(ctx).Into(namespace); err != nil {
		p.options.Logger.Debug("A namespace's labels and annotations cannot be read.", "namespace", name, "err", err)
		return
	}
	if kept, err := snapshot.Trim(namespace); err == nil {
		p.cluster.Put(kept)
	}
}
