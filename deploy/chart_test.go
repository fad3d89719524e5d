package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/jsonpath"

	"hpa-doctor/deploy/internal/render"
	"hpa-doctor/internal/testbed"
)

func chart(t *testing.T) render.Chart {
	return render.Chart{Helm: testbed.Require(t, "helm", "kubernetes-helm"), Dir: "chart"}
}

func manifests(t *testing.T, values string) []testbed.Object {
	t.Helper()
	text, err := chart(t).Manifests(values)
	testbed.Check(t, err)
	objects, err := testbed.Parse("", string(text))
	testbed.Check(t, err)
	return objects
}

// find returns what a JSONPath selects in each object of a kind, joined by " | ".
func find(t *testing.T, objects []testbed.Object, kind, path string) string {
	t.Helper()
	query := jsonpath.New(path).AllowMissingKeys(true)
	testbed.Check(t, query.Parse(path))
	var results []string
	for _, object := range objects {
		if object.GetKind() == kind {
			var result strings.Builder
			testbed.Check(t, query.Execute(&result, object.Object))
			results = append(results, result.String())
		}
	}
	return strings.Join(results, " | ")
}

func TestChartLints(t *testing.T) {
	output, err := exec.Command(chart(t).Helm, "lint", "--strict", "chart").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestValuesReachTheManifests(t *testing.T) {
	type want struct{ kind, path, value string }
	inPod := func(path, value string) want { return want{"Deployment", "{.spec.template.spec" + path + "}", value} }
	inContainer := func(path, value string) want { return inPod(".containers[0]"+path, value) }
	inEndpoint := func(path, value string) want {
		return want{"ServiceMonitor", "{.spec.endpoints[0]" + path + "}", value}
	}
	inAlert := func(path, value string) want {
		return want{"PrometheusRule", `{.spec.groups[0].rules[?(@.alert=="HPAImpaired")]` + path + "}", value}
	}
	none := func(kind string) want { return want{kind, "{.kind}", ""} }
	const shardFlags = " --total-shards=2 --label-allowlist=tier,team --grace-period=5m"

	for name, test := range map[string]struct {
		values string
		wants  []want
	}{
		"defaults need no CRDs": {"global: {from: a parent chart}", []want{
			none("ServiceMonitor"), none("PrometheusRule"), none("ConfigMap"), none("Ingress"),
		}},
		"the pod is restricted, and leaves its ids to OpenShift": {"", []want{
			inPod(".securityContext", `{"runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}}`),
			inContainer(".securityContext",
				`{"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":true}`),
		}},
		"an upgrade reuses values that name no labels": {`
clusterLabel: null
namespaceLabel: null
ingress: null
extraObjects: null
prometheusRule: {enabled: true}`, []want{
			inAlert(".labels", `{"severity":"warning"}`),
		}},
		"kube-prometheus-stack": {`
commonLabels: {release: stack}
serviceMonitor:
  {enabled: true, interval: 1m, scrapeTimeout: 20s, relabelings: [{targetLabel: cluster, replacement: eu}]}
prometheusRule: {enabled: true, additionalLabels: {release: other}}
dashboards: {enabled: true, namespace: grafana}`, []want{
			{"ServiceMonitor", "{.metadata.labels.release}", "stack"},
			inEndpoint("", `{"honorLabels":true,"interval":"1m","port":"http",`+
				`"relabelings":[{"replacement":"eu","targetLabel":"cluster"}],"scheme":"http","scrapeTimeout":"20s"}`),
			{"PrometheusRule", "{.metadata.labels.release}", "other"},
			{"ConfigMap", "{.metadata.namespace} {.metadata.labels.grafana_dashboard}", "grafana 1 | grafana 1"},
		}},
		"namespaces": {"namespaces: [shop, '123']", []want{
			none("ClusterRole"), none("ClusterRoleBinding"),
			{"RoleBinding", "{.metadata.namespace} {.subjects[0].namespace}", "shop hpa-doctor | 123 hpa-doctor"},
			inContainer(".args[1:]", "--namespaces=shop,123"),
		}},
		"shards": {`
shards: 2
replicas: 3
teamLabel: team
labelAllowlist: [tier, team]
extraArgs: [--grace-period=5m]`, []want{
			{"Deployment", "{.metadata.name} {.spec.replicas}", "hpa-doctor-0 3 | hpa-doctor-1 3"},
			inContainer(".args[1:]", "--shard=0"+shardFlags+" | --shard=1"+shardFlags),
		}},
		"TLS and basic auth": {`
webConfig: {existingSecret: web}
serviceMonitor:
  {enabled: true, scheme: https, tlsConfig: {serverName: doctor}, basicAuth: {password: {key: password}}}`, []want{
			inContainer("['livenessProbe','readinessProbe'].httpGet.port", "probes probes"),
			inPod(".volumes[0].secret.secretName", "web"),
			inEndpoint("['scheme','tlsConfig.serverName','basicAuth.password.key']", "https doctor password"),
		}},
		"own account and image": {`
rbac: {create: false}
serviceAccount: {create: false, name: mine}
image: {repository: localhost:5000/doctor, tag: "1.10"}
tolerations: [{operator: Exists}]
priorityClassName: high`, []want{
			none("ClusterRole"), none("ServiceAccount"),
			inPod("['serviceAccountName','priorityClassName']", "mine high"),
			inPod(".tolerations[0].operator", "Exists"),
			inContainer(".image", "localhost:5000/doctor:1.10"),
		}},
		"links": {`
externalURL: https://doctor.example.com/
prometheusRule: {enabled: true, runbookBaseURL: 'https://wiki.example.com/hpa'}`, []want{
			inAlert(".annotations.runbook_url", "https://wiki.example.com/hpa/hpaimpaired"),
			{"PrometheusRule", `{.spec.groups[0].rules[?(@.alert=="HPADoctorBlind")].annotations.status_url}`,
				"https://doctor.example.com/"},
		}},
		"an Ingress gives the links their address": {`
ingress: {enabled: true, host: doctor.example.com, className: internal, tls: {enabled: true, secretName: cert}}
prometheusRule: {enabled: true}`, []want{
			{"Ingress", "{.spec.ingressClassName} {.spec.tls}", `internal [{"hosts":["doctor.example.com"],"secretName":"cert"}]`},
			{"Ingress", "{.spec.rules[0].host} {.spec.rules[0].http.paths[0].backend.service}",
				`doctor.example.com {"name":"hpa-doctor","port":{"name":"http"}}`},
			inAlert(".annotations.runbook_url", "https://doctor.example.com/runbooks/hpaimpaired"),
		}},
		"externalURL wins over the Ingress": {`
ingress: {enabled: true, host: doctor.internal, annotations: {auth: basic}}
externalURL: https://doctor.example.com
prometheusRule: {enabled: true}`, []want{
			{"Ingress", "{.metadata.annotations.auth}{.spec.tls}{.spec.ingressClassName}", "basic"},
			inAlert(".annotations.runbook_url", "https://doctor.example.com/runbooks/hpaimpaired"),
		}},
		"extra objects": {`
extraObjects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}-map'}}
  - |
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: {{ include "hpa-doctor.fullname" . }}-text`, []want{
			{"ConfigMap", "{.metadata.name}", "hpa-doctor-map | hpa-doctor-text"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			objects := manifests(t, test.values)
			for _, want := range test.wants {
				if got := find(t, objects, want.kind, want.path); got != want.value {
					t.Errorf("%s %s:\n got %s\nwant %s", want.kind, want.path, got, want.value)
				}
			}
		})
	}
}

func TestDashboardsSurviveTheChart(t *testing.T) {
	const url = "https://doctor.example.com"
	got := map[string]string{}
	for _, object := range manifests(t, "{externalURL: '"+url+"', dashboards: {enabled: true}}") {
		files, _, _ := unstructured.NestedStringMap(object.Object, "data")
		for name, content := range files {
			got[name] = content
		}
	}
	for _, name := range []string{"fleet.json", "hpa.json"} {
		source, err := os.ReadFile("../dashboards/" + name)
		testbed.Check(t, err)
		content := got["hpa-doctor-"+name]
		if !json.Valid([]byte(content)) || !strings.Contains(content, url) {
			t.Errorf("%s is not JSON that links to %s", name, url)
		}
		content = strings.ReplaceAll(content, url, "http://localhost:19472")
		if diff := cmp.Diff(strings.TrimSpace(string(source)), content); diff != "" {
			t.Errorf("%s changed:\n%s", name, diff)
		}
	}
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	for values, named := range map[string]string{
		"servicemonitor: {enabled: true}":                                              "servicemonitor",
		"serviceMonitor: {enable: true}":                                               "enable",
		"prometheusRule: {alerts: {HPABorken: {for: 1m}}}":                             "HPABorken",
		"prometheusRule: {alerts: {HPABroken: {for: 5 minutes}}}":                      "for",
		"prometheusRule: {alerts: {HPAWidespreadProblem: {threshold: 0}}}":             "threshold",
		"prometheusRule: {namespaces: {include: ['prod-(']}}":                          "include",
		"prometheusRule: {alertLabels: {reason: x}}":                                   "reason",
		"{clusterLabel: k8s, prometheusRule: {enabled: true, alertLabels: {k8s: eu}}}": "k8s",
		"clusterLabel: k8s.cluster":                                                    "clusterLabel",
		"clusterLabel: ''":                                                             "clusterLabel",
		"namespaceLabel: reason":                                                       "namespaceLabel",
		"namespaces: shop":                                                             "namespaces",
		"namespaces: [Shop]":                                                           "namespaces",
		"ingress: {enabled: true}":                                                     "ingress.host",
		"ingress: {host: 'https://doctor.example.com'}":                                "host",
		"extraObjects: [{metadata: {name: a}}]":                                        "extraObjects",
		"shards: 0":                                                                    "shards",
		"externalURL: doctor.example.com":                                              "externalURL",
		"commonLabels: {release: 1}":                                                   "release",
		"serviceAccount: {create: false}":                                              "serviceAccount.name",
		"rbac: {extraRules: [{apiGroups: [a], resources: [b], verbs: [delete]}]}":      "verbs",
	} {
		_, err := chart(t).Manifests(values)
		if err == nil || !strings.Contains(err.Error(), named) {
			t.Errorf("%s: want an error that names %s, got %v", values, named, err)
		}
	}
}

func TestEveryValueIsDocumented(t *testing.T) {
	values, err := os.ReadFile("chart/values.yaml")
	testbed.Check(t, err)
	page, err := os.ReadFile("../docs/install.md")
	testbed.Check(t, err)
	mentioned := regexp.MustCompile("`(\\w+)").FindAllStringSubmatch(string(page), -1)
	for _, key := range regexp.MustCompile(`(?m)^(\w+):`).FindAllStringSubmatch(string(values), -1) {
		if !slices.ContainsFunc(mentioned, func(match []string) bool { return match[1] == key[1] }) {
			t.Errorf("docs/install.md does not mention the value %s", key[1])
		}
	}
}
