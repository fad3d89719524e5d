package subject

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"

	"hpa-doctor/internal/snapshot"
)

var (
	hpas     = schema.GroupVersionResource{Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"}
	budgets  = schema.GroupVersionResource{Group: "policy", Version: "v1", Resource: "poddisruptionbudgets"}
	services = schema.GroupVersionResource{Version: "v1", Resource: "services"}
	nodes    = schema.GroupVersionResource{Version: "v1", Resource: "nodes"}
)

// Lister lists, once, what tune needs of a live cluster and the watches do not give.
type Lister struct {
	dynamic  dynamic.Interface
	metadata metadata.Interface
}

// NewLister makes no request.
func NewLister(config *rest.Config) (*Lister, error) {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext, config.QPS, config.Burst = rest.NoWarnings{}, 50, 50
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	names, err := metadata.NewForConfig(config)
	return &Lister{objects, names}, err
}

func (l *Lister) each(ctx context.Context, resource schema.GroupVersionResource, namespaces []string,
	visit func(*unstructured.Unstructured) error,
) error {
	for _, namespace := range namespaces {
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return l.dynamic.Resource(resource).Namespace(namespace).List(ctx, options)
		})
		pages.PageSize, pages.PageBufferSize = 200, 1
		err := pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
			return visit(object.(*unstructured.Unstructured))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Services visits every Service of the cluster.
func (l *Lister) Services(ctx context.Context, visit func(*corev1.Service)) error {
	return l.each(ctx, services, []string{metav1.NamespaceAll}, func(in *unstructured.Unstructured) error {
		service, err := convert[corev1.Service](in.Object)
		if err == nil {
			visit(service)
		}
		return err
	})
}

// Objects reads what bears on some HPAs: in their own namespaces, or with one list of each kind for all of them.
func (l *Lister) Objects(ctx context.Context, all []*snapshot.Evidence, allNamespaces bool) (*Objects, error) {
	namespaces, workloads := map[string]bool{}, map[schema.GroupVersionResource]bool{}
	for _, e := range all {
		namespaces[e.HPA.Namespace] = true
		if kind := e.Target.Kind; kind.Scalable {
			version := schema.GroupVersion{Group: kind.Group, Version: kind.Version}
			workloads[version.WithResource(kind.Resource)] = true
		}
	}
	scopes := slices.Sorted(maps.Keys(namespaces))
	if allNamespaces {
		scopes = []string{metav1.NamespaceAll}
	}
	o, _ := NewObjects() // no object, so no error
	if err := l.each(ctx, hpas, scopes, o.add); err != nil {
		return nil, fmt.Errorf("cannot read HPAs: %w", err)
	}
	for _, resource := range append(slices.Collect(maps.Keys(workloads)), budgets) {
		if err := l.each(ctx, resource, scopes, o.add); err != nil {
			o.unread = append(o.unread, resource.Resource)
		}
	}
	slices.Sort(o.unread)
	for _, t := range o.templates {
		if t.spreadsOverZones > 0 {
			o.zones = l.countZones(ctx)
			break
		}
	}
	if ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	return o, nil
}

// countZones returns 0 if the nodes may not be read.
func (l *Lister) countZones(ctx context.Context) int32 {
	list, err := l.metadata.Resource(nodes).List(ctx, metav1.ListOptions{LabelSelector: corev1.LabelTopologyZone})
	if err != nil {
		return 0
	}
	zones := map[string]bool{}
	for _, node := range list.Items {
		zones[node.Labels[corev1.LabelTopologyZone]] = true
	}
	return int32(len(zones))
}
