package partial

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"hpa-doctor/collector"
	"hpa-doctor/informers"
	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/report"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/testbed"
)

func (r rig) livezFails(t *testing.T) {
	const namespace = "not-live"
	p := r.proxy(t, r.account)
	p.set(failing(pathEnds("/livez"), http.StatusInternalServerError))
	e := r.exporter(t, p, namespace)

	r.play(t, "wrong-name", namespace)
	eventually(t, func() error { return e.shows(namespace, reason.TargetNotFound) })
	if e.logs("out of reach") == nil {
		t.Error("the exporter took the server to be out of reach")
	}
	testbed.Check(t, r.check(p.kubeconfig, namespace, 1, string(reason.TargetNotFound)))
}

// shortBlindSpells never lets the exporter see for a whole grace period at a time.
func (r rig) shortBlindSpells(t *testing.T) {
	const namespace, spells = "blind-spells", 7
	p := r.proxy(t, r.account)
	e := r.exporter(t, p, namespace)
	time.Sleep(probeInterval) // past the start, at which timestamps tell a problem's age
	r.play(t, "wrong-name", namespace)

	for range spells {
		p.set(failing(anyRequest, http.StatusServiceUnavailable))
		eventually(t, func() error { return e.sourceIs(hpaSource, 0) })
		p.set(nil)
		eventually(t, func() error { return e.sourceIs(hpaSource, 1) })
		time.Sleep(grace / 3)
		if e.shows(namespace, reason.TargetNotFound) == nil {
			return
		}
	}
	t.Errorf("the problem does not show after %d thirds of a grace period in sight", spells)
}

// windowBeginsUnseen has the load fall during a blind spell. Only an exporter that saw it can say when the window ends.
func (r rig) windowBeginsUnseen(t *testing.T) {
	steady, p := r.play(t, "steady", "unseen-window"), r.proxy(t, r.account)
	hpa := testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", steady.Name, "web")
	testbed.Check(t, r.Patch(t.Context(), "helm", hpa, "spec: {behavior: {scaleDown: {stabilizationWindowSeconds: 900}}}"))
	blinded, seeing := r.exporter(t, p, steady.Name), r.exporter(t, r.proxy(t, r.account), steady.Name)
	r.scaleToFour(steady)
	eventually(t, func() error {
		return errors.Join(blinded.seesFourPods(steady.Name), seeing.seesFourPods(steady.Name))
	})

	p.set(failing(anyRequest, http.StatusServiceUnavailable))
	eventually(t, func() error { return blinded.isStale(true) })
	r.Metrics.SetUsage(steady.Name, testbed.Usage{Load: 50})
	eventually(t, func() error { return seeing.isHeldByWindow(steady.Name, true) })
	p.set(nil)
	eventually(t, func() error { return blinded.isHeldByWindow(steady.Name, false) })
}

func (e exporter) isHeldByWindow(namespace string, knowsEnd bool) error {
	r, err := e.reportOf(namespace)
	if err != nil {
		return err
	}
	if d := r.Decision; d == nil || d.HeldBy != report.HeldByScaleDownWindow || (d.Until != nil) != knowsEnd {
		return fmt.Errorf("want the scale-down window, with its end known: %t; got %+v", knowsEnd, d)
	}
	return nil
}

// exporterIsFrozen stops the process for longer than a grace period, in which one HPA scales and one problem is young.
func (r rig) exporterIsFrozen(t *testing.T) {
	const young = "frozen-young"
	steady := r.play(t, "steady", "frozen-steady")
	e := r.exporter(t, r.proxy(t, r.account), steady.Name, young)
	time.Sleep(probeInterval) // past the start, at which timestamps tell a problem's age
	r.play(t, "wrong-name", young)
	eventually(t, func() error { return e.shows(young) })

	testbed.Check(t, e.Signal(syscall.SIGSTOP))
	r.scaleToFour(steady)
	time.Sleep(2 * grace)
	testbed.Check(t, e.Signal(syscall.SIGCONT))

	testbed.Consistently(t, grace/4, func() error { return errors.Join(e.shows(steady.Name), e.shows(young)) })
	testbed.Consistently(t, grace, func() error { return e.shows(steady.Name) })
	eventually(t, func() error {
		return errors.Join(e.seesFourPods(steady.Name), e.shows(young, reason.TargetNotFound), e.logs("clock has jumped"))
	})
}

// diagnosisStalls runs the exporter's parts in this process, since nothing outside it can stop the loop alone.
func (r rig) diagnosisStalls(t *testing.T) {
	broken := r.play(t, "wrong-name", "stalled-loop")
	options := informers.Options{Namespaces: []string{broken.Name}, ProbeInterval: probeInterval}
	watcher, err := informers.Start(t.Context(), r.Config, options)
	testbed.Check(t, err)
	var stall sync.Mutex
	doctor := engine.New(watcher.Cluster(), engine.Options{Grace: time.Second})
	go doctor.Run(t.Context(), func() snapshot.SyncStatus {
		stall.Lock()
		defer stall.Unlock()
		return watcher.SyncStatus()
	})
	metrics, err := collector.New(doctor.Fleet, nil)
	testbed.Check(t, err)
	registry := prometheus.NewRegistry()
	registry.MustRegister(metrics)
	handler := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	holdsProblem := func(sourceUp float64) error {
		scrape := httptest.NewRecorder()
		handler.ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		text := scrape.Body.String()
		page, err := testbed.ParsePage(text)
		isBroken, _ := page.Sum("hpa_doctor_broken")
		if up, present := page.Sum("hpa_doctor_source_up", "source", hpaSource); !present || up != sourceUp || isBroken != 1 {
			return errors.Join(fmt.Errorf("want one broken HPA, and its source at %v:\n%s", sourceUp, text), err)
		}
		return nil
	}

	eventually(t, func() error { return holdsProblem(1) })
	func() {
		stall.Lock()
		defer stall.Unlock()
		eventually(t, func() error { return holdsProblem(0) })
	}()
	eventually(t, func() error { return holdsProblem(1) })
}

func (r rig) loginIsSlow(t *testing.T) {
	steady, p := r.play(t, "steady", "slow-login"), r.proxy(t, r.account)
	config, err := clientcmd.LoadFromFile(p.kubeconfig)
	testbed.Check(t, err)
	const version = "client.authentication.k8s.io/v1"
	answer := filepath.Join(t.TempDir(), "credential.json")
	for _, user := range config.AuthInfos {
		const form = `{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`
		credential := fmt.Sprintf(form, version, user.Token)
		*user = clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: version, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "sh", Args: []string{"-c", `sleep 12; cat "$0"`, answer},
		}}
		testbed.Check(t, os.WriteFile(answer, []byte(credential), 0o600))
	}
	testbed.Check(t, clientcmd.WriteToFile(*config, p.kubeconfig))
	testbed.Check(t, r.check(p.kubeconfig, steady.Name, 0, "healthy"))
}
