package informers

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// informer is a shared informer that caches trimmed objects, and passes each change on to the store.
type informer struct {
	cache.SharedIndexInformer
	feed cache.ResourceEventHandlerRegistration
}

func (w *watch) newInformer() *informer {
	listWatch := &cache.ListWatch{ListWithContextFunc: w.list, WatchFuncWithContext: w.watch}
	options := cache.SharedIndexInformerOptions{ObjectDescription: w.resource.String()}
	shared := cache.NewSharedIndexInformerWithOptions(listWatch, nil, options)
	// Neither call can fail before the informer runs.
	utilruntime.Must(shared.SetTransform(w.transform))
	feed, err := shared.AddEventHandler(storeFeed{w.watcher.cluster})
	utilruntime.Must(err)
	return &informer{shared, feed}
}

// hasSynced reports whether all of the first list has reached the store.
func (i *informer) hasSynced() bool { return i.feed.HasSynced() }

// item is what an informer caches: a trimmed object, and the little that the informer itself needs.
type item struct {
	// key is namespace/name.
	key             string
	resourceVersion string
	// object is nil for one that no check reads.
	object snapshot.Object
}

func (*item) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

func (it *item) DeepCopyObject() runtime.Object { return new(*it) } // the object is immutable

func (it *item) GetObjectMeta() metav1.Object { return itemMeta{noMeta, it} }

// itemMeta is a tenth the size of an ObjectMeta, and an informer asks for several at each event.
type itemMeta struct {
	*metav1.ObjectMeta
	of *item
}

var noMeta = &metav1.ObjectMeta{}

// GetName has the namespace in it, so that the informer uses this very string as its key, and makes no copy.
func (m itemMeta) GetName() string { return m.of.key }

func (m itemMeta) GetResourceVersion() string { return m.of.resourceVersion }

// transform accepts its own output, since a listed object passes through it twice.
func (w *watch) transform(object any) (any, error) {
	if trimmed, ok := object.(*item); ok {
		return trimmed, nil
	}
	m, err := meta.Accessor(object)
	if err != nil {
		return nil, err
	}
	return w.itemOf(object.(runtime.Object), m), nil
}

func (w *watch) itemOf(object runtime.Object, m metav1.Object) *item {
	it := &item{key: cache.MetaObjectToName(m).String(), resourceVersion: m.GetResourceVersion()}
	kept, err := w.trim(object)
	if err != nil {
		// The error stays out of the log: it may quote the object, and a ScaledObject may hold credentials.
		w.watcher.options.Logger.Debug("Passing over an object that cannot be read.",
			"resource", w.resource, "object", it.key)
	}
	if pod, ok := kept.(*snapshot.Pod); ok {
		pod.Name = it.key[len(it.key)-len(pod.Name):] // the same text, which need not be kept twice
		w.shareTemplate(pod)
	}
	if !snapshot.IsOldRevision(kept) {
		it.object = kept
	}
	return it
}

// shareTemplate lets a pod use the template of the one before it, which in a list is mostly its sibling.
// The store does the same, but an informer collects a whole list first, and that is when memory peaks.
func (w *watch) shareTemplate(pod *snapshot.Pod) {
	if last := w.lastTemplate.Load(); last != nil && last.Equal(pod.PodTemplate) {
		pod.PodTemplate = last
	}
	w.lastTemplate.Store(pod.PodTemplate)
}

func keyOf(m metav1.Object) snapshot.Key {
	return snapshot.Key{Namespace: m.GetNamespace(), Name: m.GetName()}
}

// storeFeed is the event handler that keeps the store in step with an informer.
type storeFeed struct{ cluster *store.Cluster }

func (f storeFeed) OnAdd(added any, _ bool) {
	if object := added.(*item).object; object != nil {
		f.cluster.Put(object)
	}
}

func (f storeFeed) OnUpdate(before, after any) {
	if object := after.(*item).object; object != nil {
		f.cluster.Put(object)
	} else {
		f.OnDelete(before)
	}
}

func (f storeFeed) OnDelete(deleted any) {
	if missed, ok := deleted.(cache.DeletedFinalStateUnknown); ok {
		deleted = missed.Obj
	}
	if it, ok := deleted.(*item); ok && it.object != nil {
		f.cluster.Delete(it.object)
	}
}
