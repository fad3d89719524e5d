package partial

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"hpa-doctor/internal/testbed"
)

// proxy stands between hpa-doctor and the API server, on loopback.
type proxy struct {
	// kubeconfig reaches the server through the proxy.
	kubeconfig string
	upstream   *httputil.ReverseProxy

	mu       sync.Mutex
	fault    fault
	requests []*http.Request
}

// fault answers a request in the server's place, or passes it on.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

func (r rig) proxy(t *testing.T, account testbed.Account) *proxy {
	t.Helper()
	server, err := url.Parse(r.Config.Host)
	testbed.Check(t, err)
	route := func(r *httputil.ProxyRequest) { r.SetURL(server) }
	p := &proxy{upstream: &httputil.ReverseProxy{Rewrite: route, FlushInterval: -1}}
	p.upstream.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(r.Config))
	testbed.Check(t, err)
	p.upstream.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) {
		w.WriteHeader(http.StatusBadGateway)
	}

	config, err := clientcmd.LoadFromFile(account.Kubeconfig)
	testbed.Check(t, err)
	for _, cluster := range config.Clusters {
		cluster.Server = r.ServeTLS(p).URL
	}
	p.kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	testbed.Check(t, clientcmd.WriteToFile(*config, p.kubeconfig))
	return p
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	p.requests = append(p.requests, r.Clone(r.Context()))
	fault := p.fault
	p.mu.Unlock()
	if fault == nil {
		p.upstream.ServeHTTP(w, r)
	} else {
		fault(w, r, p.upstream)
	}
}

// set applies to requests from now on. Nil heals.
func (p *proxy) set(f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
}

// count returns how many requests so far match.
func (p *proxy) count(matches matcher) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.requests {
		if matches(r) {
			n++
		}
	}
	return n
}

type matcher func(*http.Request) bool

func anyRequest(*http.Request) bool { return true }

func pathHas(part string) matcher {
	return func(r *http.Request) bool { return strings.Contains(r.URL.Path, part) }
}

func pathEnds(suffix string) matcher {
	return func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, suffix) }
}

// listOf matches a list of a core resource, streamed or in pages.
func listOf(namespace, resource string) matcher {
	return func(r *http.Request) bool {
		isList := r.URL.Query().Has("limit") || r.URL.Query().Has("sendInitialEvents")
		return isList && r.URL.Path == "/api/v1/namespaces/"+namespace+"/"+resource
	}
}

// failing answers the matching requests with a status, which invites a retry as the API server's 429 does.
func failing(matches matcher, status int) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !matches(r) {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "1")
		http.Error(w, http.StatusText(status), status)
	}
}

// rewrite has the server answer in JSON, and edits each answer's header and each line of its body.
// Call it before the first request.
func (p *proxy) rewrite(edit func(response *http.Response, line string) string, editHeader func(http.Header)) {
	route := p.upstream.Rewrite
	p.upstream.Rewrite = func(r *httputil.ProxyRequest) {
		route(r)
		r.Out.Header.Del("Accept-Encoding")
		r.Out.Header.Set("Accept", strings.ReplaceAll(r.In.Header.Get("Accept"), "vnd.kubernetes.protobuf", "json"))
	}
	p.upstream.ModifyResponse = func(response *http.Response) error {
		editHeader(response.Header)
		response.Header.Del("Content-Length")
		original := response.Body
		edited, out := io.Pipe()
		response.Body = edited
		go func() {
			defer original.Close()
			lines := bufio.NewReader(original)
			for {
				line, readErr := lines.ReadString('\n')
				_, writeErr := io.WriteString(out, edit(response, line))
				if readErr != nil || writeErr != nil {
					out.CloseWithError(readErr)
					return
				}
			}
		}()
		return nil
	}
}
