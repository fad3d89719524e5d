package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hpa-doctor/internal/testbed"
)

// capped runs the shell's command with $0 as hpa-doctor, which dies if it asks for more memory than the cap.
func (s shell) capped(mebibytes int, command string) outcome {
	return s.run("sh", "-c", fmt.Sprintf("ulimit -d %d && %s", mebibytes<<10, command), s.binary)
}

// withReleaseBinary builds as the release does, whose cache it shares. The race detector multiplies memory.
func withReleaseBinary(t *testing.T) shell {
	root, err := testbed.Root()
	testbed.Check(t, err)
	s := shell{binary: filepath.Join(t.TempDir(), "hpa-doctor"), dir: root, kubeconfig: os.DevNull}
	s.env = []string{"CGO_ENABLED=0", "GOMAXPROCS=4"}
	flags := []string{"build", "-race=false", "-gcflags=all=", "-trimpath", "-buildvcs=false"}
	s.run("go", append(flags, "-o", s.binary, "./cmd/hpa-doctor")...).want(t, 0)
	s.dir = t.TempDir()
	return s
}

func TestLimitsUnderAMemoryCap(t *testing.T) {
	s := withReleaseBinary(t)
	laughs := lonelyHPA + "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
		s.write(t, fmt.Sprintf("doubling/%d/kustomization.yaml", i), fmt.Sprintf("resources: [../%d, ../%[1]d]", i+1))
	}
	s.write(t, "doubling/30/kustomization.yaml", "resources: [hpa.yaml]")
	flowList := lonelyHPA + "x: [" + strings.Repeat("1,", 4<<20) + "1]"
	repeatedText := lonelyHPA + "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 1<<16) + "]"
	for name, text := range map[string]string{
		"flow.yaml": flowList, "laughs.yaml": laughs, "repeats.yaml": repeatedText, "huge.yaml": "",
		"deep.yaml":      lonelyHPA + "x: " + strings.Repeat("[", 1<<20),
		"documents.yaml": strings.Repeat("a: 1\n---\n", 600_000),
		"items.json":     `{"kind": "List", "items": [` + strings.Repeat("1,", 4<<20) + "1]}",

		"flow/kustomization.yaml":   "resources: [../flow.yaml]",
		"laughs/kustomization.yaml": "resources: [../laughs.yaml]",
		"itself/kustomization.yaml": "resources: [.]",
		"doubling/30/hpa.yaml":      lonelyHPA,
	} {
		s.write(t, name, text)
	}
	testbed.Check(t, os.Truncate(filepath.Join(s.dir, "huge.yaml"), 1<<30))
	for path, cause := range map[string]string{
		"flow.yaml": "limit of 3 MiB", "flow": "limit of 3 MiB", "items.json": "limit of 3 MiB",
		"laughs.yaml": "its aliases", "laughs": "its aliases", "repeats.yaml": "its aliases",
		"deep.yaml": "max depth", "documents.yaml": "500000 documents", "huge.yaml": "limit of 512 MiB",
		"itself": "includes itself", "doubling": "5000 parts",
	} {
		s.capped(400, `"$0" check -f `+path).want(t, 2, cause)
	}
	s.capped(1024, `yes | "$0" check -f -`).want(t, 2, "limit of 512 MiB")

	// The worst that is within the limits, several at once.
	largest := "apiVersion: v1\nkind: ConfigMap\nx: [" + strings.Repeat("1,", 3<<19-100) + "1]\n---\n"
	s.piping(strings.Repeat(largest, 3)).capped(800, `"$0" check -f -`).want(t, 0, "No HPA")

	var block, compact []string
	padding := strings.Repeat("x", 10_000)
	for i := range 1000 {
		item := fmt.Sprintf(`{"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
  "metadata": {"name": "api-%d", "annotations": {"padding": %q}},
  "spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "api-%[1]d"}, "maxReplicas": 5}}`,
			i, padding)
		block, compact = append(block, "- "+item+"\n"), append(compact, item)
	}
	for firstLine, list := range map[int]string{
		3: "apiVersion: v1\nitems:\n" + strings.Join(block, "") + "kind: List\n",
		1: `{"apiVersion": "v1", "items": [` + strings.Join(compact, ",\n") + `], "kind": "List"}`,
	} {
		reports := s.piping(list).capped(400, `"$0" check -f - -o json`).want(t, 0).reports()
		last, err := find(reports, "default", "api-999")
		if err != nil || len(reports) != 1000 || last.Line != firstLine+3*999 {
			t.Errorf("%d reports from a large List, the last at line %d: %v", len(reports), last.Line, err)
		}
	}
}
