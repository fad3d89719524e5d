package main

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/testbed"
)

func TestBadStartsSayWhatToDo(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Check(t, err)
	defer taken.Close()
	listenOnTaken := "--web.listen-address=" + taken.Addr().String()
	dir := t.TempDir()
	garbage := filepath.Join(dir, "garbage")
	testbed.Check(t, os.WriteFile(garbage, []byte("{not yaml"), 0o600))
	t.Setenv("KUBECONFIG", filepath.Join(dir, "none"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for args, want := range map[string]string{
		"":                              "--kubeconfig",
		"--kubeconfig=" + dir + "/typo": "typo",
		"--kubeconfig=" + garbage:       "garbage",
		"--context=nowhere":             "nowhere",
		"--no-such-flag":                "--help",
		"--grace-period=soon":           "--grace-period: ",
		"--shard=one":                   "--shard: ",
		"--grace-period=-1s":            "--grace-period",
		"--probe-interval=0s":           "--probe-interval",
		"--shard=2 --total-shards=2":    "from 0 to 1",
		"--total-shards=0":              "--total-shards",
		"--namespaces=shop;cart":        "shop;cart",
		"--label-allowlist=a.b,a/b":     "label_a_b",
		"--web.telemetry-path=/healthz": "--web.telemetry-path",
		"--web.config.file=" + garbage:  "--web.config.file",
		"--demo " + listenOnTaken:       "in use; choose another address with --web.listen-address",
	} {
		_, err := run(t.Context(), "hpa-doctor", append(strings.Fields(args), "--web.listen-address=127.0.0.1:0"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

// exporter is the serve command, running in this process until the test ends.
type exporter struct {
	t       *testing.T
	address string
}

func startExporter(t *testing.T, args ...string) exporter {
	address, err := testbed.FreeAddress()
	testbed.Check(t, err)
	ended := make(chan error, 1)
	go func() {
		_, err := run(t.Context(), "hpa-doctor", append(args, "--web.listen-address="+address, "--log.level=error"))
		ended <- err
	}()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Errorf("shutting down: %v", err)
		}
	})
	e := exporter{t, address}
	testbed.Eventually(t, time.Minute, func() error {
		_, err := e.get("/healthz")
		return err
	})
	return e
}

func (e exporter) get(path string) (string, error) {
	answer, err := http.Get("http://" + e.address + path)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	if answer.StatusCode != http.StatusOK {
		err = errors.New(answer.Status)
	}
	return string(body), err
}

func (e exporter) mustGet(path string) string {
	body, err := e.get(path)
	testbed.Check(e.t, err)
	return body
}

func (e exporter) scrape() testbed.Page {
	page, err := testbed.ParsePage(e.mustGet("/metrics"))
	testbed.Check(e.t, err)
	return page
}

func TestDemoServesAndShutsDown(t *testing.T) {
	demo := startExporter(t, "--demo")
	demo.mustGet("/readyz")
	page := demo.scrape()
	if len(page.Select("hpa_doctor_problem", "reason", "MissingRequests", "severity", "critical")) == 0 {
		t.Errorf("the problems are %v", page["hpa_doctor_problem"])
	}
	if len(page["go_goroutines"]) == 0 {
		t.Error("the page lacks Go's own metrics")
	}
}

func TestExportersCommandsCarryTheContextThatItWasGiven(t *testing.T) {
	list := startExporter(t, "--demo", "--context=prod").mustGet("/api/v1/hpas")
	commands := regexp.MustCompile(`"command":".*?[^\\]"`).FindAllString(list, -1)
	lacksContext := func(command string) bool { return !strings.Contains(command, "--context=prod") }
	if len(commands) == 0 || slices.ContainsFunc(commands, lacksContext) {
		t.Errorf("the commands are %q", commands)
	}
}
