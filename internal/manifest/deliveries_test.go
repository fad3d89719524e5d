package manifest_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"hpa-doctor/internal/manifest"
)

func fluxKustomization(name, spec string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: " + name + "}\n" +
		"spec:\n  sourceRef: {kind: GitRepository, name: flux-system}\n  " +
		strings.ReplaceAll(spec, "\n", "\n  ") + "\n"
}

func helmRelease(sourceKind, spec string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: east, namespace: store}\n" +
		"spec:\n  chart: {spec: {chart: ./shop, sourceRef: {kind: " + sourceKind + ", name: own}}}\n  " +
		strings.ReplaceAll(spec, "\n", "\n  ") + "\n"
}

func application(source string, more ...string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: west}\n" +
		"spec:\n  destination: {namespace: store}\n  source: " + source + "\n  " + strings.Join(more, "\n  ") + "\n"
}

func applicationSet(generator, spec string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}\nspec:\n" +
		"  generators: [" + generator + "]\n  template: {metadata: {name: '{{path.basename}}'}, spec: {" + spec + "}}\n"
}

func configMap(name, data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: " + data + "}\n"
}

var pinned = edit(deployment, "spec:\n", "spec:\n  replicas: 3\n")

func TestFluxVariables(t *testing.T) {
	variableHPA := edit(hpa, "name: web\n", "name: ${APP}\n", "10", "${MAX:=10}")
	repository := func(postBuild string, more files) files {
		all := files{
			"flux.yaml":    fluxKustomization("web", "path: ./app\n"+postBuild),
			"app/all.yaml": join(deployment, variableHPA),
		}
		maps.Copy(all, more)
		return all
	}
	sizedByVariable := files{"app/all.yaml": join(edit(deployment, "{requests: {cpu: 100m}}", "${SIZE}"), hpa)}
	const fromSecret = "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}"
	const fromConfigMap = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"
	const unreadFields = `${IMAGE}
        ports:
        - containerPort: ${PORT}
        env:
        - name: A
          value: ${A:=1}`
	unread := edit(deployment, "app: web}}", "app: '${APP}'}}", "{app: web}", "{app: '${APP}'}", "app:1", unreadFields)
	growing := strings.Repeat("${APP//f/", 99) + "ff" + strings.Repeat("}", 99)
	script := configMap("script", "{a: '${APP:4:-9}', b: '${list[@]}', c: '"+growing+"'}")
	checkFolders(t, map[string]folderCase{
		"given": {files: repository("postBuild: {substitute: {APP: front}}", nil), verdicts: one("front:")},
		"a number": {
			files:  repository("postBuild: {substitute: {APP: a, MAX: '1'}}", nil),
			errors: one("app/all.yaml:22 which is 1"),
		},
		"unset": {
			files:  repository("postBuild: {substitute: {B: b}}", nil),
			errors: one("app/all.yaml:19 name: is required"),
		},
		"with no postBuild": {files: repository("", nil), errors: one("app/all.yaml:23 unsubstituted variable")},
		"from a ConfigMap": {
			files:    repository(fromConfigMap, files{"vars.yaml": configMap("vars", "{APP: front}")}),
			verdicts: one("front:"),
		},
		"from a generated one": {
			files: repository(fromConfigMap, files{
				"vars/" + kustomization: "configMapGenerator: [{name: vars, literals: [APP=front], " +
					"options: {disableNameSuffixHash: true}}]",
			}),
			verdicts: one("front:"),
		},
		"from a Secret": {files: repository(fromSecret, nil), skipped: one("app/all.yaml:19 comes from Secret vars")},
		"a whole map": {
			files:    repository("postBuild: {substitute: {SIZE: '{requests: {cpu: 1}}'}}", sizedByVariable),
			verdicts: one("web:"),
		},
		"a whole map from a Secret": {
			files:    repository(fromSecret, sizedByVariable),
			verdicts: one("web:"), skipped: one("app/all.yaml:14 comes from Secret vars"),
		},
		"where no check reads": {
			files: repository(fromSecret, files{"app/all.yaml": join(unread, hpa)}), verdicts: one("web:"),
		},
		"also with no Flux in the input": {
			files: files{"all.yaml": join(unread, edit(hpa, "10", "${MAX:=10}"))}, verdicts: one("web:"),
		},
		"in a folder that nothing delivers": {
			files:    repository("postBuild: {substitute: {APP: front}}", files{"old/hpa.yaml": variableHPA}),
			verdicts: one("front:"), skipped: one("old/hpa.yaml:4 no Flux Kustomization"),
		},
		"in an object that opts out": {
			files: repository("postBuild: {substitute: {APP: front}}", files{"app/all.yaml": edit(variableHPA,
				"metadata:", "metadata:\n  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}")}),
			errors: one("app/all.yaml:9 unsubstituted variable"),
		},
		"that the library cannot take": {
			files:    repository("postBuild: {substitute: {APP: front}}", files{"app/script.yaml": script}),
			verdicts: one("front:"),
		},
	})
}

