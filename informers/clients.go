package informers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/common/version"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

const defaultRequestTimeout = 10 * time.Second

// clients share one connection. They are made singly because the full clientset would double the program's size.
type clients struct {
	host string
	// timeout bounds every request but those of an informer.
	timeout time.Duration
	// core, apps and autoscaling speak protobuf. They alone set the clock: an aggregated API dates its own answers.
	core, apps, autoscaling rest.Interface
	json                    rest.Interface
	metadata                metadata.Interface
	discovery               *discovery.DiscoveryClient
}

func newClients(original *rest.Config, clock *clusterClock, registerer prometheus.Registerer) (*clients, error) {
	config := clientConfig(original, registerer)
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	codecs := newPruningCodecs()
	builtin := func(gv schema.GroupVersion) (rest.Interface, error) {
		typed := rest.CopyConfig(config)
		typed.GroupVersion, typed.APIPath = &gv, dynamic.LegacyAPIPathResolverFunc(gv.WithKind(""))
		typed.NegotiatedSerializer = codecs
		typed.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
		return withoutRetries(rest.RESTClientForConfigAndClient(typed, clock.follow(connection)))
	}
	c := &clients{host: config.Host, timeout: cmp.Or(original.Timeout, defaultRequestTimeout)}
	var errs [6]error
	c.core, errs[0] = builtin(corev1.SchemeGroupVersion)
	c.apps, errs[1] = builtin(appsv1.SchemeGroupVersion)
	c.autoscaling, errs[2] = builtin(autoscalingv2.SchemeGroupVersion)
	c.json, errs[3] = withoutRetries(rest.UnversionedRESTClientForConfigAndClient(dynamic.ConfigFor(config), connection))
	c.metadata, errs[4] = metadata.NewForConfigAndClient(config, connection)
	c.discovery, errs[5] = discovery.NewDiscoveryClientForConfigAndClient(config, connection)
	c.discovery = discovery.NewDiscoveryClient(noRetries{c.discovery.RESTClient()})
	return c, errors.Join(errs[:]...)
}

func clientConfig(original *rest.Config, registerer prometheus.Registerer) *rest.Config {
	requests := promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{
		Name: "hpa_doctor_api_requests_total",
		Help: "Requests that the Kubernetes API server has answered, by status code.",
	}, []string{"code"})
	config := rest.CopyConfig(original)
	config.UserAgent = "hpa-doctor/" + version.Version
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.QPS, config.Burst = 50, maxReadsPerRound // the probes' own budget is the real limit
	config.Timeout = 0                              // it would cut every watch
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return promhttp.InstrumentRoundTripperCounter(requests, next)
	})
	return config
}

// typed returns the protobuf client of a group version, or nil.
func (c *clients) typed(gv schema.GroupVersion) rest.Interface {
	for _, client := range []rest.Interface{c.core, c.apps, c.autoscaling} {
		if client.APIVersion() == gv {
			return client
		}
	}
	return nil
}

// noRetries makes each read one request. client-go would try ten more times, out of sight of the budget.
type noRetries struct{ rest.Interface }

func (c noRetries) Get() *rest.Request { return c.Interface.Get().MaxRetries(0) }

func withoutRetries(client *rest.RESTClient, err error) (rest.Interface, error) {
	return noRetries{client}, err
}

// within gives a request a time limit. That counts from when it first asks for
// a connection, since a credential plugin may have waited for its user until then.
func within(ctx context.Context, limit time.Duration, request func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	late := fmt.Errorf("no answer within %s: %w", limit, context.DeadlineExceeded)
	start := sync.OnceFunc(func() { time.AfterFunc(limit, func() { cancel(late) }) })
	err := request(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { start() }}))
	if err != nil && errors.Is(context.Cause(ctx), late) {
		return late
	}
	return err
}
