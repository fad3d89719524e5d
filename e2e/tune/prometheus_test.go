package tune

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"hpa-doctor/internal/testbed"
)

const waitLimit = 90 * time.Second

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testbed.Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// blocks returns a folder that holds the samples as Prometheus stores them.
func (s *samples) blocks(t testing.TB) string {
	t.Helper()
	promtool, dir := testbed.Require(t, "promtool", ""), t.TempDir()
	file := writeFile(t, "samples", s.String()+"# EOF\n")
	backfill := exec.Command(promtool, "tsdb", "create-blocks-from", "openmetrics",
		"--max-block-duration=2000h", file, dir)
	if output, err := backfill.CombinedOutput(); err != nil {
		t.Fatalf("promtool: %v\n%s", err, output)
	}
	return dir
}

// servePrometheus runs a real Prometheus on some blocks until the test ends, and returns its URL.
func servePrometheus(t testing.TB, blocks string, flags ...string) string {
	t.Helper()
	address, err := testbed.FreeAddress()
	testbed.Check(t, err)
	servePrometheusAt(t, address, blocks, flags...)
	return "http://" + address
}

func servePrometheusAt(t testing.TB, address, blocks string, flags ...string) {
	t.Helper()
	program, data := testbed.Require(t, "prometheus", ""), t.TempDir()
	testbed.Check(t, os.CopyFS(data, os.DirFS(blocks)))
	flags = append(flags, "--config.file="+writeFile(t, "config.yaml", "{}"), "--web.listen-address="+address,
		"--storage.tsdb.path="+data, "--storage.tsdb.retention.time=50y")
	process, err := testbed.Spawn(exec.Command(program, flags...), filepath.Join(t.TempDir(), "log"))
	testbed.Check(t, err)
	t.Cleanup(process.Kill)
	testbed.Eventually(t, waitLimit, func() error {
		if err := process.Alive(); err != nil {
			return err
		}
		response, err := http.Get("http://" + address + "/-/ready")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("/-/ready: %s", response.Status)
		}
		return nil
	})
}

// gateway stands in front of a Prometheus. Its handler sees each request, and may pass it on.
func gateway(t testing.TB, prometheus string, handle func(w http.ResponseWriter, r *http.Request, pass func())) string {
	t.Helper()
	target, err := url.Parse(prometheus)
	testbed.Check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handle(w, r, func() { proxy.ServeHTTP(w, r) })
	}))
	t.Cleanup(server.Close)
	return server.URL
}
