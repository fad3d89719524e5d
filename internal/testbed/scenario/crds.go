package scenario

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hpa-doctor/internal/testbed"
)

const (
	replicaPaths         = `specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas`
	scaleWithoutSelector = `scale: {` + replicaPaths + `}`
	fullScale            = `scale: {` + replicaPaths + `, labelSelectorPath: .status.selector}`
)

// CRDs returns the custom kinds that Install adds. Scenarios that mend a CRD have one to themselves.
func CRDs() []testbed.Object {
	return objects{
		crd("example.com/v1", "Widget", fullScale),
		crd("example.com/v1", "Gadget", scaleWithoutSelector),
		crd("example.com/v1", "Trinket", ""),
		crd("example.com/v1", "Gizmo", ""),
		crd("argoproj.io/v1alpha1", "Rollout", fullScale),
		crd("camel.apache.org/v1", "Integration", fullScale),
		crd("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", ""),
		crd("keda.sh/v1alpha1", "ScaledObject", ""),
	}
}

func crd(apiVersion, kind, subresources string) testbed.Object {
	group, version, _ := strings.Cut(apiVersion, "/")
	return object(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: %[1]s.%[2]s, annotations: {api-approved.kubernetes.io: "unapproved, for tests"}},
		spec: {group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[3]s}, versions: [{
			name: %[4]s, served: true, storage: true, subresources: {%[5]s},
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		strings.ToLower(kind)+"s", group, kind, version, subresources))
}

// custom builds the custom resource web, as its operator leaves it with two pods running.
func custom(kind string, patches ...string) testbed.Object {
	built := object(`{apiVersion: example.com/v1, kind: ` + kind + `, metadata: {name: web},
		spec: {replicas: 2}, status: {replicas: 2, selector: app=web}}`)
	return merged(built, patches...)
}

// podsOf builds the Deployment through which an operator runs a custom resource's pods.
func podsOf(owner testbed.Object, options ...option) testbed.Object {
	return deployment("web-pods", append(options, selecting("app=web"), patched(ownedBy(owner)))...)
}

func withPods(owner testbed.Object, options ...option) objects {
	return objects{owner, podsOf(owner, options...)}
}

func targeting(target testbed.Object) string {
	return fmt.Sprintf("scaleTargetRef: {apiVersion: %s, kind: %s, name: %s}",
		target.GetAPIVersion(), target.GetKind(), target.GetName())
}

// replicasIn reads the count in an object's spec or status.
func replicasIn(object testbed.Object, part string) int64 {
	count, _, _ := unstructured.NestedInt64(object.Object, part, "replicas")
	return count
}

// operate starts a custom resource's operator. It passes spec.replicas on to podsOf, and reports back.
func operate(owner testbed.Object) Step {
	pods := podsOf(owner)
	return keep("operator", 0.5, func(ctx context.Context, s *Instance) error {
		resource, err := s.Cluster.Get(ctx, s.own(owner))
		if err != nil {
			return err
		}
		running, err := s.Cluster.Get(ctx, s.own(pods))
		if err != nil {
			return err
		}
		if wanted := replicasIn(resource, "spec"); wanted > 0 && wanted != replicasIn(running, "spec") {
			return patchAs("operator", pods, fmt.Sprintf("spec: {replicas: %d}", wanted))(ctx, s)
		}
		if made := replicasIn(running, "status"); made != replicasIn(resource, "status") {
			return patchAs("operator", owner, fmt.Sprintf("status: {replicas: %d}", made))(ctx, s)
		}
		return nil
	})
}
