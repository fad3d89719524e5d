package manifest

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// definition is what a CRD says of its kind.
type definition struct {
	snapshot.Kind
	specPath, statusPath, selectorPath string
	// defaultReplicas is what the replica count becomes when a manifest leaves it out, or nil.
	defaultReplicas *document.Node
}

// rollouts is the commonest custom target, and its CRD is seldom among an
// application's files. Its controller sets a missing replica count to 1.
var rollouts = &definition{
	Kind:     snapshot.Kind{Group: "argoproj.io", Version: "v1alpha1", Kind: "Rollout", Resource: "rollouts", Scalable: true},
	specPath: ".spec.replicas", statusPath: ".status.HPAReplicas", selectorPath: ".status.selector",
	defaultReplicas: &document.Node{Kind: document.Number, Text: "1"},
}

func (d *definition) groupKind() snapshot.Ref { return snapshot.Ref{Group: d.Group, Kind: d.Kind.Kind} }

func readDefinition(s *subject) *object {
	meta, spec := s.metadata(), s.node.Get("spec")
	if meta == nil {
		return nil
	}
	d := &definition{Kind: snapshot.Kind{
		Group: spec.Str("group"), Version: spec.Str("version"), Kind: spec.Str("names", "kind"), Resource: spec.Str("names", "plural"),
		ClusterScoped: spec.Str("scope") == "Cluster",
	}}
	if d.Group == "" || d.Kind.Kind == "" {
		s.invalid("spec", "needs group and names.kind")
		return nil
	}
	// v1beta1 could say it once for all versions.
	d.takeScale(spec, spec.Get("validation"))
	for _, version := range spec.Get("versions").Elements() {
		if served := version.Get("served"); served != nil && served.Value() == false || d.Scalable && d.Version != "" {
			continue
		}
		if d.takeScale(version, version.Get("schema")) || d.Version == "" {
			d.Version = version.Str("name")
		}
	}
	if d.groupKind() == rollouts.groupKind() {
		d.defaultReplicas = rollouts.defaultReplicas
	}
	meta.Namespace = ""
	found := s.newObject(s.gvk.Group, meta, nil)
	found.definition = d
	return found
}

func (d *definition) takeScale(version, schema *document.Node) bool {
	scale := version.Get("subresources", "scale")
	if scale == nil {
		return false
	}
	d.Scalable, d.specPath, d.statusPath, d.selectorPath = true, scale.Str("specReplicasPath"), scale.Str("statusReplicasPath"), scale.Str("labelSelectorPath")
	schema = schema.Get("openAPIV3Schema")
	keys := pathKeys(d.specPath)
	for i, key := range keys {
		// The default of an enclosing object counts too.
		schema = schema.Get("properties", key)
		d.defaultReplicas = cmp.Or(schema.Get("default").Get(keys[i+1:]...), d.defaultReplicas)
	}
	return true
}

func pathKeys(path string) []string { return strings.Split(strings.TrimPrefix(path, "."), ".") }

// customObject is an object of any other kind. Only a CRD or an HPA, maybe in a later file, tells whether it matters.
type customObject struct {
	node     *document.Node
	workload *snapshot.Workload
	// selector is spec.selector, for an object that is built like a Deployment.
	selector string
}

func readCustom(s *subject) *object {
	meta := s.metadata()
	if meta == nil {
		return nil
	}
	custom := &customObject{node: s.node, workload: snapshot.TrimMetadata(s.gvk.Group, s.gvk.Kind, meta)}
	var like struct {
		Spec struct {
			Selector metav1.LabelSelector   `json:"selector"`
			Template corev1.PodTemplateSpec `json:"template"`
		} `json:"spec"`
	}
	template := &like.Spec.Template
	builtLikeDeployment := s.node.Get("spec", "template", "spec", "containers") != nil
	if builtLikeDeployment {
		for _, m := range document.Decode(s.node, &like) {
			builtLikeDeployment = builtLikeDeployment && m.Cause == ""
		}
	}
	found := s.workload(custom.workload, meta, templatePath, template)
	if builtLikeDeployment && selects(&like.Spec.Selector, template.Labels) {
		custom.selector = metav1.FormatLabelSelector(&like.Spec.Selector)
		custom.workload.Template = snapshot.TrimPod(&corev1.Pod{Spec: template.Spec}).Containers
	} else {
		found.pods = nil
	}
	found.trimmed, found.custom = nil, custom
	return found
}

// scale answers as the object's scale subresource would, and says where a manifest pins the count.
func (o *object) scale(d *definition) (read *snapshot.ScaleRead, pinned report.Position) {
	node := o.custom.node
	read = &snapshot.ScaleRead{Namespace: o.namespace, Target: o.Ref, Outcome: snapshot.ScaleAnswered}
	written := node.Get(pathKeys(d.specPath)...)
	replicas, isSet := cmp.Or(written, d.defaultReplicas).Int()
	if !isSet {
		read.Outcome, read.Message = snapshot.ScaleReplicasUnset, fmt.Sprintf("the spec replicas field %q does not exist", d.specPath)
		return read, pinned
	}
	// Without a default, taking the count out of the manifest would break the scale.
	if written != nil && d.defaultReplicas != nil && !o.dump {
		pinned = report.Position{File: o.at.File, Line: node.LineOf(strings.TrimPrefix(d.specPath, "."))}
	}
	current, _ := node.Get(pathKeys(d.statusPath)...).Int()
	if node.Get("status").Blank() {
		current = replicas // unknown, so no sign that pods fail to follow
	}
	read.Scale = snapshot.Scale{Spec: int32(min(max(replicas, 0), math.MaxInt32)), Status: int32(min(max(current, 0), math.MaxInt32))}
	read.Scale.Selector = node.Str(pathKeys(d.selectorPath)...)
	if read.Scale.Selector == "" && strings.HasPrefix(d.selectorPath, ".status.") && !o.dump {
		// The operator will fill it in.
		read.Scale.Selector = cmp.Or(o.custom.selector, snapshot.SelectorUnknown)
	}
	return read, pinned
}
