package manifest_test

import (
	"strings"
	"testing"
)

const (
	chart             = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
	placeholderSecret = "apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData:\n  key: {{FILL_ME_IN}}\n"
	hpaPatch          = "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web}\n" +
		"spec:\n  maxReplicas: 50\n"
	quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {pods: '3'}}}"
)

var (
	healthy, lacking = join(deployment, hpa), join(bareDeployment, hpa)
	defaults         = limitRange("{type: Container, defaultRequest: {cpu: 50m}}")
	badQuantity      = edit(deployment, "100m", "lots")
)

func TestOnlyWhatBearsOnAnAutoscalerFailsTheRun(t *testing.T) {
	sound := one("web:")
	checkFolders(t, map[string]folderCase{
		"a folder may hold anything": {verdicts: sound, files: files{
			"app/web.YML": deployment, "app/.scaling/hpa.json": asJSON(hpa), "app/empty.yaml": "",
			"README.md": "kind: {{", "logo.png": "\x89PNG\x00", "node_modules/x/hpa.yaml": hpa + "[",
			"values.yaml":   "kind: Deployment\nhpa:\n  apiVersion: autoscaling/v2\nmetadata: {labels: {}}\n",
			"tsconfig.json": "{ // a comment\n}",
			"ci.yml":        "on: push\nkind: {{ broken\n\t",
			"catalog.yaml":  "{apiVersion: backstage.io/v1, kind: API, metadata: {name: web, annotations: {a: 7}}}",
			"app/key.yaml":  placeholderSecret,
			"app/api.yaml":  named("api", badQuantity),
			"app/ns.yaml":   "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {env: '${ENV}'}}}",
			"app/more.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 3}}",
			"app/max.yaml":  hpaPatch,
		}},
		"a named file": {
			files: files{"all.yaml": healthy, "key.yaml": placeholderSecret}, paths: []string{".", "key.yaml"},
			verdicts: sound, errors: one("key.yaml:5 unrendered"),
		},
		"an HPA": {files: files{"hpa.yaml": hpa + "  cooldown: 5"}, errors: one("hpa.yaml:14 unknown field")},
		"an HPA that does not parse": {
			files: files{"hpa.yaml": hpa + "\tbehavior: {}"}, errors: one("hpa.yaml:14 a tab"),
		},
		"an HPA with no target": {files: files{"hpa.yaml": hpaPatch}, errors: one("hpa.yaml:4 is required")},
		"a target": {
			files: files{"a/hpa.yaml": hpa, "b/web.yaml": badQuantity}, verdicts: sound,
			errors: one("b/web.yaml:14 not a quantity"),
		},
		"a target that does not parse": {
			files: files{"a/hpa.yaml": hpa, "b/web.yaml": deployment + "\tports: []"}, verdicts: sound,
			errors: one("b/web.yaml:15 a tab"),
		},
		"a LimitRange": {
			files: files{"all.yaml": healthy, "limits.yaml": edit(defaults, "50m", "some")}, verdicts: sound,
			errors: one("limits.yaml:1 not a quantity"),
		},
		"nothing but what is too large": {
			files: files{"a.yaml": deployment + "x: " + strings.Repeat("x", 3<<20)}, errors: one("a.yaml:1 3 MiB"),
		},
		"a fixture": {
			files: files{"all.yaml": healthy, "testdata/hpa.yaml": hpa + "  cooldown: 5"}, verdicts: sound,
			skipped: one("testdata:0 test fixtures"),
		},
		"what may hold an autoscaler": {
			files:    files{"all.yaml": healthy, "x.yaml": "scaleTargetRef: [", "y.yaml": "k\x00i\x00"},
			verdicts: sound, skipped: []string{"x.yaml:1 left out", "y.yaml:0 binary"},
		},
	})
}

func TestAnAutoscalerInAnOpenShiftTemplateIsNotPassedInSilence(t *testing.T) {
	const head = "apiVersion: template.openshift.io/v1\nkind: Template\nmetadata: {name: t}\n"
	const line = "t.yaml:1 oc process"
	template := head + "objects: [" + asJSON(hpa) + "]"
	checkFolders(t, map[string]folderCase{
		"beside an HPA": {
			files:    files{"t.yaml": template, "all.yaml": healthy},
			verdicts: one("web:"),
			skipped:  one(line),
		},
		"alone":       {files: files{"t.yaml": template}, errors: one(line)},
		"named":       {files: files{"t.yaml": template}, paths: one("t.yaml"), errors: one(line)},
		"with no HPA": {files: files{"t.yaml": head + "objects: [" + asJSON(deployment) + "]"}},
	})
}

