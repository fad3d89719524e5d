package snapshot

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Tool is a deployment tool that will undo a change made by hand.
type Tool string

// The tools that are recognised.
const (
	ArgoCD Tool = "Argo CD"
	Flux   Tool = "Flux"
	Helm   Tool = "Helm"
)

// Delivery says which tool delivers an object, and as which of its units.
type Delivery struct {
	Tool Tool
	// Unit is such as "release shop", or "" when the object does not say.
	Unit string
}

// deliveryOf looks for the outermost tool first, since Argo CD and Flux both run Helm.
func deliveryOf(meta *metav1.ObjectMeta) *Delivery {
	tracked, _, _ := strings.Cut(meta.Annotations["argocd.argoproj.io/tracking-id"], ":")
	if app := cmp.Or(tracked, meta.Labels["argocd.argoproj.io/instance"]); app != "" {
		return &Delivery{ArgoCD, clip("Application " + app)}
	}
	if name := meta.Labels["helm.toolkit.fluxcd.io/name"]; name != "" {
		return &Delivery{Flux, "HelmRelease " + name}
	}
	if name := meta.Labels["kustomize.toolkit.fluxcd.io/name"]; name != "" {
		return &Delivery{Flux, "Kustomization " + name}
	}
	byArgoCD := func(e metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(e.Manager, "argocd") }
	if slices.ContainsFunc(meta.ManagedFields, byArgoCD) {
		return &Delivery{Tool: ArgoCD}
	}
	if name := meta.Annotations["meta.helm.sh/release-name"]; name != "" {
		return &Delivery{Helm, clip("release " + name)}
	}
	if meta.Labels["app.kubernetes.io/managed-by"] == "Helm" {
		return &Delivery{Tool: Helm}
	}
	return nil
}

// replicaWriters names the field managers of the replica count, other than the HPA controller.
func replicaWriters(meta *metav1.ObjectMeta) []string {
	var writers []string
	for _, entry := range meta.ManagedFields {
		isHPA := entry.Subresource == "scale" && slices.Contains(controllerBinaries, entry.Manager)
		if isHPA || entry.Subresource == "status" || entry.FieldsV1 == nil {
			continue
		}
		// The server sorts the keys, so the spec's fields lie between these two.
		_, spec, _ := bytes.Cut(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec":`))
		spec, _, _ = bytes.Cut(spec, []byte(`"f:status":`))
		if bytes.Contains(spec, []byte(`"f:replicas":`)) || entry.Subresource == "scale" {
			writers = append(writers, intern(entry.Manager))
		}
	}
	slices.Sort(writers)
	return slices.Compact(writers)
}

// controllerBinaries are the manager names of the HPA controller: a manager defaults to its program's name.
var controllerBinaries = []string{"kube-controller-manager", "k3s", "kubelite"}

// writeTimes returns when the object's spec and status were last written, as far as managedFields tell.
func writeTimes(meta *metav1.ObjectMeta) (spec, status Stamp) {
	spec = stampOf(&meta.CreationTimestamp)
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" {
			status = max(status, stampOf(entry.Time))
		} else {
			spec = max(spec, stampOf(entry.Time))
		}
	}
	return spec, status
}

// statusWriter returns the manager that last wrote the status, or "".
func statusWriter(meta *metav1.ObjectMeta) string {
	writer, last := "", Stamp(0)
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" && stampOf(entry.Time) >= last {
			writer, last = entry.Manager, stampOf(entry.Time)
		}
	}
	return intern(writer)
}

// IgnoreAnnotation lists, on an HPA, its ScaledObject or its namespace, the reasons to lower to info.
const IgnoreAnnotation = "hpa-doctor/ignore"

func ignoredReasons(meta *metav1.ObjectMeta) []string {
	return strings.FieldsFunc(clip(meta.Annotations[IgnoreAnnotation]), func(r rune) bool {
		return r == ',' || r <= ' '
	})
}
