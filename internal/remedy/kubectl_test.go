package remedy

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestNamesStayTextInAShell(t *testing.T) {
	hostile := []string{"$(touch x)", "a'b", "`id`", "a b;c", "*", "~", "", `\`, "!x", "#", "{a,b}"}
	line := Command(hostile).Line([]string{"--context=a b"})
	shell := exec.Command("sh", "-c", `kubectl() { printf '%s\0' "$@"; }; `+line)
	shell.Dir = t.TempDir()
	out, err := shell.Output()
	got, want := strings.Split(string(out), "\x00"), slices.Concat(hostile, []string{"--context=a b", ""})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s\ngave %q, %v", line, got, err)
	}
}

func TestACommandIsOneLine(t *testing.T) {
	if line := (Command{"get", "hpa/a\nb\x1b[2J"}).Line(nil); strings.ContainsAny(line, "\n\x1b") {
		t.Errorf("got %q", line)
	}
}

func TestAReferenceNeverReadsAsAFlag(t *testing.T) {
	table(t, func(p *Planner) Fix { return Fix{}.Run(p.ScaleTo(1)) }, []row{
		{"its kind", func(s service) { s.HPA.Spec.ScaleTargetRef.Kind = "--server=x" }, []string{"! --server"}},
		{"its name", func(s service) { s.HPA.Spec.ScaleTargetRef.Name = "--all" }, []string{"deployments.apps/--all"}},
	})
}

func TestSeveralKubeconfigsGoInFront(t *testing.T) {
	got := Command{"get", "hpa"}.Line([]string{"KUBECONFIG=/a b:/c", "--context=prod"})
	if want := "KUBECONFIG='/a b:/c' kubectl get hpa --context=prod"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
