package snapshot

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

const sampleList = `{"kind": "PodMetricsList", "metadata": {"items": []}, "items": [
	{"metadata": {"name": "web-b", "namespace": "shop", "labels": {"app": "web"}},
	 "timestamp": "2026-08-01T10:00:05Z", "window": "15.021s", "containers": [
		{"name": "app", "usage": {"cpu": "12345678n", "memory": "65536Ki"}},
		{"name": "", "usage": {"cpu": "0"}}]},
	{"metadata": {"name": "web-a", "namespace": "shop"}, "timestamp": null, "window": "0s", "containers": []}
]}`

func TestDecodingKeepsWhatTrimmingDoes(t *testing.T) {
	var whole metricsv1beta1.PodMetricsList
	if err := json.Unmarshal([]byte(sampleList), &whole); err != nil {
		t.Fatal(err)
	}
	want := TrimSamples(Key{}, "", time.Time{}, &whole).Pods
	got, err := DecodeSamples(strings.NewReader(sampleList))
	if err != nil || len(want) != 2 || !reflect.DeepEqual(got["shop"], want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

// A part of a list would read as pods that have no sample.
func TestOnlyAWholeListOfSamplesCounts(t *testing.T) {
	for length := range strings.LastIndex(sampleList, "]") {
		if _, err := DecodeSamples(strings.NewReader(sampleList[:length])); err == nil {
			t.Fatalf("this is accepted: %s", sampleList[:length])
		}
	}
	for _, empty := range []string{`{"items": []}`, `{"items": null}`, `{"kind": "PodMetricsList"}`} {
		if got, err := DecodeSamples(strings.NewReader(empty)); err != nil || len(got) > 0 {
			t.Errorf("%s: got %v, %v", empty, got, err)
		}
	}
}
