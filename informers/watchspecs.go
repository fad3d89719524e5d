package informers

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
)

// watchSpec describes one thing to watch.
type watchSpec struct {
	resource schema.GroupResource
	// fields is a field selector. It also tells apart the specs of one resource.
	fields string
	// source is 0 for a custom target kind, which is a bonus: nothing rests on it alone.
	source        snapshot.Source
	clusterScoped bool
	// optional means that a refusal is no fault.
	optional bool
	// addon is the source whose CRD has to exist for this to be watched, or 0.
	addon snapshot.Source
	open  endpoint
	trim  snapshot.TrimFunc
}

// endpoint returns the client for one version of a resource in a namespace, or ("") in all.
type endpoint func(namespace string) cache.ListerWatcherWithContext

func resourceOf(kind snapshot.Kind) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Resource}
}

// specsOf returns a spec for each slice of a resource.
func (w *Watcher) specsOf(r snapshot.Resource) []watchSpec {
	whole := watchSpec{
		resource: resourceOf(r.Kind).GroupResource(), source: r.Source, clusterScoped: r.Kind.ClusterScoped,
		optional: r.Need == snapshot.Optional, open: w.endpointOf(resourceOf(r.Kind)), trim: r.Trim,
	}
	if r.Need == snapshot.Addon {
		whole.addon = r.Source
	}
	if len(r.Slices) == 0 {
		return []watchSpec{whole}
	}
	specs := make([]watchSpec, len(r.Slices))
	for i, slice := range r.Slices {
		specs[i] = whole
		specs[i].fields = slice.Fields
		if slice.With != 0 {
			specs[i].addon = slice.With
		}
	}
	return specs
}

// endpointOf reads a built-in resource as protobuf, and any other as JSON.
func (w *Watcher) endpointOf(resource schema.GroupVersionResource) endpoint {
	return func(namespace string) cache.ListerWatcherWithContext {
		if typed := w.clients.typed(resource.GroupVersion()); typed != nil {
			return cache.NewFilteredListWatchFromClient(typed, resource.Resource, namespace, func(*metav1.ListOptions) {})
		}
		return listWatch(dynamic.New(w.clients.json).Resource(resource).Namespace(namespace))
	}
}

// lister is what the dynamic and metadata clients have in common.
type lister[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (apiwatch.Interface, error)
}

func listWatch[List runtime.Object](client lister[List]) *cache.ListWatch {
	list := func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) }
	return &cache.ListWatch{ListWithContextFunc: list, WatchFuncWithContext: client.Watch}
}

// inScope leaves out what Roles cannot allow, when only some namespaces are watched.
func (w *Watcher) inScope(r snapshot.Resource) bool {
	return w.clusterWide() || !r.Kind.ClusterScoped || r.Source == snapshot.APIServices && w.options.TryAPIServices
}

// followResources watches each resource of the table: those of an add-on for as
// long as its CRD exists, and at the version that the cluster prefers.
func (w *Watcher) followResources(ctx context.Context, kinds *snapshot.Kinds) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var installed, absent snapshot.Source
	resources := snapshot.Resources()
	for i, r := range resources {
		if r.Need != snapshot.Addon {
			continue
		}
		if kind, served := kinds.Find(r.Kind.Group, r.Kind.Kind); served {
			resources[i].Kind.Version = kind.Version
			installed |= r.Source
		} else if kinds.SurelyLacks(r.Kind.Group) {
			absent |= r.Source
		}
	}
	w.drop(func(running *watch) bool { return running.addon&absent != 0 })
	for _, r := range resources {
		for _, spec := range w.specsOf(r) {
			if w.inScope(r) && spec.addon&^installed == 0 {
				w.ensure(ctx, spec)
			}
		}
	}
}

// followCustomKinds watches the metadata of the custom kinds that HPAs name, which tells who writes their replicas.
func (w *Watcher) followCustomKinds(ctx context.Context, probes []store.Probe) {
	named := map[schema.GroupResource]snapshot.Kind{}
	for _, probe := range probes {
		if probe.Kind != nil && !probe.Kind.IsBuiltin() {
			named[resourceOf(*probe.Kind).GroupResource()] = *probe.Kind
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drop(func(running *watch) bool {
		_, isNamed := named[running.resource]
		return running.source == 0 && !isNamed
	})
	for _, kind := range named {
		w.ensure(ctx, w.customSpec(kind))
	}
}

func (w *Watcher) customSpec(kind snapshot.Kind) watchSpec {
	return watchSpec{
		resource: resourceOf(kind).GroupResource(), optional: true,
		open: func(namespace string) cache.ListerWatcherWithContext {
			return listWatch(w.clients.metadata.Resource(resourceOf(kind)).Namespace(namespace))
		},
		trim: func(object runtime.Object) (snapshot.Object, error) {
			partial, ok := object.(*metav1.PartialObjectMetadata)
			if !ok {
				return nil, errors.New("the server sent something other than metadata")
			}
			return snapshot.TrimMetadata(kind.Group, kind.Kind, &partial.ObjectMeta), nil
		},
	}
}
