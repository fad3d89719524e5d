package informers

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"hpa-doctor/internal/snapshot"
)

var (
	namespacesResource = corev1.SchemeGroupVersion.WithResource("namespaces")
	// ScaledJobs is KEDA's autoscaler of Jobs, which has no HPA.
	ScaledJobs = schema.GroupVersionResource{Group: snapshot.KEDAGroup, Version: "v1alpha1", Resource: "scaledjobs"}
)

// Lookup makes the single reads that a one-shot command needs beside its watches.
type Lookup struct {
	client  metadata.Interface
	timeout time.Duration
}

// NewLookup makes no request yet.
func NewLookup(config *rest.Config) (*Lookup, error) {
	client, err := metadata.NewForConfig(clientConfig(config, nil))
	if err != nil {
		return nil, fmt.Errorf("cannot make a client for %s: %w", config.Host, err)
	}
	return &Lookup{client, cmp.Or(config.Timeout, defaultRequestTimeout)}, nil
}

// Namespace returns nil if the server says that there is no such namespace.
// A Role in the namespace can allow this read, though not a watch.
func (l *Lookup) Namespace(ctx context.Context, name string) (*snapshot.Namespace, error) {
	var found *metav1.PartialObjectMetadata
	err := within(ctx, l.timeout, func(ctx context.Context) (err error) {
		found, err = l.client.Resource(namespacesResource).Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) { // not the 404 of some other server
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	trimmed, err := snapshot.Trim(&corev1.Namespace{ObjectMeta: found.ObjectMeta})
	namespace, _ := trimmed.(*snapshot.Namespace)
	return namespace, err
}

// Namespaces lists all namespaces.
func (l *Lookup) Namespaces(ctx context.Context) ([]metav1.PartialObjectMetadata, error) {
	return l.list(ctx, namespacesResource, metav1.NamespaceAll)
}

// ScaledJobs lists those of one namespace, or ("") of all. A cluster without KEDA has none.
func (l *Lookup) ScaledJobs(ctx context.Context, namespace string) ([]metav1.PartialObjectMetadata, error) {
	jobs, err := l.list(ctx, ScaledJobs, namespace)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return jobs, err
}

func (l *Lookup) list(
	ctx context.Context, resource schema.GroupVersionResource, namespace string,
) ([]metav1.PartialObjectMetadata, error) {
	var found *metav1.PartialObjectMetadataList
	err := within(ctx, l.timeout, func(ctx context.Context) (err error) {
		found, err = l.client.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
		return err
	})
	if err != nil {
		return nil, err
	}
	return found.Items, nil
}
