package web

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"hpa-doctor/internal/report"
)

const (
	// plainHost resolves to loopback, but is no secure context: like an Ingress without TLS.
	plainHost   = "status.test"
	proxyPrefix = "/tools/doctor/"
)

func startChromium(t *testing.T) *rod.Browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI is set, so the browser tests must run: ", err)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "SKIPPED: the status page was not tested in a browser, as chromium is not on PATH")
		t.Skip(err)
	}
	// Not t.TempDir, which fails the test if one of Chromium's children still writes as it ends.
	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	chromium := exec.Command(program, "--headless", "--remote-debugging-port=0", "--user-data-dir="+profile,
		"--host-resolver-rules=MAP "+plainHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
		"--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run", "--disable-sync",
		"--disable-background-networking", "--disable-component-update")
	// It has no business with the desktop's buses either.
	chromium.Env = append(os.Environ(), "DBUS_SYSTEM_BUS_ADDRESS=disabled:", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	if os.Geteuid() == 0 {
		chromium.Args = append(chromium.Args, "--no-sandbox") // it refuses to start as root otherwise
	}
	log, err := chromium.StderrPipe()
	if err == nil {
		err = chromium.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = chromium.Process.Kill()
		_ = chromium.Wait()
		_ = os.RemoveAll(profile)
	})
	defer time.AfterFunc(time.Minute, func() { log.Close() }).Stop()
	var complaints []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "DevTools listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			browser := rod.New().ControlURL(address).NoDefaultDevice()
			if err := browser.Connect(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = browser.Close() })
			return browser
		}
		complaints = append(complaints, lines.Text())
	}
	t.Fatal("chromium did not start:\n", strings.Join(complaints, "\n"))
	return nil
}

// visitor is a browser tab on a site behind a proxy's prefix. Its test fails if
// a page asks for anything outside that prefix, or the browser logs an error.
type visitor struct {
	*rod.Page
	t    *testing.T
	home string
	// fleet is what the exporter behind the proxy knows. While it is nil, the proxy answers with an error of its own.
	fleet atomic.Pointer[report.Fleet]
	// expectsErrors allows the browser to log failed requests.
	expectsErrors atomic.Bool
}

func newVisitor(t *testing.T, browser *rod.Browser, host string, fleet *report.Fleet) *visitor {
	t.Helper()
	v := &visitor{t: t}
	v.fleet.Store(fleet)
	server := httptest.NewServer(v.proxy())
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	page, err := browser.Page(proto.TargetCreateTarget{})
	if err != nil {
		t.Fatal(err)
	}
	v.home = "http://" + host + ":" + address.Port() + proxyPrefix
	v.Page = page.Timeout(2 * time.Minute).WithPanic(func(failure any) { t.Fatal(failure) })

	requests := 0
	listening, stop := page.WithCancel()
	var listener sync.WaitGroup
	listener.Go(listening.EachEvent(
		func(e *proto.NetworkRequestWillBeSent) {
			// The browser draws its own form controls from data: URLs.
			requests++
			if !strings.HasPrefix(e.Request.URL, v.home) && !strings.HasPrefix(e.Request.URL, "data:") {
				t.Errorf("the page asked for %s", e.Request.URL)
			}
		},
		func(e *proto.LogEntryAdded) {
			if e.Entry.Level == proto.LogLogEntryLevelError && !v.expectsErrors.Load() {
				t.Errorf("the browser logged: %s %s", e.Entry.Text, e.Entry.URL)
			}
		},
		func(e *proto.RuntimeExceptionThrown) { t.Errorf("a script threw: %+v", e.ExceptionDetails.Exception) },
	))
	t.Cleanup(func() {
		stop()
		listener.Wait()
		_ = page.Close()
		if requests == 0 {
			t.Error("no request was seen, so none was checked")
		}
	})
	return v
}

func (v *visitor) proxy() http.Handler {
	options := optionsFor(nil)
	options.Fleet = v.fleet.Load
	site := http.StripPrefix(strings.TrimSuffix(proxyPrefix, "/"), Handler(options))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if v.fleet.Load() == nil {
			http.Error(w, "<main>no healthy upstream</main>", http.StatusBadGateway)
			return
		}
		site.ServeHTTP(w, r)
	})
}

func (v *visitor) visit(target string) {
	v.leadsToAPage(func() { v.MustNavigate(v.home + target) })
}

// leadsToAPage acts, and waits for the page that this opens.
func (v *visitor) leadsToAPage(act func()) {
	loaded := v.WaitEvent(&proto.PageLoadEventFired{})
	act()
	loaded()
}

// value evaluates an expression in the page. The page's own policy on scripts does not apply to it.
func (v *visitor) value(expression string) string {
	return v.MustEval("() => String(" + expression + ")").Str()
}

func (v *visitor) want(expression, want string) {
	v.t.Helper()
	if got := v.value(expression); got != want {
		v.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// await waits until an expression is true, also across a change of page.
func (v *visitor) await(expression string) {
	v.t.Helper()
	v.MustWait("() => Boolean(" + expression + ")")
}

func (v *visitor) call(request interface{ Call(proto.Client) error }) {
	v.t.Helper()
	if err := request.Call(v.Page); err != nil {
		v.t.Fatal(err)
	}
}
