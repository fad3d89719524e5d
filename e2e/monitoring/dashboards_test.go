package monitoring

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hpa-doctor/internal/testbed"
)

// createLastingFaults gives the dashboards a problem of each severity, in namespaces that must never page.
func (r rig) createLastingFaults(t *testing.T) {
	// The target is 50m. One and a half times that is a warning at the maximum.
	r.Metrics.SetUsage("test-load", testbed.Usage{CPU: 75})
	r.Metrics.SetUsage("test-quota", testbed.Usage{CPU: 200})
	r.create(t, workload{"test-load", "busy", 3, 1, 3})
	r.create(t, workload{"test-load", "pinned", 1, 1, 1})
	testbed.Check(t, r.CreateNamespace(t.Context(), "test-quota"))
	const quota = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: small}\nspec: {hard: {pods: 2}}"
	testbed.Check(t, r.CreateYAML(t.Context(), "test-quota", quota))
	r.create(t, workload{"test-quota", "capped", 2, 1, 10})
}

// lines is what a panel shows: each value by its legend. A legend that ends in * stands for one or more that begin so.
type lines = map[string]float64

// Values that cannot be known exactly.
const positive, anything = -1, -2

// view is a dashboard with its variables chosen, and all that it must then show.
type view struct {
	file    string
	choices selection
	options map[string][]string
	panels  map[string]lines
}

var namespaces = []string{"fleet", "shop", "test-load", "test-quota"}

var views = []view{
	{
		file: "fleet.json", choices: selection{"held_by": "MaxReplicas"},
		options: map[string][]string{"namespace": namespaces},
		panels: map[string]lines{
			"Broken": {"": 2}, "Impaired": {"": 1}, "HPAs": {"": 53}, "Sources down": {"": 0},
			"Problems": {
				"1 critical shop/web MissingRequests app":          positive,
				"1 critical test-quota/capped QuotaExceeded small": positive,
				"2 warning test-load/busy MaxedOut *":              positive,
				"3 info test-load/pinned FixedReplicas *":          positive,
			},
			"Problems by reason": {"MissingRequests": 1, "QuotaExceeded": 1, "MaxedOut": 1},
			"Metrics APIs":       {"metrics.k8s.io": 1, "custom.metrics.k8s.io": 1, "external.metrics.k8s.io": 1},
			"HPAs by what holds them": {
				"test-load/busy MaxReplicas": 5, "test-load/pinned MaxReplicas": 2,
			},
			"Holds over time": {"MaxReplicas": 2},
			"Sources":         {"pods": 1, "horizontalpodautoscalers.autoscaling": 1, "*": 1},
			"Exporters":       {"running *": 2, "failed checks": 0},
			"Diagnosis time":  {"127.0.0.1:*": positive}, "API requests": {"200": positive, "*": anything},
			"Memory": {"127.0.0.1:*": positive}, "CPU": {"127.0.0.1:*": positive},
		},
	},
	{
		file: "hpa.json", choices: selection{"namespace": "test-quota", "hpa": "capped"},
		options: map[string][]string{"namespace": namespaces, "hpa": {"capped"}},
		panels: map[string]lines{
			"State": {"": 2}, "Target": {"Deployment capped": 1}, "Scale subresource": {"": 0},
			"Problems":         {"1 critical test-quota/capped QuotaExceeded small": positive},
			"Problem timeline": {"QuotaExceeded": 3},
			"Replicas": {
				"min": 1, "max": 10, "proposed": 8, "desired": 8, "current": 2, "ready": 2,
			},
			"Held by":                       {"PodsNotCreated": 1},
			"Drift":                         {"drift": 6},
			"Metrics against their targets": {"0: cpu (Resource)": 4},
			"Unknown metrics":               {"0: cpu (Resource)": 0},
		},
	},
	{
		file: "hpa.json", choices: selection{"namespace": "test-load", "hpa": "busy"},
		options: map[string][]string{"namespace": namespaces, "hpa": {"busy", "pinned"}},
		panels: map[string]lines{
			"State": {"": 1}, "Target": {"Deployment busy": 1}, "Scale subresource": {"": 0},
			"Problems":         {"2 warning test-load/busy MaxedOut *": positive},
			"Problem timeline": {"MaxedOut": 2},
			"Replicas": {
				"min": 1, "max": 3, "proposed": 5, "desired": 3, "current": 3, "ready": 3,
			},
			"Held by":                       {"MaxReplicas": 1},
			"Drift":                         {"drift": 0},
			"Metrics against their targets": {"0: cpu (Resource)": 1.5},
			"Unknown metrics":               {"0: cpu (Resource)": 0},
		},
	},
}

