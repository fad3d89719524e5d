package partial

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

const (
	// grace is long enough that a crowded machine's controller does not look stalled.
	grace              = 12 * time.Second
	probeInterval      = 2 * time.Second
	waitLimit          = 90 * time.Second
	hpaSource          = "horizontalpodautoscalers.autoscaling"
	scaledObjectSource = "scaledobjects.keda.sh"
	samplesSource      = "pods.metrics.k8s.io"
)

// rig is the control plane and the binary to hold against it.
type rig struct {
	*testbed.Cluster
	binary  string
	account testbed.Account
}

// TestPartialFailures runs its parts all at once. They mostly wait, so t.Parallel's limit would waste minutes.
func TestPartialFailures(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the tests that need a control plane")
	}
	r := rig{binary: testbed.RequireBinary(t), Cluster: testbed.New(t, testbed.Options{})}
	testbed.Check(t, scenario.Install(t.Context(), r.Cluster))
	var err error
	r.account, err = r.ExporterAccount(t.Context())
	testbed.Check(t, err)

	endsOnTime := &silencer{resource: "deployments", passesEnd: true}
	var group sync.WaitGroup
	for name, test := range map[string]func(*testing.T){
		"the watch of HPAs falls silent":        r.oneWatchFallsSilent("horizontalpodautoscalers"),
		"the watch of pods falls silent":        r.oneWatchFallsSilent("pods"),
		"the watch of Deployments falls silent": r.oneWatchFallsSilent("deployments"),
		"every watch of pods is silent":         r.everyWatchIsSilent(&silencer{resource: "pods"}, "pods"),
		"silent watches end on time":            r.everyWatchIsSilent(endsOnTime, "deployments.apps"),
		"the exporter's clock is ahead":         r.clocksDiffer("behind", -11*time.Minute),
		"the exporter's clock is behind":        r.clocksDiffer("ahead", 11*time.Minute),
		"a watch cannot be renewed":             r.renewalFails,
		"livez fails":                           r.livezFails,
		"short blind spells":                    r.shortBlindSpells,
		"a blind spell hides a window's start":  r.windowBeginsUnseen,
		"the exporter is frozen":                r.exporterIsFrozen,
		"the diagnosis stalls":                  r.diagnosisStalls,
		"lists are streamed":                    r.listsAreStreamed,
		"a proxy drops bookmarks":               r.bookmarksAreDropped,
		"etcd is compacted":                     r.etcdIsCompacted,
		"probes are throttled":                  r.probesAreThrottled,
		"a login is slow":                       r.loginIsSlow,
		"an optional resource is forbidden":     r.optionalResourceIsForbidden,
		"the cluster lacks KEDA":                r.clusterLacksKEDA,
		"KEDA's CRD changes version":            r.crdChangesVersion,
		"a scale comes in an older form":        r.scaleHasOlderForm,
		"samples are read by namespace":         r.samplesAreReadByNamespace,
	} {
		group.Go(func() { t.Run(name, test) })
	}
	group.Wait()
	t.Run("etcd is restored", r.etcdIsRestored) // it restarts the control plane
}

// play puts a scenario in a namespace.
func (r rig) play(t *testing.T, name, namespace string) *scenario.Instance {
	t.Helper()
	s, found := scenario.Named(name)
	if !found {
		t.Fatalf("no scenario is named %s", name)
	}
	instance := scenario.NewInstance(r.Cluster, s.In(namespace))
	testbed.Check(t, instance.Prepare(t.Context()))
	testbed.Check(t, instance.Begin(t.Context()))
	return instance
}

// exporter is an hpa-doctor behind a proxy.
type exporter struct {
	*testbed.Exporter
	t *testing.T
}

// exporter watches only the namespaces given, so that no other test's traffic reaches it.
func (r rig) exporter(t *testing.T, p *proxy, namespaces ...string) exporter {
	t.Helper()
	started := testbed.NewExporter(t, r.binary,
		"--kubeconfig="+p.kubeconfig, "--namespaces="+strings.Join(namespaces, ","), "--log.level=debug",
		"--grace-period="+grace.String(), "--probe-interval="+probeInterval.String())
	testbed.Check(t, started.AwaitReady(t.Context()))
	return exporter{started, t}
}

// check runs the command of that name, and returns an error unless it exits with the status and prints the phrase.
func (r rig) check(kubeconfig, namespace string, status int, phrase string) error {
	cmd := exec.Command(r.binary, "check", "--kubeconfig="+kubeconfig, "-n", namespace, "--grace-period=1s")
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), phrase) {
		return errors.Join(fmt.Errorf("want exit status %d and %q:\n%s", status, phrase, output), err)
	}
	return nil
}

// reportOf returns the report of the one HPA in a namespace.
func (e exporter) reportOf(namespace string) (report.Report, error) {
	reports, err := e.Reports(e.t.Context())
	i := slices.IndexFunc(reports, func(r report.Report) bool { return r.Namespace == namespace })
	if i < 0 {
		return report.Report{}, errors.Join(errors.New("there is no report in "+namespace), err)
	}
	return reports[i], nil
}

// shows returns an error unless the namespace has HPAs, and each has just these warnings and criticals.
func (e exporter) shows(namespace string, want ...reason.Reason) error {
	reports, err := e.Reports(e.t.Context())
	reports = slices.DeleteFunc(reports, func(r report.Report) bool { return r.Namespace != namespace })
	if len(reports) == 0 {
		return errors.Join(errors.New("there is no report in "+namespace), err)
	}
	for _, r := range reports {
		var got []reason.Reason
		for _, problem := range r.Problems {
			if problem.Severity != reason.Info {
				got = append(got, problem.Reason)
			}
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("%s/%s should show %v, and shows %+v", namespace, r.Name, want, r.Problems)
		}
	}
	return nil
}

// isStale returns an error unless the JSON API says so.
func (e exporter) isStale(want bool) error {
	list, err := e.List(e.t.Context())
	if err == nil && list.Stale != want {
		return fmt.Errorf("stale should be %t", want)
	}
	return err
}

// sourceIs returns an error unless a source's series has the value.
func (e exporter) sourceIs(source string, want float64) error {
	page, err := e.Scrape(e.t.Context())
	if up, present := page.Sum("hpa_doctor_source_up", "source", source); !present || up != want {
		return errors.Join(fmt.Errorf("%s should be %v among %v", source, want, page["hpa_doctor_source_up"]), err)
	}
	return nil
}

func (e exporter) lacksSource(source string) error {
	page, err := e.Scrape(e.t.Context())
	if up, present := page.Sum("hpa_doctor_source_up", "source", source); present {
		return fmt.Errorf("%s should have no series, and is %v", source, up)
	}
	return err
}

// logs returns an error unless one line of the log has all the phrases.
func (e exporter) logs(phrases ...string) error {
	for line := range strings.Lines(e.Log()) {
		if !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(line, phrase) }) {
			return nil
		}
	}
	return fmt.Errorf("no line of the log has %q", phrases)
}

func eventually(t *testing.T, try func() error) {
	t.Helper()
	testbed.Eventually(t, waitLimit, try)
}
