package informers

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
)

type watchKey struct {
	resource          schema.GroupResource
	fields, namespace string
	source            snapshot.Source
}

// watch is one reflector, which keeps one resource of one scope in the store.
type watch struct {
	watchSpec
	namespace string
	// server changes with the version that a CRD serves.
	server  atomic.Pointer[cache.ListerWatcherWithContext]
	objects *reflectorStore
	health  *watchHealth
	cancel  context.CancelFunc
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
			running.server.Store(new(spec.open(namespace)))
		} else {
			w.watches[key] = w.startWatch(ctx, spec, namespace)
		}
	}
}

func (w *Watcher) startWatch(ctx context.Context, spec watchSpec, namespace string) *watch {
	ctx, cancel := context.WithCancel(ctx)
	running := &watch{
		watchSpec: spec, namespace: namespace, cancel: cancel,
		objects: newReflectorStore(w.cluster), health: &watchHealth{behindSince: time.Now()},
	}
	running.server.Store(new(spec.open(namespace)))
	options := cache.ReflectorOptions{Name: spec.resource.String(), TypeDescription: spec.resource.String()}
	reflector := cache.NewReflectorWithOptions(&trimmingListWatch{w, running}, nil, running.objects, options)
	go reflector.RunWithContext(ctx)
	return running
}

// drop stops the chosen watches, and takes their objects out of the store. The caller holds w.mu.
func (w *Watcher) drop(chosen func(*watch) bool) {
	for key, running := range w.watches {
		if !chosen(running) {
			continue
		}
		running.cancel()
		running.objects.close()
		delete(w.watches, key)
		if running.source == running.addon { // a slice of another source leaves that source as it is
			w.cluster.SetUnread(running.source, running.namespace, false)
		}
	}
}
