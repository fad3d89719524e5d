// Package monitoring tests what is shipped around the exporter: the manifests and the
// chart on a real API server, and the alerts and dashboards on a real Prometheus and Alertmanager.
package monitoring

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/testbed"
)

const (
	deployDir = "../../deploy"
	chartDir  = deployDir + "/chart"
	waitLimit = 90 * time.Second
)

// rig is the control plane that the tests share, and the programs that they run.
type rig struct {
	*testbed.Cluster
	binary, helm, prometheus, alertmanager string
}

func TestMonitoring(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the tests that need a control plane")
	}
	r := rig{
		helm:       testbed.Require(t, "helm", "kubernetes-helm"),
		prometheus: testbed.Require(t, "prometheus", ""),
	}
	// Debian renames it.
	r.alertmanager, _ = testbed.Find("alertmanager", "")
	if r.alertmanager == "" {
		r.alertmanager = testbed.Require(t, "prometheus-alertmanager", "")
	}
	r.binary = testbed.RequireBinary(t)
	r.Cluster = testbed.New(t, testbed.Options{})

	t.Run("install.yaml", r.testInstallYAML)
	t.Run("chart", r.testChart)
	t.Run("chain", r.testChain)
}

// runHelm gives helm its values on standard input.
func (r rig) runHelm(t *testing.T, values string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), r.helm, append(args, "--kubeconfig="+r.Kubeconfig)...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(values), &stderr
	command.Env = append(os.Environ(), "KUBECACHEDIR="+t.TempDir())
	output, err := command.Output()
	if err != nil {
		t.Fatalf("helm %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(output)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	testbed.Check(t, err)
	return string(content)
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	// Prometheus watches some of these, and must not see half a file.
	path := filepath.Join(dir, name)
	testbed.Check(t, os.WriteFile(path+".new", []byte(content), 0o600))
	testbed.Check(t, os.Rename(path+".new", path))
	return path
}

func freeAddress(t *testing.T) string {
	t.Helper()
	address, err := testbed.FreeAddress()
	testbed.Check(t, err)
	return address
}

// spawn runs a program until the test ends.
func spawn(t *testing.T, program string, args ...string) *testbed.Process {
	t.Helper()
	process, err := testbed.Spawn(exec.Command(program, args...), filepath.Join(t.TempDir(), "log"))
	testbed.Check(t, err)
	t.Cleanup(func() {
		process.Kill()
		if t.Failed() {
			t.Logf("the end of %s's log:\n%s", filepath.Base(program), process.LogTail(10))
		}
	})
	return process
}