// dashboards renders the chart's dashboards, and returns them by file name.
func (r rig) dashboards(t *testing.T, labels labelNames) map[string]dashboard {
	const values = "{dashboards: {enabled: true}, clusterLabel: %s, namespaceLabel: %s}"
	manifests := r.render(t, "dashboards.yaml", fmt.Sprintf(values, labels.cluster, labels.namespace))
	configMaps, err := testbed.Parse("", manifests)
	testbed.Check(t, err)
	boards := map[string]dashboard{}
	for _, configMap := range configMaps {
		files, _, err := unstructured.NestedStringMap(configMap.Object, "data")
		testbed.Check(t, err)
		for name, content := range files {
			var board dashboard
			testbed.Check(t, json.Unmarshal([]byte(content), &board))
			boards[strings.TrimPrefix(name, "hpa-doctor-")] = board
		}
	}
	return boards
}

// testDashboards runs while shop/web lacks its request and two replicas are scraped.
func (r rig) testDashboards(t *testing.T, p prometheus, clusters []string) {
	boards := r.dashboards(t, p.labels)
	for _, v := range views {
		board := boards[v.file]
		chosen := p.choose(t, board, v, clusters)
		panels := slices.DeleteFunc(slices.Clone(board.Panels), func(shown panel) bool { return shown.Type == "row" })
		if len(panels) != len(v.panels) {
			t.Errorf("%s has %d panels, and the test knows %d", v.file, len(panels), len(v.panels))
		}
		for _, shown := range panels {
			testbed.Eventually(t, 30*time.Second, func() error {
				got, err := p.show(t.Context(), shown, chosen)
				if err != nil {
					return fmt.Errorf("%s, panel %q: %w", v.file, shown.Title, err)
				}
				if want, known := v.panels[shown.Title]; !known || !matches(got, want) {
					return fmt.Errorf("%s %v, panel %q: got %v, want %v", v.file, v.choices, shown.Title, got, want)
				}
				return nil
			})
		}
	}
}

// choose checks each variable's options in turn, and takes the view's choice, or else Grafana's default.
func (p prometheus) choose(t *testing.T, board dashboard, v view, clusters []string) selection {
	chosen := selection{"__rate_interval": "10s"}
	for _, variable := range board.Templating.List {
		if variable.Type != "query" {
			continue
		}
		want := v.options[variable.Name]
		if variable.Name == "cluster" {
			want = clusters
		}
		options, err := p.options(t.Context(), variable, chosen)
		if variable.Name == "held_by" {
			// The other holds that were seen on the way here depend on timing.
			want = []string{v.choices["held_by"]}
			options = slices.DeleteFunc(options, func(option string) bool { return option != want[0] })
		}
		if err != nil || !slices.Equal(options, want) {
			t.Fatalf("%s, variable %s: got %v, want %v (%v)", v.file, variable.Name, options, want, err)
		}
		chosen[variable.Name] = cmp.Or(append([]string{v.choices[variable.Name], variable.AllValue}, options...)...)
	}
	return chosen
}

// matches says whether every line is wanted, and every wanted line is there.
func matches(got, want lines) bool {
	unseen := maps.Clone(want)
	for legend, value := range got {
		fits := false
		for pattern, wanted := range want {
			prefix, open := strings.CutSuffix(pattern, "*")
			named := legend == pattern || open && strings.HasPrefix(legend, prefix)
			if named && (wanted == anything || wanted == positive && value > 0 || wanted >= 0 && value == wanted) {
				fits = true
				delete(unseen, pattern)
			}
		}
		if !fits {
			return false
		}
	}
	return len(unseen) == 0
}
