package testbed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// StateAnnotation on a pod, or a pod template, holds a PodState that overrides the namespace's PodStates.
const StateAnnotation = "testbed/state"

// PodStates says what becomes of a namespace's pods. The zero value makes them all ready.
type PodStates struct {
	// Healthy pods are ready, the oldest first. The others are in the state Rest.
	Healthy int
	Rest    PodState
	// Age dates the pods' start back.
	Age time.Duration
}

// Kubelet stands in for the scheduler and the kubelets: it writes each pod's status.
// Pods are bound to no node, so a deleted pod goes at once.
type Kubelet struct {
	client typedcorev1.CoreV1Interface

	mutex   sync.Mutex
	states  map[string]PodStates
	pods    cache.Indexer
	queue   workqueue.TypedDelayingInterface[string] // of namespaces
	cancel  context.CancelFunc
	stopped bool
}

func newKubelet(client typedcorev1.CoreV1Interface) *Kubelet {
	return &Kubelet{client: client, states: map[string]PodStates{}, cancel: func() {}}
}

// SetPodStates applies to the namespace's present and future pods.
func (k *Kubelet) SetPodStates(namespace string, states PodStates) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.states[namespace] = states
	k.queue.Add(namespace)
}

// Stop ends the stand-in for good. Pod statuses stay as they are.
func (k *Kubelet) Stop() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.stopped = true
	k.cancel()
}

func (k *Kubelet) pause() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.cancel()
}

// resume watches afresh, which is quicker after an outage than an informer's back-off.
func (k *Kubelet) resume(ctx context.Context) error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.stopped {
		return nil
	}
	pods := cache.NewListWatchFromClient(k.client.RESTClient(), "pods", metav1.NamespaceAll, fields.Everything())
	byNamespace := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	informer := cache.NewSharedIndexInformer(pods, &corev1.Pod{}, 0, byNamespace)
	queue := workqueue.NewTypedDelayingQueue[string]()
	enqueue := func(object any) {
		if name, err := cache.DeletionHandlingObjectToName(object); err == nil {
			queue.Add(name.Namespace)
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    enqueue,
		UpdateFunc: func(_, pod any) { enqueue(pod) },
		DeleteFunc: enqueue,
	})
	if err != nil {
		return err
	}
	k.cancel()
	running, cancel := context.WithCancel(context.Background())
	k.pods, k.queue, k.cancel = informer.GetIndexer(), queue, cancel
	context.AfterFunc(running, queue.ShutDown)
	go informer.RunWithContext(running)
	for range 4 {
		go k.work(running, queue)
	}
	return Poll(ctx, waitLimit, func() error {
		if !informer.HasSynced() {
			return errors.New("the kubelet stand-in has not listed the pods")
		}
		return nil
	})
}

func (k *Kubelet) work(ctx context.Context, queue workqueue.TypedDelayingInterface[string]) {
	for {
		namespace, shutDown := queue.Get()
		if shutDown {
			return
		}
		if k.settle(ctx, namespace) != nil {
			queue.AddAfter(namespace, pollEvery)
		}
		queue.Done(namespace)
	}
}

// Pods lists a namespace's pods, or all pods for "", from a cache. They must not be changed.
func (k *Kubelet) Pods(namespace string) []*corev1.Pod {
	k.mutex.Lock()
	store := k.pods
	k.mutex.Unlock()
	var pods []*corev1.Pod
	add := func(pod any) { pods = append(pods, pod.(*corev1.Pod)) }
	_ = cache.ListAllByNamespace(store, namespace, labels.Everything(), add) // the index exists
	return pods
}

// settle brings a namespace's pods to the states that were set.
func (k *Kubelet) settle(ctx context.Context, namespace string) error {
	k.mutex.Lock()
	states := k.states[namespace]
	k.mutex.Unlock()

	// Creation times are whole seconds, so ready pods go first to keep their places.
	pods := k.Pods(namespace)
	rank := func(pod *corev1.Pod) int { return slices.Index([]PodState{Ready}, StateOf(pod)) }
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		byAge := a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		return cmp.Or(rank(b)-rank(a), byAge, cmp.Compare(a.Name, b.Name))
	})
	places := states.Healthy
	for _, pod := range pods {
		present, wanted := StateOf(pod), PodState(pod.Annotations[StateAnnotation])
		switch {
		case pod.DeletionTimestamp != nil, len(pod.Spec.SchedulingGates) > 0, present == Succeeded, present == Evicted:
			continue
		case wanted != "":
		case places > 0:
			wanted, places = Ready, places-1
		default:
			wanted = cmp.Or(states.Rest, Ready)
		}
		if wanted != present {
			if err := k.writeStatus(ctx, pod, statusFor(pod, wanted, time.Now().Add(-states.Age))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *Kubelet) writeStatus(ctx context.Context, pod *corev1.Pod, status corev1.PodStatus) error {
	patch, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/resourceVersion", "value": pod.ResourceVersion},
		{"op": "replace", "path": "/status", "value": status},
	})
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: "kubelet"}
	_, err = k.client.Pods(pod.Namespace).Patch(ctx, pod.Name, types.JSONPatchType, patch, options, "status")
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
