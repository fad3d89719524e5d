package manifest_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/testbed"
)

const (
	// The container is on line 12.
	deploymentTemplate = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        resources: {{ toJson .Values.resources }}
`
	hpaTemplate = `{{- if .Values.scaling.active }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ .Release.Name }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ .Release.Name }}}
  maxReplicas: {{ required "give a maximum" .Values.scaling.max }}
{{- end }}
`
	scalingOn, sized = "scaling: {active: true}\n", "resources: {requests: {cpu: 100m}}\n"
	chartFile        = "shop/Chart.yaml"
	chartHPA         = "shop/templates/hpa.yaml"
	lackingInChart   = " MissingRequests@shop/templates/web.yaml:12"
)

// withChart returns the chart shop, whose HPA is off and whose container has no requests, and more files.
func withChart(more files) files {
	all := files{
		chartFile: chart, "shop/values.yaml": "resources: {}\nscaling: {active: false, max: 5}",
		"shop/templates/web.yaml": deploymentTemplate, chartHPA: hpaTemplate,
	}
	maps.Copy(all, more)
	return all
}

// checkWithHelm runs the cases with the real program.
func checkWithHelm(t *testing.T, cases map[string]folderCase) {
	helm := testbed.Require(t, "helm", "kubernetes-helm")
	for name, c := range cases {
		c.options.Helm = helm
		cases[name] = c
	}
	checkFolders(t, cases)
}

func archiveOf(all files) string {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(all[name]))})
		must(archive.Write([]byte(all[name])))
	}
	_, _ = archive.Close(), zipped.Close()
	return packed.String()
}

func TestAChartIsRenderedWithItsValues(t *testing.T) {
	on := manifest.Options{Set: one("scaling.active=true")}
	const umbrella = "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies: "
	const database = "dependencies:\n" +
		"- {name: db, version: 1.0.0, repository: 'https://example.test', condition: db.used}\n"
	const aliased = "[{name: shop, alias: front, version: 1.0.0, repository: 'file://../shop'}]"
	const version = `{{ .Capabilities.APIVersions.Has "autoscaling/v2/HorizontalPodAutoscaler" | ternary "2" "0" }}`
	asksTheCluster := edit(hpaTemplate, "autoscaling/v2", "autoscaling/v"+version)
	checkWithHelm(t, map[string]folderCase{
		"its own": {files: withChart(nil), skipped: one(chartFile + ":0 add --set scaling.active=true")},
		"--set":   {files: withChart(nil), options: on, verdicts: one("shop:" + lackingInChart)},
		"its file": {
			files:    withChart(nil),
			options:  on,
			paths:    one(chartFile),
			verdicts: one("shop:" + lackingInChart),
		},
		"with a file for each environment": {
			files: withChart(files{
				chartHPA:           strings.ReplaceAll(hpaTemplate, "scaling.active", "hpa.enabled"),
				"shop/values.yaml": "hpa: {}", "shop/values-dev.yaml": "hpa: {enabled: false}",
				"shop/values-prod.yaml": "hpa: {enabled: true}",
			}),
			skipped: one(chartFile + ":0 --set hpa.enabled=true, or --values shop/values-prod.yaml"),
		},
		"--values, in order": {
			files:   withChart(files{"a,b": sized + "scaling: {active: false}", "c": "\ufeff" + scalingOn}),
			options: manifest.Options{Values: []string{"a,b", "c"}}, verdicts: one("shop:"),
		},
		"--values that are not there": {
			files: withChart(nil), options: manifest.Options{Values: one("gone.yaml"), Set: on.Set},
			verdicts: one("shop:" + lackingInChart), errors: one("gone.yaml:0 cannot read it"),
		},
		"a failure": {
			files: withChart(nil), options: manifest.Options{Set: one("scaling.active=true,scaling.max=null")},
			errors: one(chartHPA + ":8 give a maximum"),
		},
		"an HPA that a cluster would refuse": {
			files: withChart(nil), options: manifest.Options{Set: one("scaling.active=true,scaling.max=0")},
			errors: one(chartHPA + ":8 has to be at least 1"),
		},
		"a target that it does not render": {
			files: withChart(files{chartHPA: edit(hpaTemplate, "{{ .Release.Name }}}", "front}")}), options: on,
			verdicts: one("shop: TargetNotFound@" + chartHPA + ":7"),
		},
		"a choice of API version": {
			files: withChart(files{chartHPA: asksTheCluster}), options: on, verdicts: one("shop:" + lackingInChart),
		},
		"a dependency that was not downloaded": {
			files: withChart(files{chartFile: chart + database}), errors: one(chartFile + ":0 helm dependency build"),
		},
		"which is switched off": {
			files:   withChart(files{chartFile: chart + database, "off": "db: {used: false}"}),
			options: manifest.Options{Values: one("off"), Set: on.Set}, verdicts: one("shop:" + lackingInChart),
		},
		"a dependency in the repository": {
			files: withChart(files{
				"all/Chart.yaml":  umbrella + aliased,
				"all/values.yaml": "front:\n  " + scalingOn,
			}),
			verdicts: one("all:" + lackingInChart),
		},
		"a packed subchart": {
			files: files{
				"Chart.yaml":            umbrella + "[{name: shop, alias: front, version: 1.0.0}]",
				"charts/shop-1.0.0.tgz": archiveOf(withChart(nil)),
			},
			skipped: one("Chart.yaml:0 --set front.scaling.active=true"),
		},
		"for other versions of Kubernetes": {
			files:   withChart(files{chartFile: chart + "kubeVersion: '>=1.99.0-0'\n"}),
			options: on, verdicts: one("shop:" + lackingInChart),
		},
		"a library that was not downloaded": {
			files: files{
				chartFile:          chart + "dependencies: [{name: db}, {name: common}]",
				chartHPA:           `{{ include "common.hpa" . }}`,
				"shop/values.yaml": "autoscaling: {enabled: true}",
			},
			skipped: one(chartFile + `:0 its dependency "common"`),
		},
		"one with no autoscaler is not rendered": {files: withChart(files{chartHPA: `{{ fail "rendered" }}`})},
		"nor one whose dependency would have it": {
			files:   files{chartFile: chart + database, "shop/values.yaml": "db: {autoscaling: {enabled: true}}"},
			skipped: one(chartFile + `:0 its dependency "db"`),
		},
	})
}

func TestWithoutHelmAChartGetsOneLine(t *testing.T) {
	const command = chartFile + ":0 helm template shop --set "
	helper := `{{ define "scaler" }}{{ with .Values.scaling }}{{ if and .active (not .keda) }}` +
		hpa + "{{ end }}{{ end }}{{ end }}"
	behind := func(condition string) files {
		return withChart(files{chartHPA: "{{ $s := .Values.scaling }}{{ if " + condition + " }}\n" + hpa + "{{ end }}"})
	}
	checkFolders(t, map[string]folderCase{
		"alone":         {files: withChart(nil), errors: one(command + "scaling.active=true |")},
		"its templates": {files: withChart(nil), paths: one("shop/templates"), errors: one(command)},
		"beside an HPA": {files: withChart(files{"all.yaml": healthy}), verdicts: one("web:"), skipped: one(command)},
		"a variable": {
			files:  behind("and $s.active $.Values.web"),
			errors: one(command + "scaling.active=true,web=true |"),
		},
		"either of two":  {files: behind("or $s.active $s.keda"), errors: one(command + "scaling.active=true |")},
		"one that is on": {files: behind("$s.max"), errors: one(chartFile + ":0 helm template shop |")},
		"in a helper": {
			files:  withChart(files{chartHPA: `{{ include "scaler" . }}`, "shop/templates/_helpers.tpl": helper}),
			errors: one(command + "scaling.active=true |"),
		},
		"in its files": {
			files:    withChart(files{chartHPA: "", "shop/files/hpa.yaml": hpaTemplate, "all.yaml": healthy}),
			verdicts: one("web:"), skipped: one(chartFile + ":0 helm template shop |"),
		},
		"charts with no autoscaler share it": {
			files: files{"a/Chart.yaml": chart, "b/Chart.yaml": chart, "b/templates/key.yaml": placeholderSecret},
			notes: one("a/Chart.yaml:0 and 1 more have no autoscaler"),
		},
		"in a folder that a shell would misread": {
			files:  files{"-a;b/Chart.yaml": chart, "-a;b/templates/hpa.yaml": hpa},
			errors: one("-a;b/Chart.yaml:0 helm template './-a;b' |"),
		},
	})
}

func TestAChartCannotReachOut(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "config")
	config := "{current-context: c, contexts: [{name: c, context: {cluster: c}}], " +
		"clusters: [{name: c, cluster: {server: '%s'}}]}"
	testbed.Check(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, config, server.URL), 0o600))
	t.Setenv("KUBECONFIG", kubeconfig)
	t.Setenv("HELM_KUBEAPISERVER", server.URL)
	on := manifest.Options{Set: one("scaling.active=true")}
	releasedWith := func(options string) files {
		return withChart(files{"app.yaml": application("{path: shop, helm: {" + options + "}}")})
	}
	checkWithHelm(t, map[string]folderCase{
		"by its schema or a lookup": {
			files: withChart(files{
				"shop/values.schema.json":  `{"$ref": "` + server.URL + `/schema.json"}`,
				"shop/templates/look.yaml": `# {{ lookup "v1" "Secret" "" "" }}`,
			}),
			options: on, verdicts: one("shop:" + lackingInChart),
		},
		"by a values file": {
			files:   releasedWith("valueFiles: ['" + server.URL + "/v.yaml']"),
			skipped: one("app.yaml:1 which was not read"),
		},
		"by a values file outside the repository": {
			files:  releasedWith("valueFiles: [" + strings.Repeat("../", 30) + kubeconfig + "]"),
			errors: one("app.yaml:1 is not in the repository"),
		},
		"by a release's name": {
			files:  releasedWith("releaseName: --repo=" + server.URL),
			errors: one("app.yaml:1 not a name that a release can have"),
		},
	})
	if requests.Load() > 0 {
		t.Errorf("%d requests", requests.Load())
	}

	readFolder(t, withChart(files{"shop/templates/leak.yaml": `{{ fail (.Files.Get "config") }}`}))
	if err := os.Symlink(kubeconfig, "shop/config"); err != nil {
		t.Skip(err)
	}
	in := manifest.Read(t.Context(), one("."), manifest.Options{Helm: testbed.Require(t, "helm", "kubernetes-helm")})
	wantRemarks(t, in.Errors, chartFile+":0 config is a link that leads out of the repository")
}

