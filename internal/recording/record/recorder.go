package main

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"

	"hpa-doctor/internal/recording"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/testbed"
)

// watched is what the shipped RBAC lets hpa-doctor watch.
var watched = []string{
	"apiservices.v1.apiregistration.k8s.io", "deployments.v1.apps", "events.v1.", "horizontalpodautoscalers.v2.autoscaling", "namespaces.v1.", "pods.v1.",
	"replicasets.v1.apps", "replicationcontrollers.v1.", "resourcequotas.v1.", "scaledobjects.v1alpha1.keda.sh", "statefulsets.v1.apps",
	"verticalpodautoscalers.v1.autoscaling.k8s.io",
}

// recorder writes down what a cluster says. It keeps a snapshot too, which tells it what to probe.
type recorder struct {
	cluster  *testbed.Cluster
	snapshot *store.Cluster

	mu   sync.Mutex
	tape recording.Recording
	err  error
}

func startRecorder(ctx context.Context, cluster *testbed.Cluster) *recorder {
	r := &recorder{cluster: cluster, snapshot: store.New(), tape: recording.Recording{Minor: cluster.Minor, Grace: grace}}
	var synced []cache.InformerSynced
	for _, name := range watched {
		resource, _ := schema.ParseResourceArg(name)
		r.tape.Sources = append(r.tape.Sources, resource.GroupResource().String())
		synced = append(synced, r.follow(ctx, *resource))
	}
	cache.WaitForCacheSync(ctx.Done(), synced...)
	kinds := r.discover(nil)
	go func() {
		for ctx.Err() == nil {
			kinds = r.discover(kinds)
			r.probe(ctx)
			time.Sleep(grace / 3)
		}
	}()
	return r
}

// follow does without dynamicinformer, which imports every typed client and informer.
func (r *recorder) follow(ctx context.Context, resource schema.GroupVersionResource) cache.InformerSynced {
	client := r.cluster.Dynamic.Resource(resource)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) },
			WatchFuncWithContext: client.Watch,
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { r.addObject(object, false) },
			UpdateFunc: func(_, object any) { r.addObject(object, false) },
			DeleteFunc: func(object any) { r.addObject(object, true) },
		},
	})
	go informer.RunWithContext(ctx)
	return informer.HasSynced
}

func (r *recorder) add(entry recording.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry.At = time.Now().UTC().Truncate(time.Millisecond)
	r.tape.Entries = append(r.tape.Entries, entry)
	r.err = errors.Join(r.err, entry.Apply(r.snapshot, r.tape.Minor))
}

func (r *recorder) addObject(event any, deleted bool) {
	object, ok := event.(*unstructured.Unstructured)
	if !ok {
		return
	}
	if trimmed, _ := snapshot.Trim(object); trimmed == nil {
		return // no check reads it
	}
	entry := recording.Entry{Namespace: object.GetNamespace(), Put: object.DeepCopy()}
	switch object.GetKind() {
	case "Namespace":
		entry.Namespace = object.GetName()
	case "Pod", "Event": // half of the bytes, and never read
		entry.Put.SetManagedFields(nil)
	case "APIService":
		unstructured.RemoveNestedField(entry.Put.Object, "spec", "caBundle")
	}
	if deleted {
		entry.Put, entry.Delete = nil, entry.Put
	}
	r.add(entry)
}

// discover records discovery when it differs from the last. It leaves out the built-in groups that have no workloads.
func (r *recorder) discover(last []*metav1.APIResourceList) []*metav1.APIResourceList {
	_, lists, _ := r.cluster.Client.Discovery.ServerGroupsAndResources() // a metrics API that is down fails it in part
	lists = slices.DeleteFunc(lists, func(l *metav1.APIResourceList) bool {
		return strings.Contains(l.GroupVersion, ".k8s.io/") && !strings.HasPrefix(l.GroupVersion, snapshot.VPAGroup)
	})
	if len(lists) > 0 && !reflect.DeepEqual(lists, last) {
		r.add(recording.Entry{Discovery: lists})
	}
	return lists
}

func (r *recorder) probe(ctx context.Context) {
	metrics := metricsclient.NewForConfigOrDie(r.cluster.Config)
	for _, probe := range r.snapshot.Probes() {
		namespace := probe.HPA.Namespace
		if kind := probe.Kind; kind != nil {
			resource := schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Resource}
			answer, err := r.cluster.Dynamic.Resource(resource).Namespace(namespace).Get(ctx, probe.Target.Name, metav1.GetOptions{}, "scale")
			var failure apierrors.APIStatus
			if err == nil {
				r.add(recording.Entry{Namespace: namespace, Scale: &recording.Scale{Target: probe.Target, Answer: answer}})
			} else if errors.As(err, &failure) {
				r.add(recording.Entry{Namespace: namespace, Scale: &recording.Scale{Target: probe.Target, Failure: new(failure.Status())}})
			}
		}
		if probe.Selector == "" || !r.snapshot.API(snapshot.ResourceAPI).Available() {
			continue
		}
		if answer, err := metrics.PodMetricses(namespace).List(ctx, metav1.ListOptions{LabelSelector: probe.Selector}); err == nil {
			r.add(recording.Entry{Namespace: namespace, Samples: &recording.Samples{HPA: probe.HPA.Name, Selector: probe.Selector, Answer: answer}})
		}
	}
}

func (r *recorder) finish() (recording.Recording, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	tape := r.tape
	tape.Entries, tape.End = slices.Clone(tape.Entries), time.Now().UTC()
	return tape, r.err
}