func TestEachDefinitionOfAnObjectIsChecked(t *testing.T) {
	larger := edit(hpa, "10", "50")
	byValue := edit(hpa, "Utilization, averageUtilization: 50", "AverageValue, averageValue: 50m")
	checkFolders(t, map[string]folderCase{
		"a folder for each environment": {
			files: files{
				"dev/web.yaml": bareDeployment, "dev/hpa.yaml": hpa, "prod/all.yaml": join(deployment, larger),
			},
			verdicts: []string{"web:", "web: MissingRequests@dev/web.yaml:12"},
		},
		"a file for each environment": {
			files: files{
				"hpa-dev.yaml": byValue, "web-dev.yaml": bareDeployment, "hpa-prod.yaml": hpa,
				"web-prod.yaml": deployment,
			},
			verdicts: []string{"web:", "web:"},
		},
		"one HPA for all": {
			files:    files{"base/hpa.yaml": hpa, "dev/web.yaml": deployment, "prod/web.yaml": bareDeployment},
			verdicts: []string{"web:", "web: MissingRequests@prod/web.yaml:12"},
		},
		"one HPA for all that are named": {
			files:    files{"hpa.yaml": hpa, "a.yaml": deployment, "b.yaml": bareDeployment},
			paths:    []string{"hpa.yaml", "a.yaml", "b.yaml"},
			verdicts: []string{"web:", "web: MissingRequests@b.yaml:12"},
		},
		"only one environment scales": {
			files: files{
				"dev/web/web.yaml": bareDeployment, "prod/web/web.yaml": deployment, "prod/hpa/hpa.yaml": hpa,
			},
			verdicts: one("web:"),
		},
		"one folder replaces the HPA": {
			files:    files{"base/all.yaml": lacking, "prod/hpa.yaml": larger},
			verdicts: []string{"web: MissingRequests@base/all.yaml:12", "web: MissingRequests@base/all.yaml:12"},
		},
	})
}

func TestWhatBelongsTogetherIsReadTogether(t *testing.T) {
	stranger := edit(bareDeployment, "Deployment", "DaemonSet")
	inShop := func(text string) string {
		return strings.NewReplacer("  name: web\n", "  name: web\n  namespace: shop\n",
			"name: defaults", "name: defaults, namespace: shop").Replace(text)
	}
	api := named("api", deployment)
	checkFolders(t, map[string]folderCase{
		"a stranger with the same label": {
			files: files{"a/all.yaml": healthy, "b/agent.yaml": stranger}, verdicts: one("web:"),
		},
		"a neighbour with the same label": {
			files: files{
				"a/hpa.yaml": hpa, "b/web.yaml": deployment,
				"b/agent.yaml": edit(deployment, "Deployment", "DaemonSet"),
			},
			verdicts: one("web: SelectorOverlap@a/hpa.yaml:1"),
		},
		"two autoscalers in two folders": {
			files:    files{"a/hpa.yaml": hpa, "b/web.yaml": deployment, "c/keda.yaml": scaledObject},
			verdicts: []string{"keda-hpa-web: DuplicateHPA@c/keda.yaml:5", "web: DuplicateHPA@a/hpa.yaml:6"},
		},
		"a folder of policies": {
			files: files{"app/all.yaml": lacking, "policy/limits.yaml": defaults}, verdicts: one("web:"),
		},
		"a VPA": {
			files:    files{"app/all.yaml": healthy, "vpa/web.yaml": vpa},
			verdicts: one("web: VPAConflict@vpa/web.yaml:1"),
		},
		"a quota": {
			files:    files{"app/all.yaml": healthy, "policy/quota.yaml": quota},
			verdicts: one("web: QuotaBelowMax@app/all.yaml:16"),
		},
		"another sample's policies": {
			files:    files{"a/all.yaml": lacking, "b/all.yaml": join(api, defaults, quota)},
			verdicts: one("web: MissingRequests@a/all.yaml:12"),
		},
		"the LimitRange of a named namespace": {
			files:    files{"a/all.yaml": inShop(lacking), "b/all.yaml": join(api, inShop(defaults))},
			verdicts: one("web:"),
		},
		"another environment's quota": {
			files:    files{"dev/app/all.yaml": healthy, "dev/policy/quota.yaml": quota, "prod/app/all.yaml": healthy},
			verdicts: []string{"web:", "web: QuotaBelowMax@dev/app/all.yaml:16"},
		},
		"a slip in the next folder": {
			files:    files{"hpas/hpa.yaml": named("store", hpa), "workloads/web.yaml": named("stores", deployment)},
			verdicts: one("store: TargetNotFound@hpas/hpa.yaml:6"),
		},
		"a slip far away": {
			files: files{
				"a/hpas/hpa.yaml": named("store", hpa), "b/workloads/web.yaml": named("stores", deployment),
			},
			verdicts: one("store: TargetNotInInput@a/hpas/hpa.yaml:6"),
		},
		"a dump with a folder for each kind": {
			files: files{
				"hpas/web.yaml": hpa + workingStatus, "deployments/web.yaml": deployment + "status: {replicas: 1}",
				"pods/web.yaml": dumpedPod,
			},
			verdicts: one("web: MissingRequests@deployments/web.yaml:1"),
		},
	})
}
