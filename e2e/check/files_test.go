package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/testbed"
)

func (s shell) write(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(s.dir, name)
	testbed.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	testbed.Check(t, os.WriteFile(path, []byte(text), 0o644))
}

const lonelyHPA = `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api, labels: {team: shop}}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, maxReplicas: 5}
`

func withFiles(t *testing.T) shell {
	s, list := newShell(t), named(t, "steady", "k3s", "vpa-on-cpu")
	for i, name := range []string{"healthy.yaml", "critical.yaml", "warning.yaml"} {
		s.write(t, name, list[i].Manifests())
	}
	s.write(t, "info.yaml", lonelyHPA)
	s.write(t, "bad/hpa.yaml", strings.Replace(lonelyHPA, "maxReplicas", "maxReplica", 1))
	return s
}

func TestExitStatus(t *testing.T) {
	s := withFiles(t)
	s.write(t, "custom.yaml", named(t, "custom-target")[0].Manifests())
	for _, c := range []struct {
		args   string
		status int
		phrase string
	}{
		{"-f healthy.yaml", 0, "1 with no problem"},
		{"-f critical.yaml", 1, "Where     critical.yaml:"},
		{"-f critical.yaml --fail-on never", 0, "1 broken"},
		{"-f warning.yaml", 1, "1 impaired"},
		{"-f warning.yaml --fail-on critical", 0, "VPAConflict"},
		{"-f info.yaml", 0, "TargetNotInInput at info.yaml:4"},
		{"-f info.yaml --fail-on info", 1, "INFO default/api"},
		{"-f healthy.yaml --fail-on info", 0, "1 with no problem"},
		{"-f custom.yaml", 0, "Not checked: the scale and pods of Widget targets"},
		{"-f bad --fail-on never", 2, "hpa.yaml:4: error: HorizontalPodAutoscaler api: unknown field"},
		{"-f bad -f critical.yaml", 2, "1 broken; 1 error in the input"},
		{"-f -", 2, "it is empty"},
		{"-f nowhere.yaml", 2, "nowhere.yaml: error: cannot read it"},
		{"-f healthy.yaml web cart", 2, "no HPA cart in the input"},
		{"-f healthy.yaml -o xml", 2, "text, wide, json, yaml, sarif"},
		{"-f healthy.yaml --fail-on bad", 2, "critical, warning, info, never"},
		{"-f healthy.yaml --observe 1m", 2, "needs a cluster"},
		{"-f healthy.yaml -l a=b=c", 2, "--selector"},
		{"-f healthy.yaml -l a=b web", 2, "not both"},
		{"-f healthy.yaml -n Shop", 2, "not the name of a namespace"},
		{"--filename=", 2, "--filename is empty"},
		{"healthy.yaml", 2, "check it with -f"},
		{"-o sarif", 2, "needs -f"},
		{"-A", 2, "no cluster is configured"},
	} {
		s.check(strings.Fields(c.args)...).want(t, c.status, c.phrase)
	}
}

func TestKubectlHabits(t *testing.T) {
	s := withFiles(t)
	dumpedIn := func(namespace string) string {
		return strings.Replace(lonelyHPA, "name: api,", "name: api, uid: u, namespace: "+namespace+",", 1)
	}
	s.write(t, "dump/all.yaml", dumpedIn("a")+"---\n"+dumpedIn("b"))
	for args, want := range map[string]string{
		"-f info.yaml -f healthy.yaml -o json":              "default/api steady/web",
		"-f info.yaml healthy.yaml -ojson":                  "default/api steady/web",
		"-f=info.yaml,healthy.yaml -o=json -n=shop":         "shop/api steady/web",
		"-f info.yaml -f healthy.yaml -o json -l team=shop": "default/api",
		"-f info.yaml -f healthy.yaml -o json hpa/web":      "steady/web",
		"-f dump -o json b/api":                             "b/api",
		"-f dump -o json -n a":                              "a/api",
		"-f dump -o json -n a -A":                           "a/api b/api",
	} {
		if o := s.check(strings.Fields(args)...).want(t, 0); o.names() != want {
			t.Errorf("want %s:\n%s", want, o)
		}
	}
}

