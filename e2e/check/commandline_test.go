package check

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"hpa-doctor/internal/testbed"
)

// onPath lets a shell find the program under its name.
func (s shell) onPath(t *testing.T) shell {
	folder := t.TempDir()
	testbed.Check(t, os.Symlink(s.binary, filepath.Join(folder, "hpa-doctor")))
	s.env = append(s.env, "PATH="+folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	return s
}

func TestHelpIsShortAndLeadsWithExamples(t *testing.T) {
	s := newShell(t)
	for args, mostLines := range map[string]int{"--help": 25, "check --help": 45} {
		help := s.run(s.binary, strings.Fields(args)...).want(t, 0).stdout
		lines := strings.Split(help, "\n")
		leads := strings.Contains(strings.Join(lines[:10], "\n"), "  hpa-doctor check -A")
		if len(lines) > mostLines || !leads || strings.Contains(help, "--client-key") {
			t.Errorf("%s has %d lines:\n%s", args, len(lines), help)
		}
	}
	s.check("--help").want(t, 0, "--help-long", "--context")
	s.check("--help-long").want(t, 0, "--client-key", "--log.level")
	s.run(s.binary, "serve", "--help").want(t, 0, "--web.listen-address")
}

func TestBashCompletes(t *testing.T) {
	s := newShell(t).onPath(t)
	s.write(t, "config", "contexts: [{name: prod, context: {}}, {name: staging, context: {}}]")
	s.kubeconfig = "config"
	const script = `source <(hpa-doctor --completion-script-bash)
COMP_WORDS=(hpa-doctor "$@") COMP_CWORD=$#
_hpa-doctor_bash_autocomplete
echo -n "${COMPREPLY[*]}"`
	for typed, want := range map[string]string{
		"ch":                        "check",
		"check --obs":               "--observe",
		"check -A --as-g":           "--as-group",
		"check -o s":                "sarif",
		"check --fail-on n":         "never",
		"check --ignore ReplicasPi": "ReplicasPinned",
		"check --context ":          "prod staging",
		"check -f ":                 "", // the shell then offers files
	} {
		o := s.run("bash", append([]string{"-c", script, "bash"}, strings.Split(typed, " ")...)...)
		if o.stdout != want || o.stderr != "" {
			t.Errorf("after %q, want %q:\n%s", typed, want, o)
		}
	}
}

func TestIgnoreAcceptsAReasonAndSaysSo(t *testing.T) {
	s := withFiles(t)
	s.check("-f", "warning.yaml", "--ignore", "vpaconflict").want(t, 0, "1 with only ignored problems; 1 problem ignored.")
	s.check("-f", "warning.yaml", "--ignore=MaxedOut,VPAConflict", "-o", "json").want(t, 0, `"ignored"`, `"problems": []`)
	o := s.check("-f", "warning.yaml", "-f", "critical.yaml", "--ignore", "VPAConflict", "-o", "sarif")
	if o.want(t, 1, "MissingRequests"); strings.Contains(o.stdout, `"ruleId": "VPAConflict"`) {
		t.Error(o)
	}
}

// The hook's entry runs as pre-commit would run it: in the repository's root, with the user's args after it.
func TestThePreCommitHook(t *testing.T) {
	root, err := testbed.Root()
	testbed.Check(t, err)
	text, err := os.ReadFile(filepath.Join(root, ".pre-commit-hooks.yaml"))
	testbed.Check(t, err)
	var hooks []struct{ Entry, Files string }
	testbed.Check(t, yaml.Unmarshal(text, &hooks))
	hook := hooks[0]

	s := newShell(t).onPath(t)
	s.write(t, "deploy/web.yaml", named(t, "k3s")[0].Manifests())
	s.run("sh", "-c", hook.Entry).want(t, 1, "deploy/web.yaml:", "MissingRequests")
	s.run("sh", "-c", hook.Entry+" --ignore MissingRequests").want(t, 0)
	for file, runs := range map[string]bool{
		"deploy/web.yaml": true, "a.yml": true, "chart/templates/_helpers.tpl": true, "main.go": false,
	} {
		if regexp.MustCompile(hook.Files).MatchString(file) != runs {
			t.Errorf("a change to %s should run the hook: %v", file, runs)
		}
	}
}

func TestADumpIsNotClearOfWhatItLacks(t *testing.T) {
	dumped := strings.Replace(lonelyHPA, "name: api,", "name: api, uid: u, namespace: shop,", 1)
	s := newShell(t).piping(dumped)
	s.check("-f", "-", "-n", "shoop").want(t, 2, "the input has no namespace shoop; did you mean shop?")
	s.check("-f", "-", "-l", "tier=gold").want(t, 0, "No HPA", "only where the input has the Namespace object")
	s = s.piping(dumped + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, uid: n1, labels: {tier: gold}}}")
	s.check("-f", "-", "-l", "tier=gold").want(t, 0, "1 HPA in the input with labels tier=gold")
}
