package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/terminal"
	"hpa-doctor/internal/testbed"
)

func TestReleasedNamesRemain(t *testing.T) {
	demo := startExporter(t, "--demo", "--label-allowlist=team")
	var list struct{ HPAs []report.Report }
	testbed.Check(t, json.Unmarshal([]byte(demo.mustGet("/api/v1/hpas")), &list))
	withNames := strings.NewReplacer("{namespace}", list.HPAs[0].Namespace, "{name}", list.HPAs[0].Name)
	metrics := scrapeWithRequests(t)
	maps.Copy(metrics, demo.scrape())

	among := func(names []string) func(string) bool {
		return func(name string) bool { return slices.Contains(names, name) }
	}
	exists := map[string]func(name string) bool{
		"flag":      among(flagNames()),
		"output":    among(outputs),
		"json":      among(jsonFields(t, demo)),
		"alert":     among(matchesIn(t, "../../deploy/alerts.yaml", `- alert: (\w+)`)),
		"dashboard": among(matchesIn(t, "../../dashboards/*.json", `(?m)^  "uid": "(.*)"`)),
		"value":     among(chartValues(t)),
		"metric":    func(name string) bool { return hasSeries(metrics, strings.Fields(name)) },
		"reason":    func(name string) bool { return reason.Reason(name).Spec().Reason != "" },
		"route": func(path string) bool {
			_, err := demo.get(withNames.Replace(path))
			return err == nil
		},
	}
	for _, line := range matchesIn(t, "testdata/released.txt", `(?m)^(\w.*)$`) {
		kind, name, _ := strings.Cut(line, " ")
		if !exists[kind](name) {
			t.Errorf("the released %s %s is gone", kind, name)
		}
	}
}

// matchesIn returns the first group of each match in the files.
func matchesIn(t *testing.T, glob, pattern string) []string {
	files, err := filepath.Glob(glob)
	testbed.Check(t, err)
	var found []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		testbed.Check(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
	}
	if len(found) == 0 {
		t.Fatalf("nothing in %s matches %s", glob, pattern)
	}
	return found
}

// flagNames returns each spelling of each flag, after its command if it has one.
func flagNames() []string {
	app, g := newApplication("hpa-doctor")
	registerCommands(app, g)
	var names []string
	add := func(prefix string, flags []*kingpin.FlagModel) {
		for _, flag := range flags {
			names = append(names, prefix+"--"+flag.Name)
			if flag.Short != 0 {
				names = append(names, prefix+"-"+string(flag.Short))
			}
		}
	}
	add("", app.Model().Flags)
	for _, command := range app.Model().Commands {
		add(command.Name+" ", command.Flags)
	}
	return names
}

// scrapeWithRequests scrapes an exporter that has asked something of a server, which the demo never does.
func scrapeWithRequests(t *testing.T) (page testbed.Page) {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Appendf(nil, `{current-context: c, contexts: [{name: c, context: {cluster: c}}],
		clusters: [{name: c, cluster: {server: %q}}]}`, server.URL)
	testbed.Check(t, os.WriteFile(kubeconfig, text, 0o600))
	live := startExporter(t, "--kubeconfig="+kubeconfig)
	testbed.Eventually(t, time.Minute, func() error {
		page = live.scrape()
		if len(page["hpa_doctor_api_requests_total"]) == 0 {
			return fmt.Errorf("no request is counted among %d metrics", len(page))
		}
		return nil
	})
	return page
}

// hasSeries takes a metric's name and those of its labels.
func hasSeries(page testbed.Page, names []string) bool {
	return slices.ContainsFunc(page[names[0]], func(series testbed.Series) bool {
		labels := slices.Collect(maps.Keys(series.Labels))
		return !slices.ContainsFunc(names[1:], func(label string) bool { return !slices.Contains(labels, label) })
	})
}

// jsonFields takes a report's fields from its type, since no one report has them all.
func jsonFields(t *testing.T, demo exporter) []string {
	remark := report.Remark{Position: snapshot.Position{File: "hpa.yaml", Line: 1}}
	var checked bytes.Buffer
	result := &report.Outcome{Errors: []report.Remark{remark}}
	testbed.Check(t, terminal.JSON(&checked, result))
	return slices.Concat(
		keyPaths(t, checked.Bytes()),
		keyPaths(t, []byte(demo.mustGet("/api/v1/hpas"))),
		tagPaths("hpas.", reflect.TypeFor[report.Report]()),
	)
}

func tagPaths(prefix string, of reflect.Type) []string {
	for of.Kind() == reflect.Slice || of.Kind() == reflect.Pointer {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct {
		return nil
	}
	var paths []string
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			paths = append(paths, prefix+name)
			paths = append(paths, tagPaths(prefix+name+".", field.Type)...)
		}
	}
	return paths
}

func chartValues(t *testing.T) []string {
	text, err := os.ReadFile("../../deploy/chart/values.yaml")
	testbed.Check(t, err)
	return keyPaths(t, text)
}

// keyPaths lists the keys of a YAML or JSON document, with dots between the levels.
func keyPaths(t *testing.T, text []byte) []string {
	var paths []string
	var walk func(prefix string, value any)
	walk = func(prefix string, value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(prefix, item)
			}
		case map[string]any:
			for key, inner := range value {
				paths = append(paths, prefix+key)
				walk(prefix+key+".", inner)
			}
		}
	}
	var document any
	testbed.Check(t, yaml.Unmarshal(text, &document))
	walk("", document)
	return paths
}
