package monitoring

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"hpa-doctor/internal/testbed"
)

// testInstallYAML runs before any CRD exists.
func (r rig) testInstallYAML(t *testing.T) {
	path, err := filepath.Abs(deployDir + "/install.yaml")
	testbed.Check(t, err)
	_, err = r.Shell(t.Context(), "kubectl apply --warnings-as-errors -f - <'"+path+"'")
	testbed.Check(t, err)
	// The file's namespace enforces "restricted", so a pod that exists has passed it.
	r.awaitPods(t, "hpa-doctor", "hpa-doctor", 1)

	const account = "system:serviceaccount:hpa-doctor:hpa-doctor"
	for request, want := range map[authorizationv1.ResourceAttributes]bool{
		{Verb: "watch", Group: "autoscaling", Resource: "horizontalpodautoscalers"}:    true,
		{Verb: "get", Group: "example.com", Resource: "widgets", Subresource: "scale"}: true,
		{Verb: "get", Group: "example.com", Resource: "widgets"}:                       false,
		{Verb: "update", Group: "apps", Resource: "deployments", Subresource: "scale"}: false,
		{Verb: "list", Group: "external.metrics.k8s.io", Resource: "queue"}:            false,
		{Verb: "get", Resource: "pods", Subresource: "log"}:                            false,
		{Verb: "create", Resource: "events"}:                                           false,
		{Verb: "get", Resource: "secrets"}:                                             false,
		{Verb: "list", Resource: "secrets"}:                                            false,
		{Verb: "get", Resource: "configmaps"}:                                          false,
		{Verb: "list", Resource: "configmaps"}:                                         false,
	} {
		if got := r.allowed(t, account, request); got != want {
			t.Errorf("allowed to %+v: %t, want %t", request, got, want)
		}
	}
}

func (r rig) allowed(t *testing.T, user string, request authorizationv1.ResourceAttributes) bool {
	spec := authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &request}
	review := &authorizationv1.SubjectAccessReview{Spec: spec}
	review, err := r.Client.Authorization.SubjectAccessReviews().Create(t.Context(), review, metav1.CreateOptions{})
	testbed.Check(t, err)
	return review.Status.Allowed
}

// awaitPods waits until a Service selects so many pods.
func (r rig) awaitPods(t *testing.T, namespace, serviceName string, count int) []corev1.Pod {
	t.Helper()
	service, err := r.Client.Core.Services(namespace).Get(t.Context(), serviceName, metav1.GetOptions{})
	testbed.Check(t, err)
	selector := metav1.FormatLabelSelector(&metav1.LabelSelector{MatchLabels: service.Spec.Selector})
	var pods *corev1.PodList
	testbed.Eventually(t, waitLimit, func() (err error) {
		pods, err = r.Client.Core.Pods(namespace).List(t.Context(), metav1.ListOptions{LabelSelector: selector})
		if err == nil && len(pods.Items) != count {
			return fmt.Errorf("the Service selects %d pods, want %d", len(pods.Items), count)
		}
		return err
	})
	return pods.Items
}

