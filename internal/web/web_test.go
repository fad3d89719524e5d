package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"hpa-doctor/internal/report"
)

func TestProbes(t *testing.T) {
	for name, c := range map[string]struct {
		fleet           *report.Fleet
		alive           bool
		healthz, readyz int
	}{
		"no fleet yet": {nil, true, 200, 503},
		"starting":     {&report.Fleet{}, true, 200, 503},
		"ready":        {fleetOf(), true, 200, 200},
		"stale":        {&report.Fleet{Ready: true, Stale: true}, true, 200, 200},
		"stalled":      {fleetOf(), false, 503, 200},
	} {
		options := optionsFor(c.fleet)
		options.Alive = func() bool { return c.alive }
		for _, handler := range []http.Handler{Handler(options), probeRoutes(options)} {
			healthz, readyz := get(handler, "/healthz").Code, get(handler, "/readyz").Code
			if healthz != c.healthz || readyz != c.readyz {
				t.Errorf("%s: /healthz %d and /readyz %d, want %d and %d", name, healthz, readyz, c.healthz, c.readyz)
			}
		}
	}
}

func TestProbePortServesNothingElse(t *testing.T) {
	for _, target := range []string{"/", "/metrics", "/api/v1/hpas", "/hpas/shop/cart", "/runbooks/"} {
		if code := get(probeRoutes(optionsFor(mixedFleet())), target).Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", target, code)
		}
	}
}

func TestMetricsPath(t *testing.T) {
	for metricsPath, refusal := range map[string]string{
		"/metrics": "", "/m/v1": "", "/metrics/": "", "/hpas-metrics": "",
		"/": "collides", "/healthz": "collides", "/readyz": "collides", "/api/v1/hpas": "collides",
		"/hpas/a/b": "collides", "/runbooks/": "collides", "/static/base.css": "collides",
		"metrics": "slash", "//metrics": "segment", "/a/../readyz": "segment", "/metrics//": "segment",
		"/{name}": "character", "/a b": "character", "/metrics?x": "character", "/100%": "character",
	} {
		err := ValidateMetricsPath(metricsPath)
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%q: error %v, want %q", metricsPath, err, refusal)
		}
		options := optionsFor(mixedFleet())
		options.MetricsPath = metricsPath
		handler := Handler(options)
		target := (&url.URL{Path: "/" + strings.TrimPrefix(metricsPath, "/")}).EscapedPath()
		if served := get(handler, target).Body.String() == "the metrics"; served != (refusal == "") {
			t.Errorf("%q: metrics served = %t", metricsPath, served)
		}
		linked := strings.Contains(parse(t, get(handler, "/"), 200).text("header"), "Metrics")
		if linked != (refusal == "") {
			t.Errorf("%q: metrics linked = %t", metricsPath, linked)
		}
	}
}

func TestRoutesOnlyRead(t *testing.T) {
	for _, target := range []string{"/", "/api/v1/hpas", "/api/v1/hpas/shop/cart"} {
		response := httptest.NewRecorder()
		Handler(optionsFor(mixedFleet())).ServeHTTP(response, httptest.NewRequest(http.MethodPost, target, nil))
		if response.Code != http.StatusMethodNotAllowed {
			t.Errorf("POST %s: status %d", target, response.Code)
		}
	}
}

// Following every link from the fleet page also visits each runbook and each link in one.
func TestEveryLinkWorksBehindAPrefix(t *testing.T) {
	const prefix = "/tools/doctor"
	fleet := fleetOf(append(mixedFleet().HPAs, hostileFleet().HPAs[0])...)
	handler := http.StripPrefix(prefix, Handler(optionsFor(fleet)))
	missing := prefix + "/no/such/page/"
	queue, seen := []string{prefix + "/", missing}, map[string]bool{}
	for i := 0; i < len(queue); i++ {
		here, _ := url.Parse(queue[i])
		response := get(handler, queue[i])
		if response.Code != http.StatusOK && queue[i] != missing {
			t.Errorf("%s: status %d", here, response.Code)
		}
		if !strings.HasPrefix(response.Header().Get("Content-Type"), "text/html") {
			continue
		}
		wantText(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'")
		for node := range parse(t, response, response.Code).Descendants() {
			for _, attribute := range node.Attr {
				if attribute.Key != "href" && attribute.Key != "src" && attribute.Key != "action" {
					continue
				}
				there, err := here.Parse(attribute.Val)
				if err != nil || there.Host != "" || !strings.HasPrefix(there.Path, prefix+"/") {
					t.Fatalf("%s: the link %q leaves the prefix", here, attribute.Val)
				}
				if next := there.RequestURI(); !seen[next] {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	for _, target := range []string{
		"/metrics", "/hpas/shop/cart", "/api/v1/hpas/shop/cart", "/runbooks/Flapping", "/runbooks/HPADoctorAbsent",
	} {
		if !seen[prefix+target] {
			t.Errorf("no link leads to %s", target)
		}
	}
	if location := get(handler, prefix+"/runbooks").Header().Get("Location"); location != "runbooks/" {
		t.Errorf("/runbooks redirects to %q", location)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	fleet, escaped := hostileFleet(), url.PathEscape(hostile)
	for target, status := range map[string]int{
		"/": 200, "/?reason=MetricNotFound": 200, "/" + hpaPath(fleet.HPAs[0]): 200,
		"/?namespace=" + url.QueryEscape(hostile) + "&q=" + url.QueryEscape(hostile): 200,
		"/?status=" + url.QueryEscape("<img id=planted src=planted>"):                400,
		"/hpas/" + escaped + "/absent":                                               404,
		"/runbooks/" + escaped:                                                       404,
		"/" + escaped:                                                                404,
	} {
		page := open(t, fleet, target, status)
		wantText(t, page.text("main"), "<img id=planted")
		if len(page.all("#planted")) > 0 || page.text("script") != "" {
			t.Errorf("%s: text became markup", target)
		}
		if strings.Contains(page.text(".prose"), "planted") {
			t.Errorf("%s: a hostile name got into a runbook's command", target)
		}
	}
}

func TestInvisibleControlsAreReplaced(t *testing.T) {
	hpa := hpaWith("shop", "cart", "MaxedOut")
	hpa.Problems[0].Message = "a\u202eb\x1b[201~c\rd\u009be größe"
	page := open(t, fleetOf(hpa), "/hpas/shop/cart", 200)
	wantText(t, page.text("main"), "a\ufffdb\ufffd[201~c\ufffdd\ufffde größe")
}

func TestStaticFilesStayInTheirFolder(t *testing.T) {
	for _, target := range []string{"/static/absent.css", "/static/..%2Ftemplates%2Flayout.html", "/static/"} {
		open(t, mixedFleet(), target, http.StatusNotFound)
	}
}
