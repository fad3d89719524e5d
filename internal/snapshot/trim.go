package snapshot

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// TrimFunc keeps what checks need of an object, typed or unstructured. It returns nil for one that no check reads.
type TrimFunc func(runtime.Object) (Object, error)

var errOtherType = errors.New("the object is of another type")

// Trim trims an object of any kind. An unstructured one of a kind that is not
// watched becomes a Workload, since an HPA may name it.
func Trim(in runtime.Object) (Object, error) {
	if loose, ok := in.(*unstructured.Unstructured); ok {
		return trimUnstructured(loose)
	}
	for _, r := range watched { // a typed object need not say its kind
		if object, err := r.Trim(in); !errors.Is(err, errOtherType) {
			return object, err
		}
	}
	return nil, fmt.Errorf("no check reads a %T", in)
}

var watched = Resources()

func trimUnstructured(in *unstructured.Unstructured) (Object, error) {
	kind := in.GroupVersionKind()
	for _, r := range watched {
		if r.Kind.Group == kind.Group && r.Kind.Kind == kind.Kind {
			return r.Trim(in)
		}
	}
	return trimming(func(other *metav1.PartialObjectMetadata) *Workload {
		return TrimMetadata(kind.Group, kind.Kind, &other.ObjectMeta)
	})(in)
}

type trimmed interface {
	Object
	comparable
}

// trimming makes a TrimFunc of a function that takes one Go type.
func trimming[Raw any, Out trimmed](trim func(*Raw) Out) TrimFunc {
	return func(in runtime.Object) (Object, error) {
		raw, err := as[Raw](in)
		if err != nil {
			return nil, err
		}
		var none Out
		if out := trim(raw); out != none { // a nil pointer must not become a non-nil Object
			return out, nil
		}
		return nil, nil
	}
}

func as[Raw any](in any) (*Raw, error) {
	switch in := in.(type) {
	case *Raw:
		return in, nil
	case *unstructured.Unstructured:
		raw := new(Raw)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(in.Object, raw); err != nil {
			return nil, fmt.Errorf("%s %s: %w", in.GetKind(), in.GetName(), err)
		}
		return raw, nil
	}
	return nil, errOtherType
}
