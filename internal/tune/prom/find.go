package prom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"

	"hpa-doctor/internal/remedy"
)

// backend is a kind of Service that answers queries.
type backend struct{ selector, path string }

// backends are in the order of preference: the plain Prometheus is nearest to the data, and needs no tenant.
var backends = []backend{
	{"app in (kube-prometheus-stack-prometheus, prometheus-operator-prometheus, rancher-monitoring-prometheus)", ""},
	{"app.kubernetes.io/name=prometheus, app.kubernetes.io/component in (server, prometheus)", ""},
	{"app=prometheus, component=server", ""},
	{"app=prometheus-server", ""},
	{"operated-prometheus=true", ""},
	{"app.kubernetes.io/name=prometheus", ""},
	{"app=prometheus, !component", ""},
	{"app.kubernetes.io/name=thanos, app.kubernetes.io/component=query", ""},
	{"app.kubernetes.io/name=thanos-query", ""},
	{"app.kubernetes.io/name in (vmsingle, victoria-metrics-single)", ""},
	{"app.kubernetes.io/name=vmselect", "/select/0/prometheus"},
	{"app=vmselect", "/select/0/prometheus"},
	{"app.kubernetes.io/name=mimir, app.kubernetes.io/component=query-frontend", "/prometheus"},
}

// Service is a Service that may be a Prometheus.
type Service struct {
	namespace, name, path string
	port                  int32
	rank                  int
}

// ServiceOf recognises a Prometheus by the labels that its chart or operator gives it.
func ServiceOf(in *corev1.Service) (Service, bool) {
	rank := slices.IndexFunc(backends, func(b backend) bool {
		selector, err := labels.Parse(b.selector)
		return err == nil && selector.Matches(labels.Set(in.Labels))
	})
	if rank < 0 || len(in.Spec.Ports) == 0 {
		return Service{}, false
	}
	port := slices.IndexFunc(in.Spec.Ports, func(p corev1.ServicePort) bool {
		return slices.Contains([]string{"http-web", "web", "http", "http-metrics"}, p.Name)
	})
	return Service{in.Namespace, in.Name, backends[rank].path, in.Spec.Ports[max(0, port)].Port, rank}, true
}

func (s Service) String() string { return fmt.Sprintf("Service %s/%s", s.namespace, s.name) }

// Cluster is the way to the API server, and to the same one for a printed kubectl command.
type Cluster struct {
	Config       *rest.Config
	KubectlFlags []string
}

// Choose returns the first of the Services that answers through the API server's proxy and knows of HPAs at a moment.
// If none knows of any, it returns the first that answers.
func Choose(ctx context.Context, cluster Cluster, services []Service, at time.Time) (*Server, error) {
	const mostTried = 6
	if len(services) == 0 {
		return nil, errors.New("found no Service of a Prometheus, Thanos, Mimir or VictoriaMetrics in the cluster; " +
			"give the address with --prometheus.url")
	}
	slices.SortStableFunc(services, func(a, b Service) int { return cmp.Compare(a.rank, b.rank) })
	var answering *Server
	var failure error
	for _, service := range services[:min(len(services), mostTried)] {
		server, err := service.throughProxy(cluster.Config)
		if err != nil {
			return nil, err
		}
		switch hasHPAs, err := server.ping(ctx, "count("+hpaSeries+"spec_max_replicas)", at); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case hasHPAs:
			return server, nil
		case err == nil:
			answering = cmp.Or(answering, server)
		case failure == nil:
			failure = service.failure(err, cluster.KubectlFlags)
		}
	}
	if failure != nil { // the one that failed may be the one with the data
		return nil, failure
	}
	return answering, nil
}

func (s Service) throughProxy(config *rest.Config) (*Server, error) {
	next, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	host, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	client := &http.Client{
		Transport: &transport{next: next, onlyGet: true},
		// The transport adds the cluster's credentials to every request, wherever it goes.
		CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("it answered with a redirect") },
	}
	address := fmt.Sprintf("%s/api/v1/namespaces/%s/services/%s:%d/proxy%s",
		strings.TrimSuffix(host.String(), "/"), s.namespace, s.name, s.port, s.path)
	return newServer(s.String()+", through the API server", address, client)
}

func (s Service) failure(cause error, kubectlFlags []string) error {
	const localPort = 9090
	ports := fmt.Sprint(localPort, ":", s.port)
	forward := remedy.Command{"port-forward", "-n", s.namespace, "service/" + s.name, ports}
	return fmt.Errorf("%s, asked through the API server's proxy, %w. Run `%s` in another terminal, "+
		"and add --prometheus.url=http://localhost:%d%s", s, cause, forward.Line(kubectlFlags), localPort, s.path)
}