func TestAChartCannotRunAway(t *testing.T) {
	const endless = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}"
	var bomb bytes.Buffer
	zipped := gzip.NewWriter(&bomb)
	testbed.Check(t, tar.NewWriter(zipped).WriteHeader(&tar.Header{Name: "a/values.yaml", Size: 1 << 32}))
	testbed.Check(t, zipped.Close())
	cases := map[string]folderCase{
		"with time": {
			files:   withChart(files{"shop/templates/a.yaml": endless}),
			options: manifest.Options{HelmTimeout: 300 * time.Millisecond},
			errors:  one(chartFile + ":0 limit of 300ms"),
		},
		"with an archive": {
			files:  withChart(files{"shop/charts/a.tgz": bomb.String()}),
			errors: one(chartFile + ":0 limit of 100 MiB"),
		},
	}
	if runtime.GOOS == "linux" {
		cases["with memory"] = folderCase{
			files:  withChart(files{"shop/templates/a.yaml": `{{ repeat 3000000000 "x" }}`}),
			errors: one(chartFile + ":0 limit of 2 GiB"),
		}
	}
	checkWithHelm(t, cases)
}

func TestNothingFromAFileBecomesAFlag(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for helm is a shell script")
	}
	record := filepath.Join(t.TempDir(), "record")
	script := "#!/bin/sh\n{ echo \"$@\"; echo \"$HELM_NAMESPACE $HELM_NO_PLUGINS $HELM_PLUGINS\"; cat; } >" +
		record + "\nyes"
	testbed.Check(t, os.WriteFile(record+".sh", []byte(script), 0o700))
	t.Setenv("HELM_PLUGINS", "/the/user/has/plugins")
	source := "{path: shop, helm: {parameters: [{name: --post-renderer, value: ./run}], values: 'a: --dry-run=server'}}"
	in := readWith(t, manifest.Options{Helm: record + ".sh"}, withChart(files{"app.yaml": application(source)}), ".")
	wantRemarks(t, in.Errors, "app.yaml:1 limit of 64 MiB")
	lines := strings.Split(string(must(os.ReadFile(record))), "\n")
	arguments, environment, values := lines[0], lines[1], lines[2]
	if strings.Contains(arguments, "run") || !strings.Contains(arguments, " -- west ") {
		t.Errorf("the arguments are %s", arguments)
	}
	if !strings.HasPrefix(environment, "store 1 ") || strings.Contains(environment, "/the/user") {
		t.Errorf("the environment is %s", environment)
	}
	if values != `{"--post-renderer":"./run","a":"--dry-run=server"}` {
		t.Errorf("the values are %s", values)
	}
}