func TestAFluxKustomizationChangesItsBuild(t *testing.T) {
	const component = "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [hpa.yaml]}"
	const toChildren = "patches:\n- target: {kind: Kustomization, name: web}\n" +
		"  patch: '- {op: add, path: /spec/postBuild, value: {substituteFrom: [{kind: ConfigMap, name: vars}]}}'"
	nameable := edit(healthy, "{app: web}}", "{app: a}}", "{app: web}", "{app: a}", "name: web}", "name: 'web'}")
	cluster := func(name string) string {
		return join(
			fluxKustomization("root", "path: clusters/"+name),
			fluxKustomization("apps", "path: apps\n"+toChildren),
			configMap("vars", "{APP: "+name+"}"),
		)
	}
	checkFolders(t, map[string]folderCase{
		"a component takes the folder's namespace": {
			files: files{
				"flux.yaml":            fluxKustomization("web", "path: app\ncomponents: [../scaler]"),
				"app/" + kustomization: "namespace: store\nresources: [web.yaml]", "app/web.yaml": bareDeployment,
				"scaler/" + kustomization: component, "scaler/hpa.yaml": hpa,
			},
			verdicts: one("web: MissingRequests@app/web.yaml:12 in app"),
		},
		"a missing component": {
			files: files{
				"flux.yaml":    fluxKustomization("web", "path: app\ncomponents: [../gone]"),
				"app/all.yaml": healthy,
			},
			errors: one("flux.yaml:1 ../gone"),
		},
		"a patch": {
			files: files{
				"flux.yaml":    fluxKustomization("web", "path: app\n"+inline(requestsPatch+"      - name: proxy")),
				"app/all.yaml": lacking, "app/values.yaml": "not: an object",
			},
			verdicts: one("web: MissingRequests@flux.yaml:18 in app"),
		},
		"each cluster patches the same child": {
			files: files{
				"clusters/east/all.yaml": cluster("east"), "clusters/west/all.yaml": cluster("west"),
				"apps/web.yaml": fluxKustomization("web", "path: web"),
				"web/all.yaml":  named("${APP}", nameable),
			},
			verdicts: []string{"east:", "west:"},
		},
		"a root gives its variables to the children beside it": {
			files: files{
				"cluster/all.yaml": join(fluxKustomization("web", "path: ${ENV}/web"),
					fluxKustomization("root", "path: cluster\npostBuild: {substitute: {ENV: prod}}")),
				"prod/web/all.yaml": lacking,
			},
			verdicts: one("web: MissingRequests@prod/web/all.yaml:12 in prod/web"),
		},
		"the target and its LimitRange come with others": {
			files: files{
				"flux.yaml": join(
					fluxKustomization("a", "path: a\ntargetNamespace: store"),
					fluxKustomization("b", "path: b\ntargetNamespace: store"),
					fluxKustomization("c", "path: c\ntargetNamespace: store"),
				),
				"a/hpa.yaml": hpa, "b/web.yaml": bareDeployment, "c/limits.yaml": defaults,
			},
			verdicts: one("web:"),
		},
		"two that deliver each other": {
			files: files{
				"a/flux.yaml": fluxKustomization("a", "path: b"), "b/flux.yaml": fluxKustomization("b", "path: a"),
				"b/all.yaml": healthy,
			},
			verdicts: one("web:"),
		},
		"one that makes another for ever": {
			files: files{
				"a/flux.yaml": fluxKustomization("'${N}x'", "path: a\npostBuild:\n  substitute:\n    'N': ${N}x"),
				"root.yaml":   fluxKustomization("root", "path: a\npostBuild: {substitute: {'N': x}}"),
			},
			errors: one("a/flux.yaml:1 over the limit"),
		},
		"a path above the repository": {
			files: files{
				"flux.yaml": fluxKustomization("web", "path: .."),
			},
			skipped: one("flux.yaml:1 not in the input"),
		},
	})
}

