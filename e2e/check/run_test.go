package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// shell runs programs in a folder, and never with the kubeconfig of whoever runs the tests.
type shell struct {
	binary, dir, kubeconfig, stdin string
	env                            []string
}

func newShell(t *testing.T) shell {
	return shell{binary: testbed.RequireBinary(t), dir: t.TempDir(), kubeconfig: os.DevNull}
}

func (s shell) piping(text string) shell {
	s.stdin = text
	return s
}

// outcome is how a program ended.
type outcome struct {
	command, stdout, stderr string
	status                  int
}

func (o outcome) String() string {
	return fmt.Sprintf("$ %s\n%s%s(exit status %d)", o.command, o.stdout, o.stderr, o.status)
}

func (s shell) run(program string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, strings.NewReader(s.stdin), &stdout, &stderr
	// The race detector otherwise sleeps for a second as each program exits.
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	cmd.Env = append(cmd.Env, "KUBECONFIG="+s.kubeconfig, "KUBECACHEDIR="+s.dir, "KUBERNETES_SERVICE_HOST=")
	cmd.Env = append(cmd.Env, s.env...)
	err := cmd.Run()
	if cmd.ProcessState == nil {
		stderr.WriteString(err.Error())
	}
	return outcome{cmd.String(), stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s shell) check(args ...string) outcome {
	return s.run(s.binary, append([]string{"check"}, args...)...)
}

// is returns an error unless the status is as given and each phrase is in the output.
func (o outcome) is(status int, phrases ...string) error {
	lacks := func(phrase string) bool { return !strings.Contains(o.stdout+o.stderr, phrase) }
	if o.status != status || slices.ContainsFunc(phrases, lacks) {
		return fmt.Errorf("want exit status %d and %q:\n%s", status, phrases, o)
	}
	return nil
}

func (o outcome) want(t *testing.T, status int, phrases ...string) outcome {
	t.Helper()
	if err := o.is(status, phrases...); err != nil {
		t.Error(err)
	}
	return o
}

// reports reads -o json. Output that does not parse has none, which fails whatever expects one.
func (o outcome) reports() []report.Report {
	var listing struct{ HPAs []report.Report }
	_ = json.Unmarshal([]byte(o.stdout), &listing)
	return listing.HPAs
}

func (o outcome) names() string {
	var names []string
	for _, r := range o.reports() {
		names = append(names, r.Namespace+"/"+r.Name)
	}
	return strings.Join(names, " ")
}

// alarms returns an HPA's warnings and criticals, less those that the scenario tolerates.
func alarms(s scenario.Scenario, r report.Report) (found []scenario.Finding) {
	for _, p := range r.Problems {
		if p.Severity != reason.Info && !slices.Contains(s.Allow, p.Reason) {
			found = append(found, scenario.Finding{Reason: p.Reason, Severity: p.Severity})
		}
	}
	return found
}

func find(reports []report.Report, namespace, name string) (report.Report, error) {
	i := slices.IndexFunc(reports, func(r report.Report) bool { return r.Namespace == namespace && r.Name == name })
	if i < 0 {
		return report.Report{}, fmt.Errorf("%s/%s is not among the %d reports", namespace, name, len(reports))
	}
	return reports[i], nil
}

// shows returns an error unless each of the scenario's HPAs has just the alarms that it should.
func shows(s scenario.Scenario, reports []report.Report) error {
	for _, name := range s.HPANames() {
		r, err := find(reports, s.Name, name)
		if err != nil {
			return err
		}
		got, want := alarms(s, r), s.Alarms()
		lacks := func(f scenario.Finding) bool { return !slices.Contains(got, f) }
		if len(got) != len(want) || slices.ContainsFunc(want, lacks) {
			return fmt.Errorf("%s/%s shows %v, want %v; problems %+v, pending %+v",
				s.Name, name, got, want, r.Problems, r.Pending)
		}
	}
	return nil
}

func named(t *testing.T, names ...string) (list []scenario.Scenario) {
	t.Helper()
	for _, name := range names {
		s, found := scenario.Named(name)
		if !found {
			t.Fatalf("no scenario is named %s", name)
		}
		list = append(list, s)
	}
	return list
}

// together runs subtests all at once, since they mostly wait.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var group sync.WaitGroup
	for name, test := range tests {
		group.Go(func() { t.Run(name, test) })
	}
	group.Wait()
}
