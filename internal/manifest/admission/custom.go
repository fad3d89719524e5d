package admission

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// definition is what a CRD says of its kind.
type definition struct {
	snapshot.Kind
	specPath, statusPath, selectorPath string
	// defaultReplicas is what the replica count becomes when a manifest leaves it out, or nil.
	defaultReplicas any
}

// These need no CRD: a Rollout's is seldom among an application's files, and OpenShift serves its kind itself.
var rollouts = wellKnown("argoproj.io", "v1alpha1", "Rollout", ".status.HPAReplicas")
var deploymentConfigs = wellKnown("apps.openshift.io", "v1", "DeploymentConfig", ".status.replicas")

func wellKnown(group, version, name, statusPath string) *definition {
	kind := snapshot.Kind{Group: group, Version: version, Kind: name, Resource: strings.ToLower(name) + "s"}
	kind.Scalable = true
	return &definition{kind, ".spec.replicas", statusPath, ".status.selector", int64(1)}
}

func (d *definition) groupKind() snapshot.Ref { return snapshot.Ref{Group: d.Group, Kind: d.Kind.Kind} }

func readDefinition(r *objectReader) {
	spec := r.get("spec")
	text := document.Get[string]
	d := &definition{Kind: snapshot.Kind{
		Group: text(spec, "group"), Version: text(spec, "version"), ClusterScoped: text(spec, "scope") == "Cluster",
		Kind: text(spec, "names", "kind"), Resource: text(spec, "names", "plural"),
	}}
	d.takeScale(spec, "validation") // v1beta1 could say it once for all versions
	for _, version := range document.Get[[]any](spec, "versions") {
		if document.Get[any](version, "served") == false || d.Scalable && d.Version != "" {
			continue
		}
		d.takeScale(version, "schema")
		if d.Scalable || d.Version == "" {
			d.Version = text(version, "name")
		}
	}
	r.Namespace = ""
	r.definition = d
	r.Serves = keyOf("", d.Kind.Kind, "")
}

func (d *definition) takeScale(version any, schemaKey string) {
	scale := document.Get[any](version, "subresources", "scale")
	text := document.Get[string]
	if scale == nil {
		return
	}
	d.Scalable, d.selectorPath = true, text(scale, "labelSelectorPath")
	d.specPath, d.statusPath = text(scale, "specReplicasPath"), text(scale, "statusReplicasPath")
	schema := document.Get[any](version, schemaKey, "openAPIV3Schema")
	keys := pathKeys(d.specPath)
	for i, key := range keys {
		schema = document.Get[any](schema, "properties", key) // the default of an enclosing object counts too
		if count, set := document.Get[any](document.Get[any](schema, "default"), keys[i+1:]...).(int64); set {
			d.defaultReplicas = count
		}
	}
}

func pathKeys(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }

// readCustom takes no mismatch for an error: other tools borrow Kubernetes' envelope and fill it their own way.
func readCustom(r *objectReader) {
	specPath := r.readPods()
	r.workload.custom = r
	r.keepFields()
	if len(r.workload.template.Spec.Containers) > 0 {
		r.keepWorkload(specPath)
	}
	if ref := r.get("spec", "workloadRef"); ref != nil && r.Ref.Group == rollouts.Group {
		r.Target = keyOf(r.Namespace, document.Get[string](ref, "kind"), document.Get[string](ref, "name"))
	}
}

// resolved returns a custom workload as it is in one application, and what its scale subresource would answer there.
func (w workload) resolved(d *definition, templateFrom *workload) (*workload, *snapshot.ScaleRead) {
	r := w.custom
	from := cmp.Or(templateFrom, &w)
	selector := snapshot.SelectorUnknown
	file := *cmp.Or(from.File, &snapshot.WorkloadFile{})
	file.Start = r.locate("apiVersion")
	file.PinnedReplicas = snapshot.Position{}
	w.Workload = new(*w.Workload)
	w.template, w.File = from.template, &file
	if w.selector.Size() == 0 {
		w.selector = from.selector
	}
	if w.selects() && len(w.template.Spec.Containers) > 0 {
		selector = metav1.FormatLabelSelector(w.selector)
		w.SetTemplate(&w.template.Spec)
	}
	w.idle = w.idle || selector == snapshot.SelectorUnknown
	if !d.Scalable {
		return &w, nil
	}
	read := &snapshot.ScaleRead{Namespace: r.Namespace, Target: r.Ref, Outcome: snapshot.ScaleAnswered}
	replicas, written := r.get(pathKeys(d.specPath)...).(int64)
	if !written && d.defaultReplicas == nil {
		read.Outcome = snapshot.ScaleReplicasUnset
		read.Message = fmt.Sprintf("the spec replicas field %q does not exist", d.specPath)
		return &w, read
	}
	if !written {
		replicas = d.defaultReplicas.(int64)
	} else if d.defaultReplicas != nil && !r.Dump { // without a default, taking the count out would break the scale
		w.File.PinnedReplicas = r.locate(strings.TrimPrefix(d.specPath, "."))
		w.Scale = &read.Scale
	}
	current, _ := r.get(pathKeys(d.statusPath)...).(int64)
	if !hasContent(r.get("status")) {
		current = replicas // unknown, so no sign that pods fail to follow
	}
	clamp := func(count int64) int32 { return int32(min(max(count, 0), math.MaxInt32)) }
	read.Scale = snapshot.Scale{Spec: clamp(replicas), Status: clamp(current)}
	read.Scale.Selector, _ = r.get(pathKeys(d.selectorPath)...).(string)
	leftToOperator := read.Scale.Selector == "" && strings.HasPrefix(d.selectorPath, ".status.") && !r.Dump
	if d == deploymentConfigs || leftToOperator {
		read.Scale.Selector = selector
	}
	w.idle = w.idle || replicas == 0
	return &w, read
}
