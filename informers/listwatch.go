package informers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
)

const (
	// pageSize bounds how many whole objects a list holds at a time.
	pageSize = 500
	// pageTimeout is twice the API server's own, and so ends only a list that something in between holds up.
	pageTimeout = 2 * time.Minute
	// refusedRounds is how many probe intervals pass before an optional resource that was forbidden is tried again.
	refusedRounds = 10
)

// trimmingListWatch stands between a reflector and the server. It does what a transform
// cannot: trim a list page by page, drop other shards' objects, and see every failure.
type trimmingListWatch struct {
	watcher *Watcher
	*watch
}

func (t *trimmingListWatch) List(o metav1.ListOptions) (runtime.Object, error) {
	return t.ListWithContext(context.Background(), o)
}

func (t *trimmingListWatch) Watch(o metav1.ListOptions) (apiwatch.Interface, error) {
	return t.WatchWithContext(context.Background(), o)
}

func (t *trimmingListWatch) client() cache.ListerWatcherWithContext { return *t.server.Load() }

// itemOf returns nil for an object of another shard.
func (t *trimmingListWatch) itemOf(object runtime.Object) *item {
	m, err := meta.Accessor(object)
	if err != nil {
		return nil
	}
	key := snapshot.Key{Namespace: m.GetNamespace(), Name: m.GetName()}
	shardKey := key.Namespace
	switch t.source {
	case snapshot.Namespaces:
		shardKey = key.Name
	case snapshot.APIServices: // the first CRD of a group version brings one
		signal(t.watcher.rediscover)
	}
	if shardKey != "" && !t.watcher.options.keeps(shardKey) {
		return nil
	}
	kept, err := t.trim(object)
	if err != nil {
		// The error stays out of the log: it may quote the object, and a ScaledObject may hold credentials.
		t.watcher.options.Logger.Debug("Passing over an object that cannot be read.", "resource", t.resource, "object", key)
	}
	if snapshot.IsOldRevision(kept) {
		kept = nil
	}
	return &item{key, m.GetResourceVersion(), kept}
}

// noteFailure records why a request failed, and has the likely cause looked into.
func (t *trimmingListWatch) noteFailure(err error) {
	t.health.broke(err)
	switch {
	case statusCode(err) == 0 || apierrors.IsUnauthorized(err):
		signal(t.watcher.connectivity.pingNow)
	case apierrors.IsNotFound(err): // its CRD is gone, or serves another version
		signal(t.watcher.rediscover)
	}
}

func (t *trimmingListWatch) awaitConnection(ctx context.Context) (context.Context, context.CancelFunc, error) {
	if !t.watcher.connectivity.isUp() {
		defer t.health.reconnected()
	}
	return t.watcher.connectivity.await(ctx)
}

// ListWithContext ignores the reflector's options: at resource version 0 the server would send everything in one piece.
func (t *trimmingListWatch) ListWithContext(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	t.health.broke(nil)
	connected, cancel, err := t.awaitConnection(ctx)
	if err != nil {
		return nil, err
	}
	defer cancel()
	all, err := t.listPages(connected)
	if err == nil {
		return all, nil
	}
	t.noteFailure(err)
	if t.optional && apierrors.IsForbidden(err) {
		t.objects.beginList()
		_ = t.objects.Replace(nil, "") // it cannot fail
		sleep(ctx, refusedRounds*t.watcher.options.ProbeInterval, nil)
	}
	return nil, err
}

// listPages stores each page as it arrives, and returns a list that has only the resource version.
func (t *trimmingListWatch) listPages(ctx context.Context) (*metainternal.List, error) {
	all, listed := &metainternal.List{}, t.objects.beginList()
	options := metav1.ListOptions{FieldSelector: t.fields, Limit: pageSize}
	for {
		var page runtime.Object
		err := within(ctx, pageTimeout, func(ctx context.Context) (err error) {
			page, err = t.client().ListWithContext(ctx, options)
			return err
		})
		if apierrors.IsTooManyRequests(err) && options.Continue != "" { // to start over would cost the server more
			sleep(ctx, max(time.Second, retryAfter(err)), nil)
			continue
		}
		if err != nil {
			return nil, err
		}
		pageMeta, err := meta.ListAccessor(page)
		if err != nil {
			return nil, err
		}
		err = meta.EachListItem(page, func(object runtime.Object) error {
			if it := t.itemOf(object); it != nil {
				listed(it)
			}
			return nil
		})
		all.ResourceVersion, options.Continue = pageMeta.GetResourceVersion(), pageMeta.GetContinue()
		if err != nil || options.Continue == "" {
			return all, err
		}
	}
}
