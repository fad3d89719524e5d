package testbed

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	customv1beta2 "k8s.io/metrics/pkg/apis/custom_metrics/v1beta2"
	externalv1beta1 "k8s.io/metrics/pkg/apis/external_metrics/v1beta1"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// query is a request for samples or for a metric's values.
type query struct {
	*http.Request
	namespace string
	selector  labels.Selector
	silent    bool
}

func (m *Metrics) routes() http.Handler {
	mux := http.NewServeMux()
	serve := func(api API, listed metav1.APIResource, answer func(query) runtime.Object, paths ...string) {
		groupVersion := api.groupVersion()
		listed.Namespaced, listed.Verbs = true, metav1.Verbs{"get", "list"}
		mux.HandleFunc("GET /apis/"+groupVersion, func(w http.ResponseWriter, r *http.Request) {
			reply(w, r, &metav1.APIResourceList{
				TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
				GroupVersion: groupVersion,
				APIResources: []metav1.APIResource{listed},
			})
		})
		for _, path := range paths {
			mux.Handle("GET /apis/"+groupVersion+path, m.handler(api, answer))
		}
	}
	serve(ResourceAPI, metav1.APIResource{Name: "pods", Kind: "PodMetrics"}, m.podSamples,
		"/pods", "/namespaces/{namespace}/pods")
	serve(CustomAPI, metav1.APIResource{Name: "pods/requests_per_second", Kind: "MetricValueList"}, m.customValues,
		"/namespaces/{namespace}/{resource}/{name}/{metric}")
	serve(ExternalAPI, metav1.APIResource{Name: "externalmetrics", Kind: "ExternalMetricValueList"}, m.externalValues,
		"/namespaces/{namespace}/{metric}")
	return mux
}

func (m *Metrics) handler(api API, answer func(query) runtime.Object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for m.stateOf(api) == Hanging {
			select {
			case <-r.Context().Done():
				return
			case <-time.After(pollEvery):
			}
		}
		selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
		if err != nil {
			reply(w, r, failure(http.StatusBadRequest, metav1.StatusReasonBadRequest, err.Error()))
			return
		}
		q := query{Request: r, namespace: r.PathValue("namespace"), selector: selector}
		q.silent = m.stateOf(api) == Silent
		reply(w, r, answer(q))
	}
}

// reply speaks protobuf where metrics-server does, since that decides what a client spends on samples.
func reply(w http.ResponseWriter, r *http.Request, object runtime.Object) {
	_, isSamples := object.(*metricsv1beta1.PodMetricsList)
	if isSamples && strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf) {
		w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
		_ = protobuf.NewSerializer(nil, nil).Encode(object, w) // fails only when the client has left
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	if status, ok := object.(*metav1.Status); ok {
		w.WriteHeader(int(status.Code))
	}
	_ = json.NewEncoder(w).Encode(object)
}

func (api API) groupVersion() string { return string(api) + "/" + backends[api].version }

func (api API) typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: api.groupVersion(), Kind: kind}
}

func failure(code int32, reason metav1.StatusReason, message string) *metav1.Status {
	return &metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: message,
	}
}

func (m *Metrics) podSamples(q query) runtime.Object {
	list := &metricsv1beta1.PodMetricsList{TypeMeta: ResourceAPI.typeMeta("PodMetricsList")}
	m.mutex.Lock()
	sampler := m.sampler
	m.mutex.Unlock()
	if !q.silent {
		list.Items = sampler(q.namespace, q.selector)
	}
	return list
}

// lookUp returns a metric's value, or no value, or the adapter's refusal.
func (m *Metrics) lookUp(q query) (*resource.Quantity, *metav1.Status) {
	metric := q.PathValue("metric")
	key := [2]string{q.namespace, metric}
	m.mutex.Lock()
	answer, known := m.answers[key]
	if known {
		answer.calls++
		m.answers[key] = answer
	}
	m.mutex.Unlock()
	switch {
	case !known:
		return nil, failure(http.StatusNotFound, metav1.StatusReasonNotFound,
			fmt.Sprintf("the server could not find the metric %s for %s", metric, q.PathValue("resource")))
	case answer.Error != "":
		return nil, failure(http.StatusInternalServerError, metav1.StatusReasonInternalError, answer.Error)
	case answer.Flaky && answer.calls%2 == 1:
		return nil, failure(http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable,
			"the server is currently unable to handle the request")
	case answer.Value == "" || q.silent:
		return nil, nil
	}
	value := resource.MustParse(answer.Value)
	if answer.Drain > 0 {
		left := math.Pow(1-answer.Drain, float64(answer.calls))
		value.Set(int64(value.AsApproximateFloat64() * left))
	}
	return &value, nil
}

func (m *Metrics) customValues(q query) runtime.Object {
	value, refusal := m.lookUp(q)
	if refusal != nil {
		return refusal
	}
	list := &customv1beta2.MetricValueList{TypeMeta: CustomAPI.typeMeta("MetricValueList")}
	if value == nil {
		return list
	}
	add := func(name string) {
		list.Items = append(list.Items, customv1beta2.MetricValue{
			DescribedObject: corev1.ObjectReference{Namespace: q.namespace, Name: name},
			Metric:          customv1beta2.MetricIdentifier{Name: q.PathValue("metric")},
			Timestamp:       metav1.Now(),
			Value:           *value,
		})
	}
	if name := q.PathValue("name"); name != "*" {
		add(name)
		return list
	}
	for _, pod := range m.runningPods(q.namespace) {
		if q.selector.Matches(labels.Set(pod.Labels)) {
			add(pod.Name)
		}
	}
	lacking := m.Answer(q.namespace, q.PathValue("metric")).Lacking
	list.Items = list.Items[min(lacking, len(list.Items)):]
	return list
}

func (m *Metrics) externalValues(q query) runtime.Object {
	value, refusal := m.lookUp(q)
	if refusal != nil {
		return refusal
	}
	list := &externalv1beta1.ExternalMetricValueList{TypeMeta: ExternalAPI.typeMeta("ExternalMetricValueList")}
	if value != nil {
		list.Items = []externalv1beta1.ExternalMetricValue{
			{MetricName: q.PathValue("metric"), Timestamp: metav1.Now(), Value: *value},
		}
	}
	return list
}