func TestReplicasThatTheDeliveryLeavesAlone(t *testing.T) {
	const respect = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}"
	const isPinned = "web: ReplicasPinned@app/all.yaml:6"
	ignoring := func(rule string, more ...string) files {
		return files{
			"argo.yaml":    application("{path: app}", append(more, "ignoreDifferences: [{group: apps, "+rule+"}]")...),
			"app/all.yaml": join(pinned, hpa),
		}
	}
	byFlux := func(spec string) files {
		return files{"flux.yaml": fluxKustomization("web", "path: app\n"+spec), "app/all.yaml": join(pinned, hpa)}
	}
	const pointer = "kind: Deployment, jsonPointers: [/spec/replicas]"
	everywhere := ignoring("kind: Job", respect)
	everywhere["settings.yaml"] = configMap("argocd-cm",
		"{resource.customizations.ignoreDifferences.all: 'managedFieldsManagers: [kube-controller-manager]'}")
	once := edit(pinned, "metadata:", "metadata:\n  annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}")
	checkFolders(t, map[string]folderCase{
		"a pointer": {files: ignoring(pointer, respect), verdicts: one("web:")},
		"a query": {
			files:    ignoring("kind: '*', jqPathExpressions: [.spec.replicas]", respect),
			verdicts: one("web:"),
		},
		"Argo CD's settings": {files: everywhere, verdicts: one("web:")},
		"another workload":   {files: ignoring(pointer+", name: api", respect), verdicts: one(isPinned)},
		"another field": {
			files:    ignoring("kind: Deployment, jsonPointers: [/spec/paused]", respect),
			verdicts: one(isPinned),
		},
		"a hydrator's source": {
			files: files{
				"argo.yaml": edit(ignoring(pointer, respect)["argo.yaml"],
					"source: {path: app}", "sourceHydrator: {drySource: {path: app}}"),
				"app/all.yaml": join(pinned, hpa),
			},
			verdicts: one("web:"),
		},
		"a set whose path has a cluster's name": {
			files: files{
				"set.yaml": applicationSet("{clusters: {}}", "source: {path: 'app/{{name}}'}, "+respect+
					", ignoreDifferences: [{group: apps, "+pointer+"}]"),
				"app/base/" + kustomization: "resources: [hpa.yaml]", "app/base/hpa.yaml": hpa,
				"app/prod/" + kustomization: "resources: [../base, web.yaml]", "app/prod/web.yaml": pinned,
			},
			verdicts: one("web:"),
		},
		"Flux's rule": {
			files:    byFlux("ignore: [{paths: [/spec/replicas], target: {kind: Deployment|StatefulSet, name: w.*}}]"),
			verdicts: one("web:"),
		},
		"Flux's rule for another": {
			files:    byFlux("ignore: [{paths: [/spec/replicas], target: {name: we}}]"),
			verdicts: one(isPinned + " in app"),
		},
		"Flux's common metadata": {
			files:    byFlux("commonMetadata: {annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}"),
			verdicts: one("web:"),
		},
		"a JSON patch of Flux's betas": {
			files: byFlux("patchesJson6902:\n- target: {kind: Deployment, name: web}\n" +
				"  patch: [{op: remove, path: /spec/replicas}]"),
			verdicts: one("web:"),
		},
		"a merge patch of Flux's betas": {
			files: byFlux("patchesStrategicMerge:\n" +
				"- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: null}}"),
			verdicts: one("web:"),
		},
		"Flux's annotation": {files: files{"all.yaml": join(once, hpa)}, verdicts: one("web:")},
	})

	in := readFolder(t, ignoring(pointer), ".")
	wantVerdicts(t, in, isPinned)
	problem := firstProblem(in)
	if !strings.Contains(problem.Fix, "RespectIgnoreDifferences=true") || problem.Release != "west, from argo.yaml:1" {
		t.Errorf("%+v", problem)
	}
}

