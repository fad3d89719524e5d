// Package web serves the status page, the runbooks, the JSON API and the
// probes. It only reads published reports, so no request reaches the cluster.
package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"hpa-doctor/internal/report"
)

// Options connects the routes to the rest of the exporter.
type Options struct {
	// Fleet returns the latest diagnosis. Nil counts as not ready.
	Fleet func() *report.Fleet
	// Alive says whether the diagnosis loop still turns.
	Alive func() bool
	// Metrics is served at MetricsPath, by default /metrics. With a path that
	// ValidateMetricsPath refuses, it is not served.
	Metrics     http.Handler
	MetricsPath string
	Version     string
	// Demo makes each page say that it shows a recording.
	Demo bool
}

func (o Options) fleet() *report.Fleet { return cmp.Or(o.Fleet(), &report.Fleet{}) }

// site holds what the routes share.
type site struct {
	Options
	// Pages and lists have a limiter each, so that slow API clients cannot lock out a browser.
	pages, lists inFlightLimiter
}

// Handler serves every route.
func Handler(options Options) http.Handler {
	options.MetricsPath = cmp.Or(options.MetricsPath, "/metrics")
	if options.Metrics == nil || ValidateMetricsPath(options.MetricsPath) != nil {
		options.MetricsPath = ""
	}
	s := &site{Options: options, pages: make(inFlightLimiter, maxPages), lists: make(inFlightLimiter, maxLists)}

	mux := probeRoutes(options)
	mux.HandleFunc("GET /{$}", s.fleetPage)
	mux.HandleFunc("GET /hpas/{namespace}/{name}", s.hpaPage)
	mux.HandleFunc("GET /runbooks", redirectToIndex)
	mux.HandleFunc("GET /runbooks/{$}", s.runbookIndex)
	mux.HandleFunc("GET /runbooks/{name}", s.runbookPage)
	mux.HandleFunc("GET /static/{file}", s.staticFile)
	mux.HandleFunc("GET /", s.unknownPage)
	mux.HandleFunc("GET /api/v1/hpas", s.listHPAs)
	mux.HandleFunc("GET /api/v1/hpas/{namespace}/{name}", s.getHPA)
	mux.HandleFunc("GET /api/{version}/{rest...}", unknownAPIRoute)
	mux.HandleFunc("GET /api/{version}", unknownAPIRoute)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The path is compared, not registered: a mux would read it as a pattern.
		if s.MetricsPath != "" && r.URL.Path == s.MetricsPath {
			s.Metrics.ServeHTTP(w, r)
			return
		}
		setCommonHeaders(w.Header())
		mux.ServeHTTP(w, r)
	})
}

// reservedRoots are the first path segments of the routes.
var reservedRoots = []string{"", "api", "healthz", "hpas", "readyz", "runbooks", "static"}

// ValidateMetricsPath says why the metrics cannot be served at a path, or returns nil.
func ValidateMetricsPath(metricsPath string) error {
	if !strings.HasPrefix(metricsPath, "/") {
		return fmt.Errorf("%q does not begin with a slash", metricsPath)
	}
	root, _, _ := strings.Cut(metricsPath[1:], "/")
	if path.Clean(metricsPath) != strings.TrimSuffix(metricsPath, "/") && metricsPath != "/" {
		return fmt.Errorf("%q has an empty, . or .. segment", metricsPath)
	}
	if slices.Contains(reservedRoots, root) {
		return fmt.Errorf("%q collides with the route /%s", metricsPath, root)
	}
	if (&url.URL{Path: metricsPath}).EscapedPath() != metricsPath {
		return fmt.Errorf("%q has a character that a URL path would have to escape", metricsPath)
	}
	return nil
}

// contentSecurityPolicy allows the embedded files and nothing else: no inline code, no other host.
const contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func setCommonHeaders(header http.Header) {
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store") // or the history would show a diagnosis of the past
}
