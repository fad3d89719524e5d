package admission

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/snapshot"
)

// workload is an object that makes pods, or of a custom kind that may.
type workload struct {
	*snapshot.Workload
	template *corev1.PodTemplateSpec
	selector *metav1.LabelSelector
	idle     bool          // it makes no pods of its template
	custom   *objectReader // kept until a CRD, maybe in a later file, tells how the object scales
}

// templateKeys leads to the pod template of the kinds that do not have it at spec.template.
var templateKeys = map[string][]string{"Pod": {}, "CronJob": {"spec", "jobTemplate", "spec", "template"}}

// readPods reads the template and the selector, which all workloads write alike.
func (r *objectReader) readPods() (specPath string) {
	keys, unusual := templateKeys[r.Ref.Kind]
	if !unusual {
		keys = []string{"spec", "template"}
	}
	w := &workload{template: new(corev1.PodTemplateSpec), selector: new(metav1.LabelSelector)}
	meta := recast[metav1.ObjectMeta](r.get("metadata"))
	w.Workload = snapshot.TrimMetadata(r.Ref.Group, r.Ref.Kind, &meta)
	if _, err := unmarshal(r.get(keys...), w.template); err != nil {
		w.template.Spec = corev1.PodSpec{}
	}
	// Some kinds have a plain map for a selector, and take the template's labels if they have none.
	written := r.get("spec", "selector")
	if unknown, _ := unmarshal(written, w.selector); len(unknown) > 0 {
		w.selector.MatchLabels = recast[map[string]string](written)
	} else if written == nil && (r.oldVersion || r.Ref.Group == "" || r.Ref.Group == deploymentConfigs.Group) {
		w.selector.MatchLabels = w.template.Labels
	}
	r.workload = w
	r.digest = digestOf(r.get("spec"))
	return strings.Join(append(slices.Clip(keys), "spec"), ".")
}

// keepWorkload adds the lines of the object and its containers.
func (r *objectReader) keepWorkload(specPath string) {
	w := r.workload
	r.At = r.locate("apiVersion")
	w.File = &snapshot.WorkloadFile{Start: r.At, Containers: map[string]snapshot.Position{}}
	eachContainer(specPath, &w.template.Spec, func(path string, c *corev1.Container) {
		w.File.Containers[c.Name] = r.locate(path)
	})
	for _, volume := range w.template.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil {
			r.claims = append(r.claims, keyOf(r.Namespace, "PersistentVolumeClaim", claim.ClaimName))
		}
	}
	w.idle = r.isIdle()
	r.ReplicasLeftAlone = r.isAppliedOnce()
}

// isIdle reports whether a workload leaves no pods of its own template running.
func (r *objectReader) isIdle() bool {
	annotations := r.raw.GetAnnotations()
	for _, name := range hookAnnotations {
		if fleetingHook.MatchString(annotations[name]) {
			return true
		}
	}
	atZero := r.workload.Scale != nil && r.workload.Scale.Spec == 0
	dumpedJob := r.Dump && r.Ref.Group == "batch" // which may have no pods at all
	ownedReplicaSet := r.Ref.Kind == "ReplicaSet" && len(r.raw.GetOwnerReferences()) > 0
	return atZero || dumpedJob || ownedReplicaSet || r.get("spec", "suspend") == true
}

// isAppliedOnce reports whether the object tells its delivery not to update it.
func (r *objectReader) isAppliedOnce() bool {
	for _, marks := range []map[string]string{r.raw.GetAnnotations(), r.raw.GetLabels()} {
		policy := strings.ToLower(marks["kustomize.toolkit.fluxcd.io/ssa"])
		byFlux := policy == "ifnotpresent" || policy == "ignore" ||
			marks["kustomize.toolkit.fluxcd.io/reconcile"] == "disabled"
		byConfigSync := marks["client.lifecycle.config.k8s.io/mutation"] == "ignore"
		if byFlux || byConfigSync {
			return true
		}
	}
	return false
}

var hookAnnotations = []string{"helm.sh/hook", "helm.sh/hook-delete-policy", "argocd.argoproj.io/hook-delete-policy"}

