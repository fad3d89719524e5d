package manifest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/manifest"
)

func TestWhatWasNotCheckedIsSaid(t *testing.T) {
	const definition = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a},\n" +
		" spec: {names: {kind: ScaledObject}, properties: {scaleTargetRef: {}}}}"
	resources := "{resources: [" + asJSON(hpa) + "]}"
	checkFolders(t, map[string]folderCase{
		"another ending": {
			files: files{
				"a.yaml.j2":    hpa,
				"b.tf":         "spec {\n scale_target_ref {}\n}",
				"c.jsonnet":    "{ spec: { scaleTargetRef: {} } }",
				"README.md":    hpa,
				"main_test.go": hpa,
				"role.tmpl":    "# scaleTargetRef: is not here",
			},
			skipped: []string{"a.yaml.j2:0 may hold", "b.tf:0 may hold", "c.jsonnet:0 may hold"},
		},
		"packed charts": {
			files: files{
				"a-1.0.0.tgz":    archiveOf(files{chartFile: chart}),
				"broken.tgz":     "no archive",
				"shop-1.0.0.tgz": archiveOf(withChart(nil)),
				"shop-1.1.0.tgz": archiveOf(withChart(nil)),
			},
			skipped: one("shop-1.0.0.tgz:0 holds an autoscaler"),
		},
		"the first of two with one name": {
			files:    files{"a.yaml": join(edit(hpa, "name: web}", "name: api}"), healthy)},
			verdicts: one("web:"), skipped: one(`a.yaml:1 a.yaml:30 has its name, so nothing scales "api"`),
		},
		"values of a chart from elsewhere": {
			files: files{
				"values/a.yaml": "autoscaling: {enabled: true}",
				"values/b.yaml": "autoscaling: {enabled: false}",
			},
			skipped: one("values/a.yaml:0 switches autoscaling on"),
		},
		"other kinds that make one": {
			files: files{
				"a.yaml": "{apiVersion: helm.cattle.io/v1, kind: HelmChart, spec: {valuesContent: 'hpa: true'}}",
				"b.yaml": "{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSet, spec: " + resources + "}",
				"c.yaml": "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, spec: {pattern: {scaleTargetRef: a}}}",
			},
			skipped: []string{"a.yaml:1 HelmChart", "b.yaml:1 ResourceSet"},
		},
		"a chart of Applications": {
			files:   files{chartFile: chart, "shop/templates/a.yaml": application("{path: '{{ .Values.path }}'}")},
			skipped: one(chartFile + ":0 not followed"),
		},
		"a misspelt kind of Argo CD's": {
			files:   files{"a.yaml": edit(application("{path: app}"), "Application", "application")},
			skipped: one("a.yaml:1 did you mean Application?"),
		},
		"a ScaledJob": {
			files:   files{"a.yaml": "{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: mail}}"},
			skipped: one("a.yaml:1 ScaledJob mail"),
		},
		"fixtures share a line, and lend no HPA": {
			files: files{
				"web.yaml":                pinned,
				"a/testdata/hpa.yaml":     hpa,
				"b/__fixtures__/all.yaml": lacking,
				"c/fixtures/a.yaml":       "a",
			},
			skipped: one("a/testdata:0 and 1 other"),
		},
		"a program's tests are fixtures": {
			files: files{
				"go.mod": "", "test/all.yaml": lacking, "docs/tests/all.yaml": lacking,
				"ui/test/e2e/all.yaml": lacking, "api/src/test/resources/all.yaml": lacking,
			},
			skipped: one("api/src/test:0 and 3 others"),
		},
		"an environment called test is not": {
			files:    files{"go.mod": "", "deploy/test/all.yaml": lacking},
			verdicts: one("web: MissingRequests@deploy/test/all.yaml:12"),
		},
		"nor a folder that Flux applies": {
			files:    files{"go.mod": "", "test/all.yaml": lacking, "a.yaml": fluxKustomization("a", "path: test")},
			verdicts: one("web: MissingRequests@test/all.yaml:12 in test"),
		},
		"a chart among fixtures": {
			files:   files{"web.yaml": deployment, "testdata/" + chartFile: chart, "testdata/" + chartHPA: hpaTemplate},
			skipped: one("testdata:0 test fixtures"),
		},
		"fixtures are checked by name": {
			files: files{"testdata/all.yaml": lacking}, paths: one("testdata"),
			verdicts: one("web: MissingRequests@testdata/all.yaml:12"),
		},
		"a file below a kustomization": {
			files:   files{kustomization: "resources: [a/web.yaml]", "a/web.yaml": deployment, "a/old.yaml": lacking},
			skipped: one("a/old.yaml:0 no kustomization lists it"),
		},
		"a chart that a kustomization names": {
			files: files{
				kustomization: "resources: [a.yaml]\nhelmCharts: [{name: shop, valuesFile: v}]",
				"a.yaml":      deployment,
				"v":           "hpa: true",
			},
			skipped: one(kustomization + ":2 left out"),
		},
		"but not a broken kustomization that only speaks of autoscalers": {
			files: files{"a/" + kustomization: "resources: [crd.yaml, gone.yaml]", "a/crd.yaml": definition},
		},
	})
}

