package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/report"
)

// loopback ignores any proxy in the environment, and spends nothing on compression.
var loopback = &http.Client{Transport: &http.Transport{DisableCompression: true}, Timeout: time.Minute}

// Exporter is a running hpa-doctor.
type Exporter struct {
	*Process
	// Address is the host and port that it listens on, and URL the same with http://.
	Address, URL string
}

// StartExporter runs binary on a free loopback port, with its log in dir. It does not wait for readiness.
func StartExporter(dir, binary string, args ...string) (*Exporter, error) {
	address, err := FreeAddress()
	if err != nil {
		return nil, err
	}
	log, err := os.CreateTemp(dir, "hpa-doctor-*.log")
	if err != nil {
		return nil, err
	}
	log.Close()
	cmd := exec.Command(binary, append([]string{"--web.listen-address=" + address}, args...)...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	process, err := Spawn(cmd, log.Name())
	if err != nil {
		return nil, err
	}
	return &Exporter{Process: process, Address: address, URL: "http://" + address}, nil
}

// NewExporter is StartExporter for tests. As the test ends, so must the exporter, cleanly.
func NewExporter(t testing.TB, binary string, args ...string) *Exporter {
	t.Helper()
	exporter, err := StartExporter(t.TempDir(), binary, args...)
	Check(t, err)
	t.Cleanup(func() {
		if err := exporter.Stop(); err != nil {
			t.Error(err)
		} else if t.Failed() {
			t.Logf("the end of hpa-doctor's log:\n%s", exporter.LogTail(20))
		}
	})
	return exporter
}

// RequireExporter runs binary against the cluster as ExporterAccount, and waits until it is ready.
func (c *Cluster) RequireExporter(t testing.TB, binary string, args ...string) *Exporter {
	t.Helper()
	account, err := c.ExporterAccount(t.Context())
	Check(t, err)
	exporter := NewExporter(t, binary, append([]string{"--kubeconfig=" + account.Kubeconfig}, args...)...)
	Check(t, exporter.AwaitReady(t.Context()))
	return exporter
}

// AwaitReady waits for the first full diagnosis.
func (e *Exporter) AwaitReady(ctx context.Context) error {
	return Poll(ctx, waitLimit, func() error {
		_, err := e.fetch(ctx, "/readyz")
		return err
	})
}

// Stop sends SIGTERM. It fails if the exporter had died, exits uncleanly, or met a data race.
func (e *Exporter) Stop() error {
	err := e.Terminate(30 * time.Second)
	if _, race, found := strings.Cut(e.Log(), "WARNING: DATA RACE"); found {
		return fmt.Errorf("hpa-doctor has a data race:%.6000s", race)
	}
	if err != nil {
		return fmt.Errorf("stopping hpa-doctor: %w\n%s", err, e.LogTail(20))
	}
	return nil
}

// Get returns the status and the body of a path.
func (e *Exporter) Get(ctx context.Context, path string) (status int, body string, err error) {
	if err := e.Alive(); err != nil {
		return 0, "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.URL+path, nil)
	if err != nil {
		return 0, "", err
	}
	response, err := loopback.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), err
}

func (e *Exporter) fetch(ctx context.Context, path string) (string, error) {
	status, body, err := e.Get(ctx, path)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("GET %s: status %d: %.300s", path, status, body)
	}
	return body, err
}

// Scrape reads and parses /metrics.
func (e *Exporter) Scrape(ctx context.Context) (Page, error) {
	text, err := e.fetch(ctx, "/metrics")
	if err != nil {
		return nil, err
	}
	return ParsePage(text)
}

// List is the JSON API's list.
type List struct {
	Stale bool
	HPAs  []report.Report
}

// List reads the JSON API's list.
func (e *Exporter) List(ctx context.Context) (List, error) {
	var list List
	err := e.decode(ctx, "/api/v1/hpas", &list)
	return list, err
}

// Reports reads every HPA's report from the JSON API.
func (e *Exporter) Reports(ctx context.Context) ([]report.Report, error) {
	list, err := e.List(ctx)
	return list.HPAs, err
}

// Report reads one HPA's report from the JSON API.
func (e *Exporter) Report(ctx context.Context, namespace, name string) (report.Report, error) {
	var one report.Report
	err := e.decode(ctx, "/api/v1/hpas/"+namespace+"/"+name, &one)
	return one, err
}

func (e *Exporter) decode(ctx context.Context, path string, into any) error {
	text, err := e.fetch(ctx, path)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}
