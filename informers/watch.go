package informers

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
)

type watchKey struct {
	resource          schema.GroupResource
	fields, namespace string
}

// watch is one shared informer, and what is known of its health.
type watch struct {
	watchSpec
	namespace string
	// stop ends the informer and takes its objects out of the snapshot.
	stop   func()
	synced func() bool

	mu      sync.Mutex
	failure error
	// behindSince is zero while events are flowing. caughtUpAt is when the backlog after a break should be in.
	behindSince, caughtUpAt time.Time
	broken, everOpened      bool
}

// ensure starts a watchSpec in every scope where it is not running. The caller holds w.mu.
func (w *Watcher) ensure(ctx context.Context, f watchSpec) {
	scopes := w.scopes
	if f.clusterScoped {
		scopes = []string{""}
	}
	for _, namespace := range scopes {
		key := watchKey{f.resource, f.fields, namespace}
		if w.watches[key] == nil && time.Now().After(w.retryAfter[key]) {
			delete(w.retryAfter, key)
			w.watches[key] = w.startWatch(ctx, f, namespace)
		}
	}
}

// drop stops the chosen watches. The caller holds w.mu.
func (w *Watcher) drop(chosen func(watchKey, *watch) bool) {
	for key, running := range w.watches {
		if chosen(key, running) {
			running.stop()
			delete(w.watches, key)
			w.cluster.SetUnread(running.source&^snapshot.Events, key.namespace, false)
		}
	}
}

func (w *Watcher) startWatch(ctx context.Context, f watchSpec, namespace string) *watch {
	ctx, cancel := context.WithCancelCause(ctx)
	running := &watch{watchSpec: f, namespace: namespace, behindSince: time.Now()}
	informer := cache.NewSharedIndexInformerWithOptions(
		&trimmingListWatch{watcher: w, watch: running, server: f.open(namespace)}, nil,
		cache.SharedIndexInformerOptions{ObjectDescription: f.resource.String()})
	remove := func(object any) {
		if gone, ok := object.(cache.DeletedFinalStateUnknown); ok {
			object = gone.Obj
		}
		if it, ok := object.(*item); ok && it.object != nil {
			w.cluster.Delete(it.object)
		}
	}
	put := func(old, object any) {
		if kept := object.(*item).object; kept != nil {
			w.cluster.Put(kept)
		} else {
			remove(old)
		}
	}
	// Neither call can fail on an informer that has not started.
	_ = informer.SetWatchErrorHandlerWithContext(func(context.Context, *cache.Reflector, error) {}) // the trimmingListWatch has seen it
	handler, _ := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(object any) { put(nil, object) }, UpdateFunc: put, DeleteFunc: remove})
	running.synced, running.stop = handler.HasSynced, func() { cancel(errDropped) }
	go func() {
		informer.RunWithContext(ctx)
		if !errors.Is(context.Cause(ctx), errDropped) {
			return
		}
		for _, object := range informer.GetStore().List() {
			remove(object)
		}
	}()
	return running
}

var errDropped = errors.New("no longer watched")

// settleTime lets the events that a resumed watch or a new list brings reach the snapshot.
const settleTime = time.Second

// flowing notes that the watch is open and past its initial events.
func (r *watch) flowing() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken && r.everOpened {
		r.caughtUpAt = time.Now().Add(settleTime)
	}
	r.failure, r.behindSince, r.broken, r.everOpened = nil, time.Time{}, false, true
}

// interrupted notes that events have stopped. A routine end of a watch is no break, since the next picks up at once.
func (r *watch) interrupted(broken bool, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.behindSince.IsZero() {
		r.behindSince = time.Now()
	}
	r.broken = r.broken || broken
	// An expired resource version is routine too, and a cancelled request is the connectivity's affair.
	if failure != nil && !apierrors.IsResourceExpired(failure) && !apierrors.IsGone(failure) && !errors.Is(failure, context.Canceled) {
		r.failure = failure
	}
}

// reconnecting notes that the server is back. The time spent without it does not count as slowness.
func (r *watch) reconnecting() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.behindSince, r.broken = time.Now(), true
}

// health says whether the watch is up to date, and if not, for how long it has not been and why.
func (r *watch) health(now time.Time) (current bool, behind time.Duration, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.behindSince.IsZero() {
		return r.synced() && now.After(r.caughtUpAt), 0, nil
	}
	return false, now.Sub(r.behindSince), r.failure
}
