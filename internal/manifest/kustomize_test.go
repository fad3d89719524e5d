package manifest_test

import (
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	kustomization = "kustomization.yaml"
	// requestsPatch adds what bareDeployment lacks, on line 9.
	requestsPatch = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: app
        resources: {requests: {cpu: 100m}}
`
)

// overBase returns a base whose container lacks requests, and the overlay prod, which begins with one line.
func overBase(overlay string, more files) files {
	all := files{
		"base/" + kustomization: "resources: [all.yaml]", "base/all.yaml": lacking,
		"prod/" + kustomization: "resources: [../base]\n" + overlay,
	}
	maps.Copy(all, more)
	return all
}

func inline(patch string) string {
	return "patches:\n- patch: |-\n    " + strings.ReplaceAll(patch, "\n", "\n    ") + "\n"
}

const lackingInProd = "web: MissingRequests@base/all.yaml:12 in prod"

func TestAnOverlayIsItsBuild(t *testing.T) {
	sound, patched := one("web:"), files{"prod/requests.yaml": requestsPatch}
	const component = "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, patches: [{path: p.yaml}]}"
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: requests.yaml}"
	const jsonPatch = "patches:\n- target: {kind: Deployment}\n  patch: '- {op: add, path: %s, value: %s}'"
	withPlugin := func(more files) files {
		more["prod/requests.yaml"] = requestsPatch
		return more
	}
	checkFolders(t, map[string]folderCase{
		"its base is not checked again": {files: overBase("", nil), verdicts: one(lackingInProd)},
		"its base is outside":           {files: overBase("", nil), paths: one("prod"), verdicts: one(lackingInProd)},
		"its file is named": {
			files: overBase("", nil), paths: one("prod/" + kustomization), verdicts: one(lackingInProd),
		},
		"each is an input": {
			files:    overBase(inline(requestsPatch), files{"dev/Kustomization": "bases: [../base]\nnamePrefix: dev-"}),
			verdicts: []string{"dev-web: MissingRequests@base/all.yaml:12 in dev", "web:"},
		},
		"a patch": {files: overBase("patches: [{path: requests.yaml}]", patched), verdicts: sound},
		"deprecated fields": {
			files: overBase("patchesStrategicMerge: [requests.yaml]\ncommonLabels: {a: b}", patched), verdicts: sound,
		},
		"a component": {
			files:    overBase("components: [../c]", files{"c/" + kustomization: component, "c/p.yaml": requestsPatch}),
			verdicts: sound,
		},
		"a built-in plugin": {
			files: overBase("transformers: [t.yaml]", withPlugin(files{"prod/t.yaml": plugin})), verdicts: sound,
		},
		"a folder of built-in plugins": {
			files: overBase("transformers: [../t]",
				withPlugin(files{"t/" + kustomization: "resources: [t.yaml]", "t/t.yaml": plugin})),
			verdicts: sound,
		},
		"a container that a patch puts first": {
			files:    overBase(inline(edit(requestsPatch, "name: app", "name: proxy")), nil),
			verdicts: one(lackingInProd),
		},
		"a container that a patch adds": {
			files:    overBase(inline(requestsPatch+"      - name: proxy"), nil),
			verdicts: one("web: MissingRequests@prod/kustomization.yaml:13 in prod"),
		},
		"a JSON patch of the annotations": {
			files:    overBase(fmt.Sprintf(jsonPatch, "/metadata/annotations", "{a: b}"), nil),
			verdicts: one(lackingInProd),
		},
		"an error in a JSON patch": {
			files: overBase("patches: [{path: p.yaml, target: {kind: HorizontalPodAutoscaler}}]",
				files{"prod/p.yaml": "- op: replace\n  path: /spec/minReplicas\n  value: 20"}),
			errors: one("prod/p.yaml:2 above maxReplicas"),
		},
		"replicas": {
			files:    overBase("patches: [{path: requests.yaml}]\nreplicas: [{name: web, count: 3}]", patched),
			verdicts: one("web: ReplicasPinned@prod/kustomization.yaml:3 in prod"),
		},
		"an error in a patch": {
			files:    overBase("patches: [{path: p.yaml}]", files{"prod/p.yaml": edit(requestsPatch, "100m", "lots")}),
			verdicts: sound, errors: one("prod/p.yaml:9 not a quantity"),
		},
		"a named LimitRange": {
			files: overBase("", files{"limits.yaml": defaults}), paths: []string{"prod", "limits.yaml"},
			verdicts: sound,
		},
		"the target of a plain HPA": {
			files:    overBase("", files{"base/all.yaml": bareDeployment, "scaling/hpa.yaml": hpa}),
			verdicts: one(lackingInProd),
		},
		"what it does not list": {
			files: overBase("", files{
				"prod/old.yaml": hpaPatch, "prod/old/max.yaml": hpaPatch, "prod/b.yaml": requestsPatch,
			}),
			verdicts: one(lackingInProd),
			skipped: []string{
				"prod/old.yaml:0 no kustomization lists it",
				"prod/old/max.yaml:0 no kustomization lists it",
			},
		},
		"Flux's kind of the same name": {
			files: files{
				kustomization: "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: {path: a}}",
				"a.yaml":      healthy,
			},
			verdicts: sound, skipped: one(kustomization + ":1 not in the input"),
		},
	})
}

func TestABrokenOverlayIsNeverClean(t *testing.T) {
	const at = "prod/kustomization.yaml:"
	checkFolders(t, map[string]folderCase{
		"a missing file":   {files: overBase("patches: [{path: gone.yaml}]", nil), errors: one(at + "2 gone.yaml")},
		"an unknown field": {files: overBase("patchs: []", nil), errors: one(at + `1 unknown field "patchs"`)},
		"a syntax error":   {files: overBase("a: b: c", nil), errors: one(at + "2 invalid YAML")},
		"a patch for nothing": {
			files: overBase(inline(named("api", requestsPatch)), nil), errors: one(at + "1 no resource matches"),
		},
		"a resource that does not parse": {
			files: overBase("", files{"base/all.yaml": lacking + "\ta: b"}), errors: one("base/all.yaml:29 a tab"),
		},
		"a cycle": {
			files:  overBase("", files{"base/" + kustomization: "resources: [../prod]"}),
			errors: one(at + "1 includes itself"), skipped: one("base/all.yaml:0 no kustomization lists it"),
		},
		"one that no autoscaler is in": {
			files:    overBase("", files{"other/" + kustomization: "resources: [gone.yaml]"}),
			verdicts: one(lackingInProd),
		},
		"a placeholder": {
			files:    overBase("", files{"base/all.yaml": join(lacking, placeholderSecret, "a: b: c")}),
			verdicts: one(lackingInProd), notes: one("base/all.yaml:36 left out"),
		},
		"secrets that are not committed": {
			files:    overBase("secretGenerator: [{name: key, envs: [.env]}]", nil),
			verdicts: one(lackingInProd), notes: one(at + "2 left out"),
		},
	})
}

func TestNothingIsFetchedOrRun(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	programs := t.TempDir()
	ran := filepath.Join(programs, "ran")
	for _, name := range []string{"git", "helm", "docker", "plugin"} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\n: >"+ran), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs)
	function := "{apiVersion: example.com/v1, kind: Fn, metadata: {name: f, annotations: " +
		`{config.kubernetes.io/function: "exec: {path: ` + filepath.Join(programs, "plugin") + `}"}}}`
	cases := map[string]folderCase{}
	// What may only add objects leaves the finding. What may change the Deployment withholds it.
	for field, verdict := range map[string]string{
		"bases: [URL/a.yaml]":                                        lackingInProd,
		"bases: ['URL/org/repo//base?ref=v1']":                       lackingInProd,
		"bases: ['git@example.test:org/repo.git']":                   lackingInProd,
		"crds: [URL/a.json]":                                         lackingInProd,
		"configMapGenerator: [{name: a, files: ['k=URL/a']}]":        lackingInProd,
		"secretGenerator: [{name: a, env: URL/a}]":                   lackingInProd,
		"helmCharts: [{name: redis, repo: URL}]":                     lackingInProd,
		"generators: ['" + function + "']":                           lackingInProd,
		"transformers: ['" + function + "']":                         "web:",
		"transformers: [URL/a.yaml]":                                 "web:",
		"components: [URL/org/repo]":                                 "web:",
		"patches: [{path: URL/a.yaml}]":                              "web:",
		"patchesStrategicMerge: [URL/a.yaml]":                        "web:",
		"patchesJson6902: [{path: URL/a.yaml, target: {name: web}}]": "web:",
		"replacements: [{path: URL/a.yaml}]":                         "web:",
		"configurations: [URL/a.yaml]":                               "web:",
		"openapi: {path: URL/a.json}":                                "web:",
		"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: URL/a}']": "web:",
	} {
		c := folderCase{files: overBase(strings.ReplaceAll(field, "URL", server.URL), nil), verdicts: one(verdict)}
		if told := one("prod/kustomization.yaml:2 left out"); strings.HasPrefix(field, "bases") {
			c.skipped = told
		} else {
			c.notes = told
		}
		cases[fmt.Sprintf("%.40s", field)] = c
	}
	remote := "bases: [" + server.URL + "/base]\n"
	cases["a patch of what is remote"] = folderCase{
		files:    overBase(remote+inline(join(named("api", requestsPatch), requestsPatch+"      - name: proxy")), nil),
		verdicts: one("web: MissingRequests@prod/kustomization.yaml:24 in prod"),
		skipped:  one("prod/kustomization.yaml:2 /base"),
	}
	cases["a target that may be remote"] = folderCase{
		files: overBase(remote, files{"base/all.yaml": join(named("store", hpa), named("stores", deployment))}),
		verdicts: one(
			"store: TargetNotInInput@base/all.yaml:6 in prod",
		),
		skipped: one("prod/kustomization.yaml:2 /base"),
	}
	cases["nothing else"] = folderCase{
		files: files{kustomization: remote}, errors: one(kustomization + ":1 nothing could be checked"),
	}
	checkFolders(t, cases)
	if _, err := os.Stat(ran); err == nil || requests.Load() > 0 {
		t.Errorf("%d requests, and a program ran: %t", requests.Load(), err == nil)
	}
}

func TestAKustomizationsOwnSchemaIsItsAlone(t *testing.T) {
	const schema = `{"definitions": {}}`
	checkFolders(t, map[string]folderCase{"two overlays": {
		files: overBase(inline(edit(requestsPatch, "name: app", "name: proxy")), files{
			"a/" + kustomization: "resources: [all.yaml]\nopenapi: {path: s.json}", "a/s.json": schema,
			"a/all.yaml": healthy,
		}),
		verdicts: []string{"web:", lackingInProd},
	}})
}

func TestDeprecatedFieldsWorkAndDrawNoWarning(t *testing.T) {
	stderr := must(os.Create(filepath.Join(t.TempDir(), "stderr")))
	original := os.Stderr
	os.Stderr = stderr
	log.SetOutput(stderr)
	defer func() {
		os.Stderr = original
		log.SetOutput(original)
	}()
	const overlay = `namePrefix: prod-
commonLabels: {app: web}
sortOptions: {order: fifo}
vars:
- {name: NAME, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}
- {name: UNUSED, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}
patchesJson6902:
- target: {kind: HorizontalPodAutoscaler, name: web}
  patch: '- {op: replace, path: /spec/scaleTargetRef/name, value: $(NAME)}'
replacements:
- source: {kind: HorizontalPodAutoscaler, fieldPath: spec.maxReplicas}
  targets: [{select: {kind: HorizontalPodAutoscaler}, fieldPaths: [spec.minReplicas]}]
`
	noSelector := edit(deployment, "  selector: {matchLabels: {app: web}}\n", "")
	checkFolders(t, map[string]folderCase{"all at once": {
		files:    overBase(overlay, files{"base/all.yaml": join(noSelector, hpa)}),
		verdicts: one("prod-web: FixedReplicas@base/all.yaml:15 in prod"),
	}})
	if written := must(os.ReadFile(stderr.Name())); len(written) > 0 {
		t.Errorf("kustomize wrote %s", written)
	}
}
