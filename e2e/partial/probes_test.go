package partial

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
)

var (
	isSampleRead = pathHas("/metrics.k8s.io/v1beta1/namespaces/")
	isScaleRead  = pathEnds("/scale")
)

func (r rig) probesAreThrottled(t *testing.T) {
	const scaleSource, rounds = "widgets.example.com", 10
	isProbe := func(r *http.Request) bool { return isSampleRead(r) || isScaleRead(r) }
	custom, p := r.play(t, "custom-target", "throttled"), r.proxy(t, r.account)
	e := r.exporter(t, p, custom.Name)
	sourcesAre := func(up float64) error {
		return errors.Join(e.sourceIs(samplesSource, up), e.sourceIs(scaleSource, up))
	}
	eventually(t, func() error { return sourcesAre(1) })

	p.set(failing(isProbe, http.StatusTooManyRequests))
	eventually(t, func() error {
		return errors.Join(sourcesAre(0), e.logs(samplesSource, "throttled"), e.logs(scaleSource, "throttled"))
	})
	before := p.count(isProbe)
	testbed.Consistently(t, rounds*probeInterval, func() error { return e.shows(custom.Name) })
	// With neither retries nor a backoff there would be two reads a round.
	if reads := p.count(isProbe) - before; reads > rounds+2 {
		t.Errorf("it made %d reads in %d throttled rounds", reads, rounds)
	}

	p.set(nil)
	eventually(t, func() error { return sourcesAre(1) })
}

// scaleHasOlderForm has a custom kind answer as OpenShift's DeploymentConfig does.
func (r rig) scaleHasOlderForm(t *testing.T) {
	custom, p := r.play(t, "custom-target", "older-scale"), r.proxy(t, r.account)
	older := strings.NewReplacer(
		`"autoscaling/v1"`, `"extensions/v1beta1"`,
		`"selector":"app=web"`, `"selector":{"app":"web"},"targetSelector":"app=web"`)
	p.rewrite(func(response *http.Response, line string) string {
		if isScaleRead(response.Request) {
			return older.Replace(line)
		}
		return line
	}, func(http.Header) {})
	e := r.exporter(t, p, custom.Name)

	eventually(t, func() error {
		report, err := e.reportOf(custom.Name)
		if err == nil && report.Replicas.Ready.Value == 0 {
			return fmt.Errorf("the selector finds no pods: %+v", report)
		}
		return errors.Join(err, e.shows(custom.Name))
	})
}

const service = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec: {containers: [{name: app, image: "app:1", resources: {requests: {cpu: 100m}}}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: NAME}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: NAME}, maxReplicas: 5}
`

// samplesAreReadByNamespace uses a fault that only the samples show.
func (r rig) samplesAreReadByNamespace(t *testing.T) {
	const namespace = "many-services"
	testbed.Check(t, r.CreateNamespace(t.Context(), namespace))
	r.Kubelet.SetPodStates(namespace, testbed.PodStates{Age: time.Hour})
	r.Metrics.SetUsage(namespace, testbed.Usage{SampleAge: 30 * time.Minute})
	for _, name := range []string{"cart", "checkout", "orders", "search", "web"} {
		testbed.Check(t, r.CreateYAML(t.Context(), namespace, strings.ReplaceAll(service, "NAME", name)))
	}
	p := r.proxy(t, r.account)
	e := r.exporter(t, p, namespace)

	eventually(t, func() error { return e.shows(namespace, reason.MetricStale) })
	hasSelector := func(r *http.Request) bool { return isSampleRead(r) && r.URL.Query().Has("labelSelector") }
	if n := p.count(hasSelector); n > 0 {
		t.Errorf("%d reads were for single HPAs", n)
	}
}