func TestEmptyInputIsAnError(t *testing.T) {
	for _, text := range []string{"", "\n", "---\n# Source: shop/templates/hpa.yaml\n"} {
		in := readWith(t, manifest.Options{Stdin: strings.NewReader(text)}, files{"all.yaml": healthy}, "-", "all.yaml")
		wantRemarks(t, in.Errors, "0 it is empty")
	}
	checkFolders(t, map[string]folderCase{
		"a file": {
			files:  files{"a.yaml": "", "b.yaml": deployment},
			paths:  []string{"a.yaml", "b.yaml"},
			errors: one("a.yaml:0 empty"),
		},
		"a folder": {
			files:  files{"README.md": "hello", "ci.yaml": "on: push"},
			errors: one(".:0 no Kubernetes object"),
		},
		"but not a List": {files: files{"a.yaml": "{apiVersion: v1, kind: List, items: []}"}, paths: one("a.yaml")},
	})
}

func TestExclude(t *testing.T) {
	all := files{
		"apps/a/all.yaml":         named("a", healthy),
		"apps/old/all.yaml":       named("b", healthy),
		"old/c.yml":               named("c", healthy),
		"apps/k/" + kustomization: "resources: [all.yaml]",
		"apps/k/all.yaml":         named("k", healthy),
	}
	for glob, want := range map[string]string{
		"old": "a: k:", "old/": "a: k:", "./old": "a: b: k:", "/old": "a: b: k:", "old/**": "a: b: k:",
		"*.yml": "a: b: k:", "apps/*": "c:", "**/old/*.yaml": "a: c: k:", "apps/{a,k}": "b: c:",
		"apps/k/*": "a: b: c:", "ol": "a: b: c: k:",
	} {
		in := readWith(t, manifest.Options{Exclude: one(glob)}, all, ".")
		if got := strings.Join(verdicts(in), " "); got != want || len(in.Errors)+len(in.Skipped) > 0 {
			t.Errorf("%s leaves %q, want %q; %v %v", glob, got, want, in.Errors, in.Skipped)
		}
	}
	checkFolders(t, map[string]folderCase{
		"a named file": {
			files: all, paths: one("old/c.yml"), options: manifest.Options{Exclude: one("old")},
			errors: one(":0 leaves nothing to check"),
		},
		"from a named folder": {
			files:    all,
			paths:    one("apps"),
			options:  manifest.Options{Exclude: []string{"old/**", "k/"}},
			verdicts: one("a:"),
		},
		"a bad glob": {
			files:   all,
			options: manifest.Options{Exclude: one("[")},
			errors:  one(":0 is not a glob"),
		},
	})
}

func TestKeptObjectsAreAsTheyWouldBeApplied(t *testing.T) {
	keep := func(kind string) bool { return kind != "ConfigMap" }
	in := readWith(t, manifest.Options{Keep: keep}, overBase("namespace: shop", files{
		"base/all.yaml": join(deployment, configMap("a", "{}")),
		"hpa.yaml":      hpaOf("v1", "", "targetCPUUtilizationPercentage: 70"),
	}), ".")
	var got []string
	for _, o := range in.Kept {
		got = append(got, fmt.Sprint(o.GetAPIVersion(), " ", o.GetNamespace()))
	}
	if want := []string{"autoscaling/v2 default", "apps/v1 shop"}; !slices.Equal(got, want) {
		t.Errorf("kept %q, want %q", got, want)
	}
}