func TestArgoCDChoosesItsFiles(t *testing.T) {
	const set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}\nspec:\n" +
		"  template: {metadata: {name: '{{path.basename}}'}, " +
		"spec: {source: {path: '{{ .path.path }}', kustomize: {namePrefix: '{{env}}-'}}}}\n" +
		"  generators: "
	apps := func(generators string) files {
		return files{
			"set.yaml":                set + generators,
			"apps/a/" + kustomization: "resources: [all.yaml]",
			"apps/a/all.yaml":         healthy,
			"apps/b/" + kustomization: "resources: [all.yaml]",
			"apps/b/all.yaml":         named("api", healthy),
		}
	}
	checkFolders(t, map[string]folderCase{
		"its namespace is that of the objects that name none": {
			files: files{
				"argo.yaml":    application("{path: app, directory: {recurse: true, exclude: '*.old.yaml'}}"),
				"app/hpa.yaml": hpa, "app/deep/web.yaml": edit(bareDeployment, "web\n", "web\n  namespace: store\n"),
				"app/deep/limits.old.yaml": defaults,
			},
			verdicts: one("web: MissingRequests@app/deep/web.yaml:13"),
		},
		"beside the kustomization that it applies": {
			files:    overBase("", files{"prod/argo.yaml": application("{path: prod, kustomize: {nameSuffix: -a}}")}),
			verdicts: one("web-a: MissingRequests@base/all.yaml:12 in prod"),
		},
		"a set": {
			files: apps("[{matrix: {generators: [{list: {elements: [{env: dev}, {env: prod}]}}, " +
				"{git: {directories: [{path: 'apps/*'}, {path: apps/b, exclude: true}]}}]}}]"),
			verdicts: []string{"api:", "dev-web:", "prod-web:"},
		},
		"a set that needs a server": {
			files:    apps("[{scmProvider: {}}]"),
			verdicts: []string{"api:", "web:"},
			skipped:  one("set.yaml:1 not checked"),
		},
		"a plugin": {
			files:    files{"argo.yaml": application("{path: app, plugin: {name: p}}"), "app/all.yaml": healthy},
			verdicts: one("web:"), skipped: one("argo.yaml:1 its plugin is not run"),
		},
	})
}

func TestAReleaseGivesItsChartItsValues(t *testing.T) {
	const on = "values: {scaling: {active: true}}\n"
	release := func(spec string, more ...string) files {
		return withChart(files{"release.yaml": join(append(more, helmRelease("GitRepository", spec))...)})
	}
	checkWithHelm(t, map[string]folderCase{
		"a HelmRelease": {
			files:    release(on + "targetNamespace: front"),
			verdicts: one("front-east:" + lackingInChart),
		},
		"that is off": {files: release(""), skipped: one(chartFile + ":0 off with the values of HelmRelease east")},
		"that fails": {
			files:  release("values: {scaling: {active: true, max: null}}"),
			errors: one("release.yaml:1 give a maximum"),
		},
		"from a Secret": {
			files:   release(on + "valuesFrom: [{kind: Secret, name: s}]"),
			skipped: one("release.yaml:1 Secret s"),
		},
		"but a password": {
			files:    release(on + "valuesFrom: [{kind: Secret, name: s, targetPath: db.password}]"),
			verdicts: one("east:" + lackingInChart),
		},
		"from a ConfigMap": {
			files: release(
				on+"valuesFrom: [{kind: ConfigMap, name: v}]",
				configMap("v", fmt.Sprintf("{values.yaml: %q}", sized)),
			),
			verdicts: one("east:"),
		},
		"with a post-renderer": {
			files: release(
				on + "postRenderers: [{kustomize: {patches: [{patch: 'path: /spec/template/spec/containers'}]}}]",
			),
			verdicts: one("east:"),
			skipped:  one("release.yaml:1 postRenderers"),
		},
		"patched by each overlay": {
			files: withChart(files{
				"base/" + kustomization: "resources: [r.yaml]",
				"base/r.yaml":           helmRelease("GitRepository", on),
				"dev/" + kustomization:  "resources: [../base]",
				"prod/" + kustomization: "resources: [../base, limits.yaml]\nnamespace: store",
				"prod/limits.yaml":      defaults,
			}),
			verdicts: []string{"east:", "east:" + lackingInChart},
		},
		"an Application": {
			files: withChart(files{
				"env/on.yaml": scalingOn + "resources: {requests: {memory: 1Gi}}",
				"argo.yaml": application("{path: shop, helm: {releaseName: front, valueFiles: [../env/on.yaml], " +
					"parameters: [{name: resources.requests.cpu, value: 1}]}}"),
			}),
			verdicts: one("front:"),
		},
		"a set of files": {
			files: withChart(files{
				"set.yaml": applicationSet(
					"{git: {files: [{path: 'env/**/app.json'}, {path: env/old/app.json, exclude: true}]}}",
					"source: {path: shop, helm: {valueFiles: ['/{{ .values.file }}']}}"),
				"env/eu/prod/app.json": `{"values": {"file": "on.yaml"}}`, "on.yaml": scalingOn,
				"env/old/app.json": `{"values": {"file": "gone.yaml"}}`,
			}),
			verdicts: one("prod:" + lackingInChart),
		},
		"with a file that is not there": {
			files:  withChart(files{"argo.yaml": application("{path: shop, helm: {valueFiles: [gone.yaml]}}")}),
			errors: one("argo.yaml:1 gone.yaml"),
		},
	})
}

