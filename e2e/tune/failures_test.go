package tune

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hpa-doctor/internal/testbed"
)

// TestFailures has a real Prometheus fail in its own words where it can, and a gateway in front of it where not.
func TestFailures(t *testing.T) {
	const lasts = 100 * time.Minute
	load := waves(lasts, wavePeriod)
	var history samples
	few, many := newWorkload("few", load), newWorkload("many", load)
	many.settings.min, many.settings.max = 60, 80
	history.record(few, usual)
	history.record(many, usual)
	clustered := newWorkload("clustered", load)
	history.record(clustered, layout{every: usual.every, labels: `cluster="prod",`})
	staging := clustered.with(settings{target: 50, min: 25, max: 40})
	history.record(staging, layout{every: usual.every, labels: `cluster="staging",`})
	// Nothing in these labels says that they name clusters.
	unnamed := newWorkload("unnamed", load)
	history.record(unnamed, layout{every: usual.every, labels: `site="a",`})
	history.record(unnamed.with(staging.settings), layout{every: usual.every, labels: `site="b",`})

	blocks := history.blocks(t)
	prometheus := servePrometheus(t, blocks)
	manifests := writeFile(t, "ran.yaml", few.manifest()+many.manifest()+clustered.manifest()+unnamed.manifest())
	flags := func(url string, more ...string) []string {
		return append(period(begins, lasts), append(more, "-f", manifests, "--prometheus.url="+url)...)
	}
	podHours := func(t *testing.T, url, namespace string, more ...string) float64 {
		more = append(more, "-o", "json", "-n", namespace)
		hpa := run(t, flags(url, more...)...).want(t, 0).tunings(t)[namespace+"/web"]
		hpa.want(t, "good")
		return hpa.Replayed.PodHours
	}
	plain := podHours(t, prometheus, "few")

	t.Run("two clusters", func(t *testing.T) {
		run(t, flags(prometheus, "-n", "clustered")...).
			want(t, 2, "more than one cluster", `--prometheus.selector='cluster="prod"'`)
		run(t, flags(prometheus, "-n", "unnamed")...).want(t, 2, `site="a" and site="b"`)
		chosen := podHours(t, prometheus, "clustered", "--prometheus.selector=cluster=prod")
		wantNear(t, "the chosen cluster's pod-hours", chosen, plain, 0)
	})
	t.Run("queries do not grow with pods", func(t *testing.T) {
		var queries atomic.Int32
		counting := gateway(t, prometheus, func(_ http.ResponseWriter, _ *http.Request, pass func()) {
			queries.Add(1)
			pass()
		})
		podHours(t, counting, "few")
		forFew := queries.Swap(0)
		podHours(t, counting, "many")
		if forMany := queries.Load(); forMany != forFew || forFew > 20 {
			t.Errorf("%d queries for about 10 pods, and %d for 60", forFew, forMany)
		}
	})
	t.Run("a limit", func(t *testing.T) {
		// At this limit the smaller workload can be read in pieces, and the larger one not at all.
		limited := servePrometheus(t, blocks, "--query.max-samples=3000")
		wantNear(t, "the pod-hours, read in pieces", podHours(t, limited, "few"), plain, 0)
		run(t, flags(limited, "few/web", "many/web")...).
			want(t, 2, "few/web  trust: good", "many/web  trust: none", "over its limit", "too many samples")
	})
	t.Run("a timeout", func(t *testing.T) {
		impatient := servePrometheus(t, blocks, "--query.timeout=1ms")
		// The first query is so small that it may or may not be in time, so the other server answers it.
		redirecting := gateway(t, prometheus, func(w http.ResponseWriter, r *http.Request, pass func()) {
			if strings.HasSuffix(r.URL.Path, "/query_range") {
				http.Redirect(w, r, impatient+r.URL.RequestURI(), http.StatusTemporaryRedirect)
				return
			}
			pass()
		})
		run(t, flags(redirecting, "-n", "many")...).want(t, 2, "Prometheus timed out")
	})
	t.Run("a partial answer", func(t *testing.T) {
		// Thanos warns in this way of a store that is down.
		partial := gateway(t, prometheus, func(w http.ResponseWriter, r *http.Request, _ func()) {
			body := forward(t, prometheus, r)
			fmt.Fprint(w, `{"warnings":["store eu-1 is down"],`+strings.TrimPrefix(body, "{"))
		})
		hpa := run(t, flags(partial, "-n", "few", "-o", "json")...).want(t, 0).tunings(t)["few/web"]
		hpa.want(t, "poor", "may be partial: store eu-1 is down")
	})
	t.Run("an answer that is cut off", func(t *testing.T) {
		cutting := gateway(t, prometheus, func(w http.ResponseWriter, r *http.Request, _ func()) {
			body := forward(t, prometheus, r)
			fmt.Fprint(w, body[:min(len(body), 500)])
		})
		run(t, flags(cutting, "-n", "few")...).want(t, 2, "cut off")
	})
	t.Run("credentials", func(t *testing.T) {
		guarded := gateway(t, prometheus, func(w http.ResponseWriter, r *http.Request, pass func()) {
			if _, password, _ := r.BasicAuth(); password != "right" || r.Header.Get("X-Scope-OrgID") != "shop" {
				http.Error(w, "who is it?\x1b[2J", http.StatusUnauthorized)
				return
			}
			pass()
		})
		const config = "basic_auth: {username: me, password: %s}\nhttp_headers: {X-Scope-OrgID: {values: [shop]}}"
		right := writeFile(t, "right.yaml", fmt.Sprintf(config, "right"))
		wantNear(t, "the pod-hours", podHours(t, guarded, "few", "--prometheus.config.file="+right), plain, 0)

		withPassword := strings.Replace(guarded, "//", "//me:hunter2@", 1)
		refused := run(t, flags(withPassword, "-n", "few")...).want(t, 2, "401", "--prometheus.config.file")
		if output := refused.stderr.String(); strings.Contains(output, "hunter2") || strings.Contains(output, "\x1b") {
			t.Errorf("the password or an escape sequence is in %q", output)
		}
	})
	t.Run("a wrong path", func(t *testing.T) {
		run(t, flags(prometheus+"/mimir", "-n", "few")...).want(t, 2, "no query API at that path")
	})
	t.Run("Ctrl-C", func(t *testing.T) {
		// The last query for a namespace is the one for its pods' start-up.
		fewIsRead := make(chan struct{})
		isRead := sync.OnceFunc(func() { close(fewIsRead) })
		stalling := gateway(t, prometheus, func(w http.ResponseWriter, r *http.Request, _ func()) {
			query := r.FormValue("query")
			if strings.Contains(query, `namespace="many"`) {
				<-r.Context().Done()
				return
			}
			fmt.Fprint(w, forward(t, prometheus, r))
			if strings.Contains(query, "kube_pod_created") {
				isRead()
			}
		})
		command := start(t, flags(stalling, "few/web", "many/web")...)
		select {
		case <-fewIsRead:
		case <-time.After(waitLimit):
			t.Fatal("the first HPA was never read")
		}
		time.Sleep(time.Second) // for the last answer to arrive
		testbed.Check(t, command.Process.Signal(os.Interrupt))
		command.wait().want(t, 2, "few/web  trust: good", "leaves out 1 HPA", "interrupted")
	})
}

// forward returns Prometheus' answer to a request, uncompressed.
func forward(t testing.TB, prometheus string, r *http.Request) string {
	if err := r.ParseForm(); err != nil {
		t.Error(err)
	}
	response, err := http.PostForm(prometheus+r.URL.Path, r.Form)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return string(body)
}
