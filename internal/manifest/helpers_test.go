package manifest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/manifest"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
)

// The line numbers in the tests count from these.
const (
	hpa = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: 50}
`
	deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: app:1
        resources: {requests: {cpu: 100m}}
`
	scaledObject = `apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web}
spec:
  scaleTargetRef: {name: web}
  maxReplicaCount: 8
  triggers:
  - {type: cpu, metricType: Utilization, metadata: {value: "60"}}
  minReplicaCount: 1
`
	vpa = `apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
`
)

var bareDeployment = edit(deployment, "{requests: {cpu: 100m}}", "{}")

// edit replaces each old text, which has to be there, with the new one after it.
func edit(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			panic("no " + pair[0] + " to replace")
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func named(name, text string) string { return strings.ReplaceAll(text, "web", name) }

func join(documents ...string) string {
	for i := range documents {
		documents[i] = strings.TrimSuffix(documents[i], "\n") + "\n"
	}
	return strings.Join(documents, "---\n")
}

func read(text string) *manifest.Input {
	return manifest.Read(context.Background(), []string{"-"}, manifest.Options{Stdin: strings.NewReader(text)})
}

type files = map[string]string

// folderCase is what reading a folder has to give. See verdicts and wantRemarks for the forms.
type folderCase struct {
	files                            files
	paths                            []string
	options                          manifest.Options
	verdicts, errors, notes, skipped []string
}

func one(text string) []string { return []string{text} }

func checkFolders(t *testing.T, cases map[string]folderCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if c.paths == nil {
				c.paths = one(".")
			}
			in := readWith(t, c.options, c.files, c.paths...)
			wantVerdicts(t, in, c.verdicts...)
			wantRemarks(t, in.Errors, c.errors...)
			wantRemarks(t, in.Notes, c.notes...)
			wantRemarks(t, skipped(in), c.skipped...)
		})
	}
}

// readFolder writes the files, and reads the paths from within their folder.
func readFolder(t *testing.T, files map[string]string, paths ...string) *manifest.Input {
	t.Helper()
	return readWith(t, manifest.Options{}, files, paths...)
}

func skipped(in *manifest.Input) (remarks []report.Remark) {
	for _, each := range in.Skipped {
		remarks = append(remarks, each.Remark)
	}
	return remarks
}

func readWith(t *testing.T, options manifest.Options, files map[string]string, paths ...string) *manifest.Input {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return manifest.Read(t.Context(), paths, options)
}

// verdicts gives each HPA of each cluster as "name: Reason@file:line …", sorted. Standard input has no file.
func verdicts(in *manifest.Input) []string {
	var all []string
	for _, cluster := range in.Clusters {
		for _, r := range engine.Once(cluster, in.Newest, engine.Options{}).HPAs {
			verdict := r.Name + ":"
			for _, p := range r.Problems {
				verdict += fmt.Sprintf(" %s@%s", p.Reason, where(report.Remark{Position: p.Position}))
				if p.Overlay != "" {
					verdict += " in " + filepath.ToSlash(p.Overlay)
				}
			}
			all = append(all, verdict)
		}
	}
	slices.Sort(all)
	return all
}

func where(r report.Remark) string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%d", filepath.ToSlash(r.File), r.Line), report.StdinName+":")
}

func wantVerdicts(t *testing.T, in *manifest.Input, want ...string) {
	t.Helper()
	if got := verdicts(in); !slices.Equal(got, want) {
		t.Errorf("verdicts %q, want %q; errors %v", got, want, in.Errors)
	}
}

// wantRemarks takes each remark as its place, a space, and a part of its message.
func wantRemarks(t *testing.T, got []report.Remark, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(r report.Remark, wanted string) bool {
		place, words, _ := strings.Cut(wanted, " ")
		return where(r) == place && strings.Contains(r.Message, words)
	}) {
		t.Errorf("remarks %v, want %q", got, want)
	}
}

func evidenceOf(t *testing.T, in *manifest.Input) *snapshot.Evidence {
	t.Helper()
	e := in.Clusters[0].Evidence(snapshot.Key{Namespace: "default", Name: "web"})
	if e == nil || len(in.Errors) > 0 {
		t.Fatalf("evidence %v, errors %v", e, in.Errors)
	}
	return e
}
