package informers

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
)

// refusedRounds is how many probe intervals pass before an optional resource that was forbidden is tried again.
const refusedRounds = 10

var errDropped = errors.New("the resource is no longer watched")

type watchKey struct {
	resource          schema.GroupResource
	fields, namespace string
	source            snapshot.Source
}

// watch keeps one resource of one scope in the store, and knows how well that is going.
type watch struct {
	watchSpec
	watcher   *Watcher
	namespace string
	// endpoint changes with the version that a CRD serves.
	endpoint atomic.Pointer[endpoint]
	informer atomic.Pointer[informer]
	health   watchHealth
	position position
	stop     context.CancelCauseFunc

	// streamFailed means that the last streamed list did not reach its end.
	streamFailed atomic.Bool
	lastTemplate atomic.Pointer[snapshot.PodTemplate]
}

// ensure runs a spec in every scope. A watch that runs already takes it up
// with its next request, and keeps its objects meanwhile. The caller holds w.mu.
func (w *Watcher) ensure(ctx context.Context, spec watchSpec) {
	scopes := w.scopes
	if spec.clusterScoped {
		scopes = []string{""}
	}
	for _, namespace := range scopes {
		key := watchKey{spec.resource, spec.fields, namespace, spec.source}
		if running := w.watches[key]; running != nil {
			running.endpoint.Store(&spec.open)
		} else {
			w.watches[key] = w.startWatch(ctx, spec, namespace)
		}
	}
}

func (w *Watcher) startWatch(ctx context.Context, spec watchSpec, namespace string) *watch {
	ctx, stop := context.WithCancelCause(ctx)
	running := &watch{
		watchSpec: spec, watcher: w, namespace: namespace, stop: stop,
		health: watchHealth{behindSince: time.Now()},
	}
	running.endpoint.Store(&spec.open)
	running.informer.Store(running.newInformer())
	go running.run(ctx)
	return running
}

// drop stops the chosen watches, which takes their objects out of the store. The caller holds w.mu.
func (w *Watcher) drop(chosen func(*watch) bool) {
	for key, running := range w.watches {
		if !chosen(running) {
			continue
		}
		running.stop(errDropped)
		delete(w.watches, key)
		if running.source == running.addon { // a slice of another source leaves that source as it is
			w.cluster.SetUnread(running.source, running.namespace, false)
		}
	}
}

// run needs a second informer only for an optional resource that was forbidden.
func (w *watch) run(ctx context.Context) {
	for ctx.Err() == nil {
		w.inform(ctx, w.informer.Load())
		w.informer.Store(w.newInformer())
		sleep(ctx, refusedRounds*w.watcher.options.ProbeInterval, nil)
	}
}

// inform runs an informer until the context ends, or until it is refused a resource that is optional.
func (w *watch) inform(ctx context.Context, shared *informer) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	onError := func(ctx context.Context, reflector *cache.Reflector, err error) {
		cache.DefaultWatchErrorHandler(ctx, reflector, err)
		if w.optional && apierrors.IsForbidden(err) {
			stop(errDropped)
		}
	}
	_ = shared.SetWatchErrorHandlerWithContext(onError) // it fails only once the informer runs
	shared.RunWithContext(ctx)

	// When the whole watcher ends, the store keeps the last picture for whoever still reads it.
	if errors.Is(context.Cause(ctx), errDropped) {
		for _, held := range shared.GetStore().List() {
			storeFeed{w.watcher.cluster}.OnDelete(held)
		}
	}
}

func (w *watch) hasSynced() bool { return w.informer.Load().hasSynced() }

// client reads the resource in one namespace, or ("") in all.
func (w *watch) client(namespace string) cache.ListerWatcherWithContext {
	return (*w.endpoint.Load())(namespace)
}

// isOurs is false of another shard's object.
func (w *watch) isOurs(key snapshot.Key) bool {
	namespace := key.Namespace
	if w.source == snapshot.Namespaces {
		namespace = key.Name
	}
	return namespace == "" || w.watcher.options.keeps(namespace)
}

// noteFailure records why a request failed, and has the likely cause looked into.
func (w *watch) noteFailure(err error) {
	w.health.broke(err)
	switch {
	case statusCode(err) == 0 || apierrors.IsUnauthorized(err):
		signal(w.watcher.connectivity.pingNow)
	case apierrors.IsNotFound(err): // its CRD is gone, or serves another version
		signal(w.watcher.rediscover)
	}
}