// testChart upgrades a plain release to one with everything on, and runs each pod's command line as the pod's account.
func (r rig) testChart(t *testing.T) {
	ctx := t.Context()
	testbed.Check(t, r.CreateNamespace(ctx, "monitoring"))
	r.labelNamespace(t, "monitoring", "pod-security.kubernetes.io/enforce: restricted")
	r.runHelm(t, "", "install", "doctor", chartDir, "--namespace=monitoring")
	r.awaitPods(t, "monitoring", "doctor-hpa-doctor", 1)

	testbed.Check(t, r.CreateYAML(ctx, "", readFile(t, "testdata/operator-crds.yaml")))
	for _, namespace := range []string{"blue", "green", "unwatched"} {
		r.create(t, workload{namespace, "web", 1, 1, 3})
		defer func() {
			testbed.Check(t, r.Delete(ctx, testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", namespace, "web")))
		}()
	}
	r.labelNamespace(t, "blue", "example.com/owningTeam: payments")
	r.runHelm(t, `
namespaces: [blue, green]
shards: 2
teamLabel: example.com/owningTeam
commonLabels: {release: stack}
webConfig: {existingSecret: web}
serviceMonitor: {enabled: true, scheme: https}
prometheusRule: {enabled: true}
ingress: {enabled: true, host: doctor.example.com, tls: {enabled: true}}
extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}-extra'}}]
dashboards: {enabled: true}`, "upgrade", "doctor", chartDir, "--namespace=monitoring", "--values=-")
	_, err := r.Shell(ctx, "kubectl -n monitoring get ingress/doctor-hpa-doctor configmap/doctor-extra")
	testbed.Check(t, err)
	listUnwatched := authorizationv1.ResourceAttributes{Verb: "list", Resource: "pods", Namespace: "unwatched"}
	if r.allowed(t, "system:serviceaccount:monitoring:doctor-hpa-doctor", listUnwatched) {
		t.Error("the account still reads a namespace outside its list")
	}

	var seen []string
	secretDir, client := webSecret(t)
	for _, pod := range r.awaitPods(t, "monitoring", "doctor-hpa-doctor", 2) {
		page := r.runPod(t, pod, secretDir, client)
		for _, series := range page["hpa_doctor_info"] {
			seen = append(seen, series.Labels["namespace"]+":"+series.Labels["label_example_com_owningTeam"])
		}
		for _, source := range page["hpa_doctor_source_up"] {
			if source.Value != 1 {
				t.Errorf("with the chart's Roles, %s cannot be read", source.Labels["source"])
			}
		}
		shards, _ := page.Sum("hpa_doctor_total_shards", "shard_ordinal", pod.Labels["hpa-doctor/shard"])
		if shards != 2 {
			t.Errorf("%s does not report its place among 2 shards: %v", pod.Name, page["hpa_doctor_total_shards"])
		}
	}
	slices.Sort(seen)
	if !slices.Equal(seen, []string{"blue:payments", "green:"}) {
		t.Errorf("the shards report namespace:team %v, want blue:payments and green, once each", seen)
	}
	rules, err := r.Shell(ctx, "kubectl -n monitoring get prometheusrules -l release=stack -o json")
	if err != nil || !strings.Contains(rules, "label_example_com_owningTeam") {
		t.Errorf("the PrometheusRule does not read the label that the exporter writes (%v)", err)
	}
	r.runHelm(t, "", "uninstall", "doctor", "--namespace=monitoring")
}

// webSecret writes what the Secret of docs/install.md holds, and returns a client that trusts it.
func webSecret(t *testing.T) (dir string, client *http.Client) {
	dir = t.TempDir()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	testbed.Check(t, err)
	hash, err := bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost)
	testbed.Check(t, err)
	writeFile(t, dir, "tls.crt", string(certificate))
	writeFile(t, dir, "tls.key", string(key))
	const config = "tls_server_config: {cert_file: tls.crt, key_file: tls.key}\nbasic_auth_users: {prometheus: %q}"
	writeFile(t, dir, "web-config.yaml", fmt.Sprintf(config, hash))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	return dir, &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
}

// runPod does a kubelet's part, with loopback addresses for the container's ports and a
// folder for its volume. It waits for both probes, then scrapes.
func (r rig) runPod(t *testing.T, pod corev1.Pod, secretDir string, client *http.Client) testbed.Page {
	container := pod.Spec.Containers[0]
	addresses, swaps := map[string]string{}, []string{container.VolumeMounts[0].MountPath, secretDir}
	for _, port := range container.Ports {
		addresses[port.Name] = freeAddress(t)
		swaps = append(swaps, fmt.Sprintf("=:%d", port.ContainerPort), "="+addresses[port.Name])
	}
	account, err := r.Account(t.Context(), pod.Namespace, pod.Spec.ServiceAccountName)
	testbed.Check(t, err)
	args := []string{"--kubeconfig=" + account.Kubeconfig}
	for _, arg := range container.Args {
		args = append(args, strings.NewReplacer(swaps...).Replace(arg))
	}
	process := spawn(t, r.binary, args...)
	defer process.Kill()

	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		testbed.Eventually(t, waitLimit, func() error {
			if err := process.Alive(); err != nil {
				return err
			}
			_, err := fetch(client, "http://"+addresses[probe.HTTPGet.Port.String()]+probe.HTTPGet.Path, http.StatusOK)
			return err
		})
	}
	_, err = fetch(client, "https://"+addresses["http"]+"/metrics", http.StatusUnauthorized)
	testbed.Check(t, err)
	text, err := fetch(client, "https://prometheus:secret@"+addresses["http"]+"/metrics", http.StatusOK)
	testbed.Check(t, err)
	page, err := testbed.ParsePage(text)
	testbed.Check(t, err)
	return page
}

func fetch(client *http.Client, url string, wantStatus int) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != wantStatus {
		err = fmt.Errorf("GET %s: status %d, want %d: %.200s", url, response.StatusCode, wantStatus, body)
	}
	return string(body), err
}
