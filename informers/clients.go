package informers

import (
	"errors"
	"net/http"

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
	metricsclient "k8s.io/metrics/pkg/client/clientset/versioned/typed/metrics/v1beta1"
)

// clients share one connection. They are made singly because the full clientset would double the program's size.
type clients struct {
	host                    string
	core, apps, autoscaling rest.Interface
	dynamic                 dynamic.Interface
	metadata                metadata.Interface
	discovery               *discovery.DiscoveryClient
	samples                 metricsclient.PodMetricsesGetter
}

func newClients(original *rest.Config, registerer prometheus.Registerer) (*clients, error) {
	requests := promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{
		Name: "hpa_doctor_api_requests_total", Help: "Requests that the Kubernetes API server has answered, by status code.",
	}, []string{"code"})
	config := rest.CopyConfig(original)
	config.UserAgent, config.WarningHandlerWithContext = "hpa-doctor/"+version.Version, rest.NoWarnings{}
	config.QPS, config.Burst = 50, maxReadsPerRound // the probes' own budget is the real limit
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return promhttp.InstrumentRoundTripperCounter(requests, next)
	})
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	builtin := func(gv schema.GroupVersion, path string) (rest.Interface, error) {
		typed := rest.CopyConfig(config)
		typed.GroupVersion, typed.APIPath, typed.NegotiatedSerializer = &gv, path, prunedCodecs()
		typed.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
		return rest.RESTClientForConfigAndClient(typed, connection)
	}
	c := &clients{host: config.Host}
	var errs [7]error
	c.core, errs[0] = builtin(corev1.SchemeGroupVersion, "/api")
	c.apps, errs[1] = builtin(appsv1.SchemeGroupVersion, "/apis")
	c.autoscaling, errs[2] = builtin(autoscalingv2.SchemeGroupVersion, "/apis")
	c.dynamic, errs[3] = dynamic.NewForConfigAndClient(config, connection)
	c.metadata, errs[4] = metadata.NewForConfigAndClient(config, connection)
	c.discovery, errs[5] = discovery.NewDiscoveryClientForConfigAndClient(config, connection)
	c.samples, errs[6] = metricsclient.NewForConfigAndClient(config, connection)
	return c, errors.Join(errs[:]...)
}