// fleetingHook matches a test or hook whose pod an ordinary release does not leave behind.
var fleetingHook = regexp.MustCompile(`test|delete|hook-succeeded|HookSucceeded`)

func readWorkload[T any](r *objectReader) {
	if r.Ref.Kind == "Pod" && hasContent(r.get("status", "phase")) { // a real one
		readPlain[T](r)
		return
	}
	in := decode[T](r)
	specPath := r.readPods()
	r.At = r.locate("apiVersion")
	if !r.Rejected {
		r.validateWorkload(specPath)
	}
	if r.Rejected {
		return
	}
	w := r.workload
	if r.Ref.IsBuiltin() {
		trimmed, _ := snapshot.Trim(any(in).(runtime.Object)) // each built-in kind that scales is watched
		w.Workload = trimmed.(*snapshot.Workload)
		w.Scale.Selector = metav1.FormatLabelSelector(w.selector)
	}
	r.keepWorkload(specPath)
	if w.Scale != nil && r.get("spec", "replicas") != nil && !r.Dump {
		w.File.PinnedReplicas = r.locate("spec.replicas")
	}
	if w.Scale != nil && !hasContent(r.get("status")) {
		w.Scale.Status, w.Ready = w.Scale.Spec, w.Scale.Spec // unknown, so no sign that pods fail to follow
	}
}

func eachContainer(specPath string, spec *corev1.PodSpec, visit func(path string, c *corev1.Container)) {
	for i := range spec.Containers {
		visit(fmt.Sprintf("%s.containers[%d]", specPath, i), &spec.Containers[i])
	}
	for i := range spec.InitContainers {
		visit(fmt.Sprintf("%s.initContainers[%d]", specPath, i), &spec.InitContainers[i])
	}
}

// selects reports whether the workload's selector is one for its own pods.
func (w *workload) selects() bool {
	parsed, err := metav1.LabelSelectorAsSelector(w.selector)
	return err == nil && !parsed.Empty() && parsed.Matches(labels.Set(w.template.Labels))
}

// validateWorkload applies the API server's rules for the parts that an HPA depends on.
func (r *objectReader) validateWorkload(specPath string) {
	w, spec := r.workload, &r.workload.template.Spec
	needsSelector := r.Ref.IsBuiltin() || r.Ref.Kind == "DaemonSet"
	r.Fragment = needsSelector && w.selector.Size() == 0
	r.require(!r.Fragment, "spec.selector", "is required")
	r.require(len(spec.Containers) > 0, specPath+".containers", "is required")
	r.require(document.Get[int64](r.get("spec", "replicas")) >= 0, "spec.replicas", "cannot be negative")
	if r.Dump {
		return
	}
	labelsPath := field.NewPath(strings.TrimSuffix(specPath, "spec") + "metadata.labels")
	r.requireNone(metavalidation.ValidateLabels(w.template.Labels, labelsPath))
	if needsSelector && !r.Rejected {
		r.require(w.selects(), "spec.selector", "is not valid, or does not match the template's labels")
	}
	eachContainer(specPath, spec, func(path string, c *corev1.Container) {
		r.requireValid(path+".name", c.Name, validation.IsDNS1123Label(c.Name)...)
		r.validateResources(path+".resources", &c.Resources)
	})
	r.validateResources(specPath+".resources", cmp.Or(spec.Resources, &corev1.ResourceRequirements{}))
}

func (r *objectReader) validateResourceName(path string, name corev1.ResourceName) {
	if !strings.Contains(string(name), "/") && !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
		requireOneOf(r, path, name, "cpu", "memory", "ephemeral-storage")
	}
}

func (r *objectReader) validateResources(path string, resources *corev1.ResourceRequirements) {
	lists := map[string]corev1.ResourceList{"requests": resources.Requests, "limits": resources.Limits}
	for listName, list := range lists {
		for name, amount := range list {
			at := fmt.Sprintf("%s.%s[%s]", path, listName, name)
			limit, limited := resources.Limits[name]
			r.validateResourceName(at, name)
			r.require(amount.Sign() >= 0, at, "cannot be negative")
			r.require(!limited || amount.Cmp(limit) <= 0, at, "%s is above the limit, which is %s", &amount, &limit)
		}
	}
}
