package informers

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"hpa-doctor/internal/snapshot"
)

// watchSpec describes one thing to watch.
type watchSpec struct {
	resource schema.GroupResource
	// fields is a field selector. It also tells apart the specs of one resource.
	fields string
	// source is 0 for a watchSpec that is a bonus, whose absence is no failure.
	source        snapshot.Source
	clusterScoped bool
	open          func(namespace string) cache.ListerWatcherWithContext
	trim          func(runtime.Object) (snapshot.Object, error)
	// onChange, if set, is called for each object, kept or not.
	onChange func()
}

func typedSpec(client rest.Interface, resource string, source snapshot.Source, fields string) watchSpec {
	return watchSpec{
		resource: schema.GroupResource{Group: client.APIVersion().Group, Resource: resource}, fields: fields, source: source, trim: snapshot.Trim,
		open: func(namespace string) cache.ListerWatcherWithContext {
			return cache.NewFilteredListWatchFromClient(client, resource, namespace, func(*metav1.ListOptions) {})
		},
	}
}

// lister is what the dynamic and metadata clients have in common.
type lister[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (apiwatch.Interface, error)
}

func listWatch[List runtime.Object](client lister[List]) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) },
		WatchFuncWithContext: client.Watch,
	}
}

func (w *Watcher) dynamicSpec(resource schema.GroupVersionResource, source snapshot.Source) watchSpec {
	return watchSpec{
		resource: resource.GroupResource(), source: source, trim: snapshot.Trim,
		open: func(namespace string) cache.ListerWatcherWithContext {
			return listWatch(w.clients.dynamic.Resource(resource).Namespace(namespace))
		},
	}
}

func resourceOf(kind snapshot.Kind) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Resource}
}

// customSpec watches the metadata of a custom target kind, which tells who writes its replicas.
func (w *Watcher) customSpec(kind snapshot.Kind) watchSpec {
	return watchSpec{
		resource: resourceOf(kind).GroupResource(),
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

// eventSpec watches one slice of the events. A field selector has no "or", and all events would be far too many.
func (w *Watcher) eventSpec(fields string) watchSpec {
	return typedSpec(w.clients.core, "events", snapshot.Events, fields)
}

func (w *Watcher) builtinSpecs() []watchSpec {
	c := w.clients
	specs := []watchSpec{
		typedSpec(c.autoscaling, "horizontalpodautoscalers", snapshot.HPAs, ""),
		typedSpec(c.core, "pods", snapshot.Pods, ""),
		typedSpec(c.apps, "deployments", snapshot.Deployments, ""),
		typedSpec(c.apps, "replicasets", snapshot.ReplicaSets, ""),
		typedSpec(c.apps, "statefulsets", snapshot.StatefulSets, ""),
		typedSpec(c.core, "replicationcontrollers", snapshot.ReplicationControllers, ""),
		typedSpec(c.core, "resourcequotas", snapshot.Quotas, ""),
		w.eventSpec("type=Warning,involvedObject.kind=HorizontalPodAutoscaler"),
		w.eventSpec("type=Warning,reason=FailedCreate,involvedObject.kind!=HorizontalPodAutoscaler"),
	}
	if w.clusterWide() {
		namespaces := typedSpec(c.core, "namespaces", snapshot.Namespaces, "")
		namespaces.clusterScoped = true
		specs = append(specs, namespaces)
	}
	if w.clusterWide() || w.options.TryAPIServices {
		apiServices := w.dynamicSpec(schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}, snapshot.APIServices)
		apiServices.clusterScoped = true
		apiServices.onChange = func() { signal(w.rediscover) } // the first CRD of a group brings an APIService
		specs = append(specs, apiServices)
	}
	return specs
}

// followAddons watches KEDA and the VPA for as long as their CRDs exist.
func (w *Watcher) followAddons(ctx context.Context, kinds *snapshot.Kinds) {
	w.mu.Lock()
	defer w.mu.Unlock()
	follow := func(group, name, resource string, source snapshot.Source, more ...watchSpec) {
		kind, served := kinds.Find(group, name)
		kind.Group, kind.Resource = group, resource
		for _, f := range append(more, w.dynamicSpec(resourceOf(kind), source)) {
			if served {
				w.ensure(ctx, f)
			} else if kinds.SurelyLacks(group) {
				w.drop(func(key watchKey, _ *watch) bool { return key.resource == f.resource && key.fields == f.fields })
			}
		}
	}
	follow(snapshot.KEDAGroup, "ScaledObject", "scaledobjects", snapshot.ScaledObjects, w.eventSpec("type=Warning,involvedObject.kind=ScaledObject"))
	follow(snapshot.VPAGroup, "VerticalPodAutoscaler", "verticalpodautoscalers", snapshot.VPAs)
}