func TestResultsGoToStdoutAndErrorsToStderr(t *testing.T) {
	s := withFiles(t)
	for format, phrase := range map[string]string{
		"text": "CRITICAL k3s/web", "wide": "REFERENCE", "json": `"errors"`,
		"yaml": "reason: MissingRequests", "sarif": `"uri": "bad/hpa.yaml"`,
	} {
		o := s.check("-f", ".", "-o", format).want(t, 2)
		plainResult := strings.Contains(o.stdout, phrase) && !strings.Contains(o.stdout, "\x1b")
		oneError := strings.Count(o.stderr, "\n") == 1 && strings.Contains(o.stderr, "did you mean maxReplicas?")
		if !plainResult || !oneError {
			t.Errorf("want %s and no colour on stdout, and one error on stderr:\n%s", phrase, o)
		}
	}
}

func TestIdenticalCopiesGiveOneFinding(t *testing.T) {
	s, broken := newShell(t), named(t, "k3s")[0].Manifests()
	s.write(t, "east/all.yaml", broken)
	s.write(t, "west/all.yaml", broken)
	s.write(t, "large/all.yaml", strings.Replace(broken, "maxReplicas: 10", "maxReplicas: 50", 1))
	o := s.check("-f", ".", "-o", "json").want(t, 1)
	if o.names() != "k3s/web k3s/web" || o.stderr != "" {
		t.Fatal(o)
	}
	if copies := o.reports()[0].Problems[0].Copies; len(copies) != 1 || copies[0].File != "west/all.yaml" {
		t.Error(o)
	}
	s.check("-f", "east", "-f", "west").want(t, 1, "east/all.yaml:", "west/all.yaml:", "1 HPA in the input")
}

func TestAnOverlayGivesWhatItsBuildGives(t *testing.T) {
	s, kubectl := newShell(t), testbed.Require(t, "kubectl", "kubernetes-client")
	s.write(t, "base/all.yaml", named(t, "k3s")[0].Manifests())
	s.write(t, "base/kustomization.yaml", "resources: [all.yaml]")
	s.write(t, "prod/kustomization.yaml", `bases: [../base]
namespace: shop
namePrefix: prod-
commonLabels: {stage: prod}
replicas: [{name: web, count: 3}]
patchesJson6902:
- target: {kind: HorizontalPodAutoscaler, name: web}
  patch: '- {op: replace, path: /spec/maxReplicas, value: 20}'
vars: [{name: UNUSED, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]
`)
	direct := s.check("-f", ".", "-o", "json").want(t, 1, `"overlay": "prod"`, `"file": "base/all.yaml"`)
	piped := s.piping(s.run(kubectl, "kustomize", "prod").want(t, 0).stdout).check("-f", "-", "-o", "json")
	places := cmpopts.IgnoreTypes(snapshot.Position{})
	if diff := cmp.Diff(piped.reports(), direct.reports(), places); diff != "" || direct.stderr != "" {
		t.Errorf("%s\n%s", diff, direct)
	}
}

func TestHelm(t *testing.T) {
	s, helm := newShell(t), testbed.Require(t, "helm", "kubernetes-helm")
	s.run(helm, "create", "shop").want(t, 0)
	rendered := func(values string) outcome {
		return s.piping(s.run(helm, "template", "shop", "shop", "--set", values).want(t, 0).stdout).check("-f", "-")
	}
	rendered("autoscaling.enabled=false").want(t, 0, "No HPA in the input")
	rendered("autoscaling.enabled=true").want(t, 1, "MissingRequests", "(shop/templates/deployment.yaml)")
	rendered("autoscaling.enabled=true,resources.limits.cpu=200m").want(t, 0, "1 with no problem")
	chart := s.piping(s.run(helm, "template", "shop", "--set", "autoscaling.enabled=true").stdout)
	chart.check("-f", "-", "-o", "sarif").want(t, 1, `"uri": "shop/templates/deployment.yaml"`)

	s.env = []string{"PATH=" + filepath.Dir(helm)}
	if o := s.check("-f", ".").want(t, 0, "--set autoscaling.enabled=true"); strings.Count(o.stderr, "\n") != 1 {
		t.Errorf("want one line:\n%s", o)
	}
	s.write(t, "on.values", "autoscaling: {enabled: true}")
	s.check("-f", "shop", "--values", "on.values").want(t, 1, "MissingRequests", "shop/templates/deployment.yaml:")
	s.check("-f", ".", "--values", "on.values", "--set", "resources.requests.cpu=1").want(t, 0, "1 with no problem")
	o := s.check("-f", ".", "--values", "on.values", "--exclude", "shop")
	o.want(t, 2, "no chart was rendered", "leaves nothing to check")
	s.env = []string{"PATH="}
	s.check("-f", ".").want(t, 2, "helm template shop --set autoscaling.enabled=true |")
}
