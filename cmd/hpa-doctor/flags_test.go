package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"hpa-doctor/internal/testbed"
)

func TestBooleanFlagsTakeAValue(t *testing.T) {
	app, g := newApplication("hpa-doctor")
	registerCommands(app, g)
	for args, want := range map[string]string{
		"--all-namespaces=true web":             "--all-namespaces web",
		"-A=false --insecure-skip-tls-verify=1": "--no-all-namespaces --insecure-skip-tls-verify",
		"--namespace=true -l ready=true -A":     "--namespace=true -l ready=true -A",
	} {
		if got := strings.Join(withKingpinBools(app, strings.Fields(args)), " "); got != want {
			t.Errorf("%q becomes %q, want %q", args, got, want)
		}
	}
}

func TestCheckTakesKubectlsConnectionFlags(t *testing.T) {
	requests := make(chan http.Header, 1)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case requests <- r.Header:
		default:
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	t.Setenv("KUBECONFIG", os.DevNull)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	args := "check --all-namespaces=true -s " + server.URL + " --insecure-skip-tls-verify=true --request-timeout 5s " +
		"--token hunter2 --as=ana --as-group=dev --as-group=ops"
	_, err := run(t.Context(), "hpa-doctor", strings.Fields(args))
	if err == nil || !strings.Contains(err.Error(), "credentials") || strings.Contains(err.Error(), "hunter2") {
		t.Fatalf("got %v, want the refusal without the token", err)
	}
	header := <-requests
	got := slices.Concat(header["Authorization"], header["Impersonate-User"], header["Impersonate-Group"])
	if want := []string{"Bearer hunter2", "ana", "dev", "ops"}; !slices.Equal(got, want) {
		t.Errorf("the server got %q, want %q", got, want)
	}
}

func TestEveryFlagOfTheExporterIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/exporter.md")
	testbed.Check(t, err)
	for _, file := range []string{"main.go", "serve.go"} {
		for _, name := range matchesIn(t, file, `Flag\("([^"]+)"`) {
			if !strings.Contains(string(page), "`--"+name+"`") {
				t.Errorf("docs/exporter.md lacks --%s", name)
			}
		}
	}
}
