package snapshot

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Tool is a deployment tool that will undo a change made by hand, or trip over it.
type Tool string

// The tools that are recognised.
const (
	ArgoCD       Tool = "Argo CD"
	Flux         Tool = "Flux"
	ConfigSync   Tool = "Config Sync"
	AddonManager Tool = "The cluster's add-on manager"
	Helm         Tool = "Helm"
)

// Delivery says which tool delivers an object, and how.
type Delivery struct {
	// Tool is "" where only the Applier is known.
	Tool Tool
	// Unit is such as "release shop", or "" when the object does not say.
	Unit string
	// Applier is the field manager that writes the spec by server-side apply, as Helm 4 does, or "".
	// Its next apply fails on a field that someone else has changed, unless it is forced.
	Applier string
	// ApplierUnknown means that a live object came without its managedFields.
	ApplierUnknown bool
}

// Restores reports whether the tool undoes an edit by itself. The others act only when someone runs them.
func (d *Delivery) Restores() bool { return d != nil && d.Tool != Helm && d.Tool != "" }

// MayConflict reports whether an edit by hand may make the tool's next run fail.
func (d *Delivery) MayConflict() bool { return d != nil && (d.Applier != "" || d.ApplierUnknown) }

func deliveryOf(meta *metav1.ObjectMeta) *Delivery {
	tool, unit := toolOf(meta)
	applier := applierOf(meta)
	if tool == "" && applier == "" {
		return nil
	}
	unknown := len(meta.ManagedFields) == 0 && !meta.CreationTimestamp.IsZero()
	return &Delivery{Tool: tool, Unit: clip(unit), Applier: applier, ApplierUnknown: unknown}
}

// toolOf looks for the outermost tool first, since the GitOps tools all run Helm.
func toolOf(meta *metav1.ObjectMeta) (tool Tool, unit string) {
	tracked, _, _ := strings.Cut(meta.Annotations["argocd.argoproj.io/tracking-id"], ":")
	if app := cmp.Or(tracked, meta.Labels["argocd.argoproj.io/instance"]); app != "" {
		return ArgoCD, "Application " + app
	}
	if name := meta.Labels["helm.toolkit.fluxcd.io/name"]; name != "" {
		return Flux, "HelmRelease " + name
	}
	if name := meta.Labels["kustomize.toolkit.fluxcd.io/name"]; name != "" {
		return Flux, "Kustomization " + name
	}
	managedBy := meta.Labels["app.kubernetes.io/managed-by"]
	synced := meta.Annotations["configmanagement.gke.io/managed"]
	release := meta.Annotations["meta.helm.sh/release-name"]
	byArgoCD := func(e metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(e.Manager, "argocd") }
	switch {
	case synced == "enabled", synced == "" && managedBy == "configmanagement.gke.io":
		return ConfigSync, ""
	case meta.Labels["addonmanager.kubernetes.io/mode"] == "Reconcile":
		return AddonManager, ""
	case slices.ContainsFunc(meta.ManagedFields, byArgoCD):
		return ArgoCD, ""
	case release != "":
		return Helm, "release " + release
	case managedBy == "Helm":
		return Helm, ""
	}
	return "", ""
}

// applierOf passes over a manager that is seen to apply only metadata. An HPA's entries come without their fields.
func applierOf(meta *metav1.ObjectMeta) string {
	for _, entry := range meta.ManagedFields {
		applies := entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
		if applies && (entry.FieldsV1 == nil || ownsSpec(entry)) {
			return intern(entry.Manager)
		}
	}
	return ""
}

func ownsSpec(entry metav1.ManagedFieldsEntry) bool {
	return bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:spec":`))
}
