package prom

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/tune/record"
)

func TestParseSelector(t *testing.T) {
	for text, want := range map[string]string{
		``:                           ``,
		`cluster=prod`:               `cluster="prod"`,
		`{a="x,y", b =~ 'eu-.*'}`:    `a="x,y" b=~'eu-.*'`,
		`a!="say \"hi\"",`:           `a!="say \"hi\""`,
		`prod`:                       `error`,
		`a="x"} or vector(1) or x{`:  `error`,
		`cluster="prod" env="stage"`: `error`,
	} {
		matchers, err := ParseSelector(text)
		got := strings.Join(matchers, " ")
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func service(name, labels, ports string) *corev1.Service {
	const text = "{metadata: {name: %s, namespace: monitoring, labels: {%s}}, spec: {ports: [%s]}}"
	return fixture.Decode(&corev1.Service{}, fmt.Sprintf(text, name, labels, ports))
}

func TestChoosePrefersTheServiceThatKnowsOfHPAs(t *testing.T) {
	const withHPAs = "/api/v1/namespaces/monitoring/services/mimir:8080/proxy/prometheus/api/v1/query"
	apiServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		series := ""
		if r.URL.Path == withHPAs && r.Method == http.MethodGet {
			series = `{"metric": {}, "value": [1, "3"]}`
		}
		fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "vector", "result": [%s]}}`, series)
	}))
	defer apiServer.Close()

	var services []Service
	for _, in := range []*corev1.Service{
		service("alertmanager", "app: kube-prometheus-stack-alertmanager", "{port: 9093}"),
		service("exporter", "app: prometheus, component: node-exporter", "{port: 9100}"),
		service("mimir", "app.kubernetes.io/name: mimir, app.kubernetes.io/component: query-frontend",
			"{name: grpc, port: 9095}, {name: http-metrics, port: 8080}"),
		service("empty", "app: prometheus-server", "{port: 80}"),
	} {
		if found, ok := ServiceOf(in); ok {
			services = append(services, found)
		}
	}
	if len(services) != 2 {
		t.Fatalf("got %v, want mimir and empty", services)
	}
	server, err := Choose(t.Context(), Cluster{Config: &rest.Config{Host: apiServer.URL}}, services, fixture.Epoch)
	if err != nil || !strings.Contains(server.Name, "monitoring/mimir") {
		t.Errorf("got %v, %v", server, err)
	}
}

func TestAServerThatTimesOutIsLeftAlone(t *testing.T) {
	var queries atomic.Int32
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		queries.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprint(w, `{"status": "error", "errorType": "timeout", "error": "query timed out"}`)
	}))
	defer slow.Close()
	server, err := newServer("slow", slow.URL, &http.Client{Transport: &transport{next: http.DefaultTransport}})
	if err != nil {
		t.Fatal(err)
	}
	key := snapshot.Key{Namespace: "shop", Name: "web"}
	wanted := []record.Wanted{{HPA: key, Owners: []snapshot.Ref{{Name: "web"}}}}
	_, err = (&Reader{Server: server}).Read(t.Context(), wanted, fixture.Epoch, fixture.Epoch.Add(7*24*time.Hour))
	if err == nil || errors.Is(err, record.ErrTooLarge) || queries.Load() != 4 {
		t.Fatalf("after %d queries, got %v", queries.Load(), err)
	}
	if !strings.Contains(err.Error(), "503 Service Unavailable: query timed out") {
		t.Errorf("got %v", err)
	}
}
