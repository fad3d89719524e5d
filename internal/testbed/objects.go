package testbed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Object is any Kubernetes object.
type Object = *unstructured.Unstructured

// Ref returns an object that has only its identity, for Get, Patch and Delete.
func Ref(apiVersion, kind, namespace, name string) Object {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// Parse reads YAML documents. Namespaced objects that name no namespace get the one given.
func Parse(namespace, manifests string) ([]Object, error) {
	var objects []Object
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		var object Object
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case object == nil: // an empty document
			continue
		}
		if object.GetNamespace() == "" && Namespaced(object) {
			object.SetNamespace(namespace)
		}
		objects = append(objects, object)
	}
}

// Namespaced says whether an object's kind lives in namespaces.
func Namespaced(object Object) bool { return !clusterWide[object.GetKind()] }

// clusterWide spares a round of discovery, which half fails whenever a test takes a metrics API down.
var clusterWide = map[string]bool{
	"APIService": true, "ClusterRole": true, "ClusterRoleBinding": true, "CustomResourceDefinition": true,
	"MutatingWebhookConfiguration": true, "Namespace": true, "Node": true, "PriorityClass": true,
	"ValidatingAdmissionPolicy": true, "ValidatingAdmissionPolicyBinding": true, "ValidatingWebhookConfiguration": true,
}

func (c *Cluster) resourceOf(object Object) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return c.Dynamic.Resource(resource).Namespace(object.GetNamespace())
}

func describe(verb string, object Object, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s %s/%s: %w", verb, object.GetKind(), object.GetNamespace(), object.GetName(), err)
}

// Create makes objects in order. After a CRD it waits until the kind is served.
func (c *Cluster) Create(ctx context.Context, objects ...Object) error {
	for _, object := range objects {
		created, err := c.resourceOf(object).Create(ctx, object, metav1.CreateOptions{FieldManager: "kubectl-create"})
		if err == nil && object.GetKind() == "CustomResourceDefinition" {
			err = c.awaitCondition(ctx, created, "Established", metav1.ConditionTrue)
		}
		if err != nil {
			return describe("creating", object, err)
		}
	}
	return nil
}

// CreateYAML is Parse and then Create.
func (c *Cluster) CreateYAML(ctx context.Context, namespace, manifests string) error {
	objects, err := Parse(namespace, manifests)
	if err != nil {
		return err
	}
	return c.Create(ctx, objects...)
}

// Apply makes or changes objects by a forced server-side apply, as the named field manager.
func (c *Cluster) Apply(ctx context.Context, manager string, objects ...Object) error {
	for _, object := range objects {
		options := metav1.ApplyOptions{FieldManager: manager, Force: true}
		if _, err := c.resourceOf(object).Apply(ctx, object.GetName(), object, options); err != nil {
			return describe("applying", object, err)
		}
	}
	return nil
}

// Patch sends a JSON merge patch, written in YAML or JSON, as the named field manager.
func (c *Cluster) Patch(ctx context.Context, manager string, object Object, patch string, subresource ...string) error {
	// The marker keeps flow-style YAML, which also begins with a brace, from being taken for JSON.
	body, err := yaml.ToJSON([]byte("---\n" + patch))
	if err == nil {
		options := metav1.PatchOptions{FieldManager: manager}
		_, err = c.resourceOf(object).Patch(ctx, object.GetName(), types.MergePatchType, body, options, subresource...)
	}
	return describe("patching", object, err)
}

// Get reads an object, or one of its subresources.
func (c *Cluster) Get(ctx context.Context, object Object, subresource ...string) (Object, error) {
	found, err := c.resourceOf(object).Get(ctx, object.GetName(), metav1.GetOptions{}, subresource...)
	return found, describe("reading", object, err)
}

// Delete removes objects. One that is already gone is no error.
func (c *Cluster) Delete(ctx context.Context, objects ...Object) error {
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	for _, object := range objects {
		err := c.resourceOf(object).Delete(ctx, object.GetName(), options)
		if err != nil && !apierrors.IsNotFound(err) {
			return describe("deleting", object, err)
		}
	}
	return nil
}

// CreateNamespace makes a namespace that is ready for pods, unless it exists.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	err := c.Create(ctx, Ref("v1", "Namespace", "", name))
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	// Pods are refused until this account exists, and its controller may be busy or stopped.
	if err := c.Create(ctx, Ref("v1", "ServiceAccount", name, "default")); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

func (c *Cluster) awaitDefaultAccount(ctx context.Context, namespace string) error {
	return Poll(ctx, waitLimit, func() error {
		_, err := c.Get(ctx, Ref("v1", "ServiceAccount", namespace, "default"))
		return err
	})
}

func (c *Cluster) awaitCondition(ctx context.Context, object Object, kind string, status metav1.ConditionStatus) error {
	return Poll(ctx, waitLimit, func() error {
		found, err := c.Get(ctx, object)
		if err != nil {
			return err
		}
		field, _, _ := unstructured.NestedFieldNoCopy(found.Object, "status", "conditions")
		conditions, _ := field.([]any)
		for _, entry := range conditions {
			condition, _ := entry.(map[string]any)
			if condition["type"] == kind && condition["status"] == string(status) {
				return nil
			}
		}
		return fmt.Errorf("%s is not %s=%s: %v", object.GetName(), kind, status, conditions)
	})
}

// Shell runs a line with `sh -c` as the administrator, with kubectl on PATH, and returns its output.
// Lines run one at a time, since dozens of kubectls at once would starve the controllers.
func (c *Cluster) Shell(ctx context.Context, line string) (string, error) {
	c.shell.Lock()
	defer c.shell.Unlock()
	shell := exec.CommandContext(ctx, "sh", "-c", line)
	shell.Dir, shell.SysProcAttr = c.Dir, dieWithParent()
	shell.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+c.path("kubectl-cache"),
		"PATH="+filepath.Dir(c.programs.kubectl)+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := shell.CombinedOutput()
	if err != nil {
		return string(output), fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	return string(output), nil
}
