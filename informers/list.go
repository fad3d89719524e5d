package informers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"hpa-doctor/internal/snapshot"
)

const (
	// pageSize bounds how many whole objects a list holds at a time.
	pageSize = 500
	// pageTimeout is twice the API server's own, and so ends only a list that something in between holds up.
	pageTimeout = 2 * time.Minute
)

// list is the informer's list function, for when a list cannot be streamed.
// It ignores the informer's options: at resource version 0 the server would send everything in one piece.
func (w *watch) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	w.health.broke(nil)
	connected, cancel, err := w.watcher.connectivity.await(ctx)
	if err != nil {
		return nil, err
	}
	defer cancel()
	w.position.restart(w.watcher.restores.Load())
	all, err := w.listPages(connected)
	if err != nil {
		w.noteFailure(err)
		return nil, err
	}
	w.position.setLastEnd(justListed)
	return all, nil
}

// listPages trims each page as it arrives. The informer's transform would see none before the last.
func (w *watch) listPages(ctx context.Context) (*metainternal.List, error) {
	all := &metainternal.List{}
	options := metav1.ListOptions{FieldSelector: w.fields, Limit: pageSize}
	for {
		var page runtime.Object
		err := within(ctx, pageTimeout, func(ctx context.Context) (err error) {
			page, err = w.client(w.namespace).ListWithContext(ctx, options)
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
			m, err := meta.Accessor(object)
			if err == nil && w.admit(m, false) {
				all.Items = append(all.Items, w.itemOf(object, m))
			}
			return err
		})
		all.ResourceVersion, options.Continue = pageMeta.GetResourceVersion(), pageMeta.GetContinue()
		if err != nil || options.Continue == "" {
			return all, err
		}
	}
}

// admit notes an object that the server has sent, and reports whether the informer is to get it.
// A transform could not leave out another shard's.
func (w *watch) admit(m metav1.Object, deleted bool) bool {
	key := keyOf(m)
	if !w.isOurs(key) {
		return false
	}
	if w.source == snapshot.APIServices { // the first CRD of a group version brings one
		signal(w.watcher.rediscover)
	}
	w.position.saw(write{key, m.GetResourceVersion(), deleted})
	return true
}
