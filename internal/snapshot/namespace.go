package snapshot

import (
	corev1 "k8s.io/api/core/v1"
)

// Namespace is a namespace.
type Namespace struct {
	Name   string
	Labels Labels
	Ignore []string
}

func trimNamespace(in *corev1.Namespace) *Namespace {
	return &Namespace{Name: intern(in.Name), Labels: PackLabels(in.Labels), Ignore: ignoredReasons(&in.ObjectMeta)}
}

// Source implements Object.
func (*Namespace) Source() Source { return Namespaces }
