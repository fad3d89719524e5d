package testbed

import (
	"context"
	"fmt"
	"net"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// API is the group of a metrics API.
type API string

// The metrics APIs.
const (
	ResourceAPI API = "metrics.k8s.io"
	CustomAPI   API = "custom.metrics.k8s.io"
	ExternalAPI API = "external.metrics.k8s.io"
)

// KEDAService is the Service that usually serves external metrics.
const KEDAService = "keda-metrics-apiserver"

// backends gives each API its version and the Service, in kube-system, that usually serves it.
var backends = map[API]struct{ version, service string }{
	ResourceAPI: {"v1beta1", "metrics-server"},
	CustomAPI:   {"v1beta2", "prometheus-adapter"},
	ExternalAPI: {"v1beta1", KEDAService},
}

// APIState is the health of a metrics API.
type APIState int

// The states of a metrics API.
const (
	Unregistered APIState = iota // it has no APIService
	Down                         // its Service has no endpoints, so the APIService is not Available
	Serving
	Silent  // it is Available, and every list is empty
	Hanging // it is Available, and never answers a query
)

// Answer is an adapter's reply for one metric. The zero value is an empty list.
type Answer struct {
	// Value is a quantity. Each pod has it, for a Pods metric.
	Value string
	// Lacking is how many pods have no value all the same.
	Lacking int
	// Error, in place of Value, is the message of a status 500.
	Error string
	// Flaky makes every other call fail with status 503.
	Flaky bool
	// Drain is the share by which each call lowers Value.
	Drain float64

	calls int
}

// Sampler lists the samples of a namespace, or of all for "", whose pods match a selector.
type Sampler func(namespace string, selector labels.Selector) []metricsv1beta1.PodMetrics

// Metrics stands in for metrics-server and for the custom and external metrics adapters.
type Metrics struct {
	cluster *Cluster
	port    int

	mutex   sync.Mutex
	states  map[API]APIState
	usage   map[string]Usage
	answers map[[2]string]Answer // by namespace and metric
	sampler Sampler
}

func newMetrics(cluster *Cluster) *Metrics {
	m := &Metrics{
		cluster: cluster,
		states:  map[API]APIState{},
		usage:   map[string]Usage{},
		answers: map[[2]string]Answer{},
	}
	m.sampler = m.sampleRunningPods
	m.port = cluster.ServeTLS(m.routes()).Listener.Addr().(*net.TCPAddr).Port
	return m
}

// SetUsage sets what a namespace's pods use.
func (m *Metrics) SetUsage(namespace string, usage Usage) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.usage[namespace] = usage
}

// SetAnswer makes the custom and external adapters know a metric in a namespace. Any other gets status 404.
func (m *Metrics) SetAnswer(namespace, metric string, answer Answer) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.answers[[2]string{namespace, metric}] = answer
}

// Answer returns what SetAnswer set.
func (m *Metrics) Answer(namespace, metric string) Answer {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.answers[[2]string{namespace, metric}]
}

// SetSampler replaces the source of pod samples, for pods that the Kubelet does not know.
func (m *Metrics) SetSampler(sampler Sampler) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.sampler = sampler
}

// SetState puts the APIs named, or all three, in a state, and waits until the aggregator agrees.
func (m *Metrics) SetState(ctx context.Context, state APIState, apis ...API) error {
	if len(apis) == 0 {
		apis = []API{ResourceAPI, CustomAPI, ExternalAPI}
	}
	for _, api := range apis {
		m.mutex.Lock()
		before := m.states[api]
		m.states[api] = state
		m.mutex.Unlock()
		if min(before, Serving) != min(state, Serving) {
			if err := m.register(ctx, api, state, backends[api].service); err != nil {
				return err
			}
		}
	}
	if state == Unregistered {
		return nil
	}
	available := metav1.ConditionTrue
	if state == Down {
		available = metav1.ConditionFalse
	}
	for _, api := range apis {
		if err := m.cluster.awaitCondition(ctx, apiService(api), "Available", available); err != nil {
			return err
		}
	}
	return nil
}

// ServeFrom points a serving API at a Service of another name.
func (m *Metrics) ServeFrom(ctx context.Context, api API, service string) error {
	if err := m.register(ctx, api, Serving, service); err != nil {
		return err
	}
	return m.SetState(ctx, Serving, api)
}

func apiService(api API) Object {
	return Ref("apiregistration.k8s.io/v1", "APIService", "", backends[api].version+"."+string(api))
}

func (m *Metrics) register(ctx context.Context, api API, state APIState, service string) error {
	if state == Unregistered {
		return m.cluster.Delete(ctx, apiService(api))
	}
	// An endpoint may not be a loopback address, but an external name may. A headless Service is never dialled.
	spec := "{type: ExternalName, externalName: localhost}"
	if state == Down {
		spec = fmt.Sprintf("{clusterIP: None, ports: [{port: %d}]}", m.port)
	}
	objects, err := Parse("kube-system", fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: %[1]s}
spec: %[2]s
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: %[3]s.%[4]s}
spec:
  version: %[3]s
  group: %[4]s
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: kube-system, name: %[1]s, port: %[5]d}
`, service, spec, backends[api].version, api, m.port))
	if err != nil {
		return err
	}
	if err := m.cluster.Delete(ctx, objects[0]); err != nil {
		return err
	}
	return m.cluster.Apply(ctx, "testbed", objects...)
}

func (m *Metrics) stateOf(api API) APIState {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.states[api]
}
