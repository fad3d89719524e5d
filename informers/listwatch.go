package informers

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
)

// pageSize bounds how many whole objects a list holds at a time.
const pageSize = 500

// item is what an informer stores: a trimmed object, and the little that the informer itself needs.
type item struct {
	namespace, name, resourceVersion string
	// object is nil for one that no check reads.
	object snapshot.Object
}

func (*item) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

func (it *item) DeepCopyObject() runtime.Object { return new(*it) } // the object is immutable

func (it *item) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: it.namespace, Name: it.name, ResourceVersion: it.resourceVersion}
}

// trimmingListWatch stands between an informer and the server. It does what a transform
// cannot: trim a list page by page, drop other shards' objects, and see every failure.
type trimmingListWatch struct {
	watcher *Watcher
	watch   *watch
	server  cache.ListerWatcherWithContext
}

func (t *trimmingListWatch) List(o metav1.ListOptions) (runtime.Object, error) {
	return t.ListWithContext(context.Background(), o)
}

func (t *trimmingListWatch) Watch(o metav1.ListOptions) (apiwatch.Interface, error) {
	return t.WatchWithContext(context.Background(), o)
}

// trim returns nil for an object of another shard.
func (t *trimmingListWatch) trim(object runtime.Object) *item {
	m, err := meta.Accessor(object)
	if err != nil {
		return nil
	}
	namespace := m.GetNamespace()
	if t.watch.source == snapshot.Namespaces {
		namespace = m.GetName()
	}
	if namespace != "" && !t.watcher.options.keeps(namespace) {
		return nil
	}
	if t.watch.onChange != nil {
		t.watch.onChange()
	}
	kept, err := t.watch.trim(unwrapped(object))
	if err != nil {
		t.watcher.options.Logger.Debug("Passing over an object that cannot be read.", "namespace", namespace, "err", err)
	}
	if snapshot.IsOldRevision(kept) {
		kept = nil
	}
	return &item{m.GetNamespace(), m.GetName(), m.GetResourceVersion(), kept}
}

func (t *trimmingListWatch) fail(err error) error {
	t.watch.interrupted(true, err)
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) || apierrors.IsUnauthorized(err) {
		signal(t.watcher.connectivity.pingNow)
	}
	return err
}

func (t *trimmingListWatch) awaitConnection(ctx context.Context) (context.Context, context.CancelFunc, error) {
	if _, failure := t.watcher.connectivity.state(); failure != nil {
		defer t.watch.reconnecting()
	}
	return t.watcher.connectivity.await(ctx)
}

// ListWithContext ignores the informer's options: at resource version 0 the server would send everything in one piece.
func (t *trimmingListWatch) ListWithContext(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	t.watch.interrupted(true, nil)
	ctx, cancel, err := t.awaitConnection(ctx)
	if err != nil {
		return nil, err
	}
	defer cancel()
	all := &metainternal.List{}
	for options := (metav1.ListOptions{FieldSelector: t.watch.fields, Limit: pageSize}); ; {
		page, err := t.server.ListWithContext(ctx, options)
		if err != nil {
			return nil, t.fail(err)
		}
		pageMeta, err := meta.ListAccessor(page)
		if err == nil {
			err = meta.EachListItem(page, func(object runtime.Object) error {
				if it := t.trim(object); it != nil {
					all.Items = append(all.Items, it)
				}
				return nil
			})
		}
		if err != nil {
			return nil, t.fail(err)
		}
		if all.ResourceVersion, options.Continue = pageMeta.GetResourceVersion(), pageMeta.GetContinue(); options.Continue == "" {
			return all, nil
		}
	}
}

func (t *trimmingListWatch) WatchWithContext(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	streamsList := options.SendInitialEvents != nil && *options.SendInitialEvents
	t.watch.interrupted(streamsList, nil)
	connected, cancel, err := t.awaitConnection(ctx)
	if err != nil {
		return nil, err
	}
	options.FieldSelector = t.watch.fields
	raw, err := t.server.WatchWithContext(connected, options)
	if err != nil {
		cancel()
		// A server that refuses to stream a list is asked for a plain one next, which will tell.
		if streamsList && !utilnet.IsConnectionRefused(err) && !apierrors.IsTooManyRequests(err) {
			return nil, err
		}
		return nil, t.fail(err)
	}
	if !streamsList {
		t.watch.flowing()
	}
	events := make(chan apiwatch.Event)
	trimmed := apiwatch.NewProxyWatcher(events)
	go func() {
		defer close(events)
		defer cancel()
		defer raw.Stop()
		t.relay(connected, raw, streamsList, events, trimmed.StopChan())
	}()
	return trimmed, nil
}

// relay passes a watch's events on, trimmed, until either side ends.
func (t *trimmingListWatch) relay(connected context.Context, raw apiwatch.Interface, loading bool, out chan<- apiwatch.Event, stopped <-chan struct{}) {
	for {
		var event apiwatch.Event
		var open bool
		select {
		case <-stopped:
			return
		case event, open = <-raw.ResultChan():
		}
		// A watch that the connectivity cut ends with no error, so that the informer resumes it and need not list again.
		if !open || connected.Err() != nil {
			t.watch.interrupted(connected.Err() != nil, nil)
			return
		}
		switch event.Type {
		case apiwatch.Error:
			if loading {
				t.watch.interrupted(true, nil)
			} else {
				t.watch.interrupted(true, apierrors.FromObject(event.Object))
			}
		case apiwatch.Bookmark:
			if m, err := meta.Accessor(event.Object); err == nil && m.GetAnnotations()[metav1.InitialEventsAnnotationKey] == "true" {
				loading = false
				t.watch.flowing()
			}
		default:
			t.watcher.connectivity.noteContact()
			it := t.trim(event.Object)
			if it == nil {
				continue
			}
			event.Object = it
		}
		select {
		case <-stopped:
			return
		case out <- event:
		}
		if event.Type == apiwatch.Error {
			return
		}
	}
}