func TestAnAppOfAppsIsFollowed(t *testing.T) {
	const template = "apps/templates/shop.yaml"
	release := application("{path: shop, helm: {valueFiles: ['../env/{{ .Values.env }}.yaml']}}")
	appOfApps := func(values string, more files) files {
		all := withChart(files{
			"apps/Chart.yaml": chart, "apps/values.yaml": values, template: release, "env/prod.yaml": scalingOn,
		})
		maps.Copy(all, more)
		return all
	}
	root := edit(application("{path: apps, helm: {valuesObject: {env: prod}}}"), "west", "root")
	leavesReplicas := application("{path: app}",
		"ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]",
		"syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}")
	checked := one("west:" + lackingInChart)
	checkWithHelm(t, map[string]folderCase{
		"with its own values": {files: appOfApps("env: prod", nil), verdicts: checked},
		"with --set": {
			files: appOfApps("", nil), options: manifest.Options{Set: one("env=prod")}, verdicts: checked,
		},
		"with those of its release": {files: appOfApps("", files{"root.yaml": root}), verdicts: checked},
		"that another one makes": {
			files:    appOfApps("", files{"root/Chart.yaml": chart, "root/templates/root.yaml": root}),
			verdicts: checked,
		},
		"that it makes itself": {
			files:    appOfApps("env: prod", files{"apps/templates/root.yaml": root}),
			verdicts: checked,
		},
		"that passes a whole autoscaler on": {
			files:    appOfApps("env: prod\nextra: [{spec: {scaleTargetRef: {name: web}}}]", nil),
			verdicts: checked,
		},
		"a blank in its own values fails nothing": {
			files: appOfApps("", nil), skipped: one(template + ":2 env/.yaml"),
		},
		"nor one that its chart refuses": {
			files:   appOfApps("env: prod", files{"env/prod.yaml": "scaling: {active: true, max: null}"}),
			skipped: one(template + ":2 give a maximum"),
		},
		"a slip in its release's does": {
			files:  appOfApps("", files{"root.yaml": edit(root, "prod", "prd")}),
			errors: one(template + ":2 env/prd.yaml"),
		},
		"one that does not render": {
			files:   files{"apps/Chart.yaml": chart, template: release + `{{ fail "give an env" }}`},
			skipped: one("apps/Chart.yaml:0 give an env"),
		},
		"one that makes nothing": {
			files:   files{"apps/Chart.yaml": chart, template: "{{ if .Values.env }}\n" + release + "{{ end }}"},
			skipped: one("apps/Chart.yaml:0 --values"),
		},
		"a folder whose replicas it leaves alone": {
			files:    files{"apps/Chart.yaml": chart, template: leavesReplicas, "app/all.yaml": join(pinned, hpa)},
			verdicts: one("web:"),
		},
	})
}

func TestAReleaseOfAChartFromElsewhere(t *testing.T) {
	remote := func(values string) files { return files{"r.yaml": helmRelease("HelmRepository", "values: "+values)} }
	told := one("r.yaml:1 switches autoscaling on")
	checkFolders(t, map[string]folderCase{
		"on":                    {files: remote("{server: {autoscaling: {enabled: true}}}"), skipped: told},
		"by another name":       {files: remote("{pilot: {autoscaleEnabled: true}}"), skipped: told},
		"with only bounds":      {files: remote("{hpa: {maxReplicas: 5}}"), skipped: told},
		"off":                   {files: remote("{autoscaling: {enabled: false, maxReplicas: 5}}")},
		"in a part that is off": {files: remote("{worker: {enabled: false, autoscaling: {enabled: true}}}")},
		"of nodes":              {files: remote("{autoscalingGroups: [{name: a, maxSize: 5}]}")},
		"in a file of this repository": {
			files: files{"v.yaml": "keda: {enabled: true}", "r.yaml": edit(application(
				"[{chart: shop, helm: {valueFiles: [$own/v.yaml]}}, {ref: own}]"), "source:", "sources:")},
			skipped: told,
		},
	})
}
