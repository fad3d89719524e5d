package main

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"

	"hpa-doctor/internal/recording"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/store"
	"hpa-doctor/internal/testbed"
)

// recorder writes down what a cluster says. It keeps a store too, which tells it what to probe.
type recorder struct {
	cluster *testbed.Cluster
	metrics metricsclient.MetricsV1beta1Interface
	store   *store.Cluster

	mu        sync.Mutex
	recording recording.Recording
	err       error
}

func startRecorder(ctx context.Context, cluster *testbed.Cluster) *recorder {
	r := &recorder{
		cluster:   cluster,
		metrics:   metricsclient.NewForConfigOrDie(cluster.Config),
		store:     store.New(),
		recording: recording.Recording{Minor: cluster.Minor, Grace: grace},
	}
	kinds := r.discover(nil)
	var synced []cache.InformerSynced
	for _, resource := range snapshot.Resources() {
		r.recording.Sources = append(r.recording.Sources, resource.Source.Name())
		synced = append(synced, r.follow(ctx, resource.Kind))
	}
	cache.WaitForCacheSync(ctx.Done(), synced...)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		kinds = r.discover(kinds)
		for _, probe := range r.store.Probes() {
			r.readScale(ctx, probe)
			r.readSamples(ctx, probe)
		}
	}, syncPeriod)
	return r
}

func (r *recorder) client(kind snapshot.Kind) dynamic.NamespaceableResourceInterface {
	resource := schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Resource}
	return r.cluster.Dynamic.Resource(resource)
}

// follow does without dynamicinformer, which imports every typed client and informer.
func (r *recorder) follow(ctx context.Context, kind snapshot.Kind) cache.InformerSynced {
	client := r.client(kind)
	list := func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) }
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType:    &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{ListWithContextFunc: list, WatchFuncWithContext: client.Watch},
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
	r.recording.Entries = append(r.recording.Entries, entry)
	r.err = errors.Join(r.err, entry.Apply(r.store, r.recording.Minor))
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
	case "ScaledObject":
		dropCredentials(entry.Put)
	}
	if deleted {
		entry.Put, entry.Delete = nil, entry.Put
	}
	r.add(entry)
}

// dropCredentials leaves of each trigger's metadata only what the checks read in the scenarios.
func dropCredentials(scaledObject *unstructured.Unstructured) {
	field, _, _ := unstructured.NestedFieldNoCopy(scaledObject.Object, "spec", "triggers")
	triggers, _ := field.([]any)
	for _, trigger := range triggers {
		metadata, _ := trigger.(map[string]any)["metadata"].(map[string]any)
		maps.DeleteFunc(metadata, func(key string, _ any) bool { return key != "value" && key != "containerName" })
	}
}

// discover records discovery when it differs from the last. It leaves out the built-in groups that have no workloads.
func (r *recorder) discover(last []*metav1.APIResourceList) []*metav1.APIResourceList {
	_, lists, _ := r.cluster.Client.Discovery.ServerGroupsAndResources() // a metrics API that is down fails it in part
	lists = slices.DeleteFunc(lists, func(l *metav1.APIResourceList) bool {
		builtIn := strings.Contains(l.GroupVersion, ".k8s.io/")
		return builtIn && !strings.HasPrefix(l.GroupVersion, snapshot.VPAGroup)
	})
	if len(lists) > 0 && !reflect.DeepEqual(lists, last) {
		r.add(recording.Entry{Discovery: lists})
	}
	return lists
}

func (r *recorder) readScale(ctx context.Context, probe store.Probe) {
	if probe.Kind == nil {
		return
	}
	namespace, scale := probe.HPA.Namespace, &recording.Scale{Target: probe.Target}
	answer, err := r.client(*probe.Kind).Namespace(namespace).Get(ctx, probe.Target.Name, metav1.GetOptions{}, "scale")
	if err == nil {
		scale.Answer = &autoscalingv1.Scale{}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, scale.Answer)
	}
	var failure apierrors.APIStatus
	if errors.As(err, &failure) {
		scale.Failure = new(failure.Status())
	} else if err != nil {
		return
	}
	r.add(recording.Entry{Namespace: namespace, Scale: scale})
}

func (r *recorder) readSamples(ctx context.Context, probe store.Probe) {
	if probe.Selector == "" || !r.store.API(snapshot.ResourceAPI).Available() {
		return
	}
	namespace := probe.HPA.Namespace
	answer, err := r.metrics.PodMetricses(namespace).List(ctx, metav1.ListOptions{LabelSelector: probe.Selector})
	if err == nil {
		samples := &recording.Samples{HPA: probe.HPA.Name, Selector: probe.Selector, Answer: answer}
		r.add(recording.Entry{Namespace: namespace, Samples: samples})
	}
}

func (r *recorder) finish() (recording.Recording, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	finished := r.recording
	finished.Entries, finished.End = slices.Clone(finished.Entries), time.Now().UTC()
	return finished, r.err
}
