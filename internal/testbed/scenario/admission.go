package scenario

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	admissionv1 "k8s.io/api/admission/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/testbed"
)

const (
	validating = "ValidatingWebhookConfiguration"
	mutating   = "MutatingWebhookConfiguration"

	scaleWrites = `{apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments/scale]}`
	newPodsRule = `{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}`
)

// webhook serves a real admission webhook for the scenario's namespace, in place of any earlier one of that kind.
func webhook(kind, name, rule string, verdict admissionv1.AdmissionResponse) Step {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
			http.Error(w, "not an admission review", http.StatusBadRequest)
			return
		}
		response := verdict
		response.UID = review.Request.UID
		_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: &response})
	})
	return func(ctx context.Context, s *Instance) error {
		url, authority := s.Cluster.ServeTLS(handler).URL, base64.StdEncoding.EncodeToString(s.Cluster.CABundle())
		configuration := object(fmt.Sprintf(`{
			apiVersion: admissionregistration.k8s.io/v1, kind: %s, metadata: {name: %s},
			webhooks: [{name: %s, rules: [%s], sideEffects: None, admissionReviewVersions: [v1],
				clientConfig: {url: %q, caBundle: %s},
				namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[2]s}}}]}`,
			kind, s.Name, name, rule, url, authority))
		return s.Cluster.Apply(ctx, "testbed", configuration)
	}
}

// denyPolicy builds an admission policy, and its binding, that refuse what a rule matches in one namespace.
func denyPolicy(name, namespace, rule, message string) (policy, binding testbed.Object) {
	const group = "apiVersion: admissionregistration.k8s.io/v1"
	policy = object(fmt.Sprintf(`{%s, kind: ValidatingAdmissionPolicy, metadata: {name: %s}, spec: {
		matchConstraints: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}, resourceRules: [%s]},
		validations: [{expression: "false", message: %q}]}}`, group, name, namespace, rule, message))
	binding = object(fmt.Sprintf(`{%s, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %s},
		spec: {policyName: %[2]s, validationActions: [Deny]}}`, group, name))
	return policy, binding
}

func removeWebhook(ctx context.Context, s *Instance) error {
	return s.Cluster.Delete(ctx, testbed.Ref("admissionregistration.k8s.io/v1", validating, "", s.Name))
}

func refusal(message string) admissionv1.AdmissionResponse {
	return admissionv1.AdmissionResponse{Result: &metav1.Status{Code: http.StatusForbidden, Message: message}}
}

// mutation admits an object with one more value.
func mutation(path string, value any) admissionv1.AdmissionResponse {
	patch := must(json.Marshal([]map[string]any{{"op": "add", "path": path, "value": value}}))
	return admissionv1.AdmissionResponse{Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch), Patch: patch}
}

// injectProxy has a webhook add a mesh-proxy container with so many requests to each new pod, and waits until it does.
func injectProxy(requests corev1.ResourceList) Step {
	proxy := corev1.Container{Name: "mesh-proxy", Image: "mesh-proxy:1"}
	proxy.Resources.Requests = requests
	verdict := mutation("/spec/containers/-", proxy)
	inForce := func(ctx context.Context, s *Instance) error {
		tried, err := tryPod(ctx, s)
		if err != nil {
			return err
		}
		containers := tried.Spec.Containers
		if len(containers) < 2 || len(containers[1].Resources.Requests) != len(requests) {
			return errors.New("the injector is not in force")
		}
		return nil
	}
	return steps(webhook(mutating, "injector.mesh.example.com", newPodsRule, verdict), eventually(inForce))
}

// injectRequests has a webhook give each new pod a CPU request, as a VPA's does.
var injectRequests = steps(
	webhook(mutating, "vpa.k8s.io", newPodsRule, mutation("/spec/containers/0/resources", map[string]any{
		"requests": resources("cpu: 100m"),
	})),
	podsGetRequests,
)

func resources(text string) (list corev1.ResourceList) {
	must(0, yaml.Unmarshal([]byte("{"+text+"}"), &list))
	return list
}

// Admission learns of a new rule from a cache, so the steps below wait on dry runs.

var dryRun = []string{metav1.DryRunAll}

func tryPod(ctx context.Context, s *Instance) (*corev1.Pod, error) {
	trial := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "trial"}}
	trial.Spec.Containers = []corev1.Container{{Name: "app", Image: "app:1"}}
	return s.Cluster.Client.Core.Pods(s.Name).Create(ctx, trial, metav1.CreateOptions{DryRun: dryRun})
}

var podsAreRefused = eventually(func(ctx context.Context, s *Instance) error {
	if _, err := tryPod(ctx, s); err == nil {
		return errors.New("pods are still admitted")
	}
	return nil
})

var scalingIsRefused = eventually(func(ctx context.Context, s *Instance) error {
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: "web"}}
	scale.Spec.Replicas = 3
	deployments := s.Cluster.Client.Apps.Deployments(s.Name)
	if _, err := deployments.UpdateScale(ctx, "web", scale, metav1.UpdateOptions{DryRun: dryRun}); err == nil {
		return errors.New("writes to scale are still admitted")
	}
	return nil
})

var podsGetRequests = eventually(func(ctx context.Context, s *Instance) error {
	tried, err := tryPod(ctx, s)
	if err == nil && len(tried.Spec.Containers[0].Resources.Requests) == 0 {
		return errors.New("pods get no default request")
	}
	return err
})
