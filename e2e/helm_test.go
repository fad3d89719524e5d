package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/safetext"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// release is a scenario's manifests, installed as a chart by real Helm.
type release struct {
	*scenario.Instance
	helm, chart string
}

// TestNoPrintedCommandBreaksAHelmUpgrade has a fault for each kind of object that a fix may change.
func TestNoPrintedCommandBreaksAHelmUpgrade(t *testing.T) {
	r := newRig(t)
	helm := testbed.Require(t, "helm", "kubernetes-helm")
	if version, err := r.Shell(t.Context(), safetext.ShellWord(helm)+" version --short"); strings.HasPrefix(version, "v3") {
		t.Skipf("it needs Helm 4, not %s: %v", version, err)
	}
	exporter := r.exporter(t)
	tests := map[string]func(*testing.T){}
	for kind, name := range map[string]string{
		"HPA": "maxed-out", "Deployment": "zero-request", "ResourceQuota": "quota",
		"VPA": "vpa-on-cpu", "ScaledObject": "keda-paused-at-zero",
	} {
		tests[kind] = func(t *testing.T) {
			rel := r.install(t, helm, "helm4", name)
			commands, fixes := rel.awaitFixes(t, exporter)
			if !strings.Contains(fixes, "release shop") {
				t.Errorf("no fix says where the change belongs: %s", fixes)
			}
			rel.run(t, commands...)
			testbed.Check(t, rel.upgrade(t))
		}
	}
	tests["the trap is real"] = func(t *testing.T) {
		rel := r.install(t, helm, "trap", "maxed-out")
		rel.run(t, `kubectl patch hpa/web -p '{"spec":{"maxReplicas":8}}' -n `+rel.Name)
		if err := rel.upgrade(t); err == nil || !strings.Contains(err.Error(), "conflict") {
			t.Errorf("the upgrade should fail on a conflict: %v", err)
		}
		testbed.Check(t, rel.upgrade(t, "--force-conflicts"))
	}
	tests["a release without server-side apply keeps its command"] = func(t *testing.T) {
		rel := r.install(t, helm, "client-side", "maxed-out", "--server-side=false")
		rel.mustRunAFix(t, exporter)
		testbed.Check(t, rel.upgrade(t))
	}
	tests["a count that the chart leaves out may be set"] = func(t *testing.T) {
		rel := r.install(t, helm, "count", "parked")
		rel.run(t, "kubectl scale deployment/web --replicas=0 -n "+rel.Name)
		rel.mustRunAFix(t, exporter)
		testbed.Check(t, rel.upgrade(t))
	}
	together(t, tests)
}

func (r rig) install(t *testing.T, helm, prefix, name string, flags ...string) release {
	t.Helper()
	s, found := scenario.Named(name)
	if !found {
		t.Fatalf("no scenario is named %s", name)
	}
	s = s.In(fmt.Sprintf("%s-%s-%d", prefix, name, namespaces.Add(1)))
	_, manifests, _ := strings.Cut(s.Manifests(), "---\n") // the first document is the namespace
	chart := t.TempDir()
	testbed.Check(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	testbed.Check(t, os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte(manifests), 0o600))
	testbed.Check(t, os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: shop, version: 1.0.0}"), 0o600))

	s.Setup, s.Targets = nil, nil // Helm makes them
	rel := release{r.instance(t, s), helm, chart}
	testbed.Check(t, rel.Prepare(t.Context()))
	testbed.Check(t, rel.upgrade(t, append(flags, "--install")...))
	return rel
}

func (r release) upgrade(t *testing.T, flags ...string) error {
	words := slices.Concat([]string{r.helm, "upgrade", "shop", r.chart, "--namespace", r.Name}, flags)
	for i, word := range words {
		words[i] = safetext.ShellWord(word)
	}
	_, err := r.Cluster.Shell(t.Context(), strings.Join(words, " "))
	return err
}

// awaitFixes waits for the scenario's problems, and returns the commands and the words of all that show.
func (r release) awaitFixes(t *testing.T, exporter *testbed.Exporter) (commands []string, fixes string) {
	t.Helper()
	eventually(t, func() error {
		diagnosis, err := exporter.Report(t.Context(), r.Name, r.HPANames()[0])
		if err != nil {
			return err
		}
		commands, fixes = nil, ""
		for _, problem := range diagnosis.Problems {
			fixes += problem.Fix + "\n"
			if problem.Command != "" {
				commands = append(commands, problem.Command)
			}
		}
		return r.CheckFindings(diagnosis)
	})
	return commands, fixes
}

func (r release) mustRunAFix(t *testing.T, exporter *testbed.Exporter) {
	t.Helper()
	commands, fixes := r.awaitFixes(t, exporter)
	if len(commands) == 0 {
		t.Fatalf("no command is printed: %s", fixes)
	}
	r.run(t, commands...)
}

func (r release) run(t *testing.T, commands ...string) {
	t.Helper()
	for _, command := range commands {
		t.Log("$", command)
		_, err := r.Cluster.Shell(t.Context(), command)
		testbed.Check(t, err)
	}
}
