package web

import (
	"fmt"
	"net/http"
)

// probeRoutes serves only /healthz and /readyz.
func probeRoutes(options Options) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", probe(options.Alive, "the diagnosis loop has stalled"))
	// Stale still counts as ready: an unready pod would leave its Service just when its last diagnosis is needed.
	mux.Handle("GET /readyz", probe(func() bool { return options.fleet().Ready }, notReady))
	return mux
}

const notReady = "the first diagnosis is not done yet"

func probe(passes func() bool, failure string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if !passes() {
			http.Error(w, failure, http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, "ok")
	}
}
